// A file of Trace Event JSON that many processes add to. Each reserves blocks of blanks before the closing
// brackets and writes into them through memory, so the file is whole and up to date however a process ends.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <string_view>

namespace wavetank::report {

class LockedFile;

// One thread at a time. Each function throws Error that names the file.
class TimelineFile {
 public:
  static constexpr size_t kBlockBytes = size_t{32} << 10;

  // For the command, in the process that is to be the program. It makes the file, and tells the processes
  // beneath it that they are one run. `pattern` is as the name of a report.
  static void beginRun(const std::filesystem::path& pattern);

  // Joins the file, or replaces it if it is an earlier run's, by the rules for reports.
  explicit TimelineFile(const std::filesystem::path& pattern) : TimelineFile(pattern, true) {}

  // This process's id in the file: its own, unless another process there had that too.
  uint32_t process() const { return process_; }
  // What the events' times count from.
  std::chrono::system_clock::time_point epoch() const;

  // Adds one JSON object, well short of a block. Returns where it lies, which may be changed in place for as
  // long as it is held.
  std::shared_ptr<char> append(std::string_view event);

 private:
  TimelineFile(const std::filesystem::path& pattern, bool hasEvents);
  void reserveBlock(const LockedFile& file);

  std::filesystem::path path_;
  uint64_t epoch_ = 0;  // in nanoseconds
  uint32_t process_ = 0;
  std::shared_ptr<char> block_;
  size_t used_ = 0;
};

}  // namespace wavetank::report
