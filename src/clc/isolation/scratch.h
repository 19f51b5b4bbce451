// Temporary folders, and the files of a build.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace wavetank::clc {

constexpr size_t kLargestFile = size_t{1} << 30;

// Contents by relative path.
using Files = std::map<std::filesystem::path, std::string>;

// Makes the folders that they need. Throws Error.
void writeFiles(const std::filesystem::path& folder, const Files& files);

// A new folder that only this user can enter. Throws Error.
std::filesystem::path makeUniqueFolder(const std::filesystem::path& parent, std::string_view prefix);

// TMPDIR if that is a folder, or else /tmp.
std::filesystem::path temporaryFolder();

// Removed, with all that it holds, when this object goes.
class Scratch {
 public:
  explicit Scratch(const std::filesystem::path& parent = temporaryFolder())
      : path_(makeUniqueFolder(parent, "wavetank-")) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// Where the compiler runs. It lies a few empty folders deep, so that #include "../name.h" does not find a
// stranger's file among the temporary ones.
class BuildFolder {
 public:
  BuildFolder() { create_directories(path_); }

  const std::filesystem::path& path() const { return path_; }

 private:
  Scratch scratch_;
  std::filesystem::path path_ = scratch_.path() / "_/_/_";
};

}  // namespace wavetank::clc
