// For helper programs, some of which link to none of wavetank's libraries.
#pragma once

#include <dirent.h>
#include <unistd.h>

#include <cstdlib>

namespace wavetank {

// All but the three standard ones. `closefrom` would need glibc 2.34.
inline void closeInheritedDescriptors() {
  DIR* folder = ::opendir("/proc/self/fd");
  if (folder == nullptr) return;
  while (const dirent* entry = ::readdir(folder)) {
    const auto descriptor = static_cast<int>(std::strtol(entry->d_name, nullptr, 10));
    if (descriptor > STDERR_FILENO && descriptor != ::dirfd(folder)) ::close(descriptor);
  }
  ::closedir(folder);
}

}  // namespace wavetank
