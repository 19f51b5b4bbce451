// The shared libraries that the process has loaded.
#pragma once

#include <link.h>

#include <cstdint>

namespace wavetank {

// Changes whenever one is unloaded, after which an address may mean other code.
inline uint64_t unloadCount() {
  uint64_t count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t /*size*/, void* result) {
        *static_cast<uint64_t*>(result) = object->dlpi_subs;
        return 1;
      },
      &count);
  return count;
}

}  // namespace wavetank
