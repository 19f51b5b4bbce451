#include "support/text.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "report/views.h"
#include "support/environment.h"

namespace wavetank::report {
namespace {

constexpr size_t kFramesShown = 8;
constexpr size_t kLongestName = 160;
constexpr size_t kWidestHeading = 16;
constexpr std::string_view kBold = "1";
constexpr std::string_view kFaint = "2";
constexpr std::string_view kCyan = "36";

struct Row {
  std::string heading;
  std::string text;
  bool faint = false;
};

std::string paint(std::string_view text, std::string_view code, const TextStyle& style) {
  return style.colour ? fmt::format("\033[{}m{}\033[0m", code, text) : std::string(text);
}

std::string_view colourOf(Severity severity) {
  return severity == Severity::Error ? "1;31" : severity == Severity::Warning ? "1;35" : "1;36";
}

// Template libraries make names of thousands of characters. Reports keep them whole.
std::string shortName(std::string name) {
  if (name.size() <= kLongestName) return name;
  size_t end = kLongestName;
  while (end > 0 && (name[end] & 0xc0) == 0x80) --end;
  return name.replace(end, name.npos, "...");
}

std::string withShortKernel(std::string text, const std::string& kernel) {
  const size_t at = kernel.size() > kLongestName ? text.find(kernel) : text.npos;
  return at == text.npos ? text : text.replace(at, kernel.size(), shortName(kernel));
}

std::string shortPath(const std::string& path, const TextStyle& style) {
  const bool within = style.folder.size() > 1 && path.starts_with(style.folder + '/');
  return within ? path.substr(style.folder.size() + 1) : path;
}

std::string frameText(const Frame& frame, const TextStyle& style) {
  if (frame.line != 0) {
    return fmt::format("{}:{}{}{}", shortPath(frame.file, style), frame.line,
                       frame.function.empty() ? "" : " in ", shortName(frame.function));
  }
  const std::string module = shortPath(frame.module, style);
  if (frame.function.empty()) return fmt::format("{}+{:#x}", module, frame.offset);
  return fmt::format("{}+{:#x}{}", shortName(frame.function), frame.offset,
                     module.empty() ? "" : " (" + module + ")");
}

void addLocation(std::vector<Row>& rows, const Location& location, const TextStyle& style) {
  const std::string where = frameText(location.frame, style);
  rows.push_back({location.role, location.label.empty() ? where : location.label + ", at " + where});
  const std::vector<Frame>& stack = location.stack;
  const size_t own = std::ranges::find(stack, location.frame) - stack.begin();
  if (own == stack.size()) return;
  // Of the frames within a library, the one that the user's code called says most.
  if (own > 0) rows.push_back({"", "  through " + frameText(stack[own - 1], style), true});
  const size_t end = std::min(stack.size(), own + kFramesShown);
  for (size_t i = own + 1; i < end; ++i) {
    rows.push_back(
        {"", (stack[i - 1].inlined ? "  inlined at " : "  called at ") + frameText(stack[i], style), true});
  }
  if (end < stack.size()) rows.push_back({"", "  and " + counted(stack.size() - end, "more frame"), true});
}

std::vector<Row> rowsOf(const Finding& finding, const TextStyle& style) {
  std::vector<Row> rows;
  if (const Ranks& ranks = finding.ranks; !ranks.numbers.empty())
    rows.push_back({"where", ranks.describe() + (ranks.hosts.empty() ? "" : ", " + ranks.describeHosts())});
  for (const Location& location : finding.locations) addLocation(rows, location, style);
  const auto namesKernel = [&](const Location& at) { return at.label.find(finding.kernel) != at.label.npos; };
  if (!finding.kernel.empty() && std::ranges::none_of(finding.locations, namesKernel))
    rows.push_back({"kernel", shortName(finding.kernel)});
  for (Row& row : rows) row.text = withShortKernel(std::move(row.text), finding.kernel);
  if (const std::optional<WorkItem>& item = finding.workItem) {
    rows.push_back({"work-item", fmt::format("thread ({}) of block ({})", fmt::join(item->id, ", "),
                                             fmt::join(item->group, ", "))});
  }
  for (const auto& [heading, text] : finding.facts) rows.push_back({heading, text});
  if (!finding.bundle.empty()) rows.push_back({"bundle", finding.bundle});
  if (!finding.hint.empty()) rows.push_back({"hint", finding.hint});
  if (std::ranges::any_of(finding.locations, [](const Location& at) { return at.frame.line == 0; }))
    rows.push_back({"note", "where a place has no source line, add -g to the build of that code"});
  return rows;
}

}  // namespace

TextStyle TextStyle::forDescriptor(int descriptor) {
  const bool refused = !environmentValue("NO_COLOR").empty() || environmentValue("TERM") == "dumb";
  std::error_code ignored;
  return {!refused && ::isatty(descriptor) == 1, std::filesystem::current_path(ignored)};
}

std::string toText(const Finding& finding, const TextStyle& style) {
  const std::string title = fmt::format("{}: {}:", nameOf(finding.severity), printable(finding.kind));
  std::string text =
      fmt::format("wavetank: {} {}{}\n", paint(title, colourOf(finding.severity), style),
                  paint(printable(withShortKernel(finding.message, finding.kernel)), kBold, style),
                  finding.count > 1 ? fmt::format(" ({} times)", finding.count) : "");
  const std::vector<Row> rows = rowsOf(finding, style);
  size_t width = 0;
  for (const Row& row : rows) width = std::clamp(row.heading.size(), width, kWidestHeading);
  for (const Row& row : rows) {
    text +=
        fmt::format("  {}  {}\n", paint(fmt::format("{:{}}", printable(row.heading), width), kCyan, style),
                    row.faint ? paint(printable(row.text), kFaint, style) : printable(row.text));
  }
  return text;
}

std::string noteText(std::string_view note, const TextStyle& style) {
  return fmt::format("wavetank: {} {}\n", paint("note: reduced coverage:", kBold, style), printable(note));
}

std::string repeatText(const Finding& finding, const TextStyle& style) {
  const std::string where = finding.locations.empty() ? ": " + finding.message
                                                      : " at " + frameText(finding.locations[0].frame, style);
  const std::string ranks = finding.ranks.numbers.empty() ? "" : ", " + finding.ranks.describe();
  return fmt::format("wavetank: {} times in all: {}\n", finding.count,
                     printable(finding.kind + where + ranks));
}

std::string summaryText(const Report& report, const TextStyle& style, const Ranks& ranks) {
  std::vector<std::string> found;
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Advice}) {
    const auto count = std::ranges::count(report.findings, severity, &Finding::severity);
    const std::string text = severity == Severity::Advice
                                 ? counted(count, "piece of advice", "pieces of advice")
                                 : counted(count, nameOf(severity));
    if (count > 0) found.push_back(paint(text, colourOf(severity), style));
  }
  if (found.empty()) found.emplace_back("no findings");
  const Totals& totals = report.totals;
  std::string text = fmt::format("wavetank: {} in {} and {}", fmt::join(found, " and "),
                                 counted(totals.kernels, "kernel"), counted(totals.copies, "copy", "copies"));
  if (!ranks.numbers.empty()) text += " " + ranks.describe();
  if (totals.suppressed > 0) text += fmt::format("; {} suppressed", totals.suppressed);
  if (totals.inBaseline > 0) text += fmt::format("; {} in the baseline", totals.inBaseline);
  return text + (report.notes.empty() ? "\n" : "; coverage was reduced\n");
}

}  // namespace wavetank::report
