// The interpreter's instructions. Each does one IR operation for a whole wave.
//
// A uniform value takes 8 bytes. So does every Bool: a bit for each lane, all equal if it is uniform. Other
// varying values are arrays with an element for each lane.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "engine/wave.h"

namespace wavetank::engine::interp {

// An offset into the frame or, with the lowest bit set, into the constants.
enum class Operand : uint32_t {};

struct Context {
  Wave* wave;
  std::array<std::byte*, 2> bases;  // the frame, and the constants less one

  template <class T>
  T* at(Operand operand) const {
    const auto offset = static_cast<uint32_t>(operand);
    return reinterpret_cast<T*>(bases[offset & 1U] + offset);
  }
  uint64_t& word(Operand operand) const { return *at<uint64_t>(operand); }
};

struct Step;
using Handler = void (*)(const Step& step, const Context& context);

struct Step {
  Handler run = nullptr;
  Operand result{};
  std::array<Operand, 3> args{};
  uint64_t imm = 0;
  uint32_t pc = 0;
  uint32_t extra = 0;
};

}  // namespace wavetank::engine::interp
