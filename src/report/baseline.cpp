#include "report/baseline.h"

#include <algorithm>
#include <cstdlib>

namespace wavetank::report {

Baseline::Lines Baseline::linesOf(const Finding& finding) {
  Lines lines;
  for (const Location* location : sortedLocations(finding))
    lines.push_back({location->frame.line, location->lineHash});
  return lines;
}

void Baseline::add(const Report& report) {
  for (const Finding& finding : report.findings) {
    if (added_.insert(foldKey(finding)).second)
      unclaimedByShape_[shapeKey(finding)].push_back(linesOf(finding));
  }
}

bool Baseline::claim(const Finding& finding) {
  const auto candidates = unclaimedByShape_.find(shapeKey(finding));
  if (candidates == unclaimedByShape_.end()) return false;
  const Lines now = linesOf(finding);
  constexpr uint64_t kDifferent = UINT64_MAX;
  const auto distance = [&](const Lines& then) {
    if (then.size() != now.size()) return kDifferent;
    uint64_t sum = 0;
    for (size_t i = 0; i < now.size(); ++i) {
      const auto sameText = [&](const Line& line) { return line.hash.empty() || line.hash == now[i].hash; };
      if (!now[i].hash.empty() && std::ranges::none_of(then, sameText)) return kDifferent;
      sum += std::abs(int64_t{now[i].number} - int64_t{then[i].number});
    }
    return sum;
  };
  const auto nearest = std::ranges::min_element(candidates->second, {}, distance);
  if (nearest == candidates->second.end() || distance(*nearest) == kDifferent) return false;
  candidates->second.erase(nearest);
  return true;
}

}  // namespace wavetank::report
