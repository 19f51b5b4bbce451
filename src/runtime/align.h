// Address arithmetic.
#pragma once

#include <cstddef>
#include <cstdint>

namespace wavetank::runtime {

constexpr size_t kPageSize = 4096;
constexpr size_t kHugePageSize = size_t{2} << 20;

constexpr uint64_t alignDown(uint64_t value, uint64_t unit) { return value / unit * unit; }
constexpr uint64_t divideUp(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit; }
constexpr uint64_t alignUp(uint64_t value, uint64_t unit) { return divideUp(value, unit) * unit; }

inline uintptr_t addressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

inline std::byte* pointerTo(uintptr_t address) { return reinterpret_cast<std::byte*>(address); }

}  // namespace wavetank::runtime
