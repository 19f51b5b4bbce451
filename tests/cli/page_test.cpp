// The HTML report, in a browser. Starting one is slow, so ctest runs all of these in one process.
#include "cli/browser.h"
#include "cli/shell.h"
#include "report/files.h"
#include "support/files.h"

namespace wavetank::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Page : public testing::Test {
 protected:
  static void SetUpTestSuite() { browser = std::make_unique<Browser>(); }
  static void TearDownTestSuite() { browser.reset(); }
  void TearDown() override { EXPECT_THAT(browser->troubles(), IsEmpty()); }

  void open(const report::Report& report, const std::string& fragment = "") {
    const std::filesystem::path page = folder.path() / (std::to_string(++pages) + ".html");
    writeReport(page, report, "/src");
    browser->open(page, fragment);
  }

  // The page that the script leaves in r.html.
  void openAfter(const std::string& script) {
    browser->open(folder.write("r.html", inScratch(script + "; cat r.html").output));
  }

  static std::string text(const std::string& selector) { return browser->texts(selector).at(0); }

  static inline std::unique_ptr<Browser> browser;
  TemporaryFolder folder;
  int pages = 0;
};

report::Report storedReport() { return report::readReport(STORED_REPORT); }

report::Location locationAt(const std::string& role, const std::string& label, uint32_t line) {
  return {role, label, {"main", "/src/app.hip", line}};
}

TEST_F(Page, ShowsARaceWhoseNamesLookLikeMarkup) {
  openAfter("wavetank check --report r.html pictured race");
  EXPECT_EQ(text("#summary"), "1 error in 1 kernel and 1 copy");
  EXPECT_THAT(text("#finding h2"), HasSubstr(" writes bytes 0-511 of a 512-byte device allocation"));
  EXPECT_THAT(browser->texts(".lane"), ElementsAre("stream 1 non-blocking", "stream 2 non-blocking"));
  EXPECT_THAT(browser->texts(".step .what"),
              ElementsAre("kernel void produce<script>(int*) writes", "hipMemcpyAsync reads"));
  EXPECT_THAT(text(".edge"), AllOf(HasSubstr("Missing edge"), HasSubstr("bytes 0-511")));
  EXPECT_THAT(text(".place"), HasSubstr("<img src=x onerror=alert(1)>/pictured.hip:15"));
  EXPECT_THAT(text(".here"), HasSubstr("= 1; // </script><!-- <b>LINE:produce</b>"));
  EXPECT_EQ(browser->value("document.querySelectorAll('img, b').length + '/' + document.scripts.length"),
            "0/3");
}

// The page reads the checker's own wording, so a change to that must fail here.
TEST_F(Page, DrawsTheCheckersOtherRaces) {
  openAfter("wavetank check --checks global-race,host-race --report r.html pictured other-races");
  const auto isWave = testing::ContainsRegex("^(wave|work-item) .* group \\([01], 0, 0\\)$");
  EXPECT_THAT(browser->texts(".lane"), ElementsAre(isWave, isWave));
  EXPECT_THAT(browser->texts(".step .what"), ElementsAre("store", "store"));
  browser->press("ArrowDown");
  EXPECT_THAT(browser->texts(".lane"), ElementsAre("the host", "the null stream"));
  EXPECT_THAT(browser->texts(".step .what"), ElementsAre("the host reads", "kernel clash(int*) writes"));
}

TEST_F(Page, EveryTextStaysText) {
  const std::string markup = "</script><img src=x onerror=alert(1)>\"'&amp;";
  const report::Frame frame{markup, markup, 0, false, markup};
  open({.findings = {{markup + "-race",
                      report::Severity::Error,
                      1,
                      markup + "\n\xe2\x80\xae\xff",
                      {{"access", markup + " on " + markup, frame, "", {frame, frame}},
                       {markup, markup, frame}},
                      markup,
                      {},
                      {{markup, markup}},
                      markup,
                      markup,
                      {{0}, {markup}}},
                     {.kind = "constructor", .locations = {{.frame = {"", "__proto__", 1}}}}},
        .notes = {markup}});
  EXPECT_EQ(text("#finding h2"), markup + "\\x0a\\u202e\xef\xbf\xbd");
  EXPECT_EQ(text(".lane"), markup);
  EXPECT_EQ(browser->value("document.images.length"), 0);
  browser->press("j");
  EXPECT_EQ(text(".about"), "error constructor");
}

TEST_F(Page, AStoredReportOpensWhole) {
  open(storedReport());
  EXPECT_EQ(text("#summary"), "1 error and 1 warning in 3 kernels and 1 copy \xc2\xb7 2 suppressed");
  browser->click("#notes summary");
  EXPECT_THAT(browser->texts("#notes li"), storedReport().notes);
  browser->click(".stack summary");
  EXPECT_THAT(browser->texts(".stack li"),
              ElementsAre("/usr/include/hip/atomic.h:7 in atomicAdd inlined",
                          "md.hip:21 in Queue::flush inlined", "md.hip:30 in step<float>"));
  for (const char* part : {"3 times", "thread (63, 1, 0) of block (2, 0, 0)", "bytes 0-3 of 4000 on GPU 0",
                           "wait for the kernel before the free", "md.hip:48 in main", "was not at hand"})
    EXPECT_THAT(text("#finding"), HasSubstr(part));
  browser->click(".row.warning");
  EXPECT_THAT(text("#finding"), AllOf(HasSubstr("make_table+0x1a"), HasSubstr("add -g")));
}

TEST_F(Page, DrawsEachSortOfRace) {
  struct Race {
    std::string kind, message, access, conflict;
    std::vector<std::string> lanes, steps;
  };
  const std::vector<Race> races = {{"stream-race",
                                    "",
                                    "kernel a() on queue 1 writes",
                                    "kernel b() on queue 1 reads",
                                    {"queue 1"},
                                    {"kernel a() writes", "kernel b() reads"}},
                                   {"stream-race",
                                    "",
                                    "hipMemset on a branch of a graph on stream 1 writes",
                                    "",
                                    {"a branch of a graph on stream 1", "another queue"},
                                    {"hipMemset writes", "main"}},
                                   {"host-race",
                                    "memcpy reads ..., which writes them",
                                    "memcpy reads",
                                    "hipMemcpyAsync on the null stream",
                                    {"the host", "the null stream"},
                                    {"memcpy reads", "hipMemcpyAsync writes"}},
                                   {"lds-race",
                                    "",
                                    "store by work-item (1, 0, 0) of group (2, 0, 0)",
                                    "load by wave 3 of group (2, 0, 0)",
                                    {"work-item (1, 0, 0) group (2, 0, 0)", "wave 3 group (2, 0, 0)"},
                                    {"store", "load"}},
                                   {"host-race",
                                    "the host reads ..., with no release fence of system scope between them",
                                    "",
                                    "kernel a() on queue 1 writes",
                                    {"queue 1", "the host"},
                                    {"kernel a() writes", "main reads"}},
                                   {"global-race",
                                    "",
                                    "new words on a store",
                                    "",
                                    {"one wave", "another wave"},
                                    {"new words on a store", "main"}},
                                   {"needless-sync", "", "hipDeviceSynchronize", "", {}, {}}};
  report::Report report;
  for (const Race& race : races) {
    report.findings.push_back(
        {.kind = race.kind,
         .message = race.message,
         .locations = {locationAt("access", race.access, 1), locationAt("conflict", race.conflict, 2)}});
  }
  open(report);
  for (const Race& race : races) {
    EXPECT_EQ(browser->texts(".lane"), race.lanes);
    EXPECT_EQ(browser->texts(".step .what"), race.steps);
    browser->press("ArrowDown");
  }
}

TEST_F(Page, ShowsOnlySourceThatStillFits) {
  const std::string source = folder.write("app.hip", "one\r\ntwo\r\n");
  const std::string secret = folder.write("id_key", "private words\n");
  open({.findings = {{.kind = "leak",
                      .locations = {{.frame = {"", source, 2}},
                                    {.frame = {"", source, 2}, .lineHash = "another"},
                                    {.frame = {"", source, 3}},
                                    {.frame = {"", secret, 1}}}}}});
  EXPECT_THAT(browser->texts(".line"), ElementsAre("one", "two"));
  EXPECT_THAT(browser->texts(".aside"), ElementsAre(HasSubstr("may be newer"), HasSubstr("has changed"),
                                                    HasSubstr("has changed"), HasSubstr("not at hand")));
  EXPECT_THAT(readFile(folder.path() / "1.html", 1 << 20), testing::Not(HasSubstr("private words")));
}

TEST_F(Page, RanksShareOneAndItCanBeReadAgain) {
  openAfter(R"(export PMI_SIZE=3; PMI_RANK=0 wavetank check --report all.html emitter overrun leak
    PMI_RANK=1 wavetank check --report all.html emitter overrun
    PMI_RANK=2 wavetank check --report two.json emitter free-twice
    wavetank report --output r.html all.html two.json)");
  EXPECT_THAT(browser->texts(".row .kind"), ElementsAre("out-of-bounds", "invalid-free", "leak"));
  EXPECT_THAT(browser->texts("dd"), Contains("0-1 of 3"));
  browser->value("document.getElementById('rank').focus()");
  browser->press("End");
  EXPECT_THAT(browser->texts(".row .kind"), ElementsAre("invalid-free"));
}

report::Report tenThousandFindings() {
  report::Report report;
  for (uint32_t number = 0; number < 10'000; ++number) {
    const bool isLeak = number % 10 == 0;
    report.findings.push_back({.kind = isLeak ? "leak" : "out-of-bounds",
                               .severity = isLeak ? report::Severity::Warning : report::Severity::Error,
                               .message = "Number " + std::to_string(number) + ".",
                               .locations = {locationAt("access", "", number + 1)},
                               .ranks = {{number % 4}}});
  }
  return report;
}

TEST_F(Page, FiltersTenThousandFindingsByKeyboard) {
  open(tenThousandFindings());
  EXPECT_EQ(text("#shown"), "10,000 findings");
  browser->press("End");
  EXPECT_EQ(text("#finding h2"), "Number 9990.");
  EXPECT_THAT(text(".row[aria-selected=true]"), HasSubstr("Number 9990."));
  EXPECT_LT(browser->value("document.querySelectorAll('*').length"), 500);

  browser->press("/");
  browser->type("NUMBER app.hip:777");
  EXPECT_EQ(text("#shown"), "11 of 10,000 findings");
  browser->press("Tab");
  browser->press("Enter");  // errors go
  EXPECT_THAT(browser->texts(".row p"), ElementsAre("Number 7770."));
  browser->press("Tab");
  browser->press("Tab");
  browser->press("End");  // the last kind, whose findings are errors
  EXPECT_THAT(browser->texts("#no-match, .row, #finding h2"),
              ElementsAre("No finding matches these filters."));
  EXPECT_EQ(browser->value("location.hash"), "#text=NUMBER+app.hip%3A777&kind=out-of-bounds&hide=error");
  browser->click("#clear");
  EXPECT_EQ(text("#shown"), "10,000 findings");

  browser->value(
      "new Promise((done) => { onhashchange = done; location.hash = 'kind=leak&rank=2&finding=31'; })");
  EXPECT_EQ(text("#shown"), "500 of 10,000 findings");
  EXPECT_EQ(text("#finding h2"), "Number 30.");
}

TEST_F(Page, FitsANarrowScreenAndFollowsTheTheme) {
  browser->resize(360, 640);
  browser->send("Emulation.setEmulatedMedia",
                {{"features", {{{"name", "prefers-color-scheme"}, {"value", "dark"}}}}});
  open(storedReport());
  EXPECT_THAT(browser->texts("#finding"), IsEmpty());
  browser->press("Enter");
  EXPECT_THAT(browser->texts(".row, #finding .kind"), ElementsAre("use-after-free"));
  EXPECT_EQ(browser->value("Math.max(document.body.scrollWidth, pane.scrollWidth)"), 360);
  browser->press("Escape");
  EXPECT_THAT(browser->texts(".row"), testing::SizeIs(2));

  const std::string scheme = "getComputedStyle(document.body).colorScheme";
  EXPECT_EQ(browser->value(scheme), "dark");
  browser->click("#theme");
  EXPECT_EQ(browser->value(scheme), "light");
  browser->resize(1280, 800);
}

TEST_F(Page, SaysWhatAnEmptyReportMeans) {
  open({.totals = {.kernels = 2, .suppressed = 1}});
  EXPECT_THAT(text("#clean"), AllOf(HasSubstr("No findings"), HasSubstr("apart from 1 finding")));
  EXPECT_THAT(browser->texts("#filters"), IsEmpty());
  open({});
  EXPECT_THAT(text("#clean"), HasSubstr("no kernel or copy ran"));
}

}  // namespace
}  // namespace wavetank::test
