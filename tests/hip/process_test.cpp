// What a user sees of a whole run: see programs/scenarios.hip.
#include <fmt/core.h>

#include <array>
#include <csignal>
#include <set>

#include "cli/messages.h"

namespace wavetank::test {
namespace {

using testing::_;
using testing::AllOf;
using testing::ContainsRegex;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;

Outcome run(const std::string& arguments) { return shell("ulimit -c 0; exec wavetank run " + arguments); }

// The parameter is a command line up to the scenario's name.
class Scenario : public testing::TestWithParam<std::string> {
 protected:
  static Outcome play(const std::string& name) { return run(GetParam() + " " + name); }
};

TEST_P(Scenario, PrintfHasTheWholeFormatLanguage) {
  const std::string line =
      "-1 4000000000 -5000000000 0xff z| 3.14 1.000000e+100|a string that takes more than one "
      "packet of the hostcall buffer to send|ab    |   7|%\n";
  EXPECT_THAT(play("print-kinds"), prints(fmt::format("before\n{}{} []\nafter\n", line, line.size())));
}

TEST_P(Scenario, EveryThreadPrintsItsLineEvenIfTheProgramNeverWaits) {
  const Outcome outcome = play("print-ids");
  std::multiset<std::string> expected;
  std::multiset<std::string> printed;
  for (int i = 0; i < 2000; ++i) expected.insert(fmt::format("block {} thread {}", i / 100, i % 100));
  std::istringstream lines(outcome.output);
  for (std::string line; std::getline(lines, line);) printed.insert(line);
  EXPECT_EQ(printed, expected);
  EXPECT_THAT(outcome, FieldsAre(0, _, ""));
}

TEST_P(Scenario, AFailedAssertPrintsAndAborts) {
  EXPECT_THAT(play("assert-holds"), prints(""));
  EXPECT_THAT(play("assert-fails"),
              FieldsAre(kAborted, "", says("value == 42", "kernel insist(int) aborted")));
}

TEST_P(Scenario, RecursionHasAStackWithAnEnd) {
  EXPECT_THAT(play("recursion 100"), prints("5050\n"));
  EXPECT_THAT(play("recursion 100000"), FieldsAre(kAborted, "", says("recurse(int)", "stack overflow")));
}

TEST_P(Scenario, AStorePastTheEndNamesKernelLineAndAllocation) {
  EXPECT_THAT(play("store-past-end"),
              FieldsAre(kAborted, "before\n",
                        says("physics::store<int>(int*) wrote", markedLine("store"), "8 bytes past the end",
                             "1048576-byte device allocation")));
}

TEST_P(Scenario, ALoadOfFreedMemorySaysSo) {
  EXPECT_THAT(play("load-freed"), FieldsAre(kAborted, "",
                                            says("physics::load(", markedLine("load"), "4 bytes into",
                                                 "2097152-byte", "was freed")));
}

TEST_P(Scenario, WildPointersAreExplained) {
  EXPECT_THAT(
      play("store-to-null"),
      FieldsAre(kAborted, "", says("physics::store", "at 0x0", "argument 1 is null", "null pointer")));
  EXPECT_THAT(play("store-to-nonsense"), FieldsAre(kAborted, "",
                                                   says("physics::store", "unmapped", markedLine("store"),
                                                        "argument 1 is 0xdeadbeefdeadbee0")));
}

TEST_P(Scenario, AFaultNamesItsKernelAndOnACardTheChecker) {
  EXPECT_THAT(play("store-to-null"),
              FieldsAre(kAborted, "", says("physics::store", runsOnCard() ? "check" : "null pointer")));
}

TEST_P(Scenario, ABadFunctionPointerIsExplained) {
  EXPECT_THAT(play("call-data"), FieldsAre(kAborted, "", says("callThrough", "ran outside its code")));
}

TEST_P(Scenario, AnUnsupportedInstructionIsNamed) {
  EXPECT_THAT(play("unsupported-instruction"),
              FieldsAre(kErrorFinding, "", says("unsupported", "sampleImage()", "image_sample")));
}

TEST_P(Scenario, CallsWorkDuringExit) {
  if (runsOnCard()) GTEST_SKIP() << "NVIDIA's driver has shut down by then";
  EXPECT_THAT(play("use-at-exit"), prints("at exit: 1\nhipSuccess\nat exit: 1\nhipSuccess\n"));
}

// Each load starts its own `step` at 1, and so adds 1 and 2.
TEST_P(Scenario, ALibraryMayBeUnloadedWithLaunchesQueued) {
  EXPECT_THAT(play("reload-plugin ./plugin.so"), prints("9\n"));
}

std::string nameOfBuild(const testing::TestParamInfo<std::string>& test) {
  return std::array{"Interp", "Cpu", "DefaultEngine", "UnoptimisedV5DefaultEngine"}.at(test.index);
}

INSTANTIATE_TEST_SUITE_P(Builds, Scenario,
                         testing::Values("--engine interp ./scenarios", "--engine cpu ./scenarios",
                                         "./scenarios", "./scenarios-v5-O0"),
                         nameOfBuild);

TEST(Process, WithoutDebugInformationAFaultSaysToAddIt) {
  EXPECT_THAT(run("./scenarios-plain store-to-null"),
              FieldsAre(kAborted, "", says("physics::store<int>(int*)+0x", "add -g")));
}

TEST(Process, CopiesWithBadPointersFailAndSayWhy) {
  const std::string invalid = "hipErrorInvalidValue\n";
  EXPECT_THAT(run("./scenarios copy-freed"),
              FieldsAre(0, invalid + invalid, says("hipMemcpy: the source", "64-byte", "was freed")));
  EXPECT_THAT(
      run("./scenarios copy-bad-host-memory"),
      FieldsAre(0, invalid + invalid + "hipSuccess\n",
                says("hipMemcpy: the source, 4097 bytes", "hipMemcpyAsync: the destination", "writable")));
}

TEST(Process, TheMemoryOptionIsALimit) {
  EXPECT_THAT(run("--memory 64M ./scenarios out-of-memory"),
              prints("16 of 64\nhipErrorOutOfMemory\nhipErrorOutOfMemory\nhipSuccess\n"));
}

TEST(Process, RunsWithinALimitOnAddressSpace) {
  EXPECT_THAT(shell("ulimit -v 32000000; wavetank run --threads 2 ./scenarios recursion 3"), prints("6\n"));
}

TEST(Process, AnUnsupportedCallIsNamedOnceAndFailsTheRun) {
  const auto message = testing::MatchesRegex(
      "wavetank: error: unsupported: hipFreeArray: wavetank does not support "
      "arrays\n  call .*scenarios.hip:[0-9]+ in .*");
  EXPECT_THAT(run("./scenarios unsupported-call"),
              FieldsAre(kErrorFinding, "hipErrorNotSupported\nhipErrorNotSupported\n", message));
  EXPECT_THAT(run("./scenarios unsupported-call-then-abort"), FieldsAre(kErrorFinding, _, message));
}

TEST(Process, ACallbackThatWaitsForItselfEndsTheRun) {
  EXPECT_THAT(run("./scenarios wait-in-callback"),
              refuses(kExitFailure, "callback waits for its own stream"));
}

TEST(Process, ExitDoesNotWaitForAnEndlessKernel) {
  EXPECT_THAT(run("./scenarios exit-while-spinning"), refuses(7, "left unfinished"));
}

TEST(Process, AForkedChildExitsWithoutItsParentsWork) {
  EXPECT_THAT(run("--engine interp ./scenarios fork"), prints("5\n"));
}

TEST(Process, StatsListEachKernel) {
  EXPECT_THAT(
      run("--stats --engine interp ./scenarios three-launches"),
      FieldsAre(0, "",
                AllOf(says("3 launches of 2 kernels"), ContainsRegex("\n +2  interp [ .0-9]+physics::load"),
                      ContainsRegex("\n +1  interp [ .0-9]+void physics::store"))));
}

// The program holds code for gfx803 and gfx906.
TEST(Process, TheGpuIsOneThatTheProgramHasCodeFor) {
  EXPECT_THAT(run("./scenarios-other-gpus describe-gpu"),
              prints("AMD Instinct MI50, gfx906:sramecc+:xnack-, 9.0\n"));
  EXPECT_THAT(run("--gpu rx580 ./scenarios-other-gpus describe-gpu"), prints("Radeon RX 580, gfx803, 8.0\n"));
  EXPECT_THAT(
      run("--gpu gfx900 ./scenarios-other-gpus three-launches"),
      FieldsAre(kExitFailure, "", says("scenarios-other-gpus", "only for gfx803, gfx906", "--gpu gfx906")));
}

// A copy of the program with one byte changed, at this distance from the first `pattern` after the bundle's
// start.
Outcome runDamaged(const std::string& pattern, size_t distance, const std::string& scenario) {
  std::ostringstream contents;
  contents << std::ifstream(programsFolder() / "scenarios-plain", std::ios::binary).rdbuf();
  std::string program = contents.str();
  program.at(program.find(pattern, program.find("__CLANG_OFFLOAD_BUNDLE__")) + distance) = '\x7f';
  const TemporaryFolder folder;
  const std::filesystem::path path = folder.write("damaged", program);
  permissions(path, std::filesystem::perms::owner_all);
  return run(fmt::format("'{}' {}", path.string(), scenario));
}

TEST(Process, DamagedCodeGivesAnErrorOnceItIsUsed) {
  const auto refused = FieldsAre(
      kExitFailure, "", AllOf(says("cannot load the GPU code", "damaged"), Not(HasSubstr("internal"))));
  EXPECT_THAT(runDamaged("__CLANG", 31, "three-launches"), refused);        // the count of entries
  EXPECT_THAT(runDamaged("\177ELF", 39, "three-launches"), refused);        // where the segments are listed
  EXPECT_THAT(runDamaged("amdhsa.kernels", 3, "three-launches"), refused);  // the metadata
  EXPECT_THAT(runDamaged("__CLANG", 31, "copy-freed"), FieldsAre(0, _, _));
}

}  // namespace
}  // namespace wavetank::test
