// Which waits --advise names, and that they can all go.
#include <gmock/gmock.h>

#include "check/order/advice.h"
#include "cluster/checked.h"
#include "common/marked_lines.h"

namespace wavetank::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Checked advised(const std::string& arguments) {
  return checked(kCheck + std::string("--engine interp --advise ") + arguments);
}

std::set<uint32_t> linesOf(const Checked& run) {
  std::set<uint32_t> lines;
  for (const report::Finding& finding : run.findings) {
    EXPECT_EQ(finding.kind, "needless-sync") << run.errors;
    lines.insert(finding.locations.at(0).frame.line);
  }
  return lines;
}

class Advice : public testing::TestWithParam<const char*> {};

TEST_P(Advice, NamesExactlyTheMarkedWaits) {
  for (const std::string schedule : {"eager", "late"}) {
    const Checked run = advised("--schedule " + schedule + " ./advised " + GetParam());
    EXPECT_EQ(run.status, 0) << run.errors;
    EXPECT_EQ(linesOf(run), markedLines(SOURCES "/programs.hip", "NEEDLESS", GetParam()))
        << schedule << run.errors;
  }
}

INSTANTIATE_TEST_SUITE_P(, Advice,
                         testing::Values("beforeCopy", "twice", "lastCallOnly", "sharedLine", "otherBytes",
                                         "throughTheCLibrary", "betweenStreams", "unseenEffects", "timer",
                                         "frees"),
                         [](const auto& test) { return test.param; });

TEST(Advise, LeavesAWaitThatOnlyASideEffectWouldReplaceWhenPedantic) {
  EXPECT_THAT(advised("--pedantic ./advised frees").findings, IsEmpty());
}

TEST(Advise, LeavesAWaitThatAnotherProcessNeeds) {
  EXPECT_EQ(advised("./advised sharedLineUnneeded").kinds(), "needless-sync");
  EXPECT_EQ(advised("sh -c './advised sharedLineUnneeded; ./advised sharedLine'").kinds(), "");
  EXPECT_EQ(checked("for name in sharedLine sharedLineUnneeded; do wavetank check --advise --checks -leak "
                    "--report $SCRATCH/part-$name.json ./advised $name; done; "
                    "wavetank report --output $SCRATCH/r.json $SCRATCH/part-*.json")
                .kinds(),
            "");
}

TEST(Advise, SaysNothingUnlessAsked) {
  EXPECT_THAT(checked(kCheck + std::string("./advised twice")).findings, IsEmpty());
}

// The race checker is the judge: without the named waits there is no race, and nothing more to name.
TEST(Advise, NamesWaitsThatCanAllGoTogether) {
  size_t named = 0;
  for (int seed = 1; seed <= 25; ++seed) {
    const std::string program = "./advised " + std::to_string(seed) + " ,";
    std::string dropped;
    for (const uint32_t line : linesOf(advised(program))) {
      dropped += std::to_string(line) + ",";
      ++named;
    }
    const Checked without = advised(program + dropped);
    EXPECT_THAT(without.findings, IsEmpty()) << "seed " << seed << ", without " << dropped << without.errors;
  }
  EXPECT_GT(named, 25);
}

TEST(Advise, KeepsTheRarerOfTwoWaits) {
  const check::Waits waits{
      {{.origin = {}, .calls = 1}, {.origin = {}, .calls = 9}, {.origin = {}, .calls = 3}}, {{0, 1}}};
  EXPECT_THAT(check::needlessPlaces(waits), ElementsAre(1, 2));
}

TEST(FloydWarshall, NeedsNoWaitBetweenLaunches) {
  const Checked run = advised("./waits");
  EXPECT_THAT(run,
              FieldsAre(0, "PASS\n",
                        AllOf(HasSubstr("advice: needless-sync"), HasSubstr("ran dry at 48 of its 48 calls")),
                        ElementsAre(testing::Field(&report::Finding::count, 48))));
  for (const std::string schedule : {"eager", "late", "random"})
    EXPECT_THAT(advised("--schedule " + schedule + " ./waits without"),
                FieldsAre(0, "PASS\n", testing::_, IsEmpty()));
}

}  // namespace
}  // namespace wavetank::test
