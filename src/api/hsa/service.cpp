#include "api/hsa/service.h"

#include <utility>

#include "api/hsa/queue.h"
#include "runtime/progress.h"
#include "runtime/workers.h"
#include "support/sanitizer.h"

namespace wavetank::hsa {

Service::Service()
    : news_(std::make_shared<runtime::Signal>(hasNews_, "the runtime's own signal", nullptr)) {}

void Service::addHandler(runtime::SignalTest test, Handler handler) {
  std::unique_lock lock(mutex_);
  added_.push_back({std::move(test), std::move(handler)});
  lock.unlock();
  wake();
}

void Service::dropHandlers() {
  const std::lock_guard lock(mutex_);
  added_.clear();
  isDropping_ = true;
  news_->store(1);
}

void Service::post(std::function<void()> function) {
  std::unique_lock lock(mutex_);
  posted_.push_back(std::move(function));
  lock.unlock();
  wake();
}

void Service::wake() {
  news_->store(1);
  const std::lock_guard lock(mutex_);
  if (!std::exchange(isRunning_, true)) runtime::runOnWorker([this] { run(); });
}

void Service::run() {
  using runtime::SignalWait;
  constexpr std::chrono::milliseconds kBetweenLooks{10};
  std::vector<Watch> watches;
  auto nextLook = std::chrono::steady_clock::now();
  while (true) {
    serve(watches);
    if (const auto now = std::chrono::steady_clock::now(); now >= nextLook) {
      lookAtDoorbells();
      nextLook = now + kBetweenLooks;
    }
    std::vector<runtime::SignalTest> tests{{news_, runtime::SignalTest::Condition::NotEqual, 0}};
    for (const Watch& watch : watches) tests.push_back(watch.test);
    SignalWait(std::move(tests), SignalWait::Needs::Any).watch(nextLook);
  }
}

void Service::serve(std::vector<Watch>& watches) {
  if (news_->peek() != 0) news_->store(0);
  std::unique_lock lock(mutex_);
  if (std::exchange(isDropping_, false)) watches.clear();
  std::ranges::move(std::exchange(added_, {}), std::back_inserter(watches));
  const std::vector<std::function<void()>> posted = std::exchange(posted_, {});
  lock.unlock();

  for (const auto& function : posted) {
    const runtime::ActingHost acting;
    const ShownToSanitizer shown;
    function();
  }
  std::erase_if(watches, [](const Watch& watch) {
    runtime::SignalWait wait({watch.test}, runtime::SignalWait::Needs::Any);
    if (!wait.isOver()) return false;
    const runtime::ActingHost acting;
    const auto passed = wait.watch({});
    const ShownToSanitizer shown;
    return passed && !watch.handler(passed->value);
  });
}

}  // namespace wavetank::hsa
