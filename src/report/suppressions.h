// Lines of "kind:pattern" that name findings to ignore.
#pragma once

#include "report/finding.h"

namespace wavetank::report {

constexpr size_t kMaxSuppressionBytes = size_t{1} << 20;

class Suppressions {
 public:
  // Throws Error that starts with "<name>:<line>".
  void add(std::string_view contents, std::string_view name);

  bool empty() const { return rules_.empty(); }
  bool match(const Finding& finding) const;

 private:
  struct Rule {
    std::string kind;  // empty for all
    std::string glob;  // must match a whole name
  };
  static Rule parseRule(std::string_view line);

  std::vector<Rule> rules_;
};

}  // namespace wavetank::report
