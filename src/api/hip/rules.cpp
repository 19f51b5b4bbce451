#include "api/hip/rules.h"

namespace wavetank::hip {
namespace {

constexpr int kFirstAbi = 5;

constexpr Rules kAllRules[]{
    // 5.2.3, as Debian 12 has it, but with the codes that the 5.x releases settled on.
    {.abi = 5, .version = 50221153, .successClearsError = true, .blockTooLarge = hipErrorInvalidValue},
    // 6.4.3
    {.abi = 6, .version = 60443484, .successClearsError = true, .blockTooLarge = hipErrorInvalidValue},
    // 7.2.4
    {.abi = 7,
     .version = 70253211,
     .successClearsError = false,
     .blockTooLarge = hipErrorInvalidConfiguration},
};

}  // namespace

constinit const Rules kRules = kAllRules[WAVETANK_HIP_ABI - kFirstAbi];

}  // namespace wavetank::hip
