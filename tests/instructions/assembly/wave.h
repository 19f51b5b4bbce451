// What a row of assembly can read and change. The kernels load it before the row and store it afterwards.
//
// By convention a row writes v[0:3] or s[16:19], and reads its first, second and third operands from v4, v8
// and v12, or from s20, s24 and s28. It may use v[16:19] and s[48:51] as it likes.
#pragma once

#include <cstdint>

namespace wavetank::test {

constexpr int kLanes = 64;
constexpr int kRegisters = 16;  // of each kind
constexpr int kFirstScalar = 16;

struct Wave {
  uint32_t v[kRegisters][kLanes];
  uint32_t s[kRegisters];  // from kFirstScalar on
  uint64_t vcc;
  uint64_t exec;
  uint32_t scc;
  uint32_t m0;
};

constexpr int kWindowBytes = 4096;
constexpr int kScratchBytes = 32;

// `local` is LDS from address 0. Rows find `global` at s[36:37], `local` at the flat address s[38:39],
// and `scratch` at the flat address s[40:41], whose low word is its private address.
struct Memory {
  alignas(16) uint8_t global[kWindowBytes];
  uint8_t local[kWindowBytes];
  uint8_t scratch[kLanes][kScratchBytes];
};

}  // namespace wavetank::test
