// What the host's CPU offers.
#pragma once

#include <cstdint>

namespace wavetank::engine {

enum class VectorExtension : uint8_t { None, Avx2, Avx512 };

// The best that the CPU has, or the lesser one that WAVETANK_VECTOR_EXTENSION names. Throws Error if that
// names anything else.
VectorExtension vectorExtension();

}  // namespace wavetank::engine
