// The hardware's barrier for a whole grid, which wavetank keeps in memory.
#pragma once

#include <cstdint>

namespace wavetank::lift {

// Where the queue's descriptor holds the address of the barrier: a 32-bit word that starts as 0. The
// address is null unless the launch is cooperative.
constexpr uint32_t kGridBarrierInQueue = 248;

}  // namespace wavetank::lift
