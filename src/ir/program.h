// What an engine runs: a kernel as a set of functions, made when first needed.
//
// A function is all the code that can be reached from one address without a call, a return or another
// computed jump. At such a Jump the wave's state is in its Registers, so no engine needs a call stack,
// and each function may run on a different engine.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "ir/ir.h"

namespace wavetank::ir {

class Rewriter;

// The front end has the first half of each array, and a checker the second, which starts as zeros.
struct Registers {
  static constexpr uint32_t kUniformCount = 256;
  static constexpr uint32_t kVaryingCount = 512;

  alignas(64) uint32_t uniform[2 * kUniformCount];
  alignas(64) uint32_t varying[2 * kVaryingCount][kWaveSize];
};

struct FunctionKey {
  uint64_t address = 0;  // an offset into the image
  uint64_t variant = 0;  // what the front end assumes about the registers; opaque to engines

  auto operator<=>(const FunctionKey&) const = default;
};

struct KnownRegister {
  uint32_t index = 0;  // in Registers::uniform
  uint32_t value = 0;
};

// Its functions are finished but not optimised. Safe to use from many threads. Code that cannot be
// decoded or lifted becomes a Trap, which matters only if a wave gets there.
class Program {
 public:
  virtual ~Program() = default;

  // Where every wave starts. It reads no Registers.
  virtual Function entry() const = 0;

  // Which function a Jump to this offset into the image enters. Called at every Jump, so it is quick.
  virtual FunctionKey resolve(uint64_t address, const Registers& registers) const = 0;
  virtual Function function(FunctionKey key) const = 0;

  // For an engine that must have all of a kernel's functions before it runs any: what a variant assumes,
  // where code is, and the functions that a pointer from elsewhere may lead to.
  virtual std::vector<KnownRegister> assumedBy(uint64_t /*variant*/) const { return {}; }
  virtual bool isCode(uint64_t /*address*/) const { return false; }
  virtual std::vector<uint64_t> pointedToFunctions() const { return {}; }

  // For `optimize`.
  virtual void instrument(Rewriter& /*rewriter*/) const {}
};

}  // namespace wavetank::ir
