// Reports on disk. Each function throws Error that names the file.
#pragma once

#include <filesystem>

#include "report/finding.h"

namespace wavetank::report {

Report readReport(const std::filesystem::path& path);

// The name's ending picks the format. Paths in SARIF and HTML are relative to `folder`.
void writeReport(const std::filesystem::path& path, const Report& report, const std::string& folder);

// Whether what earlier runs wrote to a file stays when `own` writes to it: if any of those is still going, or
// if they are other ranks of the same job.
bool belongTogether(const std::vector<Run>& earlier, const Run& own,
                    const std::function<bool(const Run&)>& isGoing);

// Writes what the one run of `own` has found so far, beside the findings of the runs that it belongs with.
void updateReport(const std::filesystem::path& path, Report own, const std::string& folder,
                  const std::function<bool(const Run&)>& isGoing);

// Replaces %r, %p and %%.
std::filesystem::path reportName(const std::filesystem::path& pattern, uint64_t rank, uint64_t process);

}  // namespace wavetank::report
