#include "cluster/checked.h"
#include "support/cpus.h"
#include "support/job.h"

namespace wavetank::test {
namespace {

TEST(Slurm, ItsVariablesGiveTheRankAndTheShareOfTheNode) {
  for (const auto& [name, value] :
       {std::pair("SLURM_PROCID", "17"), std::pair("SLURM_NTASKS", "64"),
        std::pair("SLURM_STEP_NUM_TASKS", "20"), std::pair("SLURM_NODEID", "1"),
        std::pair("SLURM_STEP_TASKS_PER_NODE", "8(x2),4"), std::pair("SLURM_CPUS_ON_NODE", "8")})
    setenv(name, value, 1);
  EXPECT_EQ(report::Ranks::ofProcess().describe(), "on rank 17 of 20");
  EXPECT_EQ(ranksOnThisHost(), 8);
  EXPECT_EQ(fairShareOfCpus(), 1);
  setenv("SLURM_NODEID", "2", 1);
  EXPECT_EQ(ranksOnThisHost(), 4);

  setenv("OMPI_COMM_WORLD_RANK", "3", 1);
  setenv("OMPI_COMM_WORLD_SIZE", "5", 1);
  setenv("OMPI_COMM_WORLD_LOCAL_SIZE", "1", 1);
  EXPECT_EQ(report::Ranks::ofProcess().describe(), "on rank 3 of 5");
  EXPECT_EQ(fairShareOfCpus(), usableCpus());
  for (const char* name :
       {"SLURM_PROCID", "SLURM_NTASKS", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_TASKS_PER_NODE",
        "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE"})
    unsetenv(name);
}

TEST(Ranks, MergedReportsSayWhichMadeAFinding) {
  const Outcome merged = shell(R"(export SLURM_NTASKS=64
    for rank in 23 7 8 15; do
      scenario=stale-query; [ $rank = 8 ] && scenario=list
      SLURM_PROCID=$rank wavetank check --checks -leak --report $SCRATCH/%r.json ./devices $scenario >/dev/null 2>&1
    done
    echo '{"version": 1, "find' >$SCRATCH/9.json
    wavetank report $SCRATCH/*.json)");
  EXPECT_THAT(merged.output, testing::HasSubstr("on ranks 7, 15 and 23 of 64, host " + hostName() + "\n"));
  EXPECT_THAT(merged.errors, testing::HasSubstr("9.json"));
}

TEST(Ranks, LongListsAreShortened) {
  report::Ranks ranks{.numbers = {40, 50, 51}};
  for (uint32_t rank = 0; rank < 16; rank++) ranks.add({{rank}, {"node" + std::to_string(10 + rank)}, 64});
  EXPECT_EQ(ranks.describe(), "on ranks 0-15, 40 and 50-51 of 64");
  EXPECT_THAT(ranks.describeHosts(), testing::EndsWith("node16 and 9 more"));
}

// Each text is longer than a pipe holds, so without turns they would mix.
TEST(Ranks, TakeTurnsToPrint) {
  constexpr size_t kLength = 200'000;
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  for (const char letter : {'a', 'b', 'c', 'd'}) {
    if (fork() != 0) continue;
    dup2(ends[1], STDERR_FILENO);
    setenv("SLURM_PROCID", "1", 1);
    report::printInTurn(std::string(kLength, letter));
    _exit(0);
  }
  close(ends[1]);
  std::string all;
  std::array<char, 512> piece{};
  for (ssize_t size = 0; (size = read(ends[0], piece.data(), piece.size())) > 0;)
    all.append(piece.data(), size);
  close(ends[0]);
  EXPECT_EQ(all.size(), 4 * kLength);
  EXPECT_EQ(std::unique(all.begin(), all.end()) - all.begin(), 4);
}

}  // namespace
}  // namespace wavetank::test
