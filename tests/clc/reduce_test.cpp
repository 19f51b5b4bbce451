// `wavetank reduce`, on bundles that real builds left.
#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "clc/workshop.h"
#include "support/text.h"

namespace wavetank::test {
namespace {

class Reduce : public Workshop {
 protected:
  static Outcome reduce(const fs::path& bundle, const std::string& options = "") {
    return shell("wavetank reduce --threads 1 " + options + " " + quoted(bundle));
  }

  static fs::path bundleOf(const Result& result) { return result.incident.value().bundle; }

  // Fifty kernels of ten lines, of which one rotates.
  static std::string longSource() {
    std::string source = "#include \"scale.h\"\n";
    for (int i = 0; i < 50; ++i) {
      source += fmt::format(R"(kernel void step{0}(global uint* data, uint count) {{
  const uint id = get_global_id(0);
  uint sum = {0};
  for (uint i = 0; i < count; ++i) {{
    sum += SCALE(data[id + i]);
    sum = {1}(sum, i);
  }}
  data[id] = sum;
}}

)",
                            i, i == 31 ? "rotate" : "max");
    }
    return source;
  }
};

TEST_F(Reduce, ShrinksABackEndBugAndNamesTheWaysRound) {
  // Bitcode names the functions that it calls.
  wrapCompiler(
      R"(case "$*" in *-mcpu=gfx900*-O[23]*program.co) grep -q rotate front-end.bc && kill -SEGV $$ ;; esac)");
  const fs::path header = folder.write("include/scale.h", "#define SCALE(x) ((x) * 3)");
  const fs::path bundle = bundleOf(build(longSource(), "-I" + header.parent_path().string(), "gfx900"));
  remove(header);

  const Outcome outcome = reduce(bundle);
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.errors, testing::MatchesRegex("wavetank: the compiler is [^\n]*\n"));
  EXPECT_THAT(
      outcome.output,
      AllOf(HasSubstr("The back end crashed (SIGSEGV) in 3 of 3 runs"),
            HasSubstr("avoids the crash:\n  option -O1\n  option -O0\n  GPU "), HasSubstr("  GPU gfx90a\n"),
            HasSubstr("  compiler " + canonical(clc::installedCompilers().at(0)).string()),
            HasSubstr("in the same way:\n  option -O2\nReduced ")));
  const std::string reduced = contentsOf(bundle / "reduced.cl");
  EXPECT_LT(std::ranges::count(reduced, '\n'), 20) << reduced;
  EXPECT_THAT(reduced, HasSubstr("rotate"));
  EXPECT_EQ(shell(quoted(bundle / "repeat-reduced.sh")).status, 128 + SIGSEGV);
}

TEST_F(Reduce, FindsTheLineOfAHeaderThatCrashesTheRealPreprocessor) {
  folder.write("bad.h", "int before;\n#pragma clang __debug crash\nint after;\n");
  const fs::path bundle =
      bundleOf(build(std::string("#include <bad.h>\n") + kKernel, "-I" + folder.path().string()));
  remove(folder.path() / "bad.h");
  EXPECT_THAT(reduce(bundle), testing::FieldsAre(0, HasSubstr("No way round was found"), testing::_));
  EXPECT_EQ(trimmed(contentsOf(bundle / "reduced.cl")), "#pragma clang __debug crash");
}

TEST_F(Reduce, KeepsTheSourceValidWhenTheFrontEndCrashes) {
  wrapCompiler(
      R"(case "$*" in *-O3*front-end.bc) cat ./*.cl | grep -q rotate && kill -SEGV $$; exit 1 ;; esac)");
  const fs::path bundle = bundleOf(clc::compile(
      {"int unused(int x) { return x; }\nint used(int x) { return rotate(x, x); }"}, {"gfx900"}, run));
  ASSERT_EQ(reduce(bundle).status, 0);
  const std::string reduced = contentsOf(bundle / "reduced.cl");
  EXPECT_THAT(reduced, AllOf(HasSubstr("rotate"), Not(HasSubstr("unused"))));
  EXPECT_THAT(clc::compile({reduced, "-O2"}, {"gfx900"}, run), endsAs(Status::Success, ""));
}

TEST_F(Reduce, ShrinksTheBitcodeOfALink) {
  const Result harmless =
      clc::compile({"kernel void harmless(global float* x) { *x = sin(*x); }"}, {"gfx900"}, run);
  const Result guilty =
      clc::compile({"kernel void guilty(global uint* x) { *x = rotate(*x, 3u); }"}, {"gfx900"}, run);
  // Whatever lacks the call is turned away at once, to be quick.
  wrapCompiler(R"(case "$*" in *program.co) grep -q rotate ./*.bc && kill -SEGV $$; exit 1 ;; esac)");
  const fs::path bundle =
      bundleOf(clc::link(std::vector<std::string_view>{harmless.binary, guilty.binary}, "", {"gfx900"}, run));
  const Outcome outcome = reduce(bundle);
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(contentsOf(bundle / "reduced.bc"), AllOf(HasSubstr("rotate"), Not(HasSubstr("harmless"))));
}

TEST_F(Reduce, GivesAnIntermittentCrashItsChancesAndCanBeStopped) {
  // It crashes every third time, and stops `reduce` when that comes to another GPU.
  folder.write("count", "2");
  wrapCompiler(R"script(for output; do :; done; : >"$output"
case "$*" in
  *-mcpu=gfx900*front-end.bc) read -r n <"$HERE/count"; echo $((n + 1)) >"$HERE/count"; [ $((n % 3)) = 2 ] && kill -SEGV $$ ;;
  *front-end.bc) [ -e "$HERE/pid" ] && kill -INT "$(cat "$HERE/pid")" && rm "$HERE/pid" ;;
  *flat.cl) exit 1 ;;
esac
exit 0)script");
  const fs::path bundle = bundleOf(build(kKernel, "", "gfx900"));
  const Outcome outcome =
      shell("echo $$ >" + quoted(folder.path() / "pid") + "; exec wavetank reduce " + quoted(bundle));
  EXPECT_THAT(outcome,
              testing::FieldsAre(0,
                                 AllOf(HasSubstr("in 17 of 50 runs"),
                                       HasSubstr("same way:\n  option -O2\n  option -O1\n  option -O0\n"),
                                       HasSubstr("more were not tried"), HasSubstr("before being stopped")),
                                 testing::_));
  EXPECT_EQ(contentsOf(bundle / "reduced.cl"), kKernel);
}

TEST_F(Reduce, SaysWhenTheCrashIsGone) {
  wrapCompiler("kill -SEGV $$");
  const fs::path bundle = bundleOf(build(kKernel));
  wrapCompiler(R"(for output; do :; done; : >"$output"; exit)");
  EXPECT_THAT(reduce(bundle), testing::FieldsAre(1, "The compiler did not crash in 50 runs.\n", testing::_));
  remove(run.compiler);
  EXPECT_THAT(reduce(bundle), refuses(125, "is not here; pass --compiler"));
  EXPECT_THAT(reduce(bundle, "--compiler " + quoted(run.compiler)), refuses(125, "bad value"));
}

TEST_F(Reduce, RefusesADamagedBundle) {
  wrapCompiler("kill -SEGV $$");
  folder.write("a.h", "");
  const fs::path bundle = bundleOf(build("#include <a.h>", "-I" + folder.path().string()));
  for (const auto& [damage, message] : std::initializer_list<std::pair<std::string, const char*>>{
           {"rm bundle.json", "bundle.json is missing"},
           {"truncate -s 100 bundle.json", "not valid JSON"},
           {"echo [] >bundle.json", "should be an object"},
           {R"(sed -i 's/"version": 1/"version": 2/' bundle.json)", "of version 2"},
           {R"(sed -i 's/"gpu": .*/"gpu": 900,/' bundle.json)", "gpu should be text"},
           {R"(sed -i 's/"seconds": .*/"seconds": -1/' bundle.json)", "limits.seconds should be"},
           {R"(sed -i 's|"source-string.cl"$|"../x.cl"|' bundle.json)", "a plain name"},
           {"rm source-string.cl", "source-string.cl is missing"},
           {"rm -r includes", "a.h is missing"}}) {
    EXPECT_THAT(shell("cp -r " + quoted(bundle) + R"( "$SCRATCH/b" && cd "$SCRATCH/b" && )" + damage +
                      " && wavetank reduce ."),
                refuses(125, message));
  }
  EXPECT_THAT(reduce(folder.path() / "nowhere"), refuses(125, "it is not a folder"));
}

}  // namespace
}  // namespace wavetank::test
