#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "ptx/translate.h"

namespace wavetank::ptx {

Shape shapeOf(std::array<uint32_t, 3> gridSize, std::array<uint32_t, 3> groupSize) {
  const uint32_t items = groupSize[0] * groupSize[1] * groupSize[2];
  Shape shape{.maxGroupSize = std::max(std::bit_ceil(items), ir::kWaveSize),
              .flatGroups = items == groupSize[0],
              .wholeGroups = true};
  for (size_t axis = 0; axis < gridSize.size(); axis++) {
    shape.maxSize[axis] = std::bit_ceil(groupSize[axis]);
    shape.wholeGroups &= gridSize[axis] % groupSize[axis] == 0;
  }
  shape.fullWaves = shape.wholeGroups && items % ir::kWaveSize == 0;
  return shape;
}

std::string describe(const Shape& shape) {
  return fmt::format("{} {} {:d}{:d}{:d}", shape.maxGroupSize, fmt::join(shape.maxSize, "x"), shape.fullWaves,
                     shape.flatGroups, shape.wholeGroups);
}

bool Translation::serves(std::span<const std::byte> arguments) const {
  return std::ranges::all_of(alignedWords, [&](const AlignedWord& word) {
    // Alignments are small, so the lowest byte decides. Padding is zero.
    return word.offset >= arguments.size() ||
           static_cast<uint32_t>(arguments[word.offset]) % word.alignment == 0;
  });
}

}  // namespace wavetank::ptx
