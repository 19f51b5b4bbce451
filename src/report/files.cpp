#include "report/files.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/locked_file.h"
#include "report/views.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace wavetank::report {
namespace {

void creditToOnlyRun(Report& report) {
  if (report.runs.size() != 1) return;
  for (Finding& finding : report.findings) finding.countByRun = {{report.runs[0].id, finding.count}};
}

void removeRun(Report& report, const std::string& id) {
  for (Finding& finding : report.findings) {
    if (const auto share = finding.countByRun.extract(id))
      finding.count -= std::min(share.mapped(), finding.count);
  }
  std::erase_if(report.findings, [](const Finding& finding) { return finding.countByRun.empty(); });
  std::erase_if(report.runs, [&](const Run& run) { return run.id == id; });
  report.totals = {};
  for (const Run& run : report.runs) report.totals += run.totals;
}

Report othersPart(const std::filesystem::path& path, const Run& own,
                  const std::function<bool(const Run&)>& isGoing) {
  Report earlier;
  try {
    earlier = readReport(path);
  } catch (const Error&) {
    return {};  // the file is new, or is no report
  }
  if (!belongTogether(earlier.runs, own, isGoing)) return {};
  creditToOnlyRun(earlier);
  removeRun(earlier, own.id);
  return earlier;
}

}  // namespace

bool belongTogether(const std::vector<Run>& earlier, const Run& own,
                    const std::function<bool(const Run&)>& isGoing) {
  const auto isOtherRank = [&](const Run& run) {
    return run.job == own.job && run.rank && own.rank && run.rank != own.rank;
  };
  return std::ranges::any_of(earlier, [&](const Run& run) { return run.id == own.id || isGoing(run); }) ||
         (!earlier.empty() && std::ranges::all_of(earlier, isOtherRank));
}

Report readReport(const std::filesystem::path& path) {
  const std::string text = readFile(path, kMaxReportBytes);
  try {
    return parseReport(text);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot read the report {}: {}", printable(path.native()), error.what()));
  }
}

void writeReport(const std::filesystem::path& path, const Report& report, const std::string& folder) {
  const std::string name = lowerCase(path.native());
  const bool isSarif = name.ends_with(".sarif") || name.ends_with(".sarif.json");
  replaceFile(prepareOutput(path), isSarif                   ? toSarif(report, folder)
                                   : name.ends_with(".html") ? toHtml(report, folder)
                                                             : toJson(report));
}

void updateReport(const std::filesystem::path& path, Report own, const std::string& folder,
                  const std::function<bool(const Run&)>& isGoing) {
  const std::filesystem::path target = prepareOutput(path);
  const LockedFile file(target);
  Report others = othersPart(target, own.runs.at(0), isGoing);
  if (!others.runs.empty()) {
    creditToOnlyRun(own);
    Merger merger;
    merger.add(std::move(others));
    merger.add(std::move(own));
    own = merger.take();
  }
  writeReport(path, own, folder);
}

std::filesystem::path reportName(const std::filesystem::path& pattern, uint64_t rank, uint64_t process) {
  const std::string& text = pattern.native();
  std::string name;
  for (size_t i = 0; i < text.size(); ++i) {
    const char code = text[i] == '%' ? text[++i] : '\0';
    name += code == 'r'   ? std::to_string(rank)
            : code == 'p' ? std::to_string(process)
                          : std::string(1, text[i]);
  }
  return name;
}

}  // namespace wavetank::report
