// A compiler that crashes, hangs or eats memory fails one build, and leaves a bundle.
#include <csignal>
#include <nlohmann/json.hpp>
#include <set>

#include "clc/isolation/crash.h"
#include "clc/workshop.h"

namespace wavetank::test {
namespace {

using Crashes = Workshop;

// Waits for the process to go, since the test cannot wait for one that is not its child.
bool isGone(const fs::path& pidFile) {
  return shell("for try in $(seq 200); do grep -qs '^State:.[^Z]' /proc/$(cat " +
               clc::shellWord(pidFile.native()) + ")/status || exit 0; sleep 0.05; done; exit 1")
             .status == 0;
}

TEST_F(Crashes, OfTheRealPreprocessorLeaveABundleThatStandsAlone) {
  const fs::path headers = folder.path() / "my \"headers\"";
  folder.write(headers / "outer.h", "#include INNER\n#include \"later.h\"");
  folder.write(headers / "later.h", "// never reached");
  const fs::path inner = folder.write("elsewhere/inner.h", "#pragma clang __debug crash");
  const std::string options = "-DINNER=\"" + inner.string() + "\" -I'" + headers.string() + "'";
  const Result result =
      clc::build({"#include \"passed.h\"", options, {{"passed.h", "#include <outer.h>"}}}, {"gfx900"}, run);
  ASSERT_THAT(result, endsAs(Status::Failure, "front end crashed (SIGILL) for gfx900 5 times in a row"));
  ASSERT_TRUE(result.incident);
  EXPECT_THAT(result.log, AllOf(HasSubstr(result.incident->bundle.string()), HasSubstr("Stack dump:")));
  EXPECT_THAT(result.incident->cause, HasSubstr("Pragma"));

  const fs::path bundle = folder.path() / "moved bundle";
  rename(result.incident->bundle, bundle);
  for (const fs::path& original : {headers, inner.parent_path(), run.cacheDir}) remove_all(original);
  const nlohmann::json manifest = nlohmann::json::parse(contentsOf(bundle / "bundle.json"));
  EXPECT_EQ(manifest["version"], 1);
  EXPECT_EQ(manifest["gpu"], "gfx900");
  EXPECT_EQ(manifest["options"], options);
  EXPECT_EQ(manifest["compiler"]["realPath"], canonical(clc::installedCompilers().at(0)).string());
  EXPECT_THAT(manifest["compiler"]["version"].get<std::string>(), HasSubstr("clang version"));
  EXPECT_THAT(contentsOf(bundle / "output.txt"), HasSubstr("Stack dump:"));
  EXPECT_EQ(contentsOf(bundle / "includes" / headers.relative_path() / "later.h"), "// never reached");
  EXPECT_THAT(shell("LLVM_DISABLE_SYMBOLIZATION=1 " + quoted(bundle / "repeat.sh")),
              testing::FieldsAre(Not(0), "", HasSubstr("inner.h:1:2: current parser token 'pragma'")));
  EXPECT_THAT(kernelsOf(build(kKernel)), ElementsAre("fill"));
}

TEST_F(Crashes, FailOneCallOfAProgramAndAreFindings) {
  wrapCompiler(R"(grep -qs sometimes source-string.cl && [ ! -e crashed ] && : >crashed && kill -SEGV $$)");
  const Outcome outcome =
      shell("cd " + quoted(folder.path()) +
            R"( && wavetank run --gpu gfx900 --cache-dir cache --compiler './wrapped clang' \
        --report report.json env -C / "$PROGRAMS/opencl-builder" '#pragma clang __debug crash' 'kernel void sometimes() {}' \
        '#pragma clang __debug llvm_fatal_error' '#pragma clang __debug crash')");
  // -11 is CL_BUILD_PROGRAM_FAILURE.
  EXPECT_THAT(
      outcome,
      testing::FieldsAre(
          0, testing::MatchesRegex("-11 .*SIGILL.*\n0 .*run again\n-11 .*fatal error.*\n-11 .*SIGILL.*\n"),
          HasSubstr("warning: compiler-crash:")));
  const nlohmann::json findings =
      nlohmann::json::parse(contentsOf(folder.path() / "report.json"))["findings"];
  ASSERT_EQ(findings.size(), 3);
  EXPECT_EQ(findings[0]["count"], 2);
  for (const nlohmann::json& finding : findings) {
    EXPECT_EQ(finding["kind"], "compiler-crash");
    EXPECT_EQ(finding["locations"][0]["function"], "main");
    const fs::path bundle = finding["bundle"].get<std::string>();
    EXPECT_EQ(nlohmann::json::parse(contentsOf(bundle / "bundle.json"))["compiler"]["realPath"],
              canonical(run.compiler).string());
  }
}

TEST_F(Crashes, OfTheBackEndKeepIncludesThatTheCacheSpared) {
  wrapCompiler(R"(case "$*" in *program.co) kill -ABRT $$ ;; esac)");
  const fs::path header = folder.write("kernel.h", kKernel);
  for (int i = 0; i < 3; ++i) {
    const Result result = build("#include NAME", "-DNAME=\"" + header.string() + '"');
    ASSERT_THAT(result, endsAs(Status::Failure, "back end crashed (SIGABRT)"));
    EXPECT_EQ(contentsOf(result.incident->bundle / "includes" / header.relative_path()), kKernel);
    remove_all(result.incident->bundle);
  }
}

// To be quick, the script has the real compiler do each step once, and then repeats its output.
TEST_F(Crashes, OneInTenAndSomeHangsLoseNothingInAThousandBuilds) {
  wrapCompiler(R"script(read -r _ build fate <source-string.cl
for output; do :; done
[ "$fate" = hangs ] && exec sleep 600
[ "$fate" = crashes ] && [ ! -e crashed ] && : >crashed && echo half >"$output" && kill -SEGV $$
[ -e "$HERE/$output" ] && exec ln "$HERE/$output" "$output"
"$CLANG" "$@" && exec cp "$output" "$HERE")script");
  std::set<fs::path> bundles;
  for (int i = 0; i < 1000; ++i) {
    const bool crashes = i % 10 == 9;
    const bool hangs = i % 500 == 250;
    run.compilerSeconds = hangs ? 1 : Options().compilerSeconds;
    const Result result = build("// " + std::to_string(i) +
                                (crashes ? " crashes\n"
                                 : hangs ? " hangs\n"
                                         : "\n") +
                                kKernel);
    ASSERT_EQ(result.incident.has_value(), crashes || hangs) << result.log;
    if (result.incident) bundles.insert(result.incident->bundle);
    if (hangs) {
      ASSERT_THAT(result, endsAs(Status::Failure, "hung for 1 second"));
    } else {
      ASSERT_THAT(result,
                  endsAs(Status::Success,
                         crashes ? "crashed (SIGSEGV) for gfx90a, but not when it was run again" : ""));
      ASSERT_THAT(kernelsOf(result), ElementsAre("fill"));
    }
  }
  EXPECT_EQ(bundles.size(), 102);
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1) << "a child is left";
}

TEST_F(Crashes, AHangEndsAllThatTheCompilerStarted) {
  wrapCompiler(R"(trap '' TERM; sleep 600 & echo $! >"$HERE/pid"; wait)");
  run.compilerSeconds = 2;
  EXPECT_THAT(build(kKernel), endsAs(Status::Failure, "hung for 2 seconds"));
  EXPECT_TRUE(isGone(folder.path() / "pid"));
}

TEST_F(Crashes, AProgramThatDiesTakesItsCompilerAlong) {
  const pid_t program = fork();
  if (program == 0) {
    const fs::path pid = folder.path() / "pid";
    clc::runIsolated({"/bin/sh", "-c", "echo $$ >new && mv new pid && exec sleep 600"}, folder.path(), {},
                     [&] { return !exists(pid) || raise(SIGKILL) == 0; });
    _exit(0);
  }
  int status = 0;
  waitpid(program, &status, 0);
  EXPECT_TRUE(WIFSIGNALED(status));
  EXPECT_TRUE(isGone(folder.path() / "pid"));
}

TEST_F(Crashes, TheRealCompilerIsHeldToItsMemory) {
  std::string source = "#define M0 x++;\n";
  for (int i = 1; i <= 30; ++i)
    source +=
        "#define M" + std::to_string(i) + " M" + std::to_string(i - 1) + " M" + std::to_string(i - 1) + "\n";
  run.compilerMemory = 150 << 20;
  const Result result = build(source + "kernel void k(int x) { M30 }");
  EXPECT_THAT(result, endsAs(Status::Failure, "used more than 150 MiB of memory"));
  EXPECT_TRUE(result.incident);
}

TEST_F(Crashes, AreSeenByAProgramThatIgnoresItsChildren) {
  wrapCompiler("kill -BUS $$");
  run.cacheDir = folder.write("a file", "") / "cache";
  const auto previous = std::signal(SIGCHLD, SIG_IGN);
  const Result result = build(kKernel);
  std::signal(SIGCHLD, previous);
  ASSERT_THAT(result, endsAs(Status::Failure, "crashed (SIGBUS)"));
  EXPECT_EQ(contentsOf(result.incident->bundle / "source-string.cl"), kKernel);
  remove_all(result.incident->bundle);
}

TEST_F(Crashes, EndlessOutputIsCutInTheMiddle) {
  const clc::Outcome outcome =
      clc::runIsolated({"/bin/sh", "-c", "echo first; head -c 50M /dev/zero; echo last"}, folder.path(), {});
  EXPECT_LT(outcome.output.size(), 4 << 20);
  EXPECT_TRUE(outcome.output.starts_with("first") && outcome.output.ends_with("last\n"));
}

TEST(CrashSignatures, TellBugsApartButNotInputs) {
  const auto signature = [](const std::string& message, const std::string& pass,
                            const std::string& function) {
    const std::string output = "fatal error: error in backend: " + message +
                               "\nStack dump:\n2.\tRunning pass '" + pass + "' on function '@" + function +
                               "'\n";
    return clc::diagnose("back end", {clc::Ending::Exited, 1, output}, {}).value().signature;
  };
  const std::string bug = signature("Cannot select: 0x55d0: i32 = add", "Instruction Selection", "a");
  EXPECT_EQ(signature("Cannot select: 0x7f31: i32 = add", "Instruction Selection", "b"), bug);
  EXPECT_NE(signature("Cannot select: 0x55d0: i32 = add", "Register Allocator", "a"), bug);
  EXPECT_NE(signature("Cannot select: 0x55d0: i32 = mul", "Instruction Selection", "a"), bug);
  EXPECT_NE(signature("Cannot scavenge a register", "Instruction Selection", "a"), bug);
}

}  // namespace
}  // namespace wavetank::test
