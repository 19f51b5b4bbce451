// `check` and `report`: exit statuses, and reports that outlive the program. See emitter.cpp.
#include <csignal>

#include "cli/shell.h"
#include "report/views.h"

namespace wavetank::test {
namespace {

using testing::_;
using testing::AllOf;
using testing::EndsWith;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;

// "out-of-bounds 2, leak 1" for a report after the script.
std::string findingsAfter(const std::string& script, const std::string& name = "r.json") {
  std::string list;
  const report::Report written = report::parseReport(inScratch(script + "; cat " + name).output);
  for (const report::Finding& finding : written.findings)
    list += (list.empty() ? "" : ", ") + finding.kind + " " + std::to_string(finding.count);
  return list;
}

auto endsWith(int status, const std::string& summary) {
  return FieldsAre(status, _, EndsWith(summary + "\n"));
}

TEST(Check, ACleanRunEndsAsTheProgramDoes) {
  EXPECT_THAT(inScratch("wavetank check emitter kernel exit"),
              FieldsAre(3, "", "wavetank: no findings in 1 kernel and 0 copies\n"));
  EXPECT_EQ(inScratch("exec wavetank check emitter abort").status, -SIGABRT);
  EXPECT_THAT(inScratch("echo text | wavetank check cat; ls"), FieldsAre(0, "text\n", _));
  EXPECT_THAT(inScratch("wavetank check ./absent"), FieldsAre(127, "", Not(HasSubstr("no findings"))));
  EXPECT_EQ(findingsAfter("wavetank check --report r.json true"), "");
  EXPECT_THAT(inScratch("wavetank run --report r.sarif emitter overrun; ls"), prints("r.sarif\n"));
}

TEST(Check, AFindingThatFoldsByItsMessageIsDescribedOnce) {
  EXPECT_THAT(inScratch("wavetank check emitter lack"), FieldsAre(66, "described\n", _));
}

TEST(Check, AnErrorGives66AndAReportHoweverTheProgramEnds) {
  for (const std::string ending : {"", "abort", "exit", "kill", "fork"}) {
    const std::string command =
        "wavetank check --report r.json emitter overrun overrun-elsewhere overrun " + ending;
    EXPECT_THAT(inScratch(command), endsWith(66, "1 error in 0 kernels and 0 copies")) << ending;
    EXPECT_EQ(findingsAfter(command), "out-of-bounds 3") << ending;
  }
}

TEST(Check, TheReportSurvivesAKillOfTheCommand) {
  EXPECT_EQ(findingsAfter("wavetank check --report r.json emitter overrun kill-command pause"),
            "out-of-bounds 1");
}

TEST(Check, SignalsReachTheProgram) {
  EXPECT_THAT(inScratch(R"(mkfifo ready
    wavetank check sh -c 'trap "exit 7" TERM; echo >ready; while sleep 0.05; do :; done' &
    read line <ready; kill $!; wait $!)"),
              FieldsAre(7, "", _));
}

TEST(Check, ChildrenCountEvenIfTheirOutputIsHidden) {
  const std::string command =
      "wavetank check --report r.json sh -c 'cd /; emitter overrun fork overrun leak 2>/dev/null; true'";
  EXPECT_THAT(inScratch(command), FieldsAre(66, "", HasSubstr("one too far")));
  EXPECT_EQ(findingsAfter(command), "out-of-bounds 2, leak 1");
  EXPECT_EQ(findingsAfter("wavetank check --report r.json wavetank check emitter overrun"),
            "out-of-bounds 1");
}

TEST(Check, NamesTakeTheRankAndProcess) {
  EXPECT_EQ(
      findingsAfter("wavetank check --report out/%r.json sh -c 'PMI_RANK=3 emitter leak; emitter overrun'",
                    "out/3.json"),
      "leak 1");
  EXPECT_EQ(findingsAfter("wavetank check --report a:%%%p.sarif sh -c 'echo $$ >id; exec emitter leak'",
                          "a:%$(cat id).sarif"),
            "leak 1");
}

TEST(Check, CommandsThatShareAFileKeepEachOthersFindings) {
  for (const std::string name : {"r.json", "r.sarif"}) {
    const std::string define = "check='wavetank check --report " + name + "'; ";
    EXPECT_EQ(
        findingsAfter(
            define + "SLURM_PROCID=0 $check emitter leak; SLURM_PROCID=1 $check emitter leak overrun", name),
        "leak 2, out-of-bounds 1");
    EXPECT_EQ(
        findingsAfter(define + "mkfifo a b; $check sh -c 'emitter leak; echo >a; read x <b' & read x <a; "
                               "$check emitter overrun; echo >b; wait",
                      name),
        "out-of-bounds 1, leak 1");
  }
}

TEST(Check, ALaterRunReplacesTheReport) {
  EXPECT_EQ(findingsAfter("for bug in overrun leak; do wavetank check --report r.json emitter $bug; done"),
            "leak 1");
  EXPECT_EQ(findingsAfter("for bug in overrun leak; do for rank in 0 1; do "
                          "PMI_RANK=$rank wavetank check --report r.json emitter $bug; done; done"),
            "leak 2");
}

TEST(Check, OptionsDecideWhatFails) {
  EXPECT_THAT(inScratch("wavetank check emitter leak"), endsWith(0, "1 warning in 0 kernels and 0 copies"));
  EXPECT_EQ(inScratch("wavetank check --fail-on warning emitter leak").status, 66);
  EXPECT_EQ(inScratch("WAVETANK_ERROR_EXITCODE=9 wavetank check emitter overrun abort").status, 9);
  EXPECT_EQ(findingsAfter("wavetank check --checks -leak --checks -invalid-free --report r.json emitter leak "
                          "free-twice overrun"),
            "out-of-bounds 1");
  EXPECT_THAT(inScratch("wavetank check --halt emitter leak print overrun print"),
              FieldsAre(66, "went on\n", _));
  EXPECT_THAT(inScratch("wavetank check emitter note note"),
              FieldsAre(0, "",
                        "wavetank: note: reduced coverage: a page was not watched\n"
                        "wavetank: no findings in 0 kernels and 0 copies; coverage was reduced\n"));
}

TEST(Check, SuppressionsAndBaselinesLeaveOnlyWhatIsNew) {
  EXPECT_THAT(inScratch("echo '*:overrun' | wavetank check --suppress /dev/stdin emitter overrun"),
              FieldsAre(0, "", "wavetank: no findings in 0 kernels and 0 copies; 1 suppressed\n"));
  const std::string record = "wavetank check --report old.json emitter overrun; ";
  EXPECT_THAT(inScratch(record + "wavetank check --baseline old.json emitter overrun"),
              endsWith(0, "; 1 in the baseline"));
  EXPECT_EQ(
      findingsAfter(record + "wavetank check --baseline old.json --report r.json emitter overrun free-twice"),
      "invalid-free 1");
}

TEST(Check, BadOptionsAreRefusedBeforeTheProgramStarts) {
  const std::map<std::string, std::string> messages = {
      {"--report r.txt", ".json, .sarif or .html"},
      {"--report %q.json", "%r, %p or %%"},
      {"--report bad/r.json", "cannot write"},
      {"--checks races", "'races' is not a kind"},
      {"--suppress absent", "absent: No such file"},
      {"--suppress bad", "bad:2: expected kind:pattern"},
      {"--baseline bad", "bad: it is not valid JSON"},
      {"--baseline r.json --report r.json", "would overwrite the baseline"},
      {"--source-root absent", "not a folder"},
      {"--error-exitcode 256", "0 to 255"},
      {"--fail-on leak", "error or warning"}};
  for (const auto& [options, message] : messages) {
    EXPECT_THAT(
        inScratch("printf '\\nmain' >bad; touch r.json; wavetank check " + options + " emitter print"),
        refuses(125, message));
  }
}

TEST(Check, ColoursOnlyATerminal) {
  const std::string command = "TERM=xterm script -qc 'wavetank check emitter overrun' /dev/null";
  EXPECT_THAT(inScratch("NO_COLOR= " + command).output, HasSubstr("\033[1;31merror"));
  EXPECT_THAT(inScratch("NO_COLOR=1 " + command).output, AllOf(HasSubstr("error"), Not(HasSubstr("\033"))));
}

TEST(Report, MergesAndConverts) {
  const std::string record =
      "(wavetank check --report a.json emitter overrun; wavetank check --report b.json emitter overrun leak) "
      "2>/dev/null; ";
  EXPECT_EQ(findingsAfter(record + "wavetank report --output r.sarif a.json b.json", "r.sarif"),
            "out-of-bounds 2, leak 1");
  EXPECT_THAT(inScratch(record + "wavetank report a.json b.json"),
              FieldsAre(0, HasSubstr("one too far (2 times)"), ""));
  const std::string damaged =
      record + "head -c 99 a.json >cut.json; wavetank report --output r.json cut.json b.json";
  EXPECT_THAT(inScratch(damaged), refuses(125, "cut.json"));
  EXPECT_EQ(findingsAfter(damaged), "out-of-bounds 1, leak 1");
  EXPECT_THAT(inScratch("truncate -s 257M big.json; wavetank report big.json"),
              refuses(125, "limit of 256 MiB"));
}

std::map<std::string, report::Location> locationsIn(const std::string& arguments) {
  const report::Report report =
      report::parseReport(inScratch("wavetank check --report r.json " + arguments + "; cat r.json").output);
  std::map<std::string, report::Location> byRole;
  for (const report::Location& location : report.findings.at(0).locations) byRole[location.role] = location;
  return byRole;
}

auto isAt(const std::string& function, const std::string& mark) {
  std::ifstream source(TRACED_SOURCE);
  uint32_t number = 1;
  for (std::string line; std::getline(source, line) && !line.ends_with("LINE:" + mark);) ++number;
  return FieldsAre(function, EndsWith("traced.hip"), number, _, _, _);
}

TEST(Check, LocationsAreInTheUsersOwnCode) {
  for (const std::string program : {"traced-O0", "traced-O2"}) {
    SCOPED_TRACE(program);
    const auto locations = locationsIn(program);
    EXPECT_THAT(locations.at("access").frame, isAt("physics::store", "access"));
    EXPECT_THAT(locations.at("access").stack.back(), isAt("physics::scatter<int>", "caller"));
    EXPECT_THAT(locations.at("launch").stack, testing::ElementsAre(isAt("main", "launch")));
    EXPECT_THAT(locations.at("allocated").frame, isAt("main", "allocated"));
  }
  EXPECT_THAT(locationsIn("--source-root /usr/include traced-O2").at("access").frame.file,
              HasSubstr("include/hip/"));
}

TEST(Check, WithoutDebugInformationAPlaceIsASymbolAndOffset) {
  EXPECT_THAT(
      inScratch("wavetank check traced-plain"),
      FieldsAre(66, "",
                AllOf(HasSubstr("physics::scatter<int>+0x"), HasSubstr("main+0x"), HasSubstr("add -g"))));
}

}  // namespace
}  // namespace wavetank::test
