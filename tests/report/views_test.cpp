#include "report/views.h"

#include <nlohmann/json.hpp>

#include "report/samples.h"
#include "support/files.h"

namespace wavetank::report {
namespace {

using nlohmann::json;
using test::failsWith;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(Json, TheVersion1ReportIsReadAndWrittenWithoutLoss) {
  EXPECT_EQ(json::parse(toJson(sampleReport())),
            json::parse(readFile(FIXTURES "/version-1.json", kMaxReportBytes)));
}

TEST(Json, KindsAndFieldsOfLaterReleasesAreNoError) {
  const Report report = parseReport(
      "\xef\xbb\xbf"
      R"({"version": 1, "new": 1, "findings": [{"kind": "novel", "severity": "advice"}]})");
  EXPECT_THAT(toText(report.findings.at(0), {}), HasSubstr("advice: novel"));
}

TEST(Json, DamageIsNamed) {
  const std::map<std::string, std::string> messages = {
      {"", "empty"},
      {"[]", "should be an object"},
      {R"({"version": 1, "findings": [)", "not valid JSON"},
      {R"({"version": 2, "findings": []})", "version 2"},
      {R"({"version": 1, "targets": []})", "findings is missing"},
      {R"({"version": 1, "findings": [{"kind": "leak", "severity": "bad"}]})", "findings[0].severity"},
      {R"({"version": 1, "findings": [{"kind": "leak", "severity": "error", "count": -1}]})",
       "findings[0].count"},
      {R"({"version": "2.1.0", "runs": [{}]})", "wavetank did not write"},
      {std::string(1000000, '['), "limit of 64 levels"}};
  for (const auto& entry : messages) EXPECT_THAT([&] { parseReport(entry.first); }, failsWith(entry.second));
}

TEST(Text, ShowsEveryPart) {
  EXPECT_EQ(
      toText(sampleError(), {.folder = "/src"}),
      "wavetank: error: use-after-free: a kernel writes 4 bytes of a 4000-byte device allocation that was "
      "freed (3 times)\n"
      "  access     a store, at md.hip:21 in Queue::flush\n"
      "               through /usr/include/hip/atomic.h:7 in atomicAdd\n"
      "               inlined at md.hip:30 in step<float>\n"
      "  freed      md.hip:48 in main\n"
      "  kernel     void step<float>(float*)\n"
      "  work-item  thread (63, 1, 0) of block (2, 0, 0)\n"
      "  memory     bytes 0-3 of 4000 on GPU 0\n"
      "  hint       wait for the kernel before the free\n");
  EXPECT_THAT(toText(sampleLeak(), {}), AllOf(HasSubstr("make_table+0x1a"), HasSubstr("add -g")));
  EXPECT_EQ(summaryText(sampleReport(), {}),
            "wavetank: 1 error and 1 warning in 3 kernels and 1 copy; 2 suppressed; coverage was reduced\n");
}

TEST(Views, UsersTextStaysText) {
  Report report = sampleReport();
  report.findings[0].locations[0].frame.file = "/src/a \"b\"\033[2J\n\xff#\xc3\xa9.hip";
  EXPECT_THAT(toText(report.findings[0], {}),
              AllOf(HasSubstr("a \"b\"\\x1b[2J\\x0a\\xff#\xc3\xa9.hip"), Not(HasSubstr("\033"))));
  EXPECT_EQ(json::parse(toJson(report)).at("/findings/0/locations/0/file"_json_pointer),
            "/src/a \"b\"\033[2J\n\xef\xbf\xbd#\xc3\xa9.hip");
  EXPECT_THAT(toSarif(report, "/src"), HasSubstr("\"a%20%22b%22%1B%5B2J%0A%FF%23%C3%A9.hip\""));
}

TEST(Sarif, HasRulesResultsAndStacks) {
  const std::string text = toSarif(sampleReport(), "/src");
  const json run = json::parse(text).at("runs").at(0);
  const std::map<std::string, json> values = {
      {"/tool/driver/name", "wavetank"},
      {"/tool/driver/rules/1/id", "leak"},
      {"/originalUriBaseIds/SRCROOT/uri", "file:///src/"},
      {"/results/0/ruleId", "use-after-free"},
      {"/results/0/occurrenceCount", 3},
      {"/results/0/locations/0/physicalLocation/artifactLocation/uri", "md.hip"},
      {"/results/0/locations/0/physicalLocation/region/startLine", 21},
      {"/results/0/relatedLocations/0/physicalLocation/region/startLine", 48},
      {"/results/0/stacks/0/frames/0/location/physicalLocation/artifactLocation/uri",
       "file:///usr/include/hip/atomic.h"},
      {"/results/1/ruleIndex", 1},
      {"/results/1/level", "warning"}};
  for (const auto& [pointer, value] : values)
    EXPECT_EQ(run.at(json::json_pointer(pointer)), value) << pointer;
  EXPECT_FALSE(run.contains("/results/1/locations/0/physicalLocation/region"_json_pointer));
  EXPECT_EQ(toJson(parseReport(text)), toJson(sampleReport()));
}

TEST(Sarif, GivesEveryResultAFile) {
  const Location inKernel{.frame = {.function = "step", .module = "GPU code"}};
  const Location launch{.frame = {.file = "/src/md.cpp", .line = 7}};
  const Report report{.findings = {{.locations = {inKernel, launch}}, {.locations = {inKernel}}, {}}};
  const json results = json::parse(toSarif(report, "/src")).at("/runs/0/results"_json_pointer);
  std::vector<std::string> files;
  for (const json& result : results)
    files.push_back(result.at("/locations/0/physicalLocation/artifactLocation/uri"_json_pointer));
  EXPECT_THAT(files, testing::ElementsAre("md.cpp", ".", "."));
}

}  // namespace
}  // namespace wavetank::report
