// Compiled into each library, whereas the calls are compiled once.
#include "api/hiprtc/release.h"

int wavetank::hiprtc::release() { return WAVETANK_HIP_ABI; }
