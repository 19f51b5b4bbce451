// A device as HIP describes it.
#pragma once

#include <cstddef>

#include "api/hip/abi.h"

namespace wavetank::hip {

// Of the rows of a pitched allocation.
constexpr size_t kPitchAlignment = 256;

// The most blocks along y or z that HIP 6 and 7 admit to.
constexpr int kMaxGridHeight = 65536;

using Properties = hipDeviceProp_tR0600;

// Fails the call if there is no such device.
Properties propertiesOf(int device);

}  // namespace wavetank::hip
