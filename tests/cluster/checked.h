// Runs a command that writes $SCRATCH/r.json.
#pragma once

#include <set>

#include "cli/shell.h"
#include "report/views.h"

namespace wavetank::test {

constexpr const char* kCheck = "wavetank check --checks -leak --report $SCRATCH/r.json ";

struct Checked {
  int status;
  std::string output;
  std::string errors;
  std::vector<report::Finding> findings;

  std::string kinds() const {
    std::set<std::string> all;
    for (const report::Finding& finding : findings) all.insert(finding.kind);
    std::string list;
    for (const std::string& kind : all) list += (list.empty() ? "" : " ") + kind;
    return list;
  }
};

inline Checked checked(const std::string& command) {
  const Outcome outcome = shell("export TMPDIR=$SCRATCH; " + command +
                                "; status=$?; printf '\\f'; cat $SCRATCH/r.json; exit $status");
  const size_t end = outcome.output.find('\f');
  return {outcome.status, outcome.output.substr(0, end), outcome.errors,
          report::parseReport(outcome.output.substr(end + 1)).findings};
}

}  // namespace wavetank::test
