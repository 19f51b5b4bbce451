// Whole runs in bad surroundings, under `run` and under `check`. See programs/.
#include <fmt/core.h>

#include <csignal>

#include "cli/shell.h"

namespace wavetank::test {
namespace {

using testing::_;
using testing::AllOf;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;

constexpr int kFound = 66;

// The script runs in an empty folder, and calls `wavetank $MODE` as `tank`.
Outcome play(const std::string& mode, const std::string& script) {
  return shell(
      fmt::format(R"sh(ulimit -c 0; PATH="$PROGRAMS:$PATH"; cd "$SCRATCH"; export MODE={} TMPDIR="$SCRATCH"
    tank() {{ timeout -s KILL 250 wavetank $MODE "$@"; }}
    {})sh",
                  mode, script));
}

// With a disk of 64 KiB at `small`, which `fill` fills.
Outcome withSmallDisk(const std::string& mode, const std::string& script) {
  return play(mode,
              "mkdir small; unshare -rm sh <<'END'\nmount -t tmpfs -o size=64k none small || exit 77\n"
              "fill() { cat /dev/zero >small/filler 2>/dev/null; }\n" +
                  script + "\nEND");
}

bool canMount() { return withSmallDisk("run", "true").status == 0; }

auto ends(int status, const std::string& output) {
  return FieldsAre(status, output,
                   AllOf(Not(HasSubstr("wavetank: error")), Not(HasSubstr("wavetank: warning"))));
}

class Mode : public testing::TestWithParam<std::string> {
 protected:
  static Outcome play(const std::string& script) { return test::play(GetParam(), script); }
};

TEST_P(Mode, ManyProcessesFillOneCache) {
  EXPECT_THAT(play("for i in $(seq 64); do tank --engine cpu mishaps compute & done | uniq -c | xargs; "
                   "ls wavetank/cpu | wc -l; ls wavetank/.wavetank-drafts"),
              ends(0, "64 42\n1\n"));
}

TEST_P(Mode, TheCacheKeepsToItsSize) {
  EXPECT_THAT(
      play("old=wavetank/opencl/0123456789abcdef0123456789abcdef; mkdir -p ${old%/*}; "
           "truncate -s 1M $old; touch -d yesterday $old; "
           "tank --engine cpu --cache-size 1M mishaps compute; ls ${old%/*}; ls wavetank/cpu | wc -l"),
      ends(0, "42\n1\n"));
}

TEST_P(Mode, NeedsNoHome) {
  EXPECT_THAT(play("unset XDG_CACHE_HOME HOME; tank --engine cpu mishaps compute; "
                   "export HOME=/proc/absent; tank --engine cpu mishaps compute"),
              ends(0, "42\n42\n"));
}

TEST_P(Mode, AFullOrReadOnlyDiskCostsOnlyTime) {
  if (!canMount()) GTEST_SKIP() << "there are no user namespaces here";
  EXPECT_THAT(withSmallDisk(GetParam(), R"(fill; export XDG_CACHE_HOME="$PWD/small" TMPDIR="$PWD/small"
    wavetank $MODE --engine cpu mishaps compute
    find small -type f -size +0 ! -name filler; rm -r small/*; mount -o remount,ro small
    wavetank $MODE --engine cpu mishaps compute)"),
              ends(0, "42\n42\n"));
}

TEST(FullDisk, FindingsAreStillPrintedAndFailTheRun) {
  if (!canMount()) GTEST_SKIP() << "there are no user namespaces here";
  const std::string fillThenOverrun = R"(sh -c 'cat /dev/zero >small/filler; mishaps overrun; true')";
  EXPECT_THAT(withSmallDisk("check", "wavetank check --report small/r.json " + fillThenOverrun),
              FieldsAre(kFound, "", AllOf(HasSubstr("out-of-bounds"), HasSubstr("r.json: No space left"))));
  EXPECT_THAT(
      withSmallDisk("check", "TMPDIR=small wavetank check " + fillThenOverrun),
      FieldsAre(kExitFailure, "", AllOf(HasSubstr("No space left"), HasSubstr("no room for its findings"))));
}

// Standard error is a pipe, which has no limit.
TEST(FullDisk, AJournalThatCannotGrowCountsWhatItLost) {
  EXPECT_THAT(
      play("check", "(wavetank check sh -c 'ulimit -f 1; mishaps overrun; true'; echo status $?) 2>&1 | cat"),
      FieldsAre(0, AllOf(HasSubstr("out-of-bounds"), HasSubstr("lacks 1 finding"), HasSubstr("status 66")),
                ""));
}

TEST_P(Mode, AChildMayUseTheGpuIfItsParentHasOnlyAsked) {
  EXPECT_THAT(play("tank mishaps fork compute"), ends(0, "42\n42\n"));
  EXPECT_THAT(play("tank mishaps count fork compute"), ends(0, "hipSuccess\n42\n42\n"));
}

TEST_P(Mode, ALaterChildMayExitOrExec) {
  EXPECT_THAT(play("tank mishaps spin fork reset"), ends(0, "hipSuccess\n42\n"));
  EXPECT_THAT(play("tank mishaps spin fork exec"), ends(0, "42\n42\n"));
}

TEST_P(Mode, ALaterChildIsRefusedTheGpu) {
  EXPECT_THAT(play("tank mishaps spin fork wait"),
              FieldsAre(0, "hipErrorNotInitialized\n42\n",
                        HasSubstr("hipDeviceSynchronize: this process was forked")));
}

// `cat` ends only when no process is left to hold the pipe.
TEST_P(Mode, CtrlCEndsASpinningKernelAndLeavesTheReport) {
  const std::string overrun = GetParam() == "check" ? "overrun" : "";
  EXPECT_THAT(
      play(fmt::format(R"((setsid wavetank $MODE --engine cpu --report r.json mishaps {} spin interrupt
    echo $? >status) 2>&1 | cat >&2; cat status; grep -o -m1 'out-of-bounds\|"findings": ..,' r.json; ls -d wavetank-*)",
                       overrun))
          .output,
      GetParam() == "check" ? "66\nout-of-bounds\n" : "130\n\"findings\": [],\n");
}

// Under `run`, hip/process_test.cpp has these.
TEST(Check, ServesUnloadedLibrariesAndStaticDestructors) {
  const std::string scenarios = R"(cd "$PROGRAMS/../hip"; tank --checks -leak ./scenarios )";
  EXPECT_THAT(play("check", scenarios + "reload-plugin ./plugin.so"), ends(0, "9\n"));
  EXPECT_THAT(play("check", scenarios + "use-at-exit"),
              ends(0, "at exit: 1\nhipSuccess\nat exit: 1\nhipSuccess\n"));
}

TEST_P(Mode, HoldsAMillionAllocations) { EXPECT_THAT(play("tank mishaps million"), ends(0, "100\n")); }

TEST_P(Mode, ServesManyThreadsAtRandom) { EXPECT_THAT(play("tank stress 100 1"), ends(0, "right\n")); }

TEST_P(Mode, ASanitizerFindsTheProgramsBugAndNothingElse) {
  for (const std::string compiler : {"", "-clang"}) {
    for (const auto& [sanitizer, bug] : {std::pair("address", "overflow"), std::pair("thread", "race")}) {
      const std::string program = fmt::format("stress-{}{}", sanitizer, compiler);
      if (play(program).status != 1) GTEST_SKIP() << program << " does not work on this kernel";
      EXPECT_THAT(
          play(fmt::format("tank {} 20 1 {} 2>&1 | grep '^SUMMARY\\|^wavetank: [ew]'", program, bug)).output,
          testing::MatchesRegex("SUMMARY: [^\n]*Sanitizer: [^\n]*(commitBug|operator\\(\\))[^\n]*\n"));
    }
  }
}

TEST_P(Mode, ThreadSanitizerDoesTheSameWithHsaAndOpenCl) {
  if (play("stress-hsa").status != 1) GTEST_SKIP() << "ThreadSanitizer does not work on this kernel";
  for (const std::string program : {"stress-hsa", "stress-opencl"}) {
    EXPECT_THAT(
        play(fmt::format("tank {} 20 1 race 2>&1 | grep '^SUMMARY\\|^right\\|^wavetank: [ew]'", program))
            .output,
        testing::MatchesRegex("SUMMARY: ThreadSanitizer: [^\n]*crowd.h[^\n]*\nright\n"));
  }
}

TEST_P(Mode, GdbStopsOnlyWhereItIsTold) {
  const std::string gdb =
      "timeout 250 gdb -nx -batch -readnever -ex 'set breakpoint pending on' -ex 'break hipFree' "
      "-ex run -ex continue --args wavetank $MODE mishaps compute";
  if (play("gdb -nx -batch -ex run true | grep -q 'exited normally'").status != 0)
    GTEST_SKIP() << "gdb cannot trace here";
  EXPECT_THAT(play(gdb).output,
              AllOf(HasSubstr("42\n"), HasSubstr("in hipFree"), HasSubstr("exited normally")));
}

INSTANTIATE_TEST_SUITE_P(Both, Mode, testing::Values("run", "check"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace wavetank::test
