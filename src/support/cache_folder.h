// The folder of --cache-dir: its parts, who may use them, and the one limit on their size.
#pragma once

#include <cstdint>
#include <filesystem>

namespace wavetank {

// Safe for many threads and processes at once. Nothing here fails or waits: trouble only costs time.
struct CacheFolder {
  // An entry is a file or a folder in one of these, named by a hash. Nothing else is ever removed.
  enum class Area : uint8_t { Cpu, Hip, Nvidia, OpenCl, Sources };

  std::filesystem::path root{};  // empty to keep nothing
  uint64_t limit = UINT64_MAX;   // in bytes

  std::filesystem::path pathOf(Area area) const;

  // Makes the area, and returns the folder for locks and drafts, having cleared it of what killed processes
  // left. Empty unless both are this user's alone.
  std::filesystem::path prepare(Area area) const;

  // Counts a new entry. Past the limit, removes those that were used longest ago.
  void charge(const std::filesystem::path& entry) const;
  static void noteUse(const std::filesystem::path& entry);
};

}  // namespace wavetank
