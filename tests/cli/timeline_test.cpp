// --timeline, read back as a viewer would. See pictured.hip.
#include <nlohmann/json.hpp>

#include "cli/shell.h"

namespace wavetank::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsSupersetOf;
using testing::SizeIs;

class Timeline {
 public:
  // The one in t.json after the script.
  explicit Timeline(const std::string& script)
      : events_(
            nlohmann::json::parse(inScratch("(" + script + ") >&2; cat t.json").output).at("traceEvents")) {}

  std::vector<nlohmann::json> with(const char* field, const std::string& value) const {
    std::vector<nlohmann::json> found;
    for (const nlohmann::json& event : events_)
      if (event.value(field, "") == value) found.push_back(event);
    return found;
  }

  std::vector<std::string> processes() const {
    std::vector<std::string> names;
    for (const nlohmann::json& event : with("name", "process_name")) names.push_back(event["args"]["name"]);
    return names;
  }

  // "ROW/SLICE -> ROW/SLICE" for each.
  std::vector<std::string> arrows() const {
    std::map<std::string, nlohmann::json> tails;
    for (const nlohmann::json& tail : with("ph", "s"))
      EXPECT_TRUE(tails.emplace(tail["cat"].dump() + tail["id"].dump(), tail).second) << tail;
    std::vector<std::string> all;
    for (const nlohmann::json& head : with("ph", "f")) {
      const nlohmann::json& tail = tails.at(head["cat"].dump() + head["id"].dump());
      EXPECT_LE(tail["ts"], head["ts"]);
      all.push_back(placeOf(tail) + " -> " + placeOf(head));
    }
    return all;
  }

 private:
  std::string placeOf(const nlohmann::json& event) const {
    std::string row = "?";
    std::string innermost = "?";
    for (const nlohmann::json& other : events_) {
      if (other["pid"] != event["pid"] || other["tid"] != event["tid"]) continue;
      if (other["name"] == "thread_name") row = other["args"]["name"];
      const double into = event["ts"].get<double>() - other["ts"].get<double>();
      if (other["ph"] == "X" && into >= 0 && into <= other["dur"]) innermost = other["name"];
    }
    return row + "/" + innermost;
  }

  nlohmann::json events_;
};

TEST(Timeline, ShowsCallsCommandsAndWhatEachFollows) {
  const std::string first = "GPU 0: stream 1 (non-blocking)/";
  const std::string second = "GPU 0: stream 2 (non-blocking)/";
  const std::vector<std::string> arrows = {
      "main thread/hipLaunchKernel -> " + first + "void produce<script>(int*)",
      first + "hipEventRecord -> " + second + "hipStreamWaitEvent",
      "host thread/hipMemcpyAsync -> " + second + "copy GPU 0 to GPU 0",
      second + "callback -> main thread/wait"};
  for (const std::string command : {"run", "check", "run --schedule late", "run --engine cpu"}) {
    SCOPED_TRACE(command);
    const Timeline timeline("wavetank " + command + " --timeline t.json sh -c 'cd /; pictured'");
    EXPECT_THAT(timeline.arrows(), IsSupersetOf(arrows));
    const nlohmann::json launch = timeline.with("cat", "kernel").at(0)["args"];
    EXPECT_EQ(launch["grid"], "2 x 1 x 1");
    EXPECT_EQ(launch["block"], "64 x 1 x 1");
    EXPECT_EQ(timeline.with("cat", "fill").at(0)["args"]["bytes"], 512);
    EXPECT_THAT(timeline.with("ph", "B"), SizeIs(0));
  }
}

TEST(Timeline, IsWholeHoweverTheProgramEnds) {
  for (const std::string ending : {"abort", "_exit", "kill"}) {
    const Timeline timeline("wavetank run --timeline t.json pictured " + ending);
    EXPECT_EQ(timeline.with("cat", "kernel").at(0)["ph"], "X") << ending;
    EXPECT_EQ(timeline.with("cat", "callback").at(0)["ph"], "B") << ending;
  }
}

TEST(Timeline, ProcessesShareAFile) {
  const Timeline timeline(
      "wavetank run --timeline t.json sh -c 'pictured many & pictured many; wait; pictured many'");
  EXPECT_THAT(timeline.processes(), SizeIs(3));
  EXPECT_THAT(timeline.with("cat", "fill"), SizeIs(1500));
}

TEST(Timeline, RanksShareAFileAndALaterRunReplacesIt) {
  const auto rank = [](int number) {
    return "PMI_RANK=" + std::to_string(number) + " wavetank run --timeline t.json pictured; ";
  };
  EXPECT_THAT(Timeline(rank(0) + rank(1)).processes(),
              ElementsAre(testing::StartsWith("pictured, rank 0"), testing::StartsWith("pictured, rank 1")));
  EXPECT_THAT(Timeline(rank(0) + rank(1) + rank(0)).processes(), SizeIs(1));
  EXPECT_THAT(Timeline(rank(0) + "wavetank run --timeline t.json true").processes(), SizeIs(0));
}

TEST(Timeline, NamesTakeTheRankAndTheProcess) {
  EXPECT_THAT(
      inScratch(R"(PMI_RANK=5 wavetank run --timeline new/%r-%p.json sh -c 'echo $$ >pid; exec pictured'
    grep -c '"kernel"' "new/5-$(cat pid).json")"),
      prints("1\n"));
}

TEST(Timeline, ABadNameStopsTheCommand) {
  EXPECT_THAT(inScratch("wavetank run --timeline . echo ran"), refuses(125, "not a regular file"));
  EXPECT_THAT(inScratch("wavetank check --timeline /proc/no/t.json echo ran"),
              refuses(125, "/proc/no/t.json"));
  EXPECT_THAT(inScratch("wavetank check --timeline t.json --report t.json true"), refuses(125, "both name"));
}

TEST(Timeline, AFullDiskEndsItButNotTheProgram) {
  const std::string script = "trap '' XFSZ; ulimit -f 250; wavetank run --timeline t.json pictured many";
  EXPECT_THAT(inScratch(script), testing::FieldsAre(0, "", testing::HasSubstr("the timeline ends here")));
  EXPECT_THAT(Timeline(script).processes(), Contains("pictured"));
}

}  // namespace
}  // namespace wavetank::test
