#include <gmock/gmock.h>

#include "cluster/checked.h"

namespace wavetank::test {
namespace {

std::string mpirun(int ranks) {
  return MPIRUN
         " --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,vader --mca plm isolated -np " +
         std::to_string(ranks) + " ";
}

TEST(Halo, EightRanksGiveTheAnswerOfOneWithNoFinding) {
  const Checked one = checked(mpirun(1) + kCheck + "./halo");
  ASSERT_THAT(one.output, testing::MatchesRegex("checksum [0-9a-f]{16}\n")) << one.errors;
  for (const std::string& command :
       {mpirun(8) + kCheck + "--devices 4 ./halo", kCheck + ("--schedule late " + mpirun(8)) + "./halo"}) {
    const Checked eight = checked(command);
    EXPECT_EQ(eight.status, 0) << eight.errors;
    EXPECT_EQ(eight.output, one.output);
    EXPECT_EQ(eight.kinds(), "");
  }
}

TEST(Halo, SendingEarlyIsAHostRaceOnEveryRank) {
  const Checked run = checked(kCheck + mpirun(3) + "./halo early");
  EXPECT_EQ(run.status, 66);
  ASSERT_EQ(run.kinds(), "host-race");
  report::Ranks all;
  for (const report::Finding& finding : run.findings) all.add(finding.ranks);
  EXPECT_EQ(all.describe(), "on ranks 0, 1 and 2 of 3");
  EXPECT_THAT(run.errors, testing::HasSubstr("MPI_Isend"));
}

TEST(Messages, RightUsesAreSilent) {
  for (const std::string schedule : {"eager", "late"}) {
    const Checked run = checked(mpirun(2) + kCheck + "--schedule " + schedule +
                                " ./messages completions persistent collectives pinned");
    EXPECT_EQ(run.status, 0) << run.output << run.errors;
    EXPECT_EQ(run.kinds(), "");
    EXPECT_THAT(run.errors, testing::Not(testing::HasSubstr("errno = 14"))) << "MPI met a closed page";
  }
}

TEST(Messages, WrongUsesAreNamedWithTheirLine) {
  for (const auto& [scenario, kind] :
       std::map<std::string, std::string>{{"restart-early", "host-race"},
                                          {"staged-early", "host-race"},
                                          {"use-before-wait", "host-race"},
                                          {"free-before-wait", "use-after-free"},
                                          {"overrun", "out-of-bounds"}}) {
    const Checked run = checked(kCheck + mpirun(2) + "./messages " + scenario);
    ASSERT_EQ(run.kinds(), kind) << scenario << run.errors;
    const auto isTheCall = [](const report::Location& at) {
      return at.label.starts_with("MPI_") && at.frame.file.ends_with("messages.hip") && at.frame.line != 0;
    };
    EXPECT_TRUE(std::ranges::any_of(run.findings[0].locations, isTheCall)) << run.errors;
  }
}

TEST(Messages, AnAbortLosesNoFinding) {
  for (const std::string& start : {mpirun(2) + kCheck, kCheck + mpirun(2)}) {
    const Checked run = checked("WAVETANK_SCHEDULE=late " + start + "./messages abort");
    ASSERT_EQ(run.kinds(), "host-race") << run.errors;
    EXPECT_EQ(run.findings[0].ranks.describe(), "on rank 1 of 2");
  }
}

// The ranks start together, with an empty cache.
TEST(Ranks, CompileEachKernelOnceBetweenThem) {
  const auto compilations = [](int ranks) {
    return shell("mkdir $SCRATCH/dump; for rank in $(seq " + std::to_string(ranks) + R"(); do
        mkdir $SCRATCH/dump/$rank
        WAVETANK_DUMP=$SCRATCH/dump/$rank wavetank run --engine cpu --devices 2 ./devices copy >/dev/null &
      done; wait; find $SCRATCH/dump -name '*.o' | wc -l)");
  };
  EXPECT_THAT(compilations(6), prints("2\n"));
}

}  // namespace
}  // namespace wavetank::test
