#include "api/hip/region.h"

#include <fmt/core.h>

#include "api/hip/call.h"
#include "api/hip/context.h"
#include "runtime/align.h"
#include "runtime/transfer.h"

namespace wavetank::hip {
namespace {

size_t multiplyAdd(size_t a, size_t b, size_t c) {
  size_t result = 0;
  expect(!__builtin_mul_overflow(a, b, &result) && !__builtin_add_overflow(result, c, &result));
  return result;
}

}  // namespace

void failStray(const runtime::TransferSide& side) {
  checks().strayTransfer(side);
  failSilently(hipErrorInvalidValue);
}

runtime::Region locate(const Place& place, const runtime::Extent& extent, runtime::Access access) {
  runtime::Region region;
  region.rowPitch = place.rowPitch != 0 ? place.rowPitch : extent.width;
  const size_t rows = place.rowsPerSlice != 0 ? place.rowsPerSlice : extent.height;
  if (region.rowPitch < extent.width) reject(hipErrorInvalidValue, "a pitch is less than the width of a row");
  if (extent.depth > 1 && rows < extent.height)
    reject(hipErrorInvalidValue, "a slice has fewer rows than the extent's height");
  region.slicePitch = multiplyAdd(region.rowPitch, rows, 0);

  const uintptr_t base = runtime::addressOf(place.pointer);
  region.start = multiplyAdd(place.origin.x, 1, base);
  region.start = multiplyAdd(place.origin.y, region.rowPitch, region.start);
  region.start = multiplyAdd(place.origin.z, region.slicePitch, region.start);

  const std::optional<size_t> span = runtime::spanOf(region, extent);
  expect(span.has_value());
  region.allocation = memory().find(base);
  const runtime::TransferSide side{base, region, extent, access};
  if (base == 0 || (region.allocation && !region.allocation->contains(region.start, *span))) failStray(side);
  if (region.allocation) checks().checkPieces(side);
  return region;
}

void expectAccessible(const runtime::Region& region, const runtime::Extent& extent, runtime::Access access) {
  if (region.allocation && region.allocation->kind != runtime::MemoryKind::Registered) {
    if (region.allocation->isVirtual && !runtime::rowsAreAccessible(region, extent, access))
      reject(hipErrorInvalidValue, "the destination is mapped read-only");
    return;
  }
  const bool writes = access == runtime::Access::Write;
  const std::string_view side = writes ? "destination" : "source";
  if (memory().isReserved(region.start)) {
    if (checks().isOn()) failStray({region.start, region, extent, access});
    const std::optional<runtime::Neighbour> nearest = memory().nearest(region.start);
    fail(hipErrorInvalidValue, fmt::format("the {}, {:#x}, is {}", side, region.start,
                                           nearest ? nearest->describe() : "in no allocation"));
  }
  if (runtime::rowsAreAccessible(region, extent, access)) return;
  checks().inaccessible({region.start, region, extent, access});
  if (checks().isOn()) failSilently(hipErrorInvalidValue);
  fail(hipErrorInvalidValue, fmt::format("the {}, {} bytes at {:#x}, is not all {} host memory", side,
                                         runtime::spanOf(region, extent).value_or(0), region.start,
                                         writes ? "writable" : "readable"));
}

}  // namespace wavetank::hip
