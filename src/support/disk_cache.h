// Compiled code on disk, named by a hash of all that went into it. Trouble here only costs time.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "support/cache_folder.h"

namespace wavetank {

// 128 bits, in hexadecimal.
std::string hashOf(std::string_view bytes);

// Safe for many threads and processes at once.
class DiskCache {
 public:
  DiskCache(CacheFolder folder, CacheFolder::Area area) : folder_(std::move(folder)), area_(area) {}

  // Nothing if the entry is missing, damaged, or could have been written by another user.
  std::optional<std::string> read(const std::string& key) const;
  void write(const std::string& key, std::string_view contents) const;

  // Waits while another process is making that entry. Read it again, and if it is still missing, make it and
  // write it before dropping the result.
  std::shared_ptr<void> takeTurn(const std::string& key) const;

  // An entry that is a folder, which `fill` makes if it is missing. Empty if it cannot be kept.
  std::filesystem::path keepFolder(const std::string& key,
                                   const std::function<void(const std::filesystem::path&)>& fill) const;

 private:
  CacheFolder folder_;
  CacheFolder::Area area_;
};

}  // namespace wavetank
