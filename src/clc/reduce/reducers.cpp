#include "clc/reduce/reducers.h"

#include <fmt/format.h>

#include "support/files.h"

namespace wavetank::clc {
namespace {

namespace fs = std::filesystem;

// C-Vise's own list is mostly for C++, whose passes cannot parse OpenCL C, and each candidate costs a run of
// clang. These remove whole declarations, then statements, then the parts of expressions.
constexpr const char* kPasses = R"({
 "first": [
  {"pass": "unifdef"}, {"pass": "comments"}, {"pass": "blank"},
  {"pass": "lines", "arg": "0"}, {"pass": "lines", "arg": "1"}, {"pass": "lines", "arg": "2"},
  {"pass": "lines", "arg": "10"}
 ],
 "main": [
  {"pass": "lines", "arg": "0"}, {"pass": "lines", "arg": "10"},
  {"pass": "balanced", "arg": "curly-inside"}, {"pass": "balanced", "arg": "parens-to-zero"},
  {"pass": "balanced", "arg": "parens-inside"}, {"pass": "balanced", "arg": "parens"},
  {"pass": "balanced", "arg": "square"}, {"pass": "balanced", "arg": "curly-only"},
  {"pass": "ternary", "arg": "b"}, {"pass": "ternary", "arg": "c"}, {"pass": "clex", "arg": "rm-toks-4"}
 ],
 "last": [{"pass": "indent", "arg": "final"}]
})";

constexpr const char* kTestScript = "./test.sh";
// The compiler has limits of its own, and a reducer's would mistake a hang for a boring candidate.
constexpr const char* kNoTimeout = "1000000";

std::vector<std::string> cviseCommand(const std::string& input, const Reduction& reduction,
                                      const fs::path& folder) {
  const fs::path program = findExecutable("cvise");
  if (program.empty()) throw Error("shrinking a source needs C-Vise: apt install cvise");
  writeFiles(folder, {{"passes.json", kPasses}});
  return {program,
          "--n",
          std::to_string(reduction.threads),
          "--tidy",
          "--skip-key-off",
          "--skip-interestingness-test-check",
          "--timeout",
          kNoTimeout,
          "--pass-group-file",
          "passes.json",
          kTestScript,
          input};
}

// A later release would write bitcode that the compiler cannot read.
std::vector<std::string> llvmReduceCommand(const std::string& input, const Toolchain& toolchain) {
  fs::path program = findExecutable((toolchain.realPath.parent_path() / "llvm-reduce").native());
  if (program.empty()) program = findExecutable(fmt::format("llvm-reduce-{}", toolchain.major()));
  if (program.empty())
    throw Error(fmt::format("shrinking bitcode needs the compiler's own llvm-reduce: apt install llvm-{}",
                            toolchain.major()));
  return {program, "--write-tmp-files-as-bitcode", fmt::format("--test={}", kTestScript), input};
}

// C-Vise leaves the candidate in the working folder, and llvm-reduce passes its path.
void writeTest(const fs::path& folder, const std::string& input, const Reduction& reduction) {
  std::string text = "#!/bin/sh\nexec";
  for (const std::string& word : reduction.judgeCommand) text += ' ' + shellWord(word);
  text += fmt::format(" {} \"${{1:-{}}}\"\n", shellWord((folder / "judge").native()), input);
  writeFiles(folder, {{kTestScript, text}});
  permissions(folder / kTestScript, fs::perms::owner_all);
}

}  // namespace

std::string shrink(const Judge& judge, const std::string& input, const Reduction& reduction) {
  const Scratch scratch;
  const fs::path& folder = scratch.path();
  const std::string& name = judge.candidateName();
  const Bundle& bundle = judge.crashing.bundle;
  const std::vector<std::string> command = bundle.job.hasSource() ? cviseCommand(name, reduction, folder)
                                                                  : llvmReduceCommand(name, bundle.toolchain);
  judge.save(folder / "judge", input);
  writeFiles(folder, {{name, input}});
  writeTest(folder, name, reduction);

  const Outcome outcome = runIsolated(
      command, folder, {}, [&] { return reduction.onProgress(Judge::smallest(folder / "judge")); });
  // C-Vise ends by laying the source out, which makes it longer than the smallest.
  if (outcome.succeeded() && bundle.job.hasSource()) return readFile(folder / name, kLargestFile);
  std::string smallest = Judge::smallest(folder / "judge");
  if (outcome.succeeded() || outcome.ending == Ending::Cancelled || smallest.size() < input.size()) {
    if (!outcome.succeeded() && outcome.ending != Ending::Cancelled)
      printMessage(
          fmt::format("{} stopped at a fault of its own; keeping what it had reached", command.front()));
    return smallest;
  }
  constexpr size_t kShown = 2000;
  throw Error(
      fmt::format("{} failed:\n{}", command.front(),
                  outcome.output.substr(outcome.output.size() - std::min(kShown, outcome.output.size()))));
}

}  // namespace wavetank::clc
