#pragma once

namespace wavetank::hiprtc {

// The release of HIP that this library stands in for: 5, 6 or 7.
int release();

}  // namespace wavetank::hiprtc
