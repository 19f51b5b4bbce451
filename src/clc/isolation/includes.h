// The files outside a build's own folder that it reads, or would read if they were there.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "clc/isolation/scratch.h"

namespace wavetank::clc {

// The name between the quotes or brackets of an #include; empty for any other line.
std::string includedName(std::string_view line);

// Make clang list each file as it enters it. Unlike a dependency file, that list outlasts a crash.
std::vector<std::string> includeListingArguments();

class Includes {
 public:
  // `searchPath` is spelt as it is for the compiler, which runs in `folder`.
  Includes(std::filesystem::path folder, std::vector<std::string> searchPath)
      : folder_(std::move(folder)), searchPath_(std::move(searchPath)) {}

  // Takes the list that the compiler left in the folder. False if it left none.
  bool readListing();

  // Absolute paths, as are those below.
  std::set<std::filesystem::path> used() const;

  // Those, and every path where a new file would take the place of one of them.
  std::set<std::filesystem::path> deciding() const;

  // What the #include lines of these files in the folder lead to, whatever the conditions around them. A
  // crash may have kept the compiler from getting there.
  std::set<std::filesystem::path> mentioned(const Files& files) const;

 private:
  void addIfOutside(std::set<std::filesystem::path>& paths, const std::filesystem::path& path) const;
  std::filesystem::path resolve(const std::string& name, const std::filesystem::path& from) const;

  std::filesystem::path folder_;
  std::vector<std::string> searchPath_;
  std::set<std::string> listed_;
};

}  // namespace wavetank::clc
