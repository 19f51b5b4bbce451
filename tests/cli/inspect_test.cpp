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
  EXPECT_THAT(shell("wavetank inspect --gpu gfx900 kernels"), refuses(125, "no code for gfx900"));
}

TEST(Inspect, SaysWhatToRebuildWith) {
  EXPECT_THAT(
      shell("wavetank inspect kernels-gfx1030"),
      FieldsAre(
          1, _,
          HasSubstr(
              "only for gfx1030, and wavetank runs no RDNA code; rebuild it with --offload-arch=gfx90a")));
}

TEST(Inspect, RefusesBadFiles) {
  EXPECT_THAT(shell("wavetank inspect absent"), refuses(125, "cannot read absent"));
  EXPECT_THAT(shell("wavetank inspect ."), refuses(125, "not a regular file"));
  EXPECT_THAT(shell("wavetank inspect cmake_install.cmake"), refuses(125, "not a program"));
  EXPECT_THAT(shell(R"(head -c 5000 kernels-gfx1030 >"$SCRATCH/cut" && wavetank inspect "$SCRATCH/cut")"),
              refuses(125, "truncated"));
}

// The counts are those of Debian 12's packages.
void expectAllSupported(const std::string& arguments, const std::string& kernels,
                        const std::vector<std::string>& targets) {
  const Outcome outcome =
      shell("wavetank inspect " + arguments +
            R"( >"$SCRATCH/list"; echo $?; grep -E '^gfx[89]|unsupported:' "$SCRATCH/list")");
  const std::string summary = ": " + kernels + " kernels, nothing unsupported\n";
  std::string expected = "0\n";
  for (const std::string& target : targets) expected += target + summary;
  EXPECT_THAT(outcome, prints(expected));
}

TEST(Inspect, RocrandIsFullySupported) {
  expectAllSupported(
      ROCRAND_LIBRARY, "80",
      {"gfx90a:xnack+", "gfx90a:xnack-", "gfx908:xnack-", "gfx906:xnack-", "gfx900:xnack-", "gfx803"});
}

TEST(Inspect, RocsparseIsFullySupported) {
  expectAllSupported("--gpu gfx90a " ROCSPARSE_LIBRARY, "12591", {"gfx90a:xnack+", "gfx90a:xnack-"});
}

}  // namespace
}  // namespace wavetank::test
