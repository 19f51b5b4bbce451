#include "runtime/transfer.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <latch>
#include <memory>

#include "check/calls/written.h"
#include "runtime/align.h"
#include "runtime/workers.h"

namespace wavetank::runtime {
namespace {

constexpr size_t kBytesPerThread = size_t{4} << 20;
constexpr size_t kMaxThreads = 8;  // memory is saturated by then

Extent asOneRow(const Extent& extent) { return {extent.width * extent.height * extent.depth}; }

const check::Block* blockOf(const Region& region) {
  return region.allocation ? region.allocation->block.get() : nullptr;
}

uintptr_t rowAddress(const Region& region, size_t y, size_t z) {
  return region.start + y * region.rowPitch + z * region.slicePitch;
}

std::byte* rowOf(const Region& region, size_t y, size_t z) {
  const check::Block* block = blockOf(region);
  return pointerTo(rowAddress(region, y, z) + (block ? block->aliasOffset : 0));
}

// Calls `work(offset, bytes)` for parts of a row. The parts start at multiples of the huge page size.
template <class Work>
void inParts(size_t bytes, size_t threads, const Work& work) {
  const size_t wanted = std::min({bytes / kBytesPerThread, threads, kMaxThreads});
  if (wanted <= 1) return work(0, bytes);
  const size_t partBytes = alignUp(divideUp(bytes, wanted), kHugePageSize);
  const auto helpers = std::make_shared<std::latch>(divideUp(bytes, partBytes) - 1);
  for (size_t offset = partBytes; offset < bytes; offset += partBytes) {
    runOnWorker([=, &work] {
      work(offset, std::min(partBytes, bytes - offset));
      helpers->count_down();
    });
  }
  work(0, partBytes);
  helpers->wait();
}

void fillBytes(std::byte* to, size_t bytes, uint32_t word) {
  if (word == (word & 0xff) * 0x01010101) {
    std::memset(to, static_cast<int>(word), bytes);
    return;
  }
  std::array<uint32_t, 16> line{};
  line.fill(word);
  for (; bytes >= sizeof line; to += sizeof line, bytes -= sizeof line)
    std::memcpy(to, line.data(), sizeof line);
  std::memcpy(to, line.data(), bytes);
}

}  // namespace

std::optional<size_t> spanOf(const Region& region, const Extent& extent) {
  size_t rows = 0;
  size_t slices = 0;
  size_t span = 0;
  if (__builtin_mul_overflow(extent.height - 1, region.rowPitch, &rows) ||
      __builtin_mul_overflow(extent.depth - 1, region.slicePitch, &slices) ||
      __builtin_add_overflow(rows, slices, &span) || __builtin_add_overflow(span, extent.width, &span))
    return std::nullopt;
  return span;
}

bool rowsAreAccessible(const Region& region, const Extent& extent, Access access) {
  // With less than a page between rows, every page of a slice is touched.
  const bool wholeSlices = region.rowPitch - extent.width < kPageSize;
  const size_t bytes = wholeSlices ? (extent.height - 1) * region.rowPitch + extent.width : extent.width;
  for (size_t z = 0; z < extent.depth; ++z)
    for (size_t y = 0; y < (wholeSlices ? 1 : extent.height); ++y)
      if (!isAccessible(rowAddress(region, y, z), bytes, access)) return false;
  return true;
}

bool isDense(const Region& region, const Extent& extent) {
  return (extent.height == 1 || region.rowPitch == extent.width) &&
         (extent.depth == 1 || region.slicePitch == extent.width * extent.height);
}

uint32_t repeatedPattern(const FillCommand& command) {
  if (command.patternBytes == 1) return (command.pattern & 0xff) * 0x01010101;
  return command.patternBytes == 2 ? (command.pattern & 0xffff) * 0x00010001 : command.pattern;
}

void copy(const CopyCommand& command, uint32_t threads) {
  const bool dense = isDense(command.to, command.extent) && isDense(command.from, command.extent);
  const Extent extent = dense ? asOneRow(command.extent) : command.extent;
  check::WrittenTracker written;
  for (size_t z = 0; z < extent.depth; ++z) {
    for (size_t y = 0; y < extent.height; ++y) {
      std::byte* to = rowOf(command.to, y, z);
      const std::byte* from = rowOf(command.from, y, z);
      const bool overlaps = to < from + extent.width && from < to + extent.width;
      inParts(extent.width, overlaps ? 1 : threads,
              [&](size_t offset, size_t bytes) { std::memmove(to + offset, from + offset, bytes); });
      if (blockOf(command.to))
        written.copy(rowAddress(command.to, y, z), rowAddress(command.from, y, z), extent.width);
    }
  }
}

void fill(const FillCommand& command, uint32_t threads) {
  const uint32_t word = repeatedPattern(command);
  const Extent extent = isDense(command.to, command.extent) ? asOneRow(command.extent) : command.extent;
  check::WrittenTracker written;
  for (size_t z = 0; z < extent.depth; ++z) {
    for (size_t y = 0; y < extent.height; ++y) {
      std::byte* to = rowOf(command.to, y, z);
      inParts(extent.width, threads,
              [&](size_t offset, size_t bytes) { fillBytes(to + offset, bytes, word); });
      if (blockOf(command.to)) written.fill(rowAddress(command.to, y, z), extent.width);
    }
  }
}

}  // namespace wavetank::runtime
