#include "engine/threads.h"

#include <immintrin.h>
#include <pthread.h>

#include <algorithm>
#include <cfenv>
#include <chrono>
#include <csignal>

#include "support/sanitizer.h"

namespace wavetank::engine {

std::thread startThread(const char* name, std::function<void()> body) {
  struct SignalsBlocked {
    sigset_t before{};
    SignalsBlocked() {
      sigset_t blocked;
      sigfillset(&blocked);
      for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP}) sigdelset(&blocked, fault);
      pthread_sigmask(SIG_SETMASK, &blocked, &before);
    }
    ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }
  } const inherited;
  return std::thread([name, body = std::move(body)] {
    const HiddenFromSanitizer hidden;
    pthread_setname_np(pthread_self(), name);
    std::fesetenv(FE_DFL_ENV);
    body();
  });
}

void HelperPool::Offer::open(uint64_t helpersWanted) {
  opened_ = true;
  const size_t wanted = std::min<uint64_t>(helpersWanted, pool_.size_);
  {
    const std::lock_guard lock(pool_.mutex_);
    pool_.offers_.push_back(this);
    while (pool_.threads_.size() < wanted) {
      pool_.threads_.push_back(startThread("wavetank-waves", [&pool = pool_] { pool.help(); }));
    }
  }
  if (wanted == pool_.size_)
    pool_.hasOffer_.notify_all();
  else
    for (size_t i = 0; i < wanted; i++) pool_.hasOffer_.notify_one();
}

HelperPool::Offer::~Offer() {
  if (!opened_) return;
  std::unique_lock lock(pool_.mutex_);
  std::erase(pool_.offers_, this);
  lock.unlock();
  // The last groups end at about the same time, usually sooner than a sleep would.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
  while (helping_ != 0 && std::chrono::steady_clock::now() < deadline) _mm_pause();
  if (helping_ == 0) return;
  lock.lock();
  pool_.helperLeft_.wait(lock, [&] { return helping_ == 0; });
}

HelperPool::~HelperPool() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  hasOffer_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void HelperPool::help() {
  std::unique_lock lock(mutex_);
  while (true) {
    hasOffer_.wait(lock, [&] { return closing_ || !offers_.empty(); });
    if (closing_) return;
    Offer* offer =
        *std::ranges::min_element(offers_, {}, [](const Offer* open) { return open->helping_.load(); });
    offer->helping_++;
    lock.unlock();
    offer->work_();
    lock.lock();
    std::erase(offers_, offer);
    offer->helping_--;
    helperLeft_.notify_all();
  }
}

}  // namespace wavetank::engine
