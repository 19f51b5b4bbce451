// Runs one program of cases/ under the checker, and compares the reports with what its source expects.
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string>;
using Problems = std::vector<std::string>;

constexpr int kErrorStatus = 66;
constexpr const char* kUsage = R"(usage: run_case [--card] WAVETANK PROGRAMS SOURCE [FILTER]
Runs the builds of SOURCE that are in the folder PROGRAMS. FILTER picks the runs whose names contain it;
they are named like bug-O2.interp.late and fixed-O0.cpu.eager.
--card asks only what a card can do, of the engine in WAVETANK_ENGINE; its runs are named like bug-O2.check
and fixed-O0.run.
)";

const Names kKindsOffOnCard = {"barrier-divergence", "deadlock", "global-race", "host-race",
                               "implicit-sync",      "lds-race", "stream-race", "uninitialized-read"};

struct Case {
  fs::path source;
  Names expected;  // empty if it is clean
  Names allowed;   // what may follow from the bug
  std::set<int> bugLines;
  std::string options;
  bool everyLine = true;  // or else one for each kind
};

struct Outcome {
  int status = 0;
  std::string output;
  std::string errors;
  nlohmann::json report;
};

Names wordsOf(std::string text) {
  std::ranges::replace(text, ',', ' ');
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

Case readCase(const fs::path& source) {
  Case result{source, {}, {}, {}, {}};
  std::ifstream file(source);
  int number = 0;
  for (std::string line; std::getline(file, line);) {
    ++number;
    const std::string value = line.substr(line.find(':') + 1);
    if (line.starts_with("// expect:")) result.expected.merge(wordsOf(value));
    if (line.starts_with("// allow:")) result.allowed.merge(wordsOf(value));
    if (line.starts_with("// options:")) result.options += value;
    if (line.find("// BUG") != std::string::npos) result.bugLines.insert(number);
  }
  if (result.expected.empty()) throw std::runtime_error(source.string() + " has no `// expect:` line");
  result.expected.erase("clean");
  return result;
}

// The marks do not say which kind a line is for, so with some kinds off some lines may go unreported.
Case onCard(Case full) {
  for (const std::string& kind : kKindsOffOnCard) {
    if (full.expected.erase(kind) == 0) continue;
    full.allowed.insert(kind);
    full.everyLine = false;
  }
  return full;
}

std::string contentsOf(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

Outcome execute(const fs::path& wavetank, const std::string& options, const fs::path& program) {
  const fs::path folder = fs::temp_directory_path() / fmt::format("wavetank-case-{}", getpid());
  fs::create_directory(folder);
  const std::string command = fmt::format(
      "exec timeout --foreground -k 5 120 '{0}' {1} --report '{2}/report.json' -- '{3}' >'{2}/output' "
      "2>'{2}/errors'",
      wavetank.string(), options, folder.string(), program.string());
  const int status = std::system(command.c_str());
  Outcome outcome{WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), contentsOf(folder / "output"),
                  contentsOf(folder / "errors"),
                  nlohmann::json::parse(contentsOf(folder / "report.json"), nullptr, false)};
  fs::remove_all(folder);
  return outcome;
}

Problems judgeCorrect(const Outcome& outcome) {
  Problems problems;
  if (outcome.status != 0) problems.push_back(fmt::format("the status is {}", outcome.status));
  if (!outcome.output.ends_with("PASS\n")) problems.emplace_back("it did not print PASS");
  for (const auto& finding : outcome.report.at("findings"))
    problems.push_back("false alarm: " + finding.at("kind").get<std::string>());
  return problems;
}

Problems judgeBuggy(const Case& expected, const Outcome& outcome) {
  Problems problems;
  Names missingKinds = expected.expected;
  std::set<int> missingLines = expected.bugLines;
  bool anyError = false;
  for (const auto& finding : outcome.report.at("findings")) {
    const std::string kind = finding.at("kind");
    const bool isError = finding.at("severity") == "error";
    anyError |= isError;
    if (!expected.expected.contains(kind)) {
      if (isError && !expected.allowed.contains(kind)) problems.push_back("unrelated error: " + kind);
      continue;
    }
    if (expected.everyLine) missingKinds.erase(kind);
    for (const auto& location : finding.at("locations")) {
      if (fs::path(location.value("file", "")).filename() != expected.source.filename()) continue;
      const int line = location.value("line", 0);
      missingLines.erase(line);
      if (expected.bugLines.contains(line)) missingKinds.erase(kind);
    }
  }
  if (!expected.everyLine) missingLines.clear();
  for (const std::string& kind : missingKinds) problems.push_back("not reported: " + kind);
  for (const int line : missingLines) problems.push_back(fmt::format("line {} is in no finding", line));
  // After warnings alone the status is the program's own, which is 1 if it printed FAIL.
  const int ownStatus = outcome.output.find("FAIL") != std::string::npos ? 1 : 0;
  const int status = anyError ? kErrorStatus : ownStatus;
  if (outcome.status != status)
    problems.push_back(fmt::format("the status is {}, not {}", outcome.status, status));
  return problems;
}

class Runner {
 public:
  Runner(fs::path wavetank, fs::path programs, const fs::path& source, std::string filter, bool card)
      : wavetank_(std::move(wavetank)),
        programs_(std::move(programs)),
        case_(card ? onCard(readCase(source)) : readCase(source)),
        filter_(std::move(filter)),
        card_(card) {}

  bool runAll() {
    for (const std::string level : {"O0", "O2", "O3"}) {
      // Only tests/compat builds this level.
      if (level == "O3" && !filter_.starts_with(level)) continue;
      if (!case_.expected.empty()) runBuild("bug-" + level);
      runBuild("fixed-" + level);
    }
    fmt::print("{}: {} of {} runs as expected\n", case_.source.stem().string(), runs_ - failures_, runs_);
    return runs_ > 0 && failures_ == 0;
  }

 private:
  void runBuild(const std::string& build) {
    if (card_) {
      if (build.starts_with("fixed")) runOnce(build, "run", "run");
      return runOnce(build, "check", "check" + case_.options);
    }
    for (const char* engine : {"interp", "cpu"}) {
      for (const char* schedule : {"eager", "late", "random"}) {
        runOnce(build, fmt::format("{}.{}", engine, schedule),
                fmt::format("check --engine {} --schedule {}{}", engine, schedule, case_.options));
      }
    }
  }

  void runOnce(const std::string& build, const std::string& variant, const std::string& options) {
    const std::string name = build + "." + variant;
    if (name.find(filter_) == std::string::npos) return;
    // In case it is killed for hanging.
    if (card_) fmt::print("running {}\n", name);
    const fs::path program = programs_ / (case_.source.stem().string() + "-" + build);
    const Outcome outcome = execute(wavetank_, options, program);
    Problems problems{"there is no report"};
    if (outcome.report.contains("findings"))
      problems = build.starts_with("bug") ? judgeBuggy(case_, outcome) : judgeCorrect(outcome);
    ++runs_;
    if (problems.empty()) return;
    fmt::print("FAILED {} {}: {}\n", case_.source.stem().string(), name, fmt::join(problems, "; "));
    if (failures_++ > 0) return;
    fmt::print("$ {} {} {}\n{:.4000}{:.4000}\n", wavetank_.string(), options, program.string(),
               outcome.output, outcome.errors);
  }

  const fs::path wavetank_;
  const fs::path programs_;
  const Case case_;
  const std::string filter_;
  const bool card_;
  int runs_ = 0;
  int failures_ = 0;
};

}  // namespace

int main(int argc, char** argv) try {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const bool card = argc > 1 && std::string(argv[1]) == "--card";
  const std::vector<std::string> words(argv + (card ? 2 : 1), argv + argc);
  if (words.size() != 3 && words.size() != 4) throw std::runtime_error(kUsage);
  return Runner(words[0], words[1], words[2], words.size() == 4 ? words[3] : "", card).runAll() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
