// Whole programs, under each schedule.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <set>
#include <tuple>

#include "cli/shell.h"
#include "common/random.h"

namespace wavetank::test {
namespace {

using testing::HasSubstr;
using Verdict = std::tuple<std::string, int, int>;

std::set<Verdict> verdictsIn(const nlohmann::json& report) {
  std::set<Verdict> verdicts;
  for (const nlohmann::json& finding : report.at("findings")) {
    std::set<int> lines;
    for (const nlohmann::json& location : finding.at("locations"))
      if (location.at("role") != "allocated") lines.insert(location.at("line").get<int>());
    verdicts.emplace(finding.at("kind"), *lines.begin(), *lines.rbegin());
  }
  return verdicts;
}

class EachSchedule : public testing::TestWithParam<std::string> {
 protected:
  static Outcome scenario(const std::string& command, const std::string& name) {
    return shell("timeout 100 wavetank " + command + " --engine interp --schedule " + GetParam() +
                 " ./schedules " + name);
  }
};

TEST_P(EachSchedule, RandomProgramsGetTheVerdictsOfPlainReachability) {
  for (const int seed : {2, 4, static_cast<int>(Random(GetParam()).below(1000))}) {
    SCOPED_TRACE(seed);
    const Outcome outcome =
        shell("timeout 100 wavetank check --checks -leak --report $SCRATCH/r.json --schedule " + GetParam() +
              " --seed " + std::to_string(seed) + " ./random_program " + std::to_string(seed) +
              "; echo report; cat $SCRATCH/r.json");
    std::istringstream output(outcome.output);
    std::set<Verdict> expected;
    std::set<int> dropped;
    for (std::string word; output >> word && word != "report";) {
      int first = 0;
      int second = 0;
      output >> first;
      if (word == "dropped") dropped.insert(first);
      if (word != "dropped" && output >> second) expected.emplace(word, first, second);
    }
    ASSERT_GT(expected.size(), 20) << outcome;

    std::set<Verdict> found = verdictsIn(nlohmann::json::parse(output));
    std::erase_if(expected, [&](const Verdict& verdict) {
      const auto& [kind, first, second] = verdict;
      return kind == "stream-race" && (dropped.contains(first) || dropped.contains(second)) &&
             !found.contains(verdict);
    });
    std::vector<Verdict> differences;
    std::ranges::set_symmetric_difference(expected, found, std::back_inserter(differences));
    for (const Verdict& verdict : differences)
      ADD_FAILURE() << (found.contains(verdict) ? "invented " : "missed ") << testing::PrintToString(verdict);
  }
}

TEST_P(EachSchedule, ProgramsThatWaitInUnusualWaysFinishWithNoFinding) {
  for (const char* name :
       {"host-spins", "kernels-take-turns", "callback-signals", "callback-waits", "exit-pending"}) {
    EXPECT_THAT(scenario("run", name), prints("42\n")) << name;
    const Outcome checked = scenario("check --checks -leak", name);
    EXPECT_THAT(checked, testing::FieldsAre(0, "42\n", testing::_)) << name;
  }
}

TEST_P(EachSchedule, AWaitForAValueThatNeverComesIsADeadlock) {
  EXPECT_THAT(scenario("check", "endless-wait"),
              testing::FieldsAre(66, "", HasSubstr("deadlock: hipStreamWaitValue32")));
}

INSTANTIATE_TEST_SUITE_P(, EachSchedule, testing::Values("eager", "late", "random"),
                         [](const auto& schedule) { return schedule.param; });

TEST(Deadlock, AKernelThatHasStoppedWaitingNoLongerCounts) {
  EXPECT_THAT(shell("timeout 100 wavetank check --checks -leak --engine interp ./schedules slow-answer"),
              testing::FieldsAre(0, "42\n", testing::_));
}

TEST(LateSchedule, AMissingWaitGivesItsWrongAnswerEveryTime) {
  for (const std::string name :
       {"no-event", "no-host-wait", "query-ignored", "fill-assumed-done", "fork-forgotten", "any-order"})
    EXPECT_THAT(shell("for run in 1 2 3; do wavetank run --engine interp --schedule late ./schedules " +
                      name + "; done"),
                prints("0\n0\n0\n"))
        << name;
}

TEST(RandomSchedule, TheSeedAloneChoosesTheOrder) {
  std::set<std::string> orders;
  for (int seed = 1; seed <= 4; ++seed) {
    const std::string command = "wavetank run --engine interp --schedule random --seed " +
                                std::to_string(seed) + " ./schedules print-order";
    const Outcome first = shell(command);
    EXPECT_THAT(shell(command), prints(first.output));
    orders.insert(first.output);
  }
  EXPECT_EQ(orders.size(), 4);
}

TEST(RandomSchedule, SomeSeedExposesAMissingWait) {
  for (const std::string name : {"no-event", "any-order"})
    EXPECT_THAT(shell("for seed in $(seq 12); do wavetank run --engine interp --schedule random --seed $seed "
                      "./schedules " +
                      name + "; done | sort -u"),
                prints("0\n42\n"))
        << name;
}

TEST(History, StaysFlat) {
  // What malloc caches for each thread would count as in use.
  const std::string command =
      "GLIBC_TUNABLES=glibc.malloc.tcache_count=0 wavetank check --checks -leak ./schedules ";
  for (const std::string name : {"flat-without-waits", "flat-with-new-streams"})
    EXPECT_THAT(shell(command + name), testing::FieldsAre(0, "42\n", testing::_)) << name;
}

}  // namespace
}  // namespace wavetank::test
