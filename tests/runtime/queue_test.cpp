#include "runtime/queue.h"

#include <gtest/gtest.h>
#include <pthread.h>

#include <algorithm>
#include <cfenv>
#include <csignal>
#include <future>
#include <random>
#include <thread>
#include <utility>

#include "runtime/runtime.h"

namespace wavetank::runtime {
namespace {

std::shared_ptr<Queue> makeQueue() { return Runtime::get().device(0).createQueue(); }

Command host(std::function<void()> function, std::vector<Point> after = {}) {
  return {"test", HostCommand{std::move(function)}, std::move(after)};
}

TEST(Queue, AReservedPlaceHoldsBackLaterCommands) {
  const auto queue = makeQueue();
  std::string order;
  queue->submit(host([&] { order += 'a'; }));
  const Queue::Entry reserved = queue->takePlace(host([&] { order += 'b'; }));
  const Point last = queue->submit(host([&] { order += 'c'; }));
  EXPECT_FALSE(queue->waitUntil(last.count, std::chrono::steady_clock::now() + std::chrono::milliseconds(5)));
  queue->runReserved(reserved);
  last.wait();
  EXPECT_EQ(order, "abc");
}

TEST(Queue, FinishesItsWorkAfterItsLastOwnerHasGone) {
  std::promise<void> gate;
  bool ran = false;
  makeQueue()->submit(host([&] {
    gate.get_future().wait();
    ran = true;
  }));
  gate.set_value();
  Runtime::get().synchronize();
  EXPECT_TRUE(ran);
}

TEST(Queue, ThreadsAreFitToRunKernels) {
  std::fesetround(FE_UPWARD);
  const auto queue = makeQueue();
  queue->submit(host([] {
    EXPECT_EQ(std::fegetround(), FE_TONEAREST);
    std::fesetround(FE_DOWNWARD);
  }));
  const Point done = queue->submit(host([] {
    EXPECT_EQ(std::fegetround(), FE_TONEAREST);
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    EXPECT_TRUE(sigismember(&blocked, SIGINT) && sigismember(&blocked, SIGALRM));
    EXPECT_FALSE(sigismember(&blocked, SIGSEGV));
    pthread_attr_t attributes;
    size_t stackBytes = 0;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstacksize(&attributes, &stackBytes);
    pthread_attr_destroy(&attributes);
    EXPECT_GE(stackBytes, size_t{8} << 20);
  }));
  std::fesetround(FE_TONEAREST);
  done.wait();
}

TEST(Queue, RandomDependenciesAreHonoured) {
  constexpr size_t kCommands = 5000;
  std::mt19937 random(1);
  std::vector<std::shared_ptr<Queue>> queues(6);
  std::ranges::generate(queues, makeQueue);
  std::vector<size_t> latest(queues.size(), 0);
  std::vector<Point> points(kCommands);
  std::vector<std::atomic<bool>> ran(kCommands);
  std::atomic<int> early = 0;
  ran[0] = true;
  for (size_t i = 1; i < kCommands; ++i) {
    const size_t queue = random() % queues.size();
    const size_t previous = std::exchange(latest[queue], i);
    const size_t other = i - 1 - random() % std::min<size_t>(i, 10);
    const auto check = [&, i, previous, other] {
      early += !ran[previous] || !ran[other];
      ran[i] = true;
    };
    points[i] = queues[queue]->submit(host(check, {points[other]}));
    if (random() % 50 == 0) points[i].wait();
  }
  Runtime::get().synchronize();
  EXPECT_EQ(early, 0);
  EXPECT_EQ(std::count(ran.begin(), ran.end(), true), kCommands);
}

TEST(Queue, WakesEverySleeperAtItsOwnPoint) {
  constexpr int kSleepers = 8;
  const auto queue = makeQueue();
  std::atomic<int> finished = 0;
  std::vector<std::jthread> sleepers;
  for (int i = 1; i <= kSleepers; ++i) {
    const Point point = queue->submit(host([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      ++finished;
    }));
    sleepers.emplace_back([&finished, point, i] {
      point.wait();
      EXPECT_GE(finished, i);
    });
  }
}

}  // namespace
}  // namespace wavetank::runtime
