#include "report/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "report/views.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace wavetank::report {
namespace {

// The file that the name leads to, so that a link is written through and not replaced.
std::filesystem::path prepare(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::path target = weakly_canonical(absolute(path), error);
  if (!error) create_directories(target.parent_path(), error);
  std::error_code ignored;
  if (error || (exists(target, ignored) && !is_regular_file(target, ignored))) {
    throw Error(fmt::format("cannot write {}: {}", printable(path.native()),
                            error ? error.message() : "it is not a regular file"));
  }
  return target;
}

bool isStillAt(const OpenFile& file, const std::filesystem::path& path) {
  struct stat opened{};
  struct stat named{};
  return ::fstat(file.descriptor(), &opened) == 0 && ::stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

bool belongTogether(const std::vector<Run>& earlier, const Run& own,
                    const std::function<bool(const Run&)>& isGoing) {
  const auto isOtherRank = [&](const Run& run) {
    return run.job == own.job && run.rank && own.rank && run.rank != own.rank;
  };
  return std::ranges::any_of(earlier, [&](const Run& run) { return run.id == own.id || isGoing(run); }) ||
         (!earlier.empty() && std::ranges::all_of(earlier, isOtherRank));
}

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
  replaceFile(prepare(path), isSarif ? toSarif(report, folder) : toJson(report));
}

void updateReport(const std::filesystem::path& path, Report own, const std::string& folder,
                  const std::function<bool(const Run&)>& isGoing) {
  const std::filesystem::path target = prepare(path);
  std::optional<OpenFile> file;
  // The writer before us replaces the very file whose lock we wait for.
  do {
    file.emplace(target, O_RDWR | O_CREAT);
    file->lock();
  } while (!isStillAt(*file, target));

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
