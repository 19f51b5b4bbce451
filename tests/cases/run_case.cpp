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
constexpr const char* kUsage = R"(usage: run_case WAVETANK PROGRAMS SOURCE [FILTER]
Runs the builds of SOURCE that are in the folder PROGRAMS. FILTER picks the runs whose names contain it;
they are named like bug-O2.interp.late and fixed-O0.cpu.eager.
)";

struct Case {
  fs::path source;
  Names expected;  // empty if it is clean
  Names allowed;   // what may follow from the bug
  std::set<int> bugLines;
  std::string options;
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

std::string contentsOf(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

Outcome check(const fs::path& wavetank, const std::string& options, const fs::path& program) {
  const fs::path folder = fs::temp_directory_path() / fmt::format("wavetank-case-{}", getpid());
  fs::create_directory(folder);
  const std::string command = fmt::format(
      "exec timeout -k 5 60 '{0}' check {1} --report '{2}/report.json' -- '{3}' >'{2}/output' 2>'{2}/errors'",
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
    missingKinds.erase(kind);
    for (const auto& location : finding.at("locations")) {
      if (fs::path(location.value("file", "")).filename() == expected.source.filename())
        missingLines.erase(location.value("line", 0));
    }
  }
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
  Runner(fs::path wavetank, fs::path programs, const fs::path& source, std::string filter)
      : wavetank_(std::move(wavetank)),
        programs_(std::move(programs)),
        case_(readCase(source)),
        filter_(std::move(filter)) {}

  bool runAll() {
    for (const std::string level : {"O0", "O2"}) {
      if (!case_.expected.empty()) runBuild("bug-" + level);
      runBuild("fixed-" + level);
    }
    fmt::print("{}: {} of {} runs as expected\n", case_.source.stem().string(), runs_ - failures_, runs_);
    return runs_ > 0 && failures_ == 0;
  }

 private:
  void runBuild(const std::string& build) {
    for (const char* engine : {"interp", "cpu"})
      for (const char* schedule : {"eager", "late", "random"}) runOnce(build, engine, schedule);
  }

  void runOnce(const std::string& build, const char* engine, const char* schedule) {
    const std::string name = fmt::format("{}.{}.{}", build, engine, schedule);
    if (name.find(filter_) == std::string::npos) return;
    const std::string options = fmt::format("--engine {} --schedule {}{}", engine, schedule, case_.options);
    const fs::path program = programs_ / (case_.source.stem().string() + "-" + build);
    const Outcome outcome = check(wavetank_, options, program);
    Problems problems{"there is no report"};
    if (outcome.report.contains("findings"))
      problems = build.starts_with("bug") ? judgeBuggy(case_, outcome) : judgeCorrect(outcome);
    ++runs_;
    if (problems.empty()) return;
    fmt::print("FAILED {} {}: {}\n", case_.source.stem().string(), name, fmt::join(problems, "; "));
    if (failures_++ > 0) return;
    fmt::print("$ {} check {} {}\n{:.4000}{:.4000}\n", wavetank_.string(), options, program.string(),
               outcome.output, outcome.errors);
  }

  const fs::path wavetank_;
  const fs::path programs_;
  const Case case_;
  const std::string filter_;
  int runs_ = 0;
  int failures_ = 0;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4 && argc != 5) throw std::runtime_error(kUsage);
  return Runner(argv[1], argv[2], argv[3], argc == 5 ? argv[4] : "").runAll() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
