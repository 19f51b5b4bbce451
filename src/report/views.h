// A report as text, JSON, SARIF and HTML.
#pragma once

#include "report/finding.h"

namespace wavetank::report {

constexpr size_t kMaxReportBytes = size_t{256} << 20;

struct TextStyle {
  bool colour = false;
  std::string folder{};  // paths within it are shown relative to it

  // Coloured if that is a terminal and NO_COLOR is not set; relative to the working directory.
  static TextStyle forDescriptor(int descriptor);
};

// Each is whole lines.
std::string toText(const Finding& finding, const TextStyle& style);
std::string noteText(std::string_view note, const TextStyle& style);
std::string repeatText(const Finding& finding, const TextStyle& style);
std::string summaryText(const Report& report, const TextStyle& style, const Ranks& ranks = {});

// With its quotes.
std::string jsonString(std::string_view text);

std::string toJson(const Report& report);
// Paths within `folder` are written relative to it.
std::string toSarif(const Report& report, const std::string& folder);
// One page that needs no other file, with excerpts of the sources as they are now.
std::string toHtml(const Report& report, const std::string& folder);

// Reads what any of those three wrote. Throws Error that says what is wrong and where.
Report parseReport(std::string_view text);

}  // namespace wavetank::report
