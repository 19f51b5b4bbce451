// The folder that one wavetank command shares with the processes beneath it. It holds each process's journal,
// and copies of the suppressions and baselines, which may have come from pipes.
#pragma once

#include <filesystem>

#include "report/baseline.h"
#include "report/journal.h"
#include "report/suppressions.h"
#include "support/files.h"
#include "support/job.h"
#include "support/options.h"

namespace wavetank::report {

struct Filters {
  Suppressions suppressions;
  Baseline baseline;

  // Throws Error for a file that is missing or bad.
  static Filters read(const Options& options);
};

// Each function throws Error if a file cannot be read or written.
class Session {
 public:
  // Makes a folder in TMPDIR. The run counts as going for as long as the returned lock is held.
  static std::pair<Session, std::unique_ptr<OpenFile>> create(const Options& options);
  // Empty if there is none, as when the command has ended.
  static std::optional<Session> find(const Options& options);

  const std::filesystem::path& folder() const { return folder_; }
  Filters filters() const;

  std::vector<std::filesystem::path> journalFiles() const;
  std::vector<JournalContents> journals() const;
  // Grows with each new journal and finding, and roughly measures the work of `writeReports`.
  uint64_t weight() const;

  // Brings each report up to date. If one cannot be written, the others still are.
  void writeReports() const;

 private:
  explicit Session(std::filesystem::path folder) : folder_(std::move(folder)) {}
  void fill(const Options& options, const std::string& suppressions, const Report& baseline) const;

  std::filesystem::path folder_;
};

}  // namespace wavetank::report
