#pragma once

#include <cstddef>

namespace wavetank::runtime {

constexpr size_t kMiB = 1 << 20;

}  // namespace wavetank::runtime
