// The files that code came from, remembered so that a trace can be given names after they are unloaded.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "isa/code_object.h"

namespace wavetank::report {

struct HostImage {
  std::string path;
  uint64_t bias = 0;     // an address in memory, less that in the file
  int64_t modified = 0;  // in nanoseconds, to notice a file that has been built again
  bool isWavetank = false;
};

struct DeviceImage {
  std::vector<isa::Symbol> functions;
  std::vector<std::byte> file;  // a copy, kept only if it has debug information
};

// These are safe for many threads, and what they return lasts as long as the process.
std::vector<const HostImage*> hostImagesOf(std::span<const uint64_t> addresses);
const DeviceImage* deviceImageOf(const std::shared_ptr<const isa::CodeObject>& code);

// When a file was last written; 0 if it is missing.
int64_t modificationTime(const std::string& path);

// When the newest of the files in any trace was built.
int64_t newestImageTime();

}  // namespace wavetank::report
