#include "check/host/ledger.h"

#include <gtest/gtest.h>

#include <array>
#include <bitset>
#include <random>

namespace wavetank::check {
namespace {

struct LedgerTest : testing::Test {
  WorkRef make(WorkKind kind) {
    auto work = std::make_shared<Work>();
    work->kind = kind;
    work->id = ++lastId;
    work->stamp = {track, lastId};
    return work;
  }
  WorkRef launch(WorkKind kind = WorkKind::Kernel) {
    WorkRef work = make(kind);
    ledger.submit(work, {});
    return work;
  }
  static Touch touch(Range range, bool writes, BlockKind kind = BlockKind::Pinned) {
    Touch made;
    made.block = std::make_shared<Block>();
    made.block->kind = kind;
    made.writes = writes;
    made.ranges = {range};
    return made;
  }
  void run(const WorkRef& work, const Footprint& footprint) {
    ledger.ran(work, footprint, [](const Work&) { return true; });
  }
  void waitFor(const WorkRef& work) {
    track->hostTick = work->stamp.tick;
    ledger.hostPassed(*track);
  }
  size_t races() { return ledger.settle().races.size(); }

  Ledger ledger;
  TrackRef track = std::make_shared<Track>();
  uint64_t lastId = 0;
};

TEST_F(LedgerTest, TheVerdictIsTheSameBeforeAndAfterTheCommandRuns) {
  const WorkRef kernel = launch();
  ledger.add({.range = {104, 108}});
  EXPECT_EQ(races(), 0U);
  run(kernel, {touch({100, 108}, true)});
  EXPECT_EQ(races(), 1U);
  ledger.add({.range = {104, 108}});
  EXPECT_EQ(races(), 1U);
  ledger.add({.range = {108, 112}, .writes = true});
  waitFor(kernel);
  ledger.add({.range = {104, 108}});
  EXPECT_EQ(races(), 0U);
  EXPECT_TRUE(ledger.isIdle());
}

TEST_F(LedgerTest, ReadsDoNotConflictAndVectorsMustConflictThroughout) {
  run(launch(), {touch({100, 200}, false), touch({200, 208}, true), touch({208, 216}, true)});
  ledger.add({.range = {100, 104}});
  ledger.add({.range = {192, 208}, .isLoose = true});
  EXPECT_EQ(races(), 0U);
  ledger.add({.range = {200, 216}, .isLoose = true});
  EXPECT_EQ(races(), 2U);
}

TEST_F(LedgerTest, AFlagGivesTheHostWhatCameBeforeIt) {
  run(launch(), {touch({100, 200}, true)});
  const WorkRef announcer = launch();
  ledger.add({.range = {100, 104}});
  ledger.add({.range = {300, 304}});
  ledger.add({.range = {104, 108}});
  Touch flag = touch({300, 304}, true);
  flag.publishes = true;
  run(announcer, {flag});
  const Ledger::Verdicts verdicts = ledger.settle();
  ASSERT_EQ(verdicts.races.size(), 1U);
  EXPECT_EQ(verdicts.races[0].shared.start, 100U);
  EXPECT_EQ(verdicts.flagsRead, std::vector{announcer});
}

TEST_F(LedgerTest, ACounterIsAFlagOnlyIfItIsPolled) {
  Touch counter = touch({100, 104}, true);
  counter.isSync = true;
  run(launch(), {counter});
  ledger.add({.range = {100, 104}});
  EXPECT_EQ(races(), 1U);
  ledger.add({.range = {100, 104}, .polling = Polling::SameAddress});
  EXPECT_EQ(races(), 0U);
}

TEST_F(LedgerTest, AKernelThatPollsWithAnAtomicMayBeHandedData) {
  Touch word = touch({100, 104}, true);
  word.isSync = true;
  for (const bool raises : {true, false}) {
    const WorkRef kernel = launch();
    ledger.add({.range = {200, 204}, .writes = true});
    ledger.add({.range = {100, 104}, .writes = true, .mayRaiseFlag = raises});
    run(kernel, {word, touch({200, 204}, false)});
    waitFor(kernel);
    EXPECT_EQ(races(), raises ? 0U : 2U);
  }
}

TEST_F(LedgerTest, ACallbackComesBeforeTheCopyThatItHoldsUp) {
  const WorkRef callback = launch(WorkKind::Callback);
  const WorkRef copy = make(WorkKind::Copy);
  ledger.submitKnown(copy, {touch({100, 200}, false)});
  ledger.add({.range = {100, 104}, .writes = true, .callback = callback->id});
  ledger.add({.range = {104, 108}, .writes = true});
  run(callback, {});
  EXPECT_EQ(races(), 0U);
  run(copy, {});
  EXPECT_EQ(races(), 1U);
}

TEST_F(LedgerTest, SnapshotsBlameTheHostOnlyForWhatNoCommandWrote) {
  std::array<char, 16> buffer{};
  const auto start = reinterpret_cast<uintptr_t>(buffer.data());
  const WorkRef copy = make(WorkKind::Copy);
  ledger.submitKnown(copy, {touch({start, start + 16}, false, BlockKind::Registered)});
  run(copy, {});
  const WorkRef kernel = launch();
  buffer[2] = buffer[9] = 1;
  waitFor(copy);
  EXPECT_EQ(races(), 0U);
  run(kernel, {touch({start, start + 4}, true, BlockKind::Registered)});
  const Ledger::Verdicts verdicts = ledger.settle();
  ASSERT_EQ(verdicts.races.size(), 1U);
  EXPECT_EQ(verdicts.races[0].shared.start, start + 9);
}

TEST(Ranges, AgreeWithSetsOfBits) {
  using Bits = std::bitset<128>;
  const auto bitsOf = [](const Ranges& ranges) {
    Bits bits;
    for (const Range range : ranges)
      for (uintptr_t bit = range.start; bit < range.end; ++bit) bits.set(bit);
    return bits;
  };
  std::mt19937 random(1);
  for (int round = 0; round < 1000; ++round) {
    std::array<Ranges, 2> sets;
    for (int i = 0; i < 12; ++i) {
      const uintptr_t start = random() % 100;
      sets.at(random() % 2).push_back({start, start + 1 + random() % 20});
    }
    EXPECT_EQ(bitsOf(without(united(sets[0]), united(sets[1]))), bitsOf(sets[0]) & ~bitsOf(sets[1]));
  }
}

}  // namespace
}  // namespace wavetank::check
