#include "engine/mapping.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "support/error.h"

namespace wavetank::engine {

Mapping::Mapping(size_t bytes) : size_(bytes) {
  void* start =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED)
    throw Error(fmt::format("cannot map {} bytes for a kernel: {}", bytes, std::strerror(errno)));
  madvise(start, bytes, MADV_NOHUGEPAGE);
  data_ = static_cast<std::byte*>(start);
}

Mapping::~Mapping() {
  if (data_ != nullptr) munmap(data_, size_);
}

}  // namespace wavetank::engine
