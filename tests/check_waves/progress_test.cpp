#include "check_waves/launch.h"

namespace wavetank::check::test {
namespace {

using report::Kind;
using testing::ElementsAre;
using testing::IsEmpty;

TEST(Barriers, MustBeTheSameForAllLiveWaves) {
  Launch launch;
  const Group group = launch.begin(0);
  group.order.endWaves(1U << 3U);
  for (uint32_t wave = 0; wave < 3; wave++) group[wave].reachBarrier(10);
  group.order.openBarrier();
  for (uint32_t wave = 0; wave < 3; wave++) group[wave].reachBarrier(wave == 0 ? 30 : 20);
  group.order.openBarrier();
  EXPECT_THAT(launch.finish(), ElementsAre(isFinding(Kind::BarrierDivergence, {20, 30})));
}

// Wave 0 of one group polls, with its other wave at a barrier, while another group takes turns too.
class Deadlocks : public testing::Test {
 protected:
  Deadlocks() {
    launch.info.isHopeless = [this] { return isHopeless && ++asked % 3 == 0; };
    waiting[1].reachBarrier(30);
  }

  bool endsRun(const std::function<uint64_t(uint64_t turn)>& otherTurn) {
    try {
      for (uint64_t turn = 0; turn < 5000; turn++) {
        waiting[0].poll(20, kFlag);
        waiting.order.pause(0, [&] { return turn % 3; });
        other[0].atomic(22, {.offset = 16}, ir::AtomicOp::CompareSwap);
        const uint64_t digest = otherTurn(turn);
        other.order.pause(0, [&] { return digest; });
      }
    } catch (const RunEnded&) {
      return true;
    }
    return false;
  }

  bool isHopeless = true;
  int asked = 0;  // the runtime looks only now and then
  Launch launch{2};
  Group waiting = launch.begin(0, 2);
  Group other = launch.begin(1, 1);
};

TEST_F(Deadlocks, AreReportedAtThePollingLines) {
  EXPECT_TRUE(endsRun([](uint64_t) { return 7; }));
  EXPECT_THAT(launch.finish(), ElementsAre(isFinding(Kind::Deadlock, {20, 22, 30})));
}

TEST_F(Deadlocks, NeedEveryWaveToRepeatItself) {
  EXPECT_FALSE(endsRun([](uint64_t turn) { return turn; }));
  EXPECT_THAT(launch.finish(), IsEmpty());
}

TEST_F(Deadlocks, NeedMemoryToStayAsItIs) {
  EXPECT_FALSE(endsRun([&](uint64_t) { return other[0].store(10, {.offset = 64}, 1), 7; }));
  EXPECT_TRUE(endsRun([&](uint64_t) { return other[0].store(10, {.offset = 64}, 0), 7; }));
}

TEST_F(Deadlocks, AreNotWaitsForTheClock) {
  EXPECT_FALSE(endsRun([&](uint64_t) { return other.order.consultOutside(0), 7; }));
}

TEST_F(Deadlocks, NeedNobodyToBeLeftOutside) {
  isHopeless = false;
  EXPECT_FALSE(endsRun([](uint64_t) { return 7; }));
  isHopeless = true;
  EXPECT_TRUE(endsRun([](uint64_t) { return 7; }));
}

}  // namespace
}  // namespace wavetank::check::test
