#include "report/session.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "report/files.h"
#include "report/views.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/text.h"

namespace wavetank::report {
namespace {

// The files in the folder, besides the journals.
constexpr const char* kRunFile = "run";  // an empty report that describes the run; the command locks it
constexpr const char* kOutputsFile = "outputs";  // a list: the command's working directory, then the reports
constexpr const char* kSuppressionsFile = "suppressions";
constexpr const char* kBaselineFile = "baseline";

bool isGoing(const Run& run) {
  try {
    return run.host == hostName() &&
           !OpenFile(std::filesystem::path(run.id) / kRunFile, O_RDONLY | O_NONBLOCK).tryLock();
  } catch (const Error&) {
    return false;
  }
}

// Checks each file under its own name, and returns them as one.
std::string joinSuppressions(const Options& options) {
  std::string all;
  for (const std::filesystem::path& path : options.suppressions) {
    const std::string text = readFile(path, kMaxSuppressionBytes);
    Suppressions().add(text, path.native());
    all += decodeText(text) + '\n';
  }
  return all;
}

Report joinBaselines(const Options& options) {
  Merger merger;
  for (const std::filesystem::path& path : options.baselines) merger.add(readReport(path));
  return merger.take();
}

Filters makeFilters(const std::string& suppressions, const Report& baseline) {
  Filters filters;
  filters.suppressions.add(suppressions, kSuppressionsFile);
  filters.baseline.add(baseline);
  return filters;
}

}  // namespace

Filters Filters::read(const Options& options) {
  return makeFilters(joinSuppressions(options), joinBaselines(options));
}

void Session::fill(const Options& options, const std::string& suppressions, const Report& baseline) const {
  std::vector<std::filesystem::path> outputs = options.reports;
  std::error_code gone;
  const std::filesystem::path here = std::filesystem::current_path(gone);
  outputs.insert(outputs.begin(), gone ? "/" : here);
  replaceFile(folder_ / kOutputsFile, joinList(outputs));
  replaceFile(folder_ / kSuppressionsFile, suppressions);
  replaceFile(folder_ / kBaselineFile, toJson(baseline));
  replaceFile(folder_ / kRunFile, toJson({.runs = {{folder_, hostName(), jobName(), rankOfProcess()}}}));
}

std::pair<Session, std::unique_ptr<OpenFile>> Session::create(const Options& options) {
  const std::string suppressions = joinSuppressions(options);
  Report baseline = joinBaselines(options);
  for (Finding& finding : baseline.findings) {
    for (Location& location : finding.locations) location.stack.clear();
  }
  std::string problem;
  for (const std::string_view parent :
       {environmentValue("TMPDIR"), std::string_view("/tmp"), std::string_view("/dev/shm")}) {
    if (parent.empty()) continue;
    std::string folder = std::filesystem::absolute(parent) / "wavetank-XXXXXX";
    if (::mkdtemp(folder.data()) == nullptr) {
      if (problem.empty()) problem = fmt::format("{}: {}", printable(parent), std::strerror(errno));
      continue;
    }
    try {
      const Session session(folder);
      session.fill(options, suppressions, baseline);
      auto lock = std::make_unique<OpenFile>(session.folder_ / kRunFile, O_RDWR);
      lock->lock();
      return {session, std::move(lock)};
    } catch (const Error& error) {
      std::filesystem::remove_all(folder);
      if (problem.empty()) problem = fmt::format("{}: {}", printable(parent), error.what());
    }
  }
  throw Error(fmt::format("cannot make a folder for findings in {}; set TMPDIR", problem));
}

std::optional<Session> Session::find(const Options& options) {
  if (options.journal.empty() || ::access((options.journal / kRunFile).c_str(), R_OK) != 0)
    return std::nullopt;
  return Session(options.journal);
}

Filters Session::filters() const {
  return makeFilters(readFile(folder_ / kSuppressionsFile, kMaxReportBytes),
                     readReport(folder_ / kBaselineFile));
}

std::vector<std::filesystem::path> Session::journalFiles() const {
  std::vector<std::filesystem::path> files;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, error)) {
    if (entry.path().filename().native().starts_with(Journal::kPrefix)) files.push_back(entry.path());
  }
  if (error)
    throw Error(fmt::format("cannot read the findings in {}: {}", folder_.string(), error.message()));
  std::ranges::sort(files);
  return files;
}

std::vector<JournalContents> Session::journals() const {
  std::vector<JournalContents> all;
  for (const std::filesystem::path& file : journalFiles()) {
    if (std::optional<JournalContents> contents = readJournal(file)) all.push_back(std::move(*contents));
  }
  return all;
}

uint64_t Session::weight() const {
  constexpr uint64_t kWeightOfFile = 4096;
  uint64_t sum = 0;
  std::error_code ignored;
  for (const std::filesystem::path& file : journalFiles()) sum += kWeightOfFile + file_size(file, ignored);
  return sum;
}

void Session::writeReports() const {
  OpenFile turn(folder_ / kOutputsFile, O_RDWR);
  turn.lock();
  const std::vector<std::string> outputs = splitList(readFile(folder_ / kOutputsFile, kMaxReportBytes));
  if (outputs.size() < 2) return;

  std::map<std::filesystem::path, Merger> byName;
  for (const JournalContents& journal : journals()) {
    std::unordered_set<std::string> names;
    for (size_t i = 1; i < outputs.size(); ++i)
      names.insert(reportName(outputs[i], journal.header.rank, journal.header.process).lexically_normal());
    for (const std::string& name : names) byName[name].add(journal.report);
  }
  const Run run = readReport(folder_ / kRunFile).runs.at(0);
  std::string problem;
  for (auto& [name, merger] : byName) {
    Report report = merger.take();
    report.runs = {run};
    report.runs[0].totals = report.totals;
    try {
      updateReport(name, std::move(report), outputs[0], isGoing);
    } catch (const Error& error) {
      problem = error.what();
    }
  }
  if (!problem.empty()) throw Error(problem);
}

}  // namespace wavetank::report
