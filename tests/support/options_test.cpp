#include "support/options.h"

#include <map>

#include "support/helpers.h"

namespace wavetank {
namespace {

Options optionsFrom(const std::map<std::string, std::string>& variables) {
  for (const OptionSpec& spec : optionSpecs()) unsetenv(spec.variable().c_str());
  for (const char* name : {"HSA_XNACK", "XDG_CACHE_HOME", "HOME"}) unsetenv(name);
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  return Options::fromEnvironment();
}

void expectRefused(const std::string& name, const std::string& value, const std::string& message) {
  EXPECT_THAT(([&] { optionsFrom({{name, value}}); }),
              testing::AllOf(test::failsWith(name), test::failsWith(message)))
      << value;
}

TEST(Options, Defaults) {
  const Options options = optionsFrom({{"WAVETANK_ENGINE", ""}});
  EXPECT_EQ(options.engine, EngineChoice::Auto);
  EXPECT_GE(options.threads, 1);
  EXPECT_EQ(options.gpu, "");
  EXPECT_EQ(options.memory, std::nullopt);
  EXPECT_FALSE(options.stats);
  EXPECT_FALSE(options.xnack);
}

TEST(Options, EachVariableSetsItsField) {
  const Options options = optionsFrom({{"WAVETANK_ENGINE", "cpu"},
                                       {"WAVETANK_THREADS", "7"},
                                       {"WAVETANK_GPU", "MI250X"},
                                       {"WAVETANK_STATS", "1"},
                                       {"WAVETANK_CACHE_DIR", "here"},
                                       {"HSA_XNACK", "1"}});
  EXPECT_EQ(options.engine, EngineChoice::Cpu);
  EXPECT_EQ(options.threads, 7);
  EXPECT_EQ(options.gpu, "gfx90a");
  EXPECT_TRUE(options.stats);
  EXPECT_EQ(options.cacheDir, std::filesystem::current_path() / "here");
  EXPECT_TRUE(options.xnack);
}

TEST(Options, SchedulesAndLists) {
  const Options options = optionsFrom({{"WAVETANK_SCHEDULE", "random"},
                                       {"WAVETANK_SEED", "18446744073709551615"},
                                       {"WAVETANK_SOURCE_ROOT", "/a::/b\\:c"}});
  EXPECT_EQ(options.schedule, Schedule::Random);
  EXPECT_EQ(options.seed, UINT64_MAX);
  EXPECT_THAT(options.sourceRoots, testing::ElementsAre("/a", "/b:c"));
  expectRefused("WAVETANK_SCHEDULE", "lazy", "eager, late or random");
  expectRefused("WAVETANK_SEED", "-1", "whole number");
}

TEST(Options, Sizes) {
  const std::map<std::string, uint64_t> sizes = {{"512M", 536870912},   {"64GiB", 68719476736},
                                                 {"1.5gb", 1610612736}, {"2048K", 2097152},
                                                 {"1048577", 1048577},  {"1T", 1099511627776}};
  for (const auto& [text, bytes] : sizes)
    EXPECT_EQ(optionsFrom({{"WAVETANK_MEMORY", text}}).memory, bytes) << text;
}

TEST(Options, CacheFolderFollowsXdg) {
  EXPECT_EQ(optionsFrom({{"XDG_CACHE_HOME", "/x"}, {"HOME", "/h"}}).cacheDir, "/x/wavetank");
  EXPECT_EQ(optionsFrom({{"XDG_CACHE_HOME", "relative"}, {"HOME", "/h"}}).cacheDir, "/h/.cache/wavetank");
  EXPECT_EQ(optionsFrom({}).cacheDir, "");
}

TEST(Options, BadValuesSayWhatWasExpected) {
  expectRefused("WAVETANK_ENGINE", "fast", "expected auto, interp, cpu or nvidia");
  expectRefused("WAVETANK_GPU", "h100", "such as gfx90a");
  expectRefused("WAVETANK_STATS", "maybe", "0 or 1");
  expectRefused("WAVETANK_CACHE_DIR", "/dev/null", "that is a file");
  expectRefused("HSA_XNACK", "2", "0 or 1");
  for (const char* count : {"0", "-1", "4097", "2x", "1.5", "99999999999"}) {
    expectRefused("WAVETANK_THREADS", count, "from 1 to 4096");
  }
  for (const char* size : {"0", "-1G", "G", "12X", "1GiBs", "5T", "nan", "inf", "1000"}) {
    expectRefused("WAVETANK_MEMORY", size, "such as 512M");
  }
}

TEST(Options, NamesOfLayersAndOutputsAreChecked) {
  expectRefused("WAVETANK_LAYER", "kfd", "hip or hsa");
  expectRefused("WAVETANK_REPORT", "a.txt", ".json, .sarif or .html");
  expectRefused("WAVETANK_TIMELINE", "a%q.json", "%r, %p or %%");
}

}  // namespace
}  // namespace wavetank
