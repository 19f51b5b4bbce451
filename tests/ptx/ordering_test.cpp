// A missing barrier or fence shows on a card only now and then, so their places are tested here.
#include "ptx/ordering.h"

#include <gtest/gtest.h>

#include "ir/optimize.h"
#include "ptx/sketch.h"

namespace wavetank::ptx {
namespace {

// Each letter is a step: r and w read and write LDS, R and W global memory, B is a barrier, D a wait for the
// wave's stores, and I an acquire. The answer has | where the warp waits, and ! where it also fences.
std::string withPreludes(const std::string& steps) {
  const test::Sketch sketch([&](ir::Builder& b) {
    const ir::Value global = test::elementOf(b, test::pointerArgument(b, 0), 4);
    const ir::Value local = b.op(ir::Op::Shl, b.laneId(), b.b32(2));
    ir::Value sum = b.laneId();
    for (uint32_t i = 0; i < steps.size(); i++) {
      b.setPc(i + 1);
      const bool isLocal = steps[i] == 'r' || steps[i] == 'w';
      const ir::Access access{.space = isLocal ? ir::Space::Local : ir::Space::Global};
      const ir::Value address = isLocal ? local : global;
      if (steps[i] == 'r' || steps[i] == 'R')
        sum = b.op(ir::Op::Add, sum, test::loadWord(b, access, address));
      if (steps[i] == 'w' || steps[i] == 'W') test::storeWord(b, access, address, sum);
      if (steps[i] == 'B') b.barrier();
      if (steps[i] == 'D' || steps[i] == 'I')
        b.fence(steps[i] == 'D' ? ir::FenceKind::Drain : ir::FenceKind::Invalidate);
    }
    test::storeWord(b, {.space = ir::Space::Private}, b.b32(0), sum);
    b.end();
  });
  ir::Function function = sketch.entry();
  ir::optimize(function, {}, {}, {.drains = true});
  const std::vector<Prelude> preludes = findPreludes(function, {}, true);
  std::string answer = steps;
  for (size_t i = preludes.size(); i-- > 0;) {
    if (preludes[i].fences || preludes[i].syncsWarp)
      answer.insert(function.nodes[i].pc - 1, preludes[i].fences ? "!" : "|");
  }
  return answer;
}

TEST(Ordering, LanesStayInLockstepWhereTheyCouldSeeEachOther) {
  EXPECT_EQ(withPreludes("wrw"), "w|r|w");
  EXPECT_EQ(withPreludes("RWR"), "R|W|R");
  EXPECT_EQ(withPreludes("rrRR"), "rrRR");
  EXPECT_EQ(withPreludes("wR"), "wR");
  EXPECT_EQ(withPreludes("wBr"), "wBr");
}

TEST(Ordering, AWaitForStoresReleasesThem) {
  EXPECT_EQ(withPreludes("WDW"), "WD!W");
  EXPECT_EQ(withPreludes("DW"), "DW");
  EXPECT_EQ(withPreludes("RIIR"), "R!IIR");
}

TEST(Ordering, APlainBarrierCostsNoFence) { EXPECT_EQ(withPreludes("WDBW"), "WDBW"); }

}  // namespace
}  // namespace wavetank::ptx
