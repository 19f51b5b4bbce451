#include "report/finding.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "support/text.h"

namespace wavetank::report {
namespace {

void addTo(uint64_t& sum, uint64_t more) { sum += std::min(more, UINT64_MAX - sum); }

std::string_view baseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// Template arguments and the numbers of lambdas change with edits elsewhere.
std::string plainName(std::string_view function) {
  std::string plain;
  int depth = 0;
  bool inNumber = false;
  for (const char c : function) {
    inNumber = c == '#' || c == '$' || (inNumber && (c == '_' || (c >= '0' && c <= '9')));
    depth += c == '<';
    if (depth == 0 && !inNumber) plain += c;
    depth -= c == '>' && depth > 0;
  }
  return plain;
}

// Whether a name is qualified depends on inlining and on the level of debug information.
std::string shapeOf(const Location& location) {
  const Frame& frame = location.frame;
  const std::string name = plainName(frame.function);
  return fmt::format("{}\t{}", baseName(frame.file), name.substr(name.rfind(':') + 1));
}

std::string keyOf(const Finding& finding, std::vector<std::string> places) {
  std::ranges::sort(places);
  const std::optional<Kind> kind = findKind(finding.kind);
  const bool byMessage = places.empty() || (kind && foldsByMessage(*kind));
  return fmt::format("{}\n{}\n{}", finding.kind, byMessage ? finding.message : "", fmt::join(places, "\n"));
}

}  // namespace

Totals& Totals::operator+=(const Totals& other) {
  addTo(kernels, other.kernels);
  addTo(copies, other.copies);
  addTo(suppressed, other.suppressed);
  addTo(inBaseline, other.inBaseline);
  return *this;
}

std::string foldKey(const Finding& finding) {
  std::vector<std::string> places;
  for (const Location& location : finding.locations) {
    const Frame& frame = location.frame;
    places.push_back(frame.line != 0
                         ? fmt::format("{}:{}", frame.file, frame.line)
                         : fmt::format("{}\t{}+{}", baseName(frame.module), frame.function, frame.offset));
  }
  return keyOf(finding, std::move(places));
}

std::string lineKey(const Finding& finding) { return stableHash(foldKey(finding)); }

std::string shapeKey(const Finding& finding) {
  std::vector<std::string> places(finding.locations.size());
  std::ranges::transform(finding.locations, places.begin(), shapeOf);
  return keyOf(finding, std::move(places));
}

std::vector<const Location*> sortedLocations(const Finding& finding) {
  std::vector<const Location*> sorted;
  sorted.reserve(finding.locations.size());
  for (const Location& location : finding.locations) sorted.push_back(&location);
  std::ranges::sort(sorted, {}, [](const Location* location) {
    return std::tuple(shapeOf(*location), location->frame.line, location->frame.offset);
  });
  return sorted;
}

void Merger::add(Report report) {
  for (Finding& finding : report.findings) {
    const auto [entry, isNew] = indexByKey_.emplace(foldKey(finding), sum_.findings.size());
    if (isNew) {
      sum_.findings.push_back(std::move(finding));
      continue;
    }
    Finding& first = sum_.findings[entry->second];
    addTo(first.count, finding.count);
    first.ranks.add(finding.ranks);
    first.severity = std::max(first.severity, finding.severity);
    for (const auto& [run, count] : finding.countByRun) addTo(first.countByRun[run], count);
  }
  for (std::string& note : report.notes) {
    if (notes_.insert(note).second) sum_.notes.push_back(std::move(note));
  }
  sum_.totals += report.totals;
  sum_.runs.insert(sum_.runs.end(), report.runs.begin(), report.runs.end());
  sum_.keptWaits.insert(sum_.keptWaits.end(), report.keptWaits.begin(), report.keptWaits.end());
}

Report Merger::take() {
  std::vector<std::string>& kept = sum_.keptWaits;
  std::ranges::sort(kept);
  kept.erase(std::ranges::unique(kept).begin(), kept.end());
  std::erase_if(sum_.findings, [&](const Finding& finding) {
    return finding.severity == Severity::Advice && std::ranges::binary_search(kept, lineKey(finding));
  });
  return std::move(sum_);
}

}  // namespace wavetank::report
