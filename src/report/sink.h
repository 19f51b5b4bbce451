// The one way out for a process's findings. Safe for many threads, but not for signal handlers.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/kind.h"
#include "report/trace.h"

#pragma GCC visibility push(default)
namespace wavetank::report {

struct Place {
  // "access", "launch", "conflict", "conflict-launch", "use", "barrier", "call", "allocated", "freed"...
  std::string_view role;
  TraceRef trace = nullptr;  // a place with none is left out
};

struct WorkItem {
  std::array<uint32_t, 3> group{};
  std::array<uint32_t, 3> id{};  // within the group
};

struct Details {
  std::string message;                // what happened, in a sentence without a full stop
  std::vector<std::string> labels{};  // for each place, what is there: "hipMemsetAsync on the null stream"
  std::string kernel{};               // demangled, if one is involved
  std::optional<WorkItem> workItem{};
  std::string hint{};  // at the fix
  // Further rows, each with a short heading: {"memory", "bytes 0-4095 of 4096 on GPU 0"}.
  std::vector<std::pair<std::string, std::string>> facts{};
  std::string bundle{};  // the folder that repeats a compiler's crash
};

// Whether this run reports that kind, so that a check can spare itself the work.
bool wants(Kind kind);

// Findings of one kind at the same places fold into a count, and only the first is described. Applies
// suppressions, the baseline and --halt. A repeat is quick, but takes a lock. A kind that folds by its
// message is described once in every call.
void emit(Kind kind, const std::vector<Place>& places, const std::function<Details()>& describe,
          uint64_t count = 1);

void emitUnsupported(const std::vector<Place>& places, const Details& details);

// The line that a finding would show for a call.
struct CallLine {
  std::string key;           // equal for the traces that fold together
  bool isInLibrary = false;  // an installed library makes the call, on its own account
};
CallLine lineOfCall(TraceRef trace);
// This process needs the waits at these lines, so no merged report may advise against them.
void keepWaits(const std::vector<std::string>& keys);

// Says in the report, once for each text, that a limit kept a check from seeing everything.
void noteReducedCoverage(std::string_view what);

// Ends the process after a finding that it cannot go on from, such as a deadlock.
[[noreturn]] void endRun();

// For the summary line.
void countKernel();
void countCopy();

// Reads the options, and makes this process known to the command, so that it has a report even if it is
// empty.
void startProcess();

// The status that this process must end with, if a finding has failed it.
std::optional<int> failureStatus();

// Whether a wavetank command is watching, and will give that status even if this process crashes.
bool isSupervised();

}  // namespace wavetank::report
#pragma GCC visibility pop
