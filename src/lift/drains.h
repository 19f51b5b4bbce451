// Tells the waits that release a wave's stores from those that only wait for a load's result.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "ir/ir.h"
#include "lift/routine.h"

namespace wavetank::lift {

// Drain or DrainForLoad, by address, for each s_waitcnt with vmcnt(0).
std::unordered_map<uint64_t, ir::FenceKind> findDrains(const Routine& routine, bool isKernelEntry,
                                                       bool flatIsGlobal);

}  // namespace wavetank::lift
