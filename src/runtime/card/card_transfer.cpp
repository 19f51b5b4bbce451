#include "runtime/card/card_transfer.h"

#include <bit>

#include "runtime/align.h"
#include "runtime/transfer.h"

namespace wavetank::runtime {
namespace {

using cuda::Driver;

// Rows at even distances.
struct Rows {
  uintptr_t start = 0;
  size_t pitch = 0;
  bool isOnCard = true;

  Rows after(size_t rows) const { return {start + rows * pitch, pitch, isOnCard}; }
};

Rows sliceOf(const Region& region, size_t z) {
  return {region.start + z * region.slicePitch, region.rowPitch, isOnCard(region)};
}

// The same bytes in as few slices and rows as both regions allow.
Extent joined(const Extent& extent, const Region& a, const Region& b) {
  if (isDense(a, extent) && isDense(b, extent)) return {extent.width * extent.height * extent.depth};
  const auto isEven = [&](const Region& region) {
    return region.slicePitch == region.rowPitch * extent.height;
  };
  return isEven(a) && isEven(b) ? Extent{extent.width, extent.height * extent.depth} : extent;
}

cuda::Copy2D::Side sideOf(const Rows& rows) {
  if (rows.isOnCard) return {.type = cuda::MemoryType::Device, .device = rows.start, .pitch = rows.pitch};
  return {.type = cuda::MemoryType::Host, .host = pointerTo(rows.start), .pitch = rows.pitch};
}

struct Mover {
  Card& card;
  cuda::Stream* stream;

  void copyRow(const Rows& to, const Rows& from, size_t bytes) const {
    if (!from.isOnCard) {
      card.call(&Driver::cuMemcpyHtoDAsync, to.start, pointerTo(from.start), bytes, stream);
    } else if (!to.isOnCard) {
      card.call(&Driver::cuMemcpyDtoHAsync, pointerTo(to.start), from.start, bytes, stream);
    } else {
      card.call(&Driver::cuMemcpyDtoDAsync, to.start, from.start, bytes, stream);
    }
  }

  // The driver may refuse a pitch that is large, or that it did not choose itself.
  void copyRows(const Rows& to, const Rows& from, size_t width, size_t count) const {
    const cuda::Copy2D copy{.from = sideOf(from), .to = sideOf(to), .width = width, .height = count};
    if (count > 1 && card.callUnless(cuda::Result::InvalidValue, &Driver::cuMemcpy2DAsync, &copy, stream))
      return;
    for (size_t y = 0; y < count; ++y) copyRow(to.after(y), from.after(y), width);
  }

  // The driver wants the start, the pitch and the width to be multiples of the element.
  template <class Element, class Fill1D, class Fill2D>
  bool fillAs(const Rows& to, size_t width, size_t count, uint32_t word, Fill1D fill1D, Fill2D fill2D) const {
    constexpr size_t kSize = sizeof(Element);
    const bool repeats = std::rotl(word, 8 * kSize) == word;
    if (!repeats || (to.start | width | (count > 1 ? to.pitch : 0)) % kSize != 0) return false;
    const auto value = static_cast<Element>(word);
    if (count > 1 && card.callUnless(cuda::Result::InvalidValue, fill2D, to.start, to.pitch, value,
                                     width / kSize, count, stream))
      return true;
    for (size_t y = 0; y < count; ++y) card.call(fill1D, to.after(y).start, value, width / kSize, stream);
    return true;
  }

  void fillRows(const Rows& to, size_t width, size_t count, const FillCommand& fill) const {
    const uint32_t word = repeatedPattern(fill);
    if (fillAs<uint8_t>(to, width, count, word, &Driver::cuMemsetD8Async, &Driver::cuMemsetD2D8Async) ||
        fillAs<uint16_t>(to, width, count, word, &Driver::cuMemsetD16Async, &Driver::cuMemsetD2D16Async) ||
        fillAs<uint32_t>(to, width, count, word, &Driver::cuMemsetD32Async, &Driver::cuMemsetD2D32Async))
      return;
    // Misaligned: each byte of the pattern is a column.
    for (size_t y = 0; y < count; ++y)
      for (uint32_t byte = 0; byte < fill.patternBytes; ++byte)
        fillAs<uint8_t>({to.after(y).start + byte, fill.patternBytes}, 1, width / fill.patternBytes,
                        (word >> 8 * byte & 0xff) * 0x01010101, &Driver::cuMemsetD8Async,
                        &Driver::cuMemsetD2D8Async);
  }
};

}  // namespace

void startCopy(Card& card, cuda::Stream* stream, const CopyCommand& command) {
  const Extent extent = joined(command.extent, command.to, command.from);
  for (size_t z = 0; z < extent.depth; ++z)
    Mover{card, stream}.copyRows(sliceOf(command.to, z), sliceOf(command.from, z), extent.width,
                                 extent.height);
}

void startFill(Card& card, cuda::Stream* stream, const FillCommand& command) {
  const Extent extent = joined(command.extent, command.to, command.to);
  for (size_t z = 0; z < extent.depth; ++z)
    Mover{card, stream}.fillRows(sliceOf(command.to, z), extent.width, extent.height, command);
}

}  // namespace wavetank::runtime
