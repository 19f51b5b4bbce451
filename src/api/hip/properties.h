// A device as HIP describes it.
#pragma once

#include <cstddef>

#include "api/hip/abi.h"

namespace wavetank::hip {

// Of the rows of a pitched allocation.
constexpr size_t kPitchAlignment = 256;

// Fails the call if there is no such device.
hipDeviceProp_t propertiesOf(int device);

}  // namespace wavetank::hip
