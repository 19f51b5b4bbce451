// The options of a run. Each is declared once, and is both a flag and a WAVETANK_<NAME> variable: the
// command passes its flags to the program, and to that program's children, through the environment.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wavetank {

enum class EngineChoice : uint8_t { Auto, Interp, Cpu, Nvidia };

// When queued work runs: at once, as late as is legal, or shuffled repeatably.
enum class Schedule : uint8_t { Eager, Late, Random };

// Which of AMD's libraries wavetank stands in for: all of them, or only HSA beneath the real HIP.
enum class Layer : uint8_t { Hip, Hsa };

struct Options {
  EngineChoice engine = EngineChoice::Auto;
  uint32_t threads = 1;
  std::string gpu;  // a target such as "gfx90a"; empty to take one that the program holds
  uint32_t devices = 1;
  std::optional<uint64_t> memory;  // in bytes; unset for the GPU's own size
  bool stats = false;
  std::filesystem::path cacheDir;  // absolute; empty if the user has no home to keep a cache in
  uint64_t cacheSize = uint64_t{2} << 30;
  bool xnack = false;  // HSA_XNACK
  Schedule schedule = Schedule::Eager;
  uint64_t seed = 0;
  Layer layer = Layer::Hip;
  std::filesystem::path timeline;  // as the name of a report; empty for none

  std::filesystem::path compiler;  // absolute; empty for the default
  uint32_t compilerSeconds = 120;
  uint64_t compilerMemory = uint64_t{4} << 30;

  bool check = false;  // WAVETANK_CHECK, which `wavetank check` sets
  bool pedantic = false;
  bool advise = false;
  std::string checks;  // as typed; src/report knows the kinds
  bool failOnWarning = false;
  bool halt = false;
  int errorExitCode = 66;
  // All absolute. In the names of reports, %r, %p and %% are yet to be replaced.
  std::vector<std::filesystem::path> reports;
  std::vector<std::filesystem::path> suppressions;
  std::vector<std::filesystem::path> baselines;
  std::vector<std::filesystem::path> sourceRoots;
  std::filesystem::path
      journal;  // WAVETANK_JOURNAL: where the command that watches this run collects findings

  // An empty variable counts as unset. Throws Error, naming the variable, for a bad value.
  static Options fromEnvironment();
};

struct OptionSpec {
  std::string_view name;       // "cache-dir"
  std::string_view valueName;  // "DIR"; empty for a switch, whose variable is 0 or 1
  std::string_view help;
  // Throws Error with what was expected.
  void (*parse)(Options& options, std::string_view value) = nullptr;
  bool repeatable = false;  // its variable is a list

  std::string flag() const;      // "--cache-dir"
  std::string variable() const;  // "WAVETANK_CACHE_DIR"

  // Throws Error for a bad value. `origin` is the flag or variable, for the message.
  void apply(Options& options, std::string_view value, std::string_view origin) const;
};

std::span<const OptionSpec> optionSpecs();

// A list in a variable has ':' between its items. Within an item, '\:' is a colon and '\\' a backslash.
std::string joinList(const std::vector<std::filesystem::path>& items);
std::vector<std::string> splitList(std::string_view list);

// Throws Error unless the name ends as that of a report that wavetank can write.
void checkReportName(const std::filesystem::path& name);

}  // namespace wavetank
