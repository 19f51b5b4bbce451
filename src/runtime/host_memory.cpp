#include "runtime/host_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <fstream>

#include "runtime/align.h"

namespace wavetank::runtime {
namespace {

constexpr size_t kDefaultMaxMappings = 65530;

bool canPopulate() {
  static const bool supported = [] {
    const char probe = 0;
    return madvise(pointerTo(alignDown(addressOf(&probe), kPageSize)), kPageSize, MADV_POPULATE_READ) == 0;
  }();
  return supported;
}

}  // namespace

bool isAccessible(uintptr_t address, size_t size, Access access) {
  if (size > UINTPTR_MAX - address) return false;
  const uintptr_t start = alignDown(address, kPageSize);
  const size_t length = address + size - start;
  if (!canPopulate()) return msync(pointerTo(start), length, MS_ASYNC) == 0;
  const int advice = access == Access::Write ? MADV_POPULATE_WRITE : MADV_POPULATE_READ;
  return madvise(pointerTo(start), length, advice) == 0;
}

uint64_t physicalMemoryBytes() {
  static const uint64_t bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * kPageSize;
  return bytes;
}

size_t maxMappings() {
  size_t count = 0;
  return std::ifstream("/proc/sys/vm/max_map_count") >> count ? count : kDefaultMaxMappings;
}

}  // namespace wavetank::runtime
