// The command line, exit statuses, and `doctor`.
#include <csignal>

#include "cli/shell.h"

namespace wavetank::test {
namespace {

using testing::_;
using testing::AllOf;
using testing::FieldsAre;
using testing::HasSubstr;

TEST(Command, VersionAndHelp) {
  EXPECT_THAT(shell("wavetank --version"), prints("wavetank " VERSION "\n"));
  EXPECT_THAT(shell("wavetank run --help"), FieldsAre(0, HasSubstr("--cache-dir DIR"), ""));
  EXPECT_THAT(shell("wavetank"), FieldsAre(125, "", HasSubstr("inspect")));
}

TEST(Command, MisuseIs125) {
  EXPECT_THAT(shell("wavetank fly"), refuses(125, "fly"));
  EXPECT_THAT(shell("wavetank run"), refuses(125, "no program"));
  EXPECT_THAT(shell("wavetank run --fast true"), refuses(125, "--fast"));
  EXPECT_THAT(shell("wavetank run --engine"), refuses(125, "--engine"));
  EXPECT_THAT(shell("wavetank run --threads 0 true"), refuses(125, "bad value '0' for --threads"));
  EXPECT_THAT(shell("wavetank run --gpu gfx1030 true"), refuses(125, "gfx1030 is not supported"));
  EXPECT_THAT(shell("WAVETANK_MEMORY=lots wavetank run true"), refuses(125, "WAVETANK_MEMORY"));
}

TEST(Run, PassesArgumentsAndStreamsUntouched) {
  EXPECT_THAT(shell("wavetank run printf '<%s>' --engine -- '' '[a,b]' run -h"),
              prints("<--engine><--><><[a,b]><run><-h>"));
  EXPECT_THAT(shell("echo text | wavetank run --threads=1 -- cat"), prints("text\n"));
}

TEST(Run, FlagsReachChildrenAndBeatVariables) {
  EXPECT_THAT(shell("cd / && WAVETANK_THREADS=junk wavetank run --threads 3 --cache-dir tmp --stats "
                    "printenv WAVETANK_THREADS WAVETANK_CACHE_DIR WAVETANK_STATS"),
              prints("3\n/tmp\ntrue\n"));
}

TEST(Run, EndsAsTheProgramDoes) {
  EXPECT_THAT(shell("wavetank run sh -c 'exit 42'"), FieldsAre(42, "", ""));
  EXPECT_THAT(shell("exec wavetank run sh -c 'kill -TERM $$'"), FieldsAre(-SIGTERM, "", ""));
}

TEST(Run, SaysWhyAProgramCannotStart) {
  EXPECT_THAT(shell("wavetank run ./absent"), refuses(127, "No such file"));
  EXPECT_THAT(shell("wavetank run mandelbrot"), refuses(127, "did you mean ./mandelbrot?"));
  EXPECT_THAT(shell("wavetank run ./decoy-5"), refuses(126, "Permission denied"));
  EXPECT_THAT(
      shell(
          R"(head -c 9000 kernels >"$SCRATCH/cut" && chmod +x "$SCRATCH/cut" && wavetank run "$SCRATCH/cut")"),
      refuses(126, "truncated"));
}

TEST(Run, StatsNameEachKernelAndEngine) {
  EXPECT_THAT(shell("wavetank run --stats --engine interp ./mandelbrot"),
              FieldsAre(0, HasSubstr("PASS"), AllOf(HasSubstr("shade"), HasSubstr("interp"))));
}

TEST(Doctor, FindsTheBuildAndNamesWhatIsMissing) {
  EXPECT_THAT(shell("wavetank doctor"), FieldsAre(0, testing::ContainsRegex("ok +HIP 5"), ""));
  EXPECT_THAT(shell(R"(cp -r "$BUILD/bin" "$SCRATCH" && "$SCRATCH/bin/wavetank" doctor)"),
              FieldsAre(1, testing::ContainsRegex("missing +HIP 5"), _));
}

}  // namespace
}  // namespace wavetank::test
