// Building, compiling and linking with the real compiler.
#include "clc/workshop.h"

namespace wavetank::test {
namespace {

using Build = Workshop;

TEST_F(Build, MakesACodeObjectForEachGpu) {
  for (const std::string gpu : {"gfx803", "gfx900", "gfx906", "gfx908", "gfx90a"}) {
    const Result result =
        build("kernel void root(global float* x) { x[get_global_id(0)] = sqrt(x[0]); }", "", gpu);
    ASSERT_THAT(kernelsOf(result), ElementsAre("root"));
    EXPECT_EQ(result.log, "");
    EXPECT_THAT(clc::identify(result.binary),
                testing::Optional(testing::FieldsAre(clc::BinaryKind::Executable, gpu)));
  }
  EXPECT_THAT(build(kKernel, "", "gfx123"), endsAs(Status::Failure, "do not know gfx123"));
}

TEST_F(Build, NamesArgumentsAndTheLinesOfAString) {
  const Result result = build("\n\nkernel void fill(global ushort* telltale) { telltale[0] = 1; }\n");
  ASSERT_THAT(kernelsOf(result), ElementsAre("fill"));
  EXPECT_THAT(result.binary, AllOf(HasSubstr("telltale"), HasSubstr("ushort*")));
  const isa::CodeObject code(bytesOf(result));
  const std::optional<isa::SourceLine> line = code.lineAt(code.kernels()[0].entryAddress);
  ASSERT_TRUE(line);
  EXPECT_EQ(line->line, 3);
  EXPECT_THAT(contentsOf(line->file), HasSubstr("telltale[0] = 1"));
}

TEST_F(Build, ErrorsAreNoCrashes) {
  for (const auto& [source, message] :
       {std::pair("\nkernel void k() { nothing; }", "source-string.cl:2:"),
        std::pair("#error Stack dump:", "Stack dump:"),
        std::pair("void absent(void); kernel void k() { absent(); }", "absent")}) {
    const Result result = build(source);
    EXPECT_THAT(result, endsAs(Status::Failure, message));
    EXPECT_FALSE(result.incident);
  }
  EXPECT_THAT(build("#warning careful", "-Werror"), endsAs(Status::Failure, "careful"));
  EXPECT_THAT(build(kKernel, "-bogus"), endsAs(Status::InvalidOptions, "-bogus"));
  run.compiler = folder.path() / "gone";
  EXPECT_THAT(build(kKernel), endsAs(Status::NoCompiler, "gone"));
  run.compiler = findExecutable("true");
  EXPECT_THAT(build(kKernel), endsAs(Status::Failure, "wrote no output"));
}

TEST_F(Build, FindsHeadersByQuotedPaths) {
  const fs::path header = folder.write("a b/$(c) it's/name.h", "#define NAME found");
  EXPECT_THAT(kernelsOf(build("#include HEADER\nkernel void NAME() {}",
                              "-DHEADER=\"name.h\" -I\"" + header.parent_path().string() + '"')),
              ElementsAre("found"));
}

TEST_F(Build, OffersOnlyTheTargetsExtensions) {
  const clc::Source source{
      "#if defined cl_khr_fp64 && !defined cl_khr_fp16 && __OPENCL_VERSION__ == 120\nkernel void k() "
      "{}\n#endif"};
  EXPECT_THAT(kernelsOf(clc::build(source, {"gfx900", {"cl_khr_fp64"}}, run)), ElementsAre("k"));
}

TEST_F(Build, KeepsEveryPrintfOrSaysWhyNot) {
  for (const char* options : {"", "-cl-opt-disable"}) {
    const Result result =
        build(R"(kernel void k(int n) { printf("n is %d\n", n); printf("plain"); })", options);
    ASSERT_THAT(kernelsOf(result), ElementsAre("k"));
    EXPECT_THAT(result.binary,
                AllOf(HasSubstr("hidden_printf_buffer"), HasSubstr(":4:n is %d"), HasSubstr(":0:plain")));
  }
  EXPECT_THAT(build(R"(kernel void k(int n) { printf(n ? "a %d" : "b %d", n); })"),
              endsAs(Status::Failure, "format"));
}

TEST_F(Build, LinksObjectsAndLibraries) {
  const clc::Target target{"gfx900"};
  const Result user = clc::compile({"#include \"api/twice.h\"\n#include \"../name.h\"\n"
                                    "kernel void NAME(global float* x) { printf(\"user %f\", twice(*x)); }",
                                    "",
                                    {{"api/twice.h", "float twice(float);"},
                                     {"../name.h", "#define NAME first"},
                                     {"../name.h", "#error second"}}},
                                   target, run);
  const Result helper =
      clc::compile({"float twice(float x) { printf(\"helper\"); return 2 * sin(x); }"}, target, run);
  ASSERT_THAT(user, endsAs(Status::Success, ""));
  const auto link = [&](std::vector<std::string_view> binaries, const char* options = "",
                        const char* gpu = "gfx900") { return clc::link(binaries, options, {gpu}, run); };
  const Result library = link({helper.binary}, "-create-library");
  EXPECT_EQ(clc::identify(user.binary).value().kind, clc::BinaryKind::Object);
  EXPECT_EQ(clc::identify(library.binary).value().kind, clc::BinaryKind::Library);

  const Result program = link({user.binary, library.binary});
  EXPECT_THAT(kernelsOf(program), ElementsAre("first"));
  // Each format has a number of its own, though the modules were compiled apart.
  EXPECT_THAT(program.binary, AllOf(HasSubstr("user %f"), HasSubstr(":0:helper")));
  EXPECT_NE(program.binary.find("1:0:helper") == std::string::npos,
            program.binary.find("1:1:4:user") == std::string::npos);

  EXPECT_THAT(link({user.binary}), endsAs(Status::Failure, "twice"));
  EXPECT_THAT(link({helper.binary, library.binary}), endsAs(Status::Failure, "multiply defined"));
  EXPECT_THAT(link({helper.binary}, "", "gfx90a"), endsAs(Status::Failure, "compiled for gfx900"));
  EXPECT_THAT(link({helper.binary, program.binary}), endsAs(Status::Failure, "input 2 is neither"));
  EXPECT_THAT(link({helper.binary}, "-bogus"), endsAs(Status::InvalidOptions, "-bogus"));

  std::string damaged = helper.binary;
  damaged[damaged.size() / 2] ^= 1;
  for (const std::string& binary :
       {damaged, helper.binary.substr(0, 80), program.binary.substr(0, 200), std::string()})
    EXPECT_FALSE(clc::identify(binary));
}

TEST_F(Build, RefusesAHeaderThatNamesNoFileOfItsOwn) {
  const fs::path outside = folder.path() / "outside.h";
  EXPECT_THAT(clc::compile({kKernel, "", {{outside, "text"}}}, {"gfx900"}, run),
              endsAs(Status::Failure, "relative path"));
  EXPECT_FALSE(exists(outside));
}

}  // namespace
}  // namespace wavetank::test
