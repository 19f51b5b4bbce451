// Output files that several processes write. Each function throws Error that names the file.
#pragma once

#include <filesystem>
#include <optional>

#include "support/files.h"

namespace wavetank::report {

// The file that the name leads to, so that a link is written through and not replaced. Makes its folder.
std::filesystem::path prepareOutput(const std::filesystem::path& path);

// Holds the lock of the file that is at `path`, which is made if there is none.
class LockedFile {
 public:
  explicit LockedFile(const std::filesystem::path& path);

  const OpenFile* operator->() const { return &*file_; }

 private:
  std::optional<OpenFile> file_;
};

}  // namespace wavetank::report
