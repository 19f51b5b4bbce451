// The files in lib/wavetank, for the command and the redirector.
#pragma once

#include <string_view>

namespace wavetank {

constexpr std::string_view kRedirectorFile = "libwavetank-redirect.so";
constexpr std::string_view kHipLibraryStem = "libamdhip64.so.";  // the ABI follows
constexpr std::string_view kHiprtcLibraryStem = "libhiprtc.so.";
constexpr unsigned kFirstHipAbi = 5;
constexpr unsigned kLastHipAbi = 7;
constexpr std::string_view kHsaLibraryFile = "libhsa-runtime64.so.1";
constexpr std::string_view kOpenClLibraryFile = "libwavetank-opencl.so";
constexpr std::string_view kOpenClVendorsFolder = "opencl-vendors";
constexpr std::string_view kCoreLibraryFile = "libwavetank.so";
constexpr std::string_view kCompilerFile = "wavetank-compiler";

}  // namespace wavetank
