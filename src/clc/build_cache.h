// The results of a build's steps, on disk. An entry holds only while the files that it depends on are as
// they were, and those that were missing still are.
#pragma once

#include <ctime>

#include "clc/isolation/includes.h"
#include "clc/isolation/steps.h"
#include "support/disk_cache.h"

namespace wavetank::clc {

struct Product {
  std::string output;
  std::string log;
  std::set<std::filesystem::path> includes{};
};

class CacheEntry {
 public:
  // Made before the steps run. `inputs` are the files of the build's folder that they read.
  CacheEntry(DiskCache cache, const std::string& compilerIdentity, const std::vector<Step>& steps,
             const Files& inputs);

  // Waits while another process is making it. Others then wait for this one, for as long as the entry lasts.
  std::optional<Product> read();

  // Keeps nothing if a later build could differ although all of `deciding` were the same.
  void write(const Product& product, const std::set<std::filesystem::path>& deciding = {}) const;

 private:
  std::optional<Product> readNow() const;
  bool changedMeanwhile(const std::filesystem::path& file) const;

  DiskCache cache_;
  std::string key_;
  std::shared_ptr<void> turn_;
  bool repeatable_ = true;
  timespec start_{};
};

}  // namespace wavetank::clc
