#include <map>
#include <nlohmann/json.hpp>

#include "cli/shell.h"

namespace wavetank::test {
namespace {

using nlohmann::json;
using testing::_;
using testing::AllOf;
using testing::FieldsAre;
using testing::HasSubstr;

TEST(Inspect, NamesTheInstructionThatCannotRun) {
  const Outcome outcome = shell("wavetank inspect --json kernels");
  EXPECT_EQ(outcome.status, 1);
  const json report = json::parse(outcome.output);
  EXPECT_EQ(report.at("version"), 1);
  ASSERT_EQ(report.at("targets").size(), 2);
  EXPECT_EQ(report["targets"][0].at("gpu"), "gfx90a");
  EXPECT_EQ(report["targets"][1].at("gpu"), "gfx1030");
  EXPECT_EQ(report["targets"][1].at("supported"), false);

  std::map<std::string, json> kernels;
  for (const json& kernel : report["targets"][0].at("kernels")) kernels[kernel.at("name")] = kernel;
  EXPECT_EQ(kernels.at("plain").at("unsupported"), json::array());
  EXPECT_EQ(kernels.at("plain").at("lds"), 256);
  EXPECT_EQ(kernels.at("direct").at("unsupported"), json::array({"s_rfe_b64"}));
  EXPECT_EQ(kernels.at("indirect").at("unsupported"), json::array({"s_rfe_b64"}));
}

TEST(Inspect, Text) {
  EXPECT_THAT(
      shell("wavetank inspect kernels"),
      FieldsAre(1, AllOf(HasSubstr("gfx90a: 3 kernels, 2 cannot run"), HasSubstr("unsupported: s_rfe_b64")),
                ""));
  EXPECT_THAT(shell("wavetank inspect mandelbrot"), FieldsAre(0, HasSubstr("shade(int*)"), ""));
  EXPECT_THAT(shell("wavetank inspect small-stack"), prints("no GPU code\n"));
}

TEST(Inspect, EmitsCodeForTheChosenKernels) {
  EXPECT_THAT(
      shell("wavetank inspect --emit asm --kernel plain kernels"),
      FieldsAre(0, AllOf(HasSubstr("plain:"), HasSubstr("ds_write_b32"), Not(HasSubstr("s_rfe_b64"))), ""));
  EXPECT_THAT(shell("wavetank inspect --emit ir --kernel plain kernels"),
              FieldsAre(0, AllOf(HasSubstr("plain:"), testing::ContainsRegex("[Ss]tore")), ""));
  EXPECT_THAT(shell("wavetank inspect --kernel absent kernels"), refuses(125, "no kernel"));
}

TEST(Inspect, SaysWhatToRebuildWith) {
  EXPECT_THAT(shell("wavetank inspect kernels-gfx1030"),
              FieldsAre(1, _, HasSubstr("only for gfx1030; rebuild it with --offload-arch=gfx90a")));
}

TEST(Inspect, RefusesBadFiles) {
  EXPECT_THAT(shell("wavetank inspect absent"), refuses(125, "cannot read absent"));
  EXPECT_THAT(shell("wavetank inspect ."), refuses(125, "not a regular file"));
  EXPECT_THAT(shell("wavetank inspect cmake_install.cmake"), refuses(125, "not a program"));
  EXPECT_THAT(shell(R"(head -c 5000 kernels-gfx1030 >"$SCRATCH/cut" && wavetank inspect "$SCRATCH/cut")"),
              refuses(125, "truncated"));
}

// The counts are those of Debian 12's packages.
void expectAllSupported(const std::string& library, const std::string& kernels) {
  const Outcome outcome =
      shell("wavetank inspect " + library +
            R"( >"$SCRATCH/list"; echo $?; grep -E '^gfx90a|unsupported:' "$SCRATCH/list")");
  const std::string summary = ": " + kernels + " kernels, nothing unsupported\n";
  EXPECT_THAT(outcome, prints("0\ngfx90a:xnack+" + summary + "gfx90a:xnack-" + summary));
}

TEST(Inspect, RocrandIsFullySupported) { expectAllSupported(ROCRAND_LIBRARY, "80"); }

TEST(Inspect, RocsparseIsFullySupported) { expectAllSupported(ROCSPARSE_LIBRARY, "12591"); }

}  // namespace
}  // namespace wavetank::test
