// What the host's CPU offers.
#pragma once

#include <cstdint>

namespace wavetank::engine {

// Avx512OnAvx2 is for tests on a CPU without AVX-512: the code is planned and compiled for that, and then
// compiled again for AVX2 to be run.
enum class VectorExtension : uint8_t { None, Avx2, Avx512OnAvx2, Avx512 };

// The best that the CPU has, or the lesser one that WAVETANK_VECTOR_EXTENSION names. Throws Error if that
// names anything else.
VectorExtension vectorExtension();

// Whether code should prefetch the streams that it loads. Measured: Ice Lake gains by it, and Zen 3 loses.
bool gainsByPrefetchingLoads();

}  // namespace wavetank::engine
