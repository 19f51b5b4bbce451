// What `wavetank check` says of HSA programs, and AMD's own programs over wavetank's HSA library.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "cluster/checked.h"
#include "common/marked_lines.h"

namespace wavetank::test {
namespace {

using testing::AllOf;
using testing::FieldsAre;
using testing::HasSubstr;

struct Case {
  std::string name;
  std::string kind;
  std::string words;

  friend std::ostream& operator<<(std::ostream& stream, const Case& item) { return stream << item.name; }
};

class HsaBug : public testing::TestWithParam<Case> {};

TEST_P(HsaBug, IsExplainedAndItsFixIsSilent) {
  const auto& [name, kind, words] = GetParam();
  const std::set<uint32_t> marked = markedLines(SOURCES "/cases.cpp", "BUG", name);
  ASSERT_FALSE(marked.empty());
  for (const std::string schedule : {"eager", "late", "random"}) {
    const std::string command =
        fmt::format("wavetank check --report $SCRATCH/r.json --schedule {} ./hsa_cases {}", schedule, name);
    const Checked bug = checked(command + " bug");
    EXPECT_EQ(bug.kinds(), kind) << schedule << '\n' << bug.errors;
    EXPECT_THAT(bug.errors, HasSubstr(words)) << schedule;
    std::set<uint32_t> named;
    for (const report::Finding& finding : bug.findings)
      for (const report::Location& location : finding.locations)
        for (const report::Frame& frame : location.stack)
          if (frame.file.ends_with("/cases.cpp")) named.insert(frame.line);
    EXPECT_THAT(named, testing::IsSupersetOf(marked)) << schedule << '\n' << bug.errors;
    EXPECT_THAT(checked(command + " fixed"), FieldsAre(0, "PASS\n", testing::_, testing::IsEmpty()))
        << schedule;
  }
}

INSTANTIATE_TEST_SUITE_P(
    , HsaBug,
    testing::Values(Case{"barrierBit", "stream-race",
                         "set the barrier bit in the header of the packet of kernel add"},
                    Case{"barrierPacket", "stream-race", "put a barrier-AND packet with it on queue 2"},
                    Case{"emptySignal", "stream-race", "only by way of the barrier bit"},
                    Case{"eitherSignal", "stream-race", "a barrier-OR packet waits for just one"},
                    Case{"copyDependency", "stream-race", "pass it as a dependency"},
                    Case{"agentRelease", "stream-race",
                         "release fence to HSA_FENCE_SCOPE_AGENT in the packet of kernel fill"},
                    Case{"agentAcquire", "stream-race",
                         "acquire fence to HSA_FENCE_SCOPE_AGENT in the packet of kernel add"},
                    Case{"releaseToHost", "host-race", "no release fence of system scope"},
                    Case{"acquireFromHost", "host-race", "no acquire fence of system scope"},
                    Case{"acquireFromCopy", "stream-race", "no acquire fence of system scope"},
                    Case{"argumentsReused", "host-race", "arguments are in use"},
                    Case{"argumentsOnStack", "invalid-pointer", "pageable"},
                    Case{"earlyFree", "use-after-free", "1048576-byte device allocation"},
                    Case{"cycle", "deadlock",
                         "in a cycle: a barrier-AND packet on queue 2, then a barrier-AND packet on queue 1"},
                    Case{"neverZero", "deadlock", "to be 0 (it is 1)"}),
    testing::PrintToStringParamName());

TEST(FloydWarshall, NeedsTheBarrierBit) {
  for (const std::string seed : {"1", "2", "3"}) {
    const std::string run = "wavetank run --schedule random --seed " + seed + " ./packets relax.co";
    EXPECT_THAT(shell(run), FieldsAre(1, "FAIL\n", ""));
    EXPECT_THAT(shell(run + " fixed"), prints("PASS\n"));
  }
  EXPECT_THAT(
      shell("wavetank check ./packets relax.co"),
      FieldsAre(66, testing::_,
                AllOf(HasSubstr("stream-race"), HasSubstr("relax.cl:5"), HasSubstr("set the barrier bit"))));
  EXPECT_THAT(checked("wavetank check --advise --report $SCRATCH/r.json ./packets relax.co fixed"),
              FieldsAre(0, "PASS\n", testing::_, testing::IsEmpty()));
}

TEST(Rocminfo, ListsTheVisibleGpus) {
  const Outcome listed = shell(
      "ROCR_VISIBLE_DEVICES=2,0 wavetank run --devices 3 --gpu mi100 rocminfo | grep -E '^ *(Name|BDFID):' | "
      "tr -s ' \\n' ' '");
  const std::string isa = "Name: amdgcn-amd-amdhsa--gfx908:sramecc+:xnack- ";
  EXPECT_THAT(listed, prints(" Name: Host CPU BDFID: 0 Name: gfx908 BDFID: 768 " + isa +
                             "Name: gfx908 BDFID: 256 " + isa));
}

TEST(Library, ExportsAllThatAmdsDoes) {
  const std::string list = "names() { nm -D --defined-only \"$1\" | grep -o 'hsa_.*' | sort; }; ";
  EXPECT_THAT(shell(list + "names " AMD_HSA_LIBRARY " > $SCRATCH/amd; test -s $SCRATCH/amd && "
                           "names $BUILD/lib/wavetank/libhsa-runtime64.so.1 | comm -23 $SCRATCH/amd -"),
              prints(""));
}

TEST(Layer, GivesTheBenchmarksChecksums) {
  const std::string sums = " $BUILD/bench/kernels-hip | cut -d' ' -f1,3,4";
  const Outcome own = shell("REPS=1 wavetank run" + sums);
  ASSERT_EQ(std::ranges::count(own.output, '\n'), 8) << own;
  EXPECT_THAT(shell("REPS=1 wavetank run --layer hsa" + sums), prints(own.output));
}

TEST(Layer, KeepsAmdsLibrary) {
  EXPECT_THAT(
      shell("wavetank run --layer hsa ldd $BUILD/bench/kernels-hip | grep -c '/wavetank/libamdhip'").output,
      "0\n");
  EXPECT_THAT(
      shell("wavetank run --layer hip ldd $BUILD/bench/kernels-hip | grep -c '/wavetank/libamdhip'").output,
      "1\n");
}

TEST(Layer, RunsTheFixedCases) {
  // HIP 5.2.3 itself loops for ever when a stream is destroyed while a pool holds a freed block, and crashes
  // in hipMallocAsync on the null stream.
  const std::set<std::string> beyondAmds{"async-free-on-other-stream", "clean-graph-forks-and-joins",
                                         "calls-given-bad-memory"};
  for (const auto& source : std::filesystem::directory_iterator(SOURCES "/../../cases")) {
    const std::string name = source.path().stem();
    if (source.path().extension() != ".hip" || beyondAmds.contains(name)) continue;
    EXPECT_THAT(shell("wavetank run --layer hsa --engine interp $BUILD/tests/cases/" + name + "-fixed-O2"),
                FieldsAre(0, testing::EndsWith("PASS\n"), ""))
        << name;
  }
}

TEST(Layer, FindsBugsBeneathHip) {
  const std::string check = "wavetank check --layer hsa --report $SCRATCH/r.json $BUILD/tests/cases/";
  for (const auto& [name, kind] :
       {std::pair("wave64-tile-overrun", "out-of-bounds"), std::pair("reduce-scratch-reused", "lds-race")}) {
    EXPECT_THAT(checked(check + name + "-bug-O2").kinds(), HasSubstr(kind));
    EXPECT_EQ(checked(check + name + "-fixed-O2").kinds(), "");
  }
}

TEST(Layer, RefusesAdvice) {
  EXPECT_THAT(shell("wavetank check --layer hsa --advise true"),
              refuses(125, "--advise cannot be used with --layer hsa"));
}

}  // namespace
}  // namespace wavetank::test
