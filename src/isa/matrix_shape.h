// What a matrix instruction multiplies: D = A x B + C, for each of its blocks.
#pragma once

#include <cstdint>

namespace wavetank::isa {

enum class Element : uint8_t { I8, Fp8, Bf8, F16, Bf16, Xf32, F32, F64 };

constexpr uint32_t bitsOf(Element element) {
  using enum Element;
  return element <= Bf8 ? 8 : element <= Bf16 ? 16 : element <= F32 ? 32 : 64;
}

struct MatrixShape {
  uint32_t size = 0;   // the rows and the columns of D
  uint32_t depth = 0;  // the columns of A and the rows of B
  uint32_t blocks = 0;
  Element a = Element::F32;
  Element b = Element::F32;
  bool isSparse = false;  // A holds two of every four elements, and the third source says which

  constexpr uint32_t factorsInLane() const { return size * depth * blocks / 64; }  // of B
  constexpr uint32_t sumsInLane() const { return size * size * blocks / 64; }
};

}  // namespace wavetank::isa
