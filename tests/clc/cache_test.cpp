// The cache of builds spares the compiler, and never answers with old code.
#include <thread>

#include "clc/workshop.h"

namespace wavetank::test {
namespace {

class Cache : public Workshop {
 protected:
  Cache() { wrapCompiler("printf x >>\"$HERE/runs\""); }

  // Since the last call.
  size_t compilerRuns() const {
    const size_t count = exists(folder.path() / "runs") ? file_size(folder.path() / "runs") : 0;
    folder.write("runs", "");
    return count;
  }

  // A file is trusted only once the clock has moved on from its last change.
  void writeHeader(const fs::path& name, std::string_view text) const {
    folder.write(name, text);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }

  std::string searching(const char* name) const { return " -I" + (folder.path() / name).string(); }
};

TEST_F(Cache, KeepsTheBinaryAndTheLog) {
  const std::string source = std::string("#warning careful\n") + kKernel;
  const Result first = build(source);
  EXPECT_EQ(compilerRuns(), 2);
  const Result second = build(source);
  EXPECT_EQ(compilerRuns(), 0);
  EXPECT_THAT(second, endsAs(Status::Success, "careful"));
  EXPECT_EQ(first.binary, second.binary);

  for (const fs::path& entry : fs::directory_iterator(run.cacheDir / "opencl")) resize_file(entry, 100);
  EXPECT_EQ(build(source).binary, first.binary);
  EXPECT_EQ(compilerRuns(), 2);
}

TEST_F(Cache, FollowsOptionsAndTheCompiler) {
  EXPECT_THAT(kernelsOf(build("kernel void NAME() {}", "-DNAME=a")), ElementsAre("a"));
  EXPECT_THAT(kernelsOf(build("kernel void NAME() {}", "-DNAME=b")), ElementsAre("b"));
  wrapCompiler("set -- \"$@\" -UNAME -DNAME=c");
  EXPECT_THAT(kernelsOf(build("kernel void NAME() {}", "-DNAME=b")), ElementsAre("c"));
}

TEST_F(Cache, FollowsIncludedFilesAndThoseThatWouldHideThem) {
  const auto kernels = [&] {
    return kernelsOf(build("#include <outer.h>\nkernel void NAME() {}",
                           searching("first") + searching("second") + searching("third")));
  };
  writeHeader("second/outer.h", "#include \"sub/inner.h\"");
  writeHeader("third/sub/inner.h", "#define NAME a");
  EXPECT_THAT(kernels(), ElementsAre("a"));
  compilerRuns();
  EXPECT_THAT(kernels(), ElementsAre("a"));
  EXPECT_EQ(compilerRuns(), 0);

  const fs::path inner = folder.path() / "third/sub/inner.h";
  const fs::file_time_type time = last_write_time(inner);
  writeHeader(inner, "#define NAME b");
  last_write_time(inner, time);
  writeHeader("unrelated", "");
  EXPECT_THAT(kernels(), ElementsAre("b"));
  writeHeader("first/sub/inner.h", "#define NAME c");
  EXPECT_THAT(kernels(), ElementsAre("c"));
  writeHeader("second/sub/inner.h", "#define NAME d");
  EXPECT_THAT(kernels(), ElementsAre("d"));
  remove(folder.path() / "second/outer.h");
  EXPECT_THAT(kernels(), ElementsAre(HasSubstr("'outer.h' file not found")));
}

TEST_F(Cache, DistrustsAFileThatChangesDuringTheBuild) {
  wrapCompiler(R"("$CLANG" "$@"; echo '#define NAME after' >"$HERE/name.h"; exit)");
  writeHeader("name.h", "#define NAME before");
  for (const char* name : {"before", "after"})
    EXPECT_THAT(kernelsOf(build("#include <name.h>\nkernel void NAME() {}", searching(""))),
                ElementsAre(name));
}

TEST_F(Cache, RunsTheFrontEndAgainWhenItCannotKnowWhatThatReads) {
  const std::string source =
      "#if __has_include(<maybe.h>)\nkernel void with() {}\n#else\nkernel void without() {}\n#endif";
  EXPECT_THAT(kernelsOf(build(source, searching(""))), ElementsAre("without"));
  compilerRuns();
  EXPECT_THAT(kernelsOf(build(source, searching(""))), ElementsAre("without"));
  EXPECT_EQ(compilerRuns(), 1);
  writeHeader("maybe.h", "");
  EXPECT_THAT(kernelsOf(build(source, searching(""))), ElementsAre("with"));
}

TEST_F(Cache, IsNotNeeded) {
  for (const fs::path& place : {fs::path(), folder.write("a file", "") / "cache"}) {
    run.cacheDir = place;
    EXPECT_THAT(kernelsOf(build(kKernel)), ElementsAre("fill"));
  }
}

}  // namespace
}  // namespace wavetank::test
