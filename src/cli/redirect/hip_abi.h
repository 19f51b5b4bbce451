// Which ABI of HIP a program means by a library's name.
#pragma once

#include <link.h>

#include <string_view>

namespace wavetank::redirect {

// Whether it is a name of AMD's HIP library, with or without a version.
bool isHip(std::string_view path);
bool isHiprtc(std::string_view path);

// The ABI in a name such as libamdhip64.so.5.2.21153, or 0.
unsigned abiInName(std::string_view path);

// That in the soname of the library at the path, or 0.
unsigned abiOfFile(const char* path);

// That of the library which the loader would find by this name for `requester`, or 0.
unsigned abiOfInstalled(std::string_view name, const link_map& requester, char** environment);

}  // namespace wavetank::redirect
