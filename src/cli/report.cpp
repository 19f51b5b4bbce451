#include <fmt/core.h>
#include <unistd.h>

#include "cli/commands.h"
#include "report/files.h"
#include "report/views.h"
#include "support/busy_line.h"
#include "support/error.h"
#include "support/options.h"
#include "support/text.h"

namespace wavetank::cli {
namespace {

void print(const report::Report& merged) {
  const report::TextStyle style = report::TextStyle::forDescriptor(STDOUT_FILENO);
  for (const report::Finding& finding : merged.findings) fmt::print("{}", toText(finding, style));
  for (const std::string& note : merged.notes) fmt::print("{}", noteText(note, style));
  fmt::print("{}", summaryText(merged, style));
}

// Returns what was wrong with each that could not be read.
std::vector<std::string> readInto(report::Merger& merger, std::span<const std::string> inputs) {
  std::vector<std::string> problems;
  BusyLine busy("reading reports");
  for (size_t i = 0; i < inputs.size(); ++i) {
    busy.update(fmt::format("reading report {} of {}", i + 1, inputs.size()));
    try {
      merger.add(report::readReport(inputs[i]));
    } catch (const Error& error) {
      problems.emplace_back(error.what());
      merger.add(
          {.notes = {fmt::format("the report {} could not be read, and is left out", validUtf8(inputs[i]))}});
    }
  }
  return problems;
}

}  // namespace

int mergeReports(const ReportRequest& request) {
  for (const std::string& output : request.outputs) {
    try {
      checkReportName(output);
    } catch (const Error& error) {
      throw Error(fmt::format("bad value '{}' for --output: {}", printable(output), error.what()));
    }
  }

  report::Merger merger;
  const std::vector<std::string> problems = readInto(merger, request.inputs);
  for (const std::string& problem : problems) printMessage("error: " + problem);
  if (problems.size() == request.inputs.size()) return kExitFailure;

  report::Report merged = merger.take();
  merged.runs.clear();
  for (report::Finding& finding : merged.findings) finding.countByRun.clear();
  if (request.outputs.empty()) print(merged);
  for (const std::string& output : request.outputs) {
    const BusyLine busy("writing " + output);
    writeReport(output, merged, std::filesystem::current_path());
  }
  return problems.empty() ? 0 : kExitFailure;
}

}  // namespace wavetank::cli
