// Host code that clang builds converts `_Float16` with these helpers, and links them from HIP's library.
#include <bit>
#include <cstdint>

#include "api/hip/call.h"

HIP_API float __gnu_h2f_ieee(uint16_t bits) { return std::bit_cast<_Float16>(bits); }

HIP_API uint16_t __gnu_f2h_ieee(float value) { return std::bit_cast<uint16_t>(static_cast<_Float16>(value)); }
