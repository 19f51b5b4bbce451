// Findings and reports as plain data. Text, JSON and SARIF are views of these.
#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "report/ranks.h"
#include "report/sink.h"

namespace wavetank::report {

struct Frame {
  std::string function{};  // without its signature; empty if unknown
  std::string file{};      // empty without debug information
  uint32_t line = 0;
  bool inlined = false;  // into the next frame
  // Only without a line: the program or library, and how far the address is into the function, or failing
  // that into the module.
  std::string module{};
  uint64_t offset = 0;

  bool operator==(const Frame&) const = default;
};

struct Location {
  std::string role{};
  std::string label{};
  Frame frame{};               // the innermost in the user's own code
  std::string lineHash{};      // of that line's text, by which a baseline knows it when it has moved
  std::vector<Frame> stack{};  // the innermost first
};

struct Finding {
  std::string kind{};  // as text, since a later release's report may hold kinds that this one lacks
  Severity severity = Severity::Error;
  uint64_t count = 1;
  std::string message{};
  std::vector<Location> locations{};
  std::string kernel{};
  std::optional<WorkItem> workItem{};
  std::vector<std::pair<std::string, std::string>> facts{};
  std::string hint{};
  std::string bundle{};
  Ranks ranks{};
  std::map<std::string, uint64_t> countByRun{};  // only where several runs share one file
};

struct Totals {
  uint64_t kernels = 0;
  uint64_t copies = 0;
  uint64_t suppressed = 0;  // findings, not their repeats
  uint64_t inBaseline = 0;

  Totals& operator+=(const Totals& other);
};

// One wavetank command that has written to a report.
struct Run {
  std::string id{};  // the path of its journal
  std::string host{};
  std::string job{};  // of MPI or Slurm
  std::optional<uint32_t> rank{};
  Totals totals{};
};

struct Report {
  std::vector<Finding> findings{};
  std::vector<std::string> notes{};  // on reduced coverage
  Totals totals{};
  std::vector<Run> runs{};
  std::vector<std::string> keptWaits{};  // the `lineKey` of each wait that a process could not do without
};

// Equal for findings of one kind at the same source lines, whichever side of a race came first.
std::string foldKey(const Finding& finding);

// A short form of that.
std::string lineKey(const Finding& finding);

// Equal for findings of one kind in the same functions of files with the same names, whatever their lines.
std::string shapeKey(const Finding& finding);

// The locations in an order that depends on neither line numbers nor roles, as far as can be.
std::vector<const Location*> sortedLocations(const Finding& finding);

// Adds reports up, folding their findings.
class Merger {
 public:
  void add(Report report);
  // Without the advice against waits that another process needs.
  Report take();

 private:
  Report sum_;
  std::unordered_map<std::string, size_t> indexByKey_;
  std::unordered_set<std::string> notes_;
};

}  // namespace wavetank::report
