// Interleavings too narrow for a whole program to meet at will.
#include "check/order/order.h"

#include <gtest/gtest.h>

#include <cstdlib>

namespace wavetank::check {
namespace {

Footprint touching(const BlockRef& block, bool writes, bool isWord) {
  Footprint footprint(1);
  Touch& touch = footprint.front();
  touch.block = block;
  touch.writes = writes;
  touch.isSync = isWord;
  touch.publishes = touch.isBlind = isWord && writes;
  touch.polls = isWord && !writes;
  touch.ranges.append({block->base, block->base + block->size});
  return footprint;
}

// One queue writes 1, fills, and writes 2. The other waits for 1, and ends that wait during the second write.
void waitForTheFirstOfTwoValues() {
  setenv("WAVETANK_CHECK", "1", 1);
  Order& order = Order::get();
  const BlockRef word = Heap::get().add({.base = 0x10000, .size = 4});
  const BlockRef data = Heap::get().add({.base = 0x20000, .size = 4});
  const auto begin = [&](WorkKind kind, const TrackRef& track, const WorkRef& previous) {
    WorkRef work = order.submit({.kind = kind, .origin = {"aCall"}}, track, previous, {});
    order.start(work);
    return work;
  };
  const TrackRef writer = order.makeTrack({});
  const TrackRef waiter = order.makeTrack({});

  const WorkRef wait = begin(WorkKind::WaitValue, waiter, nullptr);
  const WorkRef one = begin(WorkKind::WriteValue, writer, nullptr);
  order.finishWriteValue(one, touching(word, true, true), 1);
  const WorkRef fill = begin(WorkKind::Fill, writer, one);
  order.finish(fill, touching(data, true, false));
  const WorkRef two = begin(WorkKind::WriteValue, writer, fill);
  order.finishWaitValue(wait, touching(word, false, true), 1, [](uint64_t value) { return value >= 1; });
  order.finishWriteValue(two, touching(word, true, true), 2);
  order.finish(begin(WorkKind::Copy, waiter, wait), touching(data, false, false));
  std::_Exit(0);
}

// In a process of its own, since findings cannot be taken back.
TEST(Order, AValueThatIsWrittenAfterAWaitOrdersNothing) {
  EXPECT_EXIT(waitForTheFirstOfTwoValues(), testing::ExitedWithCode(0), "stream-race");
}

}  // namespace
}  // namespace wavetank::check
