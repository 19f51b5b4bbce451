// The options of builds and links.
#include "clc/build_options.h"
#include "clc/workshop.h"

namespace wavetank::test {
namespace {

TEST(BuildOptions, QuotesGroupPathsAndStayInMacros) {
  EXPECT_THAT(clc::splitOptions(" -I\"/a b\"\t-I '/c d'\n-I/e\\ f -I/o'brien \"-DT=unsigned int\" "),
              ElementsAre("-I/a b", "-I", "/c d", "-I/e f", "-I/o'brien", "-DT=unsigned int"));
  EXPECT_THAT(clc::splitOptions(R"(-DA="x y" -D B="z" -DC=\"w\" -DD='c' -DE="\"\n" -D "F=1 + 2")"),
              ElementsAre(R"(-DA="x y")", "-D", R"(B="z")", R"(-DC="w")", "-DD='c'", R"(-DE="\"\n")", "-D",
                          "F=1 + 2"));
}

TEST(BuildOptions, AreSortedByWhatTheyAffect) {
  const clc::BuildOptions options = clc::parseBuildOptions(
      "-I inc/ -I/abs -D A=1 -Werror -cl-std=CL1.1 -cl-fast-relaxed-math -cl-opt-disable", "/project");
  EXPECT_THAT(options.includeFolders, ElementsAre("/project/inc", "/abs"));
  EXPECT_THAT(options.others, ElementsAre("-DA=1", "-Werror", "-cl-fast-relaxed-math"));
  EXPECT_EQ(options.standard, "CL1.1");
  EXPECT_THAT(options.code.arguments(),
              ElementsAre("-O0", "-cl-finite-math-only", "-cl-unsafe-math-optimizations"));
}

TEST(BuildOptions, AreRefusedByName) {
  for (const std::string bad : {"-cl-nv-verbose", "-I", "-D=1", "-cl-std=CL0.9", "-create-library", "-Xclang",
                                "-Wl,-s", "@file", "-I\"open"})
    EXPECT_THAT([&] { clc::parseBuildOptions(bad, "/"); }, failsWith("'" + bad + "'"));
  EXPECT_TRUE(clc::createsLibrary("-enable-link-options -create-library"));
  EXPECT_FALSE(clc::createsLibrary("-cl-fast-relaxed-math"));
  EXPECT_THAT([] { clc::createsLibrary("-enable-link-options"); }, failsWith("needs -create-library"));
  EXPECT_THAT([] { clc::createsLibrary("-DA"); }, failsWith("'-DA'"));
}

TEST(BuildOptions, LinkedModulesShareOnlyTheLibertiesOfAll) {
  const auto code = [](const char* text) { return clc::parseBuildOptions(text, "/").code; };
  EXPECT_THAT(code("-O0 -cl-fast-relaxed-math").with(code("-O2 -cl-finite-math-only")).arguments(),
              ElementsAre("-O2", "-cl-finite-math-only"));
}

}  // namespace
}  // namespace wavetank::test
