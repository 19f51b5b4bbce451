// A file in which one process keeps its findings as they happen. Its counters are mapped memory, so a repeat
// costs no system call, and all of it is up to date however the process ends.
#pragma once

#include <filesystem>

#include "report/finding.h"

namespace wavetank::report {

// Tells whether two descriptors lead to the same terminal, pipe or file.
uint64_t identityOf(int descriptor);

// One thread at a time may append. Any may add to the counters, atomically.
class Journal {
 public:
  static constexpr size_t kCapacity = size_t{64} << 20;
  static constexpr std::string_view kPrefix = "process-";
  // What a journal is renamed to if there is no room even for its header.
  static constexpr std::string_view kNoRoomFile = "no-room";

  struct Header {
    uint64_t process = 0;
    uint64_t rank = 0;
    Totals totals{};
    // Findings that did not fit, or that could not be written.
    uint64_t lostErrors = 0;
    uint64_t lostOthers = 0;
  };

  // Throws Error if the file cannot be made. It stays mapped for as long as the process lasts.
  Journal(const std::filesystem::path& folder, uint32_t rank);

  Header& header() { return *reinterpret_cast<Header*>(mapping_); }

  // Returns the finding's counter, or null if it was lost.
  uint64_t* append(const Finding& finding);
  void appendNote(const std::string& note);
  void appendKeptWaits(const std::vector<std::string>& keys);

 private:
  uint64_t* appendRecord(const Report& part, uint64_t count);

  std::filesystem::path path_;
  std::byte* mapping_ = nullptr;
  size_t size_ = sizeof(Header);
};

struct JournalContents {
  Journal::Header header;
  Report report;
  std::vector<uint64_t> shownOn;  // for each finding, the identity of the standard error that it went to
};

// Leaves out a record that is still being written, or whose writer was killed. Empty if even the header is.
std::optional<JournalContents> readJournal(const std::filesystem::path& path);

}  // namespace wavetank::report
