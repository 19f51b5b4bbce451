#include "support/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "support/cpus.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace wavetank {
namespace {

constexpr uint32_t kMaxThreads = 4096;
constexpr uint32_t kMaxDevices = 64;
constexpr double kMinMemory = 0x1p20;
constexpr double kMaxMemory = 0x1p42;

bool parseSwitch(std::string_view value) {
  const std::string word = lowerCase(value);
  if (word == "1" || word == "true" || word == "on" || word == "yes") return true;
  if (word == "0" || word == "false" || word == "off" || word == "no") return false;
  throw Error("expected 0 or 1");
}

void parseEngine(Options& options, std::string_view value) {
  if (value == "auto") {
    options.engine = EngineChoice::Auto;
  } else if (value == "interp") {
    options.engine = EngineChoice::Interp;
  } else if (value == "cpu") {
    options.engine = EngineChoice::Cpu;
  } else if (value == "nvidia") {
    options.engine = EngineChoice::Nvidia;
  } else {
    throw Error("expected auto, interp, cpu or nvidia");
  }
}

uint32_t parseCount(std::string_view value, uint32_t most) {
  uint32_t count = 0;
  const auto [end, error] = std::from_chars(value.begin(), value.end(), count);
  if (error != std::errc() || end != value.end() || count == 0 || count > most)
    throw Error(fmt::format("expected a whole number from 1 to {}", most));
  return count;
}

void parseThreads(Options& options, std::string_view value) {
  options.threads = parseCount(value, kMaxThreads);
}

void parseDevices(Options& options, std::string_view value) {
  options.devices = parseCount(value, kMaxDevices);
}

void parseGpu(Options& options, std::string_view value) {
  constexpr std::pair<std::string_view, std::string_view> kProducts[] = {
      {"mi300x", "gfx942"}, {"mi250x", "gfx90a"}, {"mi100", "gfx908"},
      {"mi50", "gfx906"},   {"mi25", "gfx900"},   {"rx580", "gfx803"}};
  std::string name = lowerCase(value);
  for (const auto& [product, target] : kProducts) {
    if (name == product) name = target;
  }
  const bool isTarget = name.starts_with("gfx") && name.size() >= 6 && name.size() <= 7 &&
                        name.find_first_not_of("0123456789abcdef", 3) == std::string::npos;
  if (!isTarget) throw Error("expected a GPU such as gfx90a or mi250x");
  options.gpu = name;
}

// The bytes in "", "B", "K", "KB", "KiB" and so on, all powers of 1024; 0 for anything else.
double unitBytes(std::string_view text) {
  const std::string unit = lowerCase(text);
  if (unit.empty() || unit == "b") return 1;
  const size_t power = std::string_view("kmgt").find(unit.front());
  const std::string rest = unit.substr(1);
  if (power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib")) return 0;
  return std::ldexp(1.0, 10 * static_cast<int>(power + 1));
}

uint64_t parseSize(std::string_view value) {
  double count = 0;
  const auto [end, error] = std::from_chars(value.begin(), value.end(), count, std::chars_format::fixed);
  const double bytes = count * unitBytes(std::string_view(end, value.end()));
  const bool inRange = bytes >= kMinMemory && bytes <= kMaxMemory;
  if (error != std::errc() || !inRange) throw Error("expected a size from 1M to 4T, such as 512M or 64GiB");
  return static_cast<uint64_t>(bytes);
}

void parseMemory(Options& options, std::string_view value) { options.memory = parseSize(value); }

void parseCompiler(Options& options, std::string_view value) {
  options.compiler = findExecutable(value);
  if (options.compiler.empty())
    throw Error("expected a program that can be run, as a path or a name in PATH");
}

void parseCompilerTimeout(Options& options, std::string_view value) {
  const auto [end, error] = std::from_chars(value.begin(), value.end(), options.compilerSeconds);
  if (error != std::errc() || end != value.end() || options.compilerSeconds == 0)
    throw Error("expected a whole number of seconds, 1 or more");
}

void parseCompilerMemory(Options& options, std::string_view value) {
  options.compilerMemory = parseSize(value);
}

void parseStats(Options& options, std::string_view value) { options.stats = parseSwitch(value); }

void parseCacheDir(Options& options, std::string_view value) {
  std::error_code error;
  options.cacheDir = std::filesystem::absolute(value, error);
  if (error) throw Error("expected a folder");
  const auto status = std::filesystem::status(options.cacheDir, error);
  if (exists(status) && !is_directory(status)) throw Error("expected a folder, but that is a file");
}

void parseSchedule(Options& options, std::string_view value) {
  if (value == "eager") {
    options.schedule = Schedule::Eager;
  } else if (value == "late") {
    options.schedule = Schedule::Late;
  } else if (value == "random") {
    options.schedule = Schedule::Random;
  } else {
    throw Error("expected eager, late or random");
  }
}

void parseSeed(Options& options, std::string_view value) {
  const auto [end, error] = std::from_chars(value.begin(), value.end(), options.seed);
  if (error != std::errc() || end != value.end()) throw Error("expected a whole number from 0 to 2^64 - 1");
}

void parsePedantic(Options& options, std::string_view value) { options.pedantic = parseSwitch(value); }

void parseCheck(Options& options, std::string_view value) { options.check = parseSwitch(value); }

void parseChecks(Options& options, std::string_view value) { options.checks = value; }

void parseFailOn(Options& options, std::string_view value) {
  const std::string word = lowerCase(value);
  if (word != "error" && word != "warning") throw Error("expected error or warning");
  options.failOnWarning = word == "warning";
}

void parseHalt(Options& options, std::string_view value) { options.halt = parseSwitch(value); }

void parseErrorExitCode(Options& options, std::string_view value) {
  uint8_t status = 0;
  const auto [end, error] = std::from_chars(value.begin(), value.end(), status);
  if (error != std::errc() || end != value.end()) throw Error("expected a whole number from 0 to 255");
  options.errorExitCode = status;
}

template <std::vector<std::filesystem::path> Options::* kList>
void parsePath(Options& options, std::string_view value) {
  std::error_code error;
  (options.*kList).push_back(std::filesystem::absolute(value, error));
  if (error) throw Error("expected a path");
}

// The absolute form of a name in which %r and %p are yet to be replaced.
std::filesystem::path parseOutputName(std::string_view value) {
  for (size_t at = value.find('%'); at != value.npos; at = value.find('%', at + 2)) {
    if (value.find_first_of("rp%", at + 1) != at + 1) throw Error("expected %r, %p or %% after a '%'");
  }
  std::string folder;
  if (!value.starts_with('/')) {
    for (const char c : std::filesystem::current_path().string()) folder.append(c == '%' ? 2 : 1, c);
  }
  return std::filesystem::path(folder) / value;
}

void parseReport(Options& options, std::string_view value) {
  checkReportName(value);
  options.reports.push_back(parseOutputName(value));
}

void parseTimeline(Options& options, std::string_view value) { options.timeline = parseOutputName(value); }

void parseAdvise(Options& options, std::string_view value) { options.advise = parseSwitch(value); }

void parseLayer(Options& options, std::string_view value) {
  if (value != "hip" && value != "hsa") throw Error("expected hip or hsa");
  options.layer = value == "hsa" ? Layer::Hsa : Layer::Hip;
}

void parseCacheSize(Options& options, std::string_view value) { options.cacheSize = parseSize(value); }

void parseJournal(Options& options, std::string_view value) { options.journal = value; }

void parseXnack(Options& options, std::string_view value) { options.xnack = parseSwitch(value); }

std::filesystem::path defaultCacheDir() {
  // The XDG specification says to ignore a relative path.
  const std::filesystem::path cacheHome = environmentValue("XDG_CACHE_HOME");
  if (cacheHome.is_absolute()) return cacheHome / "wavetank";
  const std::filesystem::path home = environmentValue("HOME");
  return home.is_absolute() ? home / ".cache/wavetank" : std::filesystem::path();
}

constexpr auto kSpecs = std::to_array<OptionSpec>({
    {"engine", "auto|interp|cpu|nvidia",
     "auto interprets first and compiles hot kernels for the CPU; the others force one engine", parseEngine},
    {"threads", "N", "Threads that run kernels (default: the CPUs that the process may use)", parseThreads},
    {"gpu", "NAME", "The GPU to present, such as gfx900 or mi250x (default: a target that the program holds)",
     parseGpu},
    {"devices", "N", "How many GPUs to present (default: 1)", parseDevices},
    {"memory", "SIZE", "Each GPU's memory, such as 512M or 64GiB (default: the real card's)", parseMemory},
    {"stats", "", "Print each kernel's launches, engine and time at exit", parseStats},
    {"cache-dir", "DIR", "Where compiled kernels are kept (default: $XDG_CACHE_HOME/wavetank)",
     parseCacheDir},
    {"cache-size", "SIZE", "The most that this cache may hold (default: 2GiB)", parseCacheSize},
    {"compiler", "PATH", "The clang for OpenCL and hiprtc (default: see `wavetank doctor`)", parseCompiler},
    {"compiler-timeout", "SECONDS", "When that compiler counts as hung (default: 120)", parseCompilerTimeout},
    {"compiler-memory", "SIZE", "The most memory that it may use (default: 4GiB)", parseCompilerMemory},
    {"schedule", "eager|late|random",
     "When queued work runs: at once (the default), as late as is legal, or shuffled", parseSchedule},
    {"seed", "N", "Picks the shuffle of --schedule random (default: 0)", parseSeed},
    {"pedantic", "", "Also report what works only by a vendor's grace", parsePedantic},
    {"advise", "", "Also report the host's waits that ordered nothing", parseAdvise},
    {"checks", "LIST", "Kinds of finding to keep, or to drop with '-': --checks -leak", parseChecks},
    {"report", "FILE",
     "Write a .json, .sarif or .html report; %r is the rank and %p the process id (repeatable)", parseReport,
     true},
    {"suppress", "FILE", "Ignore findings that match its lines of kind:pattern (repeatable)",
     parsePath<&Options::suppressions>, true},
    {"baseline", "REPORT", "Ignore findings that an earlier report holds (repeatable)",
     parsePath<&Options::baselines>, true},
    {"source-root", "DIR",
     "Where your own code is (repeatable; default: all but system and framework headers)",
     parsePath<&Options::sourceRoots>, true},
    {"fail-on", "error|warning", "What fails the run (default: error)", parseFailOn},
    {"halt", "", "Stop at the first finding that fails the run; under a debugger, trap", parseHalt},
    {"error-exitcode", "N", "The status of a run that findings fail (default: 66)", parseErrorExitCode},
    {"timeline", "FILE", "Write Trace Event JSON for Perfetto; %r is the rank and %p the process id",
     parseTimeline},
    {"layer", "hip|hsa", "hsa keeps AMD's own HIP library, and replaces only the HSA runtime beneath it",
     parseLayer},
});

// AMD's own variable, so it has no flag.
constexpr OptionSpec kXnack{"xnack", "", "Kernels may use pageable host memory", parseXnack};

// The command sets these, so they have no flags.
constexpr OptionSpec kCheck{"check", "", "Every check is on", parseCheck};
constexpr OptionSpec kJournal{"journal", "DIR", "Where findings are collected", parseJournal};

void applyVariable(const OptionSpec& spec, const std::string& variable, Options& options) {
  const std::string_view value = environmentValue(variable.c_str());
  if (spec.repeatable) {
    for (const std::string& item : splitList(value)) spec.apply(options, item, variable);
  } else if (!value.empty()) {
    spec.apply(options, value, variable);
  }
}

}  // namespace

std::string OptionSpec::flag() const { return fmt::format("--{}", name); }

std::string OptionSpec::variable() const {
  std::string result = "WAVETANK_";
  for (const char c : name) result += c == '-' ? '_' : static_cast<char>(std::toupper(c));
  return result;
}

void OptionSpec::apply(Options& options, std::string_view value, std::string_view origin) const {
  try {
    parse(options, value);
  } catch (const Error& error) {
    throw Error(fmt::format("bad value '{}' for {}: {}", value, origin, error.what()));
  }
}

std::span<const OptionSpec> optionSpecs() { return kSpecs; }

std::string joinList(const std::vector<std::filesystem::path>& items) {
  std::string list;
  for (const std::filesystem::path& item : items) {
    if (!list.empty()) list += ':';
    for (const char c : item.native()) {
      if (c == ':' || c == '\\') list += '\\';
      list += c;
    }
  }
  return list;
}

std::vector<std::string> splitList(std::string_view list) {
  std::vector<std::string> items(1);
  for (size_t i = 0; i < list.size(); ++i) {
    if (list[i] == ':') {
      items.emplace_back();
      continue;
    }
    if (list.substr(i, 2) == "\\:" || list.substr(i, 2) == "\\\\") ++i;
    items.back() += list[i];
  }
  std::erase(items, "");
  return items;
}

void checkReportName(const std::filesystem::path& name) {
  const std::string text = lowerCase(name.native());
  if (!text.ends_with(".json") && !text.ends_with(".sarif") && !text.ends_with(".html"))
    throw Error("expected a name that ends in .json, .sarif or .html");
}

Options Options::fromEnvironment() {
  Options options;
  options.threads = 0;
  options.cacheDir = defaultCacheDir();
  for (const OptionSpec& spec : kSpecs) applyVariable(spec, spec.variable(), options);
  applyVariable(kXnack, "HSA_XNACK", options);
  applyVariable(kCheck, kCheck.variable(), options);
  applyVariable(kJournal, kJournal.variable(), options);
  if (options.threads == 0) options.threads = std::min(fairShareOfCpus(), kMaxThreads);
  return options;
}

}  // namespace wavetank
