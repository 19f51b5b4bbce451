#include <fmt/core.h>
#include <unistd.h>

#include "cli/commands.h"
#include "report/files.h"
#include "report/views.h"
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
  size_t unread = 0;
  for (const std::string& input : request.inputs) {
    try {
      merger.add(report::readReport(input));
    } catch (const Error& error) {
      printMessage(fmt::format("error: {}", error.what()));
      merger.add(
          {.notes = {fmt::format("the report {} could not be read, and is left out", validUtf8(input))}});
      ++unread;
    }
  }
  if (unread == request.inputs.size()) return kExitFailure;

  report::Report merged = merger.take();
  merged.runs.clear();
  for (report::Finding& finding : merged.findings) finding.countByRun.clear();
  if (request.outputs.empty()) print(merged);
  for (const std::string& output : request.outputs)
    writeReport(output, merged, std::filesystem::current_path());
  return unread > 0 ? kExitFailure : 0;
}

}  // namespace wavetank::cli
