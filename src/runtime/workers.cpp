#include "runtime/workers.h"

#include <fmt/core.h>
#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <cfenv>
#include <csignal>
#include <memory>
#include <mutex>
#include <system_error>
#include <utility>
#include <vector>

#include "runtime/forks.h"
#include "runtime/futex.h"
#include "support/error.h"
#include "support/global.h"
#include "support/sanitizer.h"

namespace wavetank::runtime {
namespace {

constexpr size_t kStackBytes = size_t{16} << 20;
constexpr std::chrono::seconds kIdleLife{5};

struct Worker {
  std::function<void()> job;
  std::atomic<uint32_t> hasJob;
};

struct IdleWorkers {
  std::mutex mutex;
  std::vector<std::shared_ptr<Worker>> workers;
};

bool awaitJob(const std::shared_ptr<Worker>& worker) {
  IdleWorkers& idle = global<IdleWorkers>();
  worker->hasJob = 0;
  std::unique_lock lock(idle.mutex);
  idle.workers.push_back(worker);
  lock.unlock();
  const auto deadline = std::chrono::steady_clock::now() + kIdleLife;
  do {
    if (worker->hasJob != 0) return true;
  } while (sleepOn(worker->hasJob, 0, deadline));
  lock.lock();
  return std::erase(idle.workers, worker) == 0;  // it was given a job at the last moment
}

void* work(void* first) {
  const HiddenFromSanitizer hidden;
  const std::shared_ptr<Worker> worker(static_cast<Worker*>(first));
  pthread_setname_np(pthread_self(), "wavetank-queue");
  std::fesetenv(FE_DFL_ENV);
  do {
    std::exchange(worker->job, nullptr)();
  } while (awaitJob(worker));
  return nullptr;
}

void startWorker(std::function<void()> job) {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS, SIGABRT})
    sigdelset(&blocked, fault);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);

  // A thread starts with its creator's mask, so no signal can reach it before it could block them itself.
  sigset_t previous;
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, work, new Worker{std::move(job), 1});
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  pthread_attr_destroy(&attributes);
  if (error != 0)
    fatal(fmt::format("cannot start a thread for a GPU queue: {}", std::generic_category().message(error)));
}

// A waiting host thread and an idle queue may both be spinning for a moment, hence one for each CPU.
int maxSpinners() {
  static const int count = [] {
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0) return CPU_SETSIZE;  // more than a set can hold
    return CPU_COUNT(&cpus) > 1 ? CPU_COUNT(&cpus) : 0;
  }();
  return count;
}

std::atomic<int> spinners;

}  // namespace

void runOnWorker(std::function<void()> job) {
  noteGpuUse();
  IdleWorkers& idle = global<IdleWorkers>();
  std::unique_lock lock(idle.mutex);
  if (idle.workers.empty()) {
    lock.unlock();
    startWorker(std::move(job));
    return;
  }
  const std::shared_ptr<Worker> worker = std::move(idle.workers.back());
  idle.workers.pop_back();
  worker->job = std::move(job);
  worker->hasJob = 1;
  lock.unlock();
  wakeAll(worker->hasJob);
}

SpinPermit::SpinPermit() : granted_(spinners.fetch_add(1, std::memory_order_relaxed) < maxSpinners()) {}

SpinPermit::~SpinPermit() { spinners.fetch_sub(1, std::memory_order_relaxed); }

}  // namespace wavetank::runtime
