#include "clc/reduce/reduce.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "clc/reduce/paste.h"
#include "clc/reduce/reducers.h"
#include "clc/reduce/ways_round.h"
#include "support/busy_line.h"
#include "support/files.h"
#include "support/text.h"

namespace wavetank::clc {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

// A crash that comes this often in a row is taken to be certain. Otherwise its rate is measured.
constexpr int kRunsIfCertain = 3;
constexpr int kMostRuns = 50;
// How often an intermittent crash may stay away for all of a trial's tries.
constexpr double kChanceOfMissing = 0.01;
constexpr std::chrono::seconds kBetweenReports{2};

void printResult(const std::string& text) {
  fmt::print("{}", text);
  std::fflush(stdout);
}

class Session {
 public:
  explicit Session(const ReduceRequest& request)
      : request_(request), folder_(absolute(request.bundle)), trial_{readBundle(request.bundle), folder_} {
    Bundle& bundle = trial_.bundle;
    bundle.limits = {request.compilerSeconds.value_or(bundle.limits.seconds),
                     request.compilerMemory.value_or(bundle.limits.memory)};
    const fs::path compiler =
        request.compiler.empty() ? findExecutable(bundle.toolchain.path.native()) : request.compiler;
    if (compiler.empty())
      throw Error(fmt::format("the bundle's compiler, {}, is not here; pass --compiler",
                              printable(bundle.toolchain.path.native())));
    const Toolchain recorded = std::exchange(bundle.toolchain, findToolchain(compiler, bundle.limits));
    // The program may have found them through a variable that is not set now.
    if (request.compiler.empty() && recorded.hasLibrary("ocml"))
      bundle.toolchain.libraries = recorded.libraries;
  }

  bool run() {
    printMessage("the compiler is " + printable(trial_.bundle.toolchain.description()));
    if (!repeatCrash()) return false;
    const std::vector<Variant> variants = findWaysRound();
    Judge judge = makeJudge(variants);
    const std::string input = hasSource() ? flattenSource(judge) : mergeModules(judge);
    shrinkInput(judge, input);
    return true;
  }

 private:
  bool hasSource() const { return trial_.bundle.job.hasSource(); }

  // Takes the crash as it is here and now, since another compiler or machine may describe it differently.
  bool repeatCrash() {
    const Crash recorded = trial_.bundle.crash;
    std::optional<Crash> first;
    int runs = 0;
    int crashes = 0;
    for (bool certain = false; !certain && runs < kMostRuns && request_.keepGoing();) {
      bool succeeded = false;
      const StepRunner runner = trial_.runOnce({}, "", succeeded);
      if (!first) first = runner.crash();
      if (!first && !succeeded) {
        printResult("The build does not crash, but stops at an error:\n" + runner.log());
        return false;
      }
      ++runs;
      crashes += runner.crash() && runner.crash()->signature == first->signature;
      certain = crashes == runs && (runs >= kRunsIfCertain || first->overLimit);
    }
    if (!first) {
      printResult(fmt::format("The compiler did not crash in {}.\n", counted(runs, "run")));
      return false;
    }
    if (first->signature != recorded.signature)
      printMessage(printable(
          fmt::format("this is not the recorded crash, in which the {} {}", recorded.step, recorded.how)));
    printResult(fmt::format("The {} {} in {} of {}{}.\n", first->step, first->how, crashes,
                            counted(runs, "run"),
                            first->cause.empty() ? "" : ": " + printable(first->cause)));
    trial_.bundle.crash = *first;
    if (crashes < runs)
      trial_.tries =
          static_cast<int>(std::ceil(std::log(kChanceOfMissing) / std::log1p(-1.0 * crashes / runs)));
    return true;
  }

  // On the whole source, since that is what the user must get built.
  std::vector<Variant> findWaysRound() const {
    std::vector<Variant> variants = variantsOf(trial_, request_.gpus);
    size_t done = 0;
    for (BusyLine busy("trying ways round"); done < variants.size() && request_.keepGoing(); ++done) {
      busy.update(fmt::format("trying {} of {}: {}", done + 1, variants.size(), variants[done].change));
      variants[done].response = variants[done].trial.run();
    }
    const size_t untried = variants.size() - done;
    variants.resize(done);
    const std::string text =
        describeVariants(variants) + (untried > 0 ? fmt::format("{} more were not tried.\n", untried) : "");
    printResult(text);
    replaceFile(folder_ / "ways-round.txt", text);
    return variants;
  }

  Judge makeJudge(const std::vector<Variant>& variants) const {
    Judge judge{trial_};
    const auto way = std::ranges::find(variants, Response::Builds, &Variant::response);
    if (way != variants.end() && hasSource() &&
        trial_.bundle.crash.step == trial_.recipe()->frontEnd().name) {
      judge.control = way->trial;
      judge.control->tries = 1;
    }
    return judge;
  }

  // The form of the source with the fewest parts that still crashes: the preprocessor may be what does.
  std::string flattenSource(Judge& judge) const {
    const Trial preprocessing = judge.control.value_or(trial_);
    judge.crashing.bundle.job.inputs = {fmt::format("reduced.{}", trial_.recipe()->extension())};
    if (judge.control) judge.control->bundle.job.inputs = judge.crashing.bundle.job.inputs;
    const std::optional<std::string> expanded = preprocessing.produce(preprocessing.recipe()->preprocess());
    if (expanded && judge.accepts(*expanded)) return *expanded;
    if (std::string pasted = pasteIncludes(trial_); judge.accepts(pasted)) return pasted;
    printMessage("the crash needs the source as it is, so any files that it includes stay whole");
    return readFile(folder_ / trial_.bundle.job.inputs.front(), kLargestFile);
  }

  // One module if that still crashes, and otherwise the largest beside the others.
  std::string mergeModules(Judge& judge) const {
    std::vector<std::string>& inputs = judge.crashing.bundle.job.inputs;
    inputs = {"reduced.bc"};
    const std::optional<std::string> merged = trial_.produce(trial_.recipe()->merge());
    if (merged && judge.accepts(*merged)) return *merged;
    inputs = trial_.bundle.job.inputs;
    std::ranges::sort(inputs, std::greater(),
                      [&](const std::string& name) { return file_size(folder_ / name); });
    return readFile(folder_ / std::exchange(inputs.front(), "reduced.bc"), kLargestFile);
  }

  std::string sizeOf(const std::string& input) const {
    const std::string bytes = counted(input.size(), "byte");
    const size_t lines = std::ranges::count(input, '\n') + (!input.empty() && !input.ends_with('\n'));
    return hasSource() ? fmt::format("{} ({})", counted(lines, "line"), bytes) : bytes;
  }

  void shrinkInput(const Judge& judge, const std::string& input) const {
    const fs::path result = folder_ / judge.candidateName();
    std::optional<BusyLine> busy(std::in_place, "shrinking; Ctrl-C keeps the smallest so far");
    size_t reported = input.size();
    Clock::time_point nextReport = Clock::now();
    const auto onProgress = [&](const std::string& smallest) {
      if (smallest.size() < reported && Clock::now() >= nextReport) {
        reported = smallest.size();
        nextReport = Clock::now() + kBetweenReports;
        replaceFile(result, smallest);
        busy->update(fmt::format("down to {}; Ctrl-C keeps that", sizeOf(smallest)));
      }
      return request_.keepGoing();
    };
    const std::string reduced = shrink(judge, input, {request_.judgeCommand, request_.threads, onProgress});
    busy.reset();
    replaceFile(result, reduced);
    const Bundle& bundle = judge.crashing.bundle;
    bool succeeded = false;
    const StepRunner last = judge.crashing.runOnce({}, bundle.crash.step, succeeded);
    const fs::path script = folder_ / "repeat-reduced.sh";
    writeScript(script, bundle.toolchain, last.steps());
    printResult(fmt::format("Reduced {} to {}{}:\n  {}\nTo repeat the crash with that:\n  {}\n",
                            sizeOf(input), sizeOf(reduced),
                            request_.keepGoing() ? "" : " before being stopped", printable(result.native()),
                            printable(shellWord(script.native()))));
  }

  const ReduceRequest& request_;
  const fs::path folder_;
  Trial trial_;
};

}  // namespace

bool reduce(const ReduceRequest& request) { return Session(request).run(); }

}  // namespace wavetank::clc
