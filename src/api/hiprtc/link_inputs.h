// Finds the bitcode in what a program gives the linker.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wavetank::hiprtc {

// The modules for that GPU: from plain bitcode, an offload bundle of it, or an archive of
// either. Throws Error if the input is something else, or holds nothing for it.
std::vector<std::string> modulesIn(std::string_view input, std::string_view gpu, bool xnack);

}  // namespace wavetank::hiprtc
