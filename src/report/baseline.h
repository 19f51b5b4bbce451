// The findings of earlier reports, to be recognised even if their lines have moved.
#pragma once

#include "report/finding.h"

namespace wavetank::report {

class Baseline {
 public:
  void add(const Report& report);

  // Whether an earlier finding stands for this one. Each stands for only one, so that a second bug like an
  // old one, in the same function, is still new. Ask once for each folded finding.
  bool claim(const Finding& finding);

 private:
  struct Line {
    uint32_t number;
    std::string hash;
  };
  using Lines = std::vector<Line>;
  static Lines linesOf(const Finding& finding);

  std::unordered_set<std::string> added_;
  std::unordered_map<std::string, std::vector<Lines>> unclaimedByShape_;
};

}  // namespace wavetank::report
