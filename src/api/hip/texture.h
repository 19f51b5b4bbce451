// Textures over linear memory, which kernels read with tex1Dfetch.
#pragma once

#include "api/hip/abi.h"

namespace wavetank::hip {

// In elements.
constexpr int kMaxLinearTextureWidth = 1 << 27;

// These fail the call if their arguments are wrong, or ask for an image. Destroying null does nothing.
hipTextureObject_t createTexture(const hipResourceDesc& resource, const hipTextureDesc& sampling);
void destroyTexture(hipTextureObject_t texture);
hipResourceDesc resourceOf(hipTextureObject_t texture);

hipChannelFormatDesc channelsOf(hipArray_Format format, unsigned count);
size_t bytesOf(const hipChannelFormatDesc& channels);

// The HIP_TRSF flags of the driver-style calls.
unsigned driverFlags(hipTextureReadMode readMode, int isNormalized, int isSrgb);

inline hipTextureReadMode readModeOf(unsigned flags) {
  return (flags & HIP_TRSF_READ_AS_INTEGER) != 0 ? hipReadModeElementType : hipReadModeNormalizedFloat;
}

}  // namespace wavetank::hip
