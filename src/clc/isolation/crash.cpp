#include "clc/isolation/crash.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <csignal>
#include <cstring>
#include <sstream>

#include "support/demangle.h"
#include "support/text.h"

namespace wavetank::clc {
namespace {

constexpr int kShellSignalBase = 128;
constexpr size_t kLongestMessage = 160;

// What a stack dump says, in the forms of LLVM 15 to 22.
struct Dump {
  bool present = false;
  int status = 0;  // that the driver saw from the program that it started
  std::string message;
  std::string pass;
  std::string function;
};

std::string_view after(std::string_view line, std::string_view mark) {
  const size_t at = line.find(mark);
  return at == line.npos ? "" : line.substr(at + mark.size());
}

// From "library(symbol+0x5e)[0x7f...]" or "5  library 0x00007f... name(arguments) + 92".
std::string functionOf(std::string_view frame) {
  if (const size_t open = frame.find("(_Z"); open != frame.npos && frame.ends_with(']'))
    return withoutSignature(demangle(std::string(frame.substr(open + 1, frame.find('+', open) - open - 1))));
  const std::string_view name = after(after(frame, " 0x0000"), " ");
  if (name.find("::") == name.npos) return "";
  return withoutSignature(std::string(name.substr(0, name.rfind(" + "))));
}

// These frames are those of dying, and are the same for every bug.
bool onlyReports(std::string_view function) {
  constexpr auto kPrefixes = std::to_array<std::string_view>(
      {"llvm::sys::", "llvm::CrashRecoveryContext", "llvm::report_", "llvm::llvm_unreachable"});
  return std::ranges::any_of(kPrefixes,
                             [&](std::string_view prefix) { return function.starts_with(prefix); });
}

std::string_view messageIn(std::string_view line) {
  for (const std::string_view start : {"fatal error: error in backend: ", "LLVM ERROR: "}) {
    if (line.starts_with(start)) return line.substr(start.size());
  }
  if (line.starts_with("UNREACHABLE executed")) return line;
  return line.ends_with("' failed.") ? after(line, ": Assertion ") : "";
}

Dump readDump(const std::string& output) {
  Dump dump;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (dump.message.empty()) dump.message = messageIn(line).substr(0, kLongestMessage);
    const bool fromDriver = line.find(": error: ") == line.find(':') && line.ends_with("to see invocation)");
    dump.present = dump.present || line == "Stack dump:" || !dump.message.empty() ||
                   (fromDriver && line.find("failed due to signal") != line.npos);
    if (const std::string_view status = after(line, "with exit code "); fromDriver)
      std::from_chars(status.begin(), status.end(), dump.status);
    if (!dump.present) continue;
    // The last pass named is the innermost.
    if (const std::string_view pass = after(line, "\tRunning pass "); !pass.empty())
      dump.pass = pass.substr(1, pass.find(pass[0], 1) - 1);
    if (!dump.function.empty()) continue;
    if (std::string function = functionOf(line); !onlyReports(function)) dump.function = std::move(function);
  }
  return dump;
}

// After its first few words, a message goes on to quote the input.
std::string gistOf(std::string_view message) {
  const bool isFixed = message.starts_with('`') || message.starts_with("Cannot select: intrinsic");
  if (isFixed) return std::string(message);
  // "Cannot select: 0x55d0: i32 = add 0x55e0, 0x55f0" is about the operation.
  const std::string_view node = after(message, " = ");
  return fmt::format("{} {}", trimmed(message.substr(0, message.find_first_of(":'\"(@%0123456789"))),
                     node.substr(0, node.find_first_of(" <")));
}

// glibc 2.32 replaced its tables of signals with these functions.
#if !__GLIBC_PREREQ(2, 32)
extern "C" const char* const sys_sigabbrev[];
const char* sigabbrev_np(int signal) { return signal < NSIG ? sys_sigabbrev[signal] : nullptr; }
const char* sigdescr_np(int signal) { return sigabbrev_np(signal) ? sys_siglist[signal] : nullptr; }
#endif

std::string nameOfEnd(const Outcome& outcome, const Dump& dump) {
  const int status = dump.status != 0 ? dump.status : outcome.code;
  const int signal = outcome.ending == Ending::Signalled ? outcome.code : status - kShellSignalBase;
  if (const char* name = signal > 0 ? sigabbrev_np(signal) : nullptr) return fmt::format("SIG{}", name);
  // When a program that the driver started is killed, the driver only describes the signal.
  const std::string_view described = after(outcome.output, "error: unable to execute command: ");
  for (int number = 1; number < NSIG && !described.empty(); ++number) {
    const char* description = sigdescr_np(number);
    if (description && described.starts_with(description)) return fmt::format("SIG{}", sigabbrev_np(number));
  }
  return dump.message.empty() ? fmt::format("exit status {}", status) : "a fatal error";
}

}  // namespace

std::optional<Crash> diagnose(const std::string& step, const Outcome& outcome, const Limits& limits) {
  Crash crash{.step = step, .output = outcome.output};
  if (outcome.ending == Ending::TimedOut || outcome.ending == Ending::OutOfMemory) {
    const bool hung = outcome.ending == Ending::TimedOut;
    crash.how = hung ? "hung for " + counted(limits.seconds, "second")
                     : fmt::format("used more than {} MiB of memory", limits.memory >> 20);
    crash.signature = fmt::format("{}: {}", step, hung ? "hang" : "memory");
    crash.overLimit = true;
    return crash;
  }
  if (outcome.succeeded()) return std::nullopt;
  const Dump dump = readDump(outcome.output);
  if (outcome.ending == Ending::Exited && outcome.code == 1 && !dump.present) return std::nullopt;

  const std::string end = nameOfEnd(outcome, dump);
  std::vector<std::string> causes;
  if (!dump.message.empty()) causes.push_back(dump.message);
  if (!dump.pass.empty()) causes.push_back(fmt::format("in the pass '{}'", dump.pass));
  if (!dump.function.empty()) causes.push_back("in " + dump.function);
  crash.how = fmt::format("crashed ({})", end);
  crash.cause = validUtf8(fmt::format("{}", fmt::join(causes, ", ")));
  crash.signature =
      validUtf8(fmt::format("{}: {}; {}; {}; {}", step, end, gistOf(dump.message), dump.pass, dump.function));
  return crash;
}

}  // namespace wavetank::clc
