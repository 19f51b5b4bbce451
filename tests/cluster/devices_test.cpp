#include "cluster/checked.h"

namespace wavetank::test {
namespace {

using testing::HasSubstr;

Checked onTwoGpus(const std::string& scenario, const std::string& schedule = "eager") {
  return checked(kCheck + ("--devices 2 --schedule " + schedule) + " ./devices " + scenario);
}

std::string slotsWith(const std::string& variables) {
  return shell(variables + " wavetank run --devices 4 ./devices list").output;
}

TEST(Devices, HipPicksFromWhatTheDriverLeaves) {
  EXPECT_EQ(slotsWith(""), "0123");
  EXPECT_EQ(slotsWith("ROCR_VISIBLE_DEVICES=3,1,2 HIP_VISIBLE_DEVICES=2,0"), "23");
  EXPECT_EQ(slotsWith("ROCR_VISIBLE_DEVICES='2, GPU-01'"), "20");
  EXPECT_EQ(slotsWith("HIP_VISIBLE_DEVICES= CUDA_VISIBLE_DEVICES=1"), "1");
  EXPECT_EQ(slotsWith("CUDA_VISIBLE_DEVICES=GPU-8932f937"), "0123");
  EXPECT_EQ(slotsWith("HIP_VISIBLE_DEVICES=2 CUDA_VISIBLE_DEVICES=1"), "2");
}

TEST(Devices, AListEndsAtWhatNamesNoDevice) {
  EXPECT_EQ(slotsWith("HIP_VISIBLE_DEVICES=1,-1,2"), "1");
  EXPECT_EQ(slotsWith("ROCR_VISIBLE_DEVICES=1,4,2"), "1");
  EXPECT_EQ(slotsWith("ROCR_VISIBLE_DEVICES=1,1,2"), "1");
  EXPECT_EQ(slotsWith("HIP_VISIBLE_DEVICES=1,1,2"), "12");
  for (const std::string none : {"ROCR_VISIBLE_DEVICES=", "ROCR_VISIBLE_DEVICES=2 HIP_VISIBLE_DEVICES=1"})
    EXPECT_THAT(shell(none + " wavetank run --devices 4 ./devices list"), refuses(0, "leaves no GPU"));
  EXPECT_THAT(shell("wavetank run --devices 65 true"), refuses(125, "from 1 to 64"));
}

TEST(Devices, EachHasItsOwnMemoryAndEachThreadItsOwnDevice) {
  EXPECT_THAT(shell("wavetank run --devices 2 --memory 64M ./devices limits"), prints(""));
}

TEST(Devices, TheLastOf64TakesAdvice) {
  EXPECT_THAT(shell("wavetank run --devices 64 ./devices advise-last"), prints(""));
}

TEST(Devices, DataCrossesByPeerAccessACopyOrAPool) {
  for (const std::string scenario : {"peer", "copy", "pool"}) {
    for (const std::string schedule : {"eager", "late"}) {
      const Checked run = onTwoGpus(scenario, schedule);
      EXPECT_EQ(run.output, "14") << scenario;
      EXPECT_EQ(run.kinds(), "") << run.errors;
    }
  }
}

TEST(Devices, AnotherGpusMemoryNeedsPeerAccessAndAnEvent) {
  for (const std::string scenario : {"other-direction", "disabled"}) {
    const Checked run = onTwoGpus(scenario);
    ASSERT_EQ(run.kinds(), "invalid-pointer") << scenario;
    EXPECT_THAT(run.findings[0].message, testing::ContainsRegex("kernel on GPU 1 reads .* on GPU 0"));
  }
  EXPECT_THAT(onTwoGpus("no-event").kinds(), HasSubstr("stream-race"));
}

TEST(Causes, AFailedQueryNamesTheCallBehindIt) {
  const Checked empty = onTwoGpus("empty-partition");
  ASSERT_EQ(empty.kinds(), "invalid-call zero-size-allocation");
  const report::Location& cause = empty.findings[1].locations.at(1);
  EXPECT_EQ(cause.role, "cause");
  EXPECT_EQ(cause.frame, empty.findings[0].locations[0].frame);

  const Checked stale = onTwoGpus("stale-query");
  ASSERT_EQ(stale.kinds(), "invalid-call");
  EXPECT_EQ(stale.findings[0].locations.at(1).role, "freed");
}

TEST(Sharing, AnotherProcessUsesMemoryInTheOrderOfEvents) {
  const Outcome plain = shell("wavetank run ./devices share");
  EXPECT_THAT(plain, testing::FieldsAre(0, "28", HasSubstr("which made the handle")));
  for (const std::string schedule : {"eager", "late"}) {
    const Checked run = checked(kCheck + ("--schedule " + schedule) + " ./devices share");
    EXPECT_EQ(run.output, "28");
    EXPECT_EQ(run.kinds(), "invalid-call") << "only for the damaged handle: " << run.errors;
  }
  EXPECT_EQ(onTwoGpus("share-overrun").kinds(), "invalid-call out-of-bounds");
}

TEST(Sharing, AGraphsEventNodesOrderProcessesToo) {
  const Checked run = checked(std::string(kCheck) + "--schedule late ./devices share-in-graph");
  EXPECT_EQ(run.output, "28");
  EXPECT_EQ(run.kinds(), "invalid-call") << "only for the damaged handle: " << run.errors;
}

TEST(Sharing, LosesNoWriteOfARunningKernel) {
  EXPECT_THAT(shell("wavetank run ./devices share-while-writing"), prints(""));
}

}  // namespace
}  // namespace wavetank::test
