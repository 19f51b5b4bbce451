#include "runtime/host_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <fstream>

#include "runtime/align.h"
#include "support/mappings.h"

// Older headers lack them. Whether the kernel has them is tested as the program runs.
#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22
#define MADV_POPULATE_WRITE 23
#endif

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

// Populating pages that are there already costs as much as copying them. For a large range it is quicker
// to read the list of mappings, unless that is long. False means only that this way did not settle it.
bool isListedAsAccessible(uintptr_t address, size_t size, Access access) {
  constexpr size_t kWorthReading = size_t{4} << 20;
  constexpr size_t kBytesWorthALine = size_t{16} << 10;
  if (size < kWorthReading) return false;
  const uintptr_t end = address + size;
  size_t linesLeft = size / kBytesWorthALine;
  visitMappings([&](const Mapping& mapping) {
    if (mapping.end > address) {
      const bool allows = access == Access::Write ? mapping.isWritable : mapping.isReadable;
      // A file may end before its mapping does.
      if (mapping.start > address || mapping.hasInode || !allows) return false;
      address = mapping.end;
    }
    return address < end && --linesLeft > 0;
  });
  return address >= end;
}

}  // namespace

bool isAccessible(uintptr_t address, size_t size, Access access) {
  if (size > UINTPTR_MAX - address) return false;
  if (isListedAsAccessible(address, size, access)) return true;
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
