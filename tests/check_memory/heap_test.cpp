#include "check/heap.h"

#include <gtest/gtest.h>
#include <malloc.h>

#include "check/calls/written.h"

namespace wavetank::check {
namespace {

using Verdict = Heap::Verdict;

constexpr uintptr_t kBase = uintptr_t{1} << 40;

struct HeapTest : testing::Test {
  HeapTest() { heap.addTerritory(kBase - 4096, size_t{1} << 36); }
  Verdict verdict(uintptr_t offset, size_t bytes = 1) const {
    return heap.find(kBase + offset, bytes).verdict;
  }
  BlockRef add(uintptr_t offset, size_t size, bool isPool = false) {
    return heap.add({.base = kBase + offset, .size = size, .isPool = isPool});
  }

  Heap heap;
};

TEST_F(HeapTest, BoundsAreExact) {
  const BlockRef block = add(0, 10);
  EXPECT_EQ(verdict(0, 10), Verdict::Fine);
  EXPECT_EQ(verdict(7, 4), Verdict::OutOfBounds);
  EXPECT_EQ(verdict(1, SIZE_MAX), Verdict::OutOfBounds);
  EXPECT_EQ(heap.find(kBase + 10, 1).block, block);
  EXPECT_EQ(heap.find(kBase - 1, 1).block, block);
  EXPECT_EQ(verdict(size_t{1} << 30), Verdict::Unknown);
  EXPECT_EQ(heap.find(kBase - 4097, 1).verdict, Verdict::Unknown);
}

TEST_F(HeapTest, ARedZoneBelongsToTheBlockThatWasLikelierMeant) {
  const BlockRef first = add(0, 256);
  const BlockRef second = add(512, 256);
  EXPECT_EQ(heap.find(kBase + 256 + 150, 4).block, first);
  EXPECT_EQ(heap.find(kBase + 508, 4).block, second);
}

TEST_F(HeapTest, RetiringTakesThePiecesAndChangesTheVersion) {
  const BlockRef block = add(0, 1024);
  const BlockRef piece = add(64, 64);
  const Heap::Found around = heap.find(kBase + 200, 4);
  EXPECT_EQ(around.start, kBase + 128);
  const uint64_t version = heap.version();
  heap.retire(*block, nullptr);
  EXPECT_NE(heap.version(), version);
  EXPECT_TRUE(piece->isFreed);
  EXPECT_EQ(verdict(64), Verdict::Freed);
  EXPECT_EQ(heap.find(kBase, 1).block->id, block->id);
  EXPECT_TRUE(heap.liveBlocks().empty());
}

TEST_F(HeapTest, APoolAllowsOnlyItsLiveBlocks) {
  add(0, 1024);
  const BlockRef pool = add(0, 1024, true);
  const BlockRef piece = add(0, 300);
  EXPECT_EQ(heap.find(kBase + 300, 1).block, piece);
  EXPECT_EQ(verdict(300), Verdict::OutOfBounds);
  EXPECT_EQ(add(290, 20), nullptr);
  heap.retire(*piece, nullptr);
  add(100, 100);
  EXPECT_EQ(verdict(99), Verdict::Freed);
  EXPECT_EQ(verdict(100, 100), Verdict::Fine);
  EXPECT_EQ(verdict(200), Verdict::Freed);
  heap.forget(*pool);
  EXPECT_EQ(verdict(0, 1024), Verdict::Fine);
}

TEST_F(HeapTest, MemoryStaysFlatOverAMillionAllocations) {
  constexpr size_t kCount = 1'000'000;
  size_t early = 0;
  for (size_t i = 0; i < kCount; ++i) {
    heap.retire(*add(i * 512, 256), nullptr);
    if (i == 2 * Heap::kFreedRemembered) early = mallinfo2().uordblks;
  }
  EXPECT_LE(mallinfo2().uordblks, early + (1 << 20));
  EXPECT_EQ(verdict((kCount - Heap::kFreedRemembered) * 512), Verdict::Freed);
  EXPECT_EQ(verdict(0), Verdict::Unknown);
}

TEST_F(HeapTest, DescribesWhereAnAccessLies) {
  const BlockRef block = add(0, 800);
  EXPECT_EQ(block->describe(kBase + 16, 4), "bytes 16-19 of an 800-byte device allocation");
  EXPECT_EQ(block->describe(kBase + 812, 4),
            "4 bytes, 12 bytes past the end of an 800-byte device allocation");
  EXPECT_EQ(block->describe(kBase - 1, 1),
            "1 byte, 1 byte before the start of an 800-byte device allocation");
}

TEST(WrittenTracker, ACopyPassesOnWhatWasNeverWritten) {
  const BlockRef from = Heap::get().add({.base = kBase, .size = 64, .startsWritten = false});
  const BlockRef to = Heap::get().add({.base = kBase + 512, .size = 64, .startsWritten = false});
  WrittenTracker().fill(from->base + 4, 4);
  WrittenTracker().copy(to->base, from->base, 16);
  WrittenTracker().copy(to->base + 12, 0x1000, 2);
  EXPECT_EQ(to->written->unwritten(0, 16), 0b1100'1111'0000'1111U);
}

}  // namespace
}  // namespace wavetank::check
