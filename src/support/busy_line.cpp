#include "support/busy_line.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <thread>

#include "support/environment.h"
#include "support/error.h"
#include "support/text.h"

namespace wavetank {
namespace {

constexpr std::chrono::seconds kDelay{1};
constexpr std::chrono::milliseconds kBetweenPaints{250};
constexpr size_t kLongestText = 60;
constexpr std::string_view kWipe = "\033[K";

std::atomic<const void*> lineOwner = nullptr;

bool isWatched() { return ::tcgetpgrp(STDERR_FILENO) == ::getpgrp() && environmentValue("TERM") != "dumb"; }

}  // namespace

class BusyLine::Painter {
 public:
  explicit Painter(std::string text) : text_(std::move(text)) {
    // The program's signals are for its own threads.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    try {
      thread_ = std::thread([this] { run(); });
    } catch (const std::system_error&) {
      text_.clear();  // the work matters more than the line
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  ~Painter() {
    std::unique_lock lock(mutex_);
    isOver_ = true;
    lock.unlock();
    over_.notify_one();
    if (thread_.joinable()) thread_.join();
  }

  void update(std::string text) {
    const std::lock_guard lock(mutex_);
    text_ = std::move(text);
  }

 private:
  void run() {
    std::unique_lock lock(mutex_);
    bool isOwner = false;
    for (std::chrono::milliseconds pause = kDelay; !over_.wait_for(lock, pause, [&] { return isOver_; });
         pause = kBetweenPaints) {
      const void* nobody = nullptr;
      isOwner = isOwner || lineOwner.compare_exchange_strong(nobody, this);
      if (isOwner && isWatched()) paint();
    }
    if (!isOwner) return;
    if (isWatched()) printText(kWipe);
    lineOwner = nullptr;
  }

  // The cursor is put back and the line may not wrap, so that whatever the program has written stays.
  void paint() const {
    const auto age =
        std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - start_);
    printText(fmt::format("\0337\033[?7lwavetank: {}{} ({} s){}\033[?7h\0338",
                          printable(text_.substr(0, kLongestText)), text_.size() > kLongestText ? "..." : "",
                          age.count(), kWipe));
  }

  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::condition_variable over_;
  std::string text_;
  bool isOver_ = false;
  std::thread thread_;
};

BusyLine::BusyLine(std::string text) {
  const int programsError = errno;
  if (isWatched()) painter_ = std::make_unique<Painter>(std::move(text));
  errno = programsError;
}

BusyLine::~BusyLine() = default;

void BusyLine::update(std::string text) {
  if (painter_) painter_->update(std::move(text));
}

}  // namespace wavetank
