// What holds for a function's values in every lane, active or not: sizes, alignment, and which of them a
// thread needs only once for its two lanes.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "ptx/bits.h"
#include "ptx/regions.h"
#include "ptx/translate.h"

namespace wavetank::ptx {

// PTX's widest access, and so the most alignment that matters.
constexpr uint32_t kWidestAccess = 16;

// Where in the kernel's parameter a load starts, if that is a constant.
std::optional<int64_t> parameterOffset(const ir::Function& function, const ir::Node& load);

// For each node, whether it is computed from the address of the kernel's parameter.
std::vector<bool> findParameterAddresses(const ir::Function& function);
std::vector<bool> findUsed(const ir::Function& function);

// An address is `remainder` more than a multiple of `modulus`.
struct Alignment {
  uint32_t modulus = 1;
  uint32_t remainder = 0;

  bool allows(uint32_t offset, uint32_t bytes) const {
    return bytes <= modulus && (remainder + offset) % bytes == 0;
  }
};

class Facts {
 public:
  Facts(const ir::Function& function, const Options& options, const std::vector<Region>& regions);

  const Bits& bits(ir::Value value) const { return plain_[index(value)]; }
  // The half of the wave that a Shuffle's lanes in `half` all read from.
  std::optional<uint32_t> sourceHalf(ir::Value shuffle, uint32_t half) const;
  // Whether a thread's two lanes may differ in it; for an access, whether each must make its own.
  bool isPaired(ir::Value value) const { return differences_[index(value)] != 0; }

  bool isUsed(ir::Value value) const { return isUsed_[index(value)]; }
  bool mayPointToParameter(ir::Value value) const { return fromParameter_[index(value)]; }

  // This counts on aligned arguments if the options allow it. Whoever uses that must call `rely`.
  Alignment alignment(const ir::Node& access) const;
  // Adds what the arguments must hold for the low bits of the address, up to `modulus`, to be as promised.
  void rely(ir::Value address, uint32_t modulus, std::map<uint32_t, uint32_t>& alignedWords) const;

 private:
  std::vector<Bits> solve(const std::function<Bits(ir::Value, const std::vector<Bits>&)>& transfer) const;
  Bits plainBits(ir::Value value, const std::vector<Bits>& known, const Bits& lane) const;
  Bits inputBits(ir::Input input) const;
  std::optional<uint32_t> argumentOffset(ir::Value value) const;
  void findDifferences(const std::vector<Region>& regions);
  uint64_t differencesOf(ir::Value value) const;

  const ir::Function& f_;
  Shape shape_;
  std::vector<bool> isUsed_;
  std::vector<bool> fromParameter_;
  std::vector<Bits> plain_;
  std::vector<Bits> trusting_;
  std::array<std::vector<Bits>, 2> byHalf_;  // only if there is a Shuffle
  std::vector<uint64_t> differences_;        // the bits in which lanes t and t + 32 may differ
};

}  // namespace wavetank::ptx
