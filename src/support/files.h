// Whole files, read and written. Each function throws Error that names the file and the cause.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace wavetank {

class OpenFile {
 public:
  OpenFile(const std::filesystem::path& path, int flags);
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile();

  int descriptor() const { return descriptor_; }
  void writeAt(size_t offset, std::string_view bytes) const;

  // Takes the file's lock until it is closed. Where the file system has no locks, these do nothing.
  void lock();
  bool tryLock();

 private:
  std::filesystem::path path_;
  int descriptor_;
  bool locked_ = false;
};

// Past `ulimit -f`, a write does not just fail: SIGXFSZ ends the program.
bool fitsFileLimit(size_t size);

// Pipes too. Refuses more than `limit` bytes.
std::string readFile(const std::filesystem::path& path, size_t limit);

// A reader sees the old contents or the new, even if the writer is killed.
void replaceFile(const std::filesystem::path& path, std::string_view contents);

// The absolute path of a program, looked for in PATH if the name has no '/'. Empty if there is none.
std::filesystem::path findExecutable(std::string_view name);

}  // namespace wavetank
