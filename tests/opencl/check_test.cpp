// What `wavetank check` says of the programs in cases.cpp, and which platform a program is shown.
#include <gmock/gmock.h>

#include "cli/shell.h"

namespace wavetank::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::Each;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::Not;

struct Case {
  std::string name;
  std::string kind;

  friend std::ostream& operator<<(std::ostream& stream, const Case& item) { return stream << item.name; }
};

// As patterns for the report. The kernels' file was only a string to the runtime.
std::vector<std::string> markedLines(const std::string& name) {
  std::vector<std::string> places;
  for (const auto& [file, shown] :
       {std::pair("/cases.cpp", "cases\\.cpp:"), std::pair("/kernels.cl", "\\.cl:")}) {
    std::ifstream source(std::string(SOURCES) + file);
    int number = 1;
    for (std::string line; std::getline(source, line); ++number) {
      if ((line + " ").find(" " + name + " ", line.find("// BUG")) != std::string::npos)
        places.push_back(shown + std::to_string(number) + "[^0-9]");
    }
  }
  return places;
}

Outcome check(const std::string& arguments) {
  return shell("wavetank check --fail-on warning --cache-dir '" CACHE "' " + arguments);
}

class Bug : public testing::TestWithParam<Case> {};

TEST_P(Bug, IsFoundAtItsLineAndItsFixIsSilent) {
  const auto& [name, kind] = GetParam();
  const std::vector<std::string> places = markedLines(name);
  ASSERT_FALSE(places.empty());
  const auto hipsWords = ContainsRegex("hip[A-Z]|__syncthreads|__shared__");
  for (const std::string start : {"./opencl_cases ", "--schedule late ./opencl_cases "}) {
    const std::string program = start + name;
    const Outcome bug = check(program + " bug");
    EXPECT_THAT(bug, FieldsAre(66, testing::_, AllOf(HasSubstr(": " + kind + ": "), Not(hipsWords))));
    for (const std::string& place : places) EXPECT_THAT(bug.errors, ContainsRegex(place));
    EXPECT_THAT(check(program + " fixed"), FieldsAre(0, "PASS\n", testing::_));
  }
}

INSTANTIATE_TEST_SUITE_P(
    , Bug,
    testing::Values(Case{"overrun", "out-of-bounds"}, Case{"unwritten", "uninitialized-read"},
                    Case{"local-overrun", "out-of-bounds"}, Case{"no-barrier", "lds-race"},
                    Case{"released-argument", "use-after-free"}, Case{"released-twice", "invalid-free"},
                    Case{"released-event", "use-after-free"}, Case{"leak", "leak"},
                    Case{"long-read", "out-of-bounds"}, Case{"argument-size", "invalid-call"},
                    Case{"two-queues", "stream-race"}, Case{"out-of-order", "stream-race"},
                    Case{"marker", "stream-race"}, Case{"blocking-write", "stream-race"},
                    Case{"early-map", "host-race"}, Case{"late-write", "host-race"},
                    Case{"unset-event", "deadlock"}, Case{"sampler", "unsupported"}));

TEST(Printf, SaysWhenItsBufferIsFull) {
  EXPECT_THAT(shell("wavetank run --cache-dir '" CACHE "' ./opencl_cases flood bug | tail -n 1"),
              FieldsAre(0, "PASS\n", HasSubstr("printf output of kernel print is lost: the launch filled")));
}

TEST(Platform, IsTheOnlyOneWhicheverLoaderAsks) {
  const auto isOurs = FieldsAre(0, MatchesRegex("OpenCL 1.2 wavetank [0-9.]+\n"), "");
  const std::vector<Outcome> outcomes{
      shell("wavetank run env OCL_ICD_VENDORS=/etc/OpenCL/vendors ./opencl_cases platforms libOpenCL.so"),
      shell("cp own-loader.so $SCRATCH/libOpenCL-0a1b.so.1.0.0 &&"
            "wavetank run env -u OCL_ICD_VENDORS ./opencl_cases platforms $SCRATCH/libOpenCL-0a1b.so.1.0.0"),
      shell("OCL_ICD_VENDORS=/etc/OpenCL/vendors wavetank run ./opencl_cases platforms ./own-loader.so")};
  EXPECT_THAT(outcomes, Each(isOurs));
}

TEST(Platform, ServesTheSystemsLoaderWithoutTheCommand) {
  EXPECT_THAT(shell("OCL_ICD_VENDORS=$BUILD/lib/wavetank/libwavetank-opencl.so WAVETANK_CACHE_DIR='" CACHE
                    "' ./opencl_cases two-queues fixed"),
              prints("PASS\n"));
}

}  // namespace
}  // namespace wavetank::test
