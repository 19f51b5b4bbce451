// A vector instruction is given once, as a function of one lane's operands. Rows for its encodings, kinds
// of operand and modifiers are derived from that.
#pragma once

#include <array>
#include <optional>
#include <utility>

#include "instructions/assembly/row.h"

namespace wavetank::test {

enum Trait : u32 {
  kShort = 1 << 0,        // has a 32-bit encoding, with SDWA and DPP, as well as VOP3
  kAccumulates = 1 << 1,  // the last source is the destination
  kWritesExec = 1 << 2,
  kOpSel = 1 << 3,
  kKeepsHigh = 1 << 4,  // a 16-bit result leaves the other half alone; it is otherwise zeroed
  kUnknownHigh = 1 << 5,
  kNoModifiers = 1 << 6,
  kFlushes = 1 << 7,  // follows the mode for f32 denormals, and takes an output modifier
};

struct LaneResult {
  u64 bits = 0;
  bool flag = false;  // a comparison or a carry
  bool defined = true;
};

using LaneInputs = std::array<u64, 3>;

// The C++ types of a reference give the instruction's: a bool is a lane of a mask. It returns a value, a
// pair of value and carry, or an optional that is empty where our sources do not define the result.
struct Operation {
  std::string name;  // the mnemonic, and " clamp" if that changes an integer result
  u32 traits = 0;
  Type result = Type::I32;
  bool hasCarry = false;
  std::vector<Type> sources;
  std::function<LaneResult(const LaneInputs&)> compute;
  Tolerance tolerance;

  template <class Reference>
  Operation(std::string name, u32 traits, Reference reference, Tolerance tolerance = {})
      : name(std::move(name)), traits(traits), tolerance(tolerance) {
    adopt(reference, &Reference::operator());
  }

  bool has(Trait trait) const { return (traits & trait) != 0; }

 private:
  template <class T>
  struct Returned {
    using Value = T;
    static LaneResult wrap(T value) { return {toBits(value), toBits(value) != 0}; }
  };
  template <class T>
  struct Returned<std::pair<T, bool>> {
    using Value = T;
    static LaneResult wrap(std::pair<T, bool> value) { return {toBits(value.first), value.second}; }
  };
  template <class T>
  struct Returned<std::optional<T>> {
    using Value = T;
    static LaneResult wrap(std::optional<T> value) {
      return {value ? toBits(*value) : 0, false, value.has_value()};
    }
  };

  template <class Reference, class R, class... Sources>
  void adopt(Reference reference, R (Reference::*)(Sources...) const) {
    using Value = typename Returned<R>::Value;
    result = typeOf<Value>();
    hasCarry = std::is_same_v<R, std::pair<Value, bool>>;
    sources = {typeOf<Sources>()...};
    compute = [reference](const LaneInputs& in) {
      return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
        return Returned<R>::wrap(reference(fromBits<Sources>(in[kIndex])...));
      }(std::index_sequence_for<Sources...>());
    };
  }
};

inline std::pair<u32, bool> withCarry(u64 exact) { return {static_cast<u32>(exact), exact >> 32 != 0}; }

// Adds the plain form and a seeded choice of the others.
void addForms(Rows& rows, const Operation& operation);
// Only the forms without modifiers, for families with hundreds of members.
void addPlainForm(Rows& rows, const Operation& operation);
// Every choice of SDWA selection, or of DPP control.
void addEverySdwaForm(Rows& rows, const Operation& operation);
void addEveryDppForm(Rows& rows, const Operation& operation);

// The clamp modifier of a floating-point result: to [0, 1], and NaN to 0.
u64 clampToUnit(Type type, u64 bits);

}  // namespace wavetank::test
