// Every way in which a program can find AMD's HIP library must lead to wavetank's.
#include "cli/shell.h"

namespace wavetank::test {
namespace {

using testing::FieldsAre;
using testing::HasSubstr;

constexpr const char* kDecoy = "99\n";
constexpr const char* kWavetank = "1\n";

void expectRedirected(const std::string& command) {
  EXPECT_THAT(shell(command), prints(kDecoy)) << command;
  EXPECT_THAT(shell("wavetank run " + command), prints(kWavetank)) << command;
}

TEST(Search, BeatsAnInstalledRocm) {
  EXPECT_THAT(shell("wavetank run ./linked-installed"), prints(kWavetank));
}

TEST(Search, BeatsRpathAndRunpath) {
  ASSERT_THAT(shell("readelf -d linked-rpath").output, HasSubstr("(RPATH)"));
  ASSERT_THAT(shell("readelf -d linked-runpath").output, HasSubstr("(RUNPATH)"));
  expectRedirected("./linked-rpath");
  expectRedirected("./linked-runpath");
}

TEST(Search, BeatsTheLoadersVariables) {
  expectRedirected("env LD_LIBRARY_PATH=decoy-5 ./linked-installed");
  expectRedirected("env LD_PRELOAD=decoy-5/libamdhip64.so.5 ./linked-installed");
}

TEST(Search, CatchesEachKindOfDlopen) {
  for (const std::string probe : {"./dlopen-rpath ", "./dlopen-runpath "}) {
    for (const char* name : {"libamdhip64.so.5", "libamdhip64.so", "\"$PWD/decoy-5/libamdhip64.so.5\"",
                             "decoy-5/libamdhip64.so", "./libplugin.so"}) {
      expectRedirected(probe + name);
    }
  }
}

TEST(Search, KnowsTheLibraryByItsOtherNames) {
  EXPECT_THAT(
      shell("wavetank run ./dlopen-rpath /opt/rocm/lib/libamdhip64.so.5.2.21153 libamdhip64-1a2b.so.5 "
            "libamdhip64.so libamdhip64.software libamdhip64x.so.5"),
      prints("1\n1\n1\n0\n0\n"));
}

TEST(Search, ReachesChildren) {
  expectRedirected("sh -c 'cd / && sh -c \"$PROGRAMS/linked-rpath\"'");
  EXPECT_THAT(shell("wavetank run wavetank run ./linked-rpath"), prints(kWavetank));
}

TEST(Search, WorksFromAPathWithSpaces) {
  EXPECT_THAT(
      shell(
          R"sh(mkdir "$SCRATCH/a b" && cp -r "$BUILD/bin" "$BUILD/lib" "$SCRATCH/a b" && cp linked-installed "$SCRATCH/c d" &&
                       cd "$SCRATCH" && ln -s "a b/bin/wavetank" link && ./link run "./c d" &&
                       ./link run ldd "./c d" | grep -c "a b/lib/wavetank/libwavetank.so")sh"),
      prints("1\n1\n"));
}

TEST(Search, SaysWhenItCannotWin) {
  EXPECT_THAT(
      shell(
          R"(mkdir "$SCRATCH/a:b" && cp -r "$BUILD/bin" "$BUILD/lib" "$SCRATCH/a:b" && "$SCRATCH/a:b/bin/wavetank" run true)"),
      refuses(125, "a path with no ':'"));
  EXPECT_THAT(shell(R"(cp -r "$BUILD/bin" "$SCRATCH" && "$SCRATCH/bin/wavetank" run true)"),
              refuses(125, "is missing"));
}

TEST(Search, ServesSanitizedPrograms) {
  for (const std::string sanitizer : {"address", "leak", "thread"}) {
    // Some kernels and containers cannot run a sanitizer at all.
    if (shell("./linked-" + sanitizer).status != 0) GTEST_SKIP() << sanitizer << " does not work here";
    expectRedirected("./linked-" + sanitizer);
    expectRedirected("sh -c ./linked-" + sanitizer);
  }
}

TEST(Search, LeavesRoomForThreadLocalStorageAndForStacks) {
  EXPECT_THAT(shell("wavetank run ./linked-large-tls"), prints("loaded\n1\n"));
  EXPECT_THAT(shell("GLIBC_TUNABLES=glibc.rtld.optional_static_tls=600:glibc.malloc.perturb=1 wavetank run "
                    "./linked-large-tls"),
              prints("loaded\n1\n"));
  EXPECT_THAT(shell("wavetank run ./small-stack"), prints(""));
}

// The ABIs of wavetank's HIP libraries that the command loads.
std::string abisLoadedBy(const std::string& command) {
  return shell("wavetank run env LD_DEBUG=files " + command +
               R"( 2>&1 | sed -n 's/.*calling init: .*wavetank.libamdhip64.so.//p')")
      .output;
}

TEST(Search, GivesEachProgramItsOwnAbi) {
  EXPECT_EQ(abisLoadedBy("./linked-rpath"), "5\n");
  EXPECT_EQ(abisLoadedBy("./linked-6"), "6\n");
  EXPECT_EQ(abisLoadedBy("./linked-7"), "7\n");
  expectRedirected("./linked-6");
  expectRedirected("./linked-7");
}

TEST(Search, ANameWithoutAVersionMeansWhatItWouldHaveFound) {
  EXPECT_EQ(abisLoadedBy("./dlopen-rpath decoy-6/libamdhip64.so"), "6\n");
  EXPECT_EQ(abisLoadedBy("./dlopen-origin-7 libamdhip64.so"), "7\n");
  EXPECT_EQ(abisLoadedBy("LD_LIBRARY_PATH=decoy-6 ./dlopen-origin-7 libamdhip64.so"), "6\n");
  EXPECT_EQ(abisLoadedBy("LD_LIBRARY_PATH=decoy-6 ./dlopen-rpath libamdhip64.so"), "5\n");
  EXPECT_EQ(abisLoadedBy("./dlopen-rpath libamdhip64.so.7 libamdhip64.so"), "7\n");
}

TEST(Search, RefusesNewerHipByName) {
  EXPECT_THAT(shell("wavetank run sh -c ./linked-8"),
              refuses(125, "libamdhip64.so.8 (HIP 8), which is not supported"));
  EXPECT_THAT(shell("wavetank run ./dlopen-rpath decoy-8/libamdhip64.so.8 libamdhip64.so.5"),
              FieldsAre(0, "0\n1\n", HasSubstr("not supported")));
}

}  // namespace
}  // namespace wavetank::test
