// Converts between the types of the program's ABI and the newest ones, which the rest of the library uses.
// A parameter of an entry point is declared with the newest type, whatever the program has put there.
#pragma once

#include "api/hip/abi.h"

namespace wavetank::hip {

hipMemoryType fromProgram(hipMemoryType type);
hipMemoryType forProgram(hipMemoryType type);

// These fail the call for a null pointer.
HIP_MEMCPY3D fromProgram(const HIP_MEMCPY3D* copy);
hipMemAllocationProp fromProgram(const hipMemAllocationProp* properties);
void giveToProgram(hipMemAllocationProp* to, const hipMemAllocationProp& properties);
hipMemsetParams fromDriverCall(const hipMemsetParams* params);

hip5::hipDeviceProp_t inOldLayout(const hipDeviceProp_tR0600& properties);

}  // namespace wavetank::hip
