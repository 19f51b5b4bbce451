// Whole runs of programs/features.hip.
#include "cli/messages.h"

namespace wavetank::test {
namespace {

using testing::_;
using testing::FieldsAre;

class Feature : public testing::TestWithParam<std::string> {
 protected:
  static Outcome play(const std::string& command, const std::string& name) {
    return shell(
        fmt::format("ulimit -c 0; exec wavetank {} --engine {} ./features {}", command, GetParam(), name));
  }
};

INSTANTIATE_TEST_SUITE_P(Engines, Feature, testing::Values("interp", "cpu"),
                         [](const auto& test) { return test.param; });

TEST_P(Feature, AGridMeetsAtItsBarrier) {
  EXPECT_THAT(play("run --threads 1", "grid"), prints("0\n"));
  EXPECT_THAT(play("run --threads 3", "grid"), prints("0\n"));
  EXPECT_THAT(play("run --devices 2", "grids"), prints("0\n"));
  EXPECT_THAT(play("run", "grid-plain"), FieldsAre(kAborted, "", says("not cooperative")));
}

TEST_P(Feature, TheCheckerKnowsAGridsBarrier) {
  EXPECT_THAT(play("check", "grid"), FieldsAre(0, "0\n", testing::Not(testing::HasSubstr("warning:"))));
  EXPECT_THAT(play("check --devices 2", "grids"), FieldsAre(0, "0\n", _));
  EXPECT_THAT(play("check", "grid-racy"), FieldsAre(kErrorFinding, _, says("global-race", "rotate")));
}

TEST_P(Feature, TexturesConvertTheirElements) {
  EXPECT_THAT(play("run", "textures"), prints("0\n"));
  EXPECT_THAT(play("check", "textures"), FieldsAre(0, "0\n", _));
}

TEST_P(Feature, ALoadPastTheEndOfLdsGivesZero) {
  EXPECT_THAT(play("check", "past-lds"), FieldsAre(kErrorFinding, "0\n", says("out-of-bounds")));
}

TEST(Modules, AMissingKernelIsNoFinding) {
  EXPECT_THAT(shell("wavetank check ./features probe"), FieldsAre(0, "0\n", says("no findings")));
}

TEST_P(Feature, OnlyMappedAddressesMayBeUsed) {
  EXPECT_THAT(play("check", "mapped"), FieldsAre(0, "0\n", _));
  EXPECT_THAT(play("check", "past-mapping"), FieldsAre(kErrorFinding, _, says("out-of-bounds")));
  EXPECT_THAT(play("check", "unmapped"), FieldsAre(kErrorFinding, _, says("use-after-free")));
  EXPECT_THAT(play("run", "unmapped"), FieldsAre(kAborted, "", says("unmapped")));
}

}  // namespace
}  // namespace wavetank::test
