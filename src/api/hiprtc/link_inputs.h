// Finds the bitcode in what a program gives the linker.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wavetank::hiprtc {

// The modules for the GPU that is presented: from plain bitcode, an offload bundle of it, or an archive of
// either. Throws Error if the input is something else, or holds nothing for that GPU.
std::vector<std::string> modulesIn(std::string_view input);

}  // namespace wavetank::hiprtc
