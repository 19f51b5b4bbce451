// What folds, and what --checks, --suppress and --baseline leave out.
#include "report/policy.h"
#include "report/samples.h"
#include "report/session.h"

namespace wavetank::report {
namespace {

using test::failsWith;

bool suppresses(const std::string& rules, const Finding& finding = sampleError()) {
  Suppressions suppressions;
  suppressions.add(rules, "rules");
  return suppressions.match(finding);
}

TEST(Suppressions, TheVersion1FileStillWorks) {
  const std::string rules = readFile(FIXTURES "/version-1.supp", kMaxSuppressionBytes);
  Finding race = sampleError();
  race.kind = "stream-race";
  EXPECT_TRUE(suppresses(rules, sampleError()));
  EXPECT_TRUE(suppresses(rules, sampleLeak()));
  EXPECT_FALSE(suppresses(rules, race));
}

TEST(Suppressions, MatchKernelFunctionFileAndLibrary) {
  for (const char* rule :
       {"*:(float*)", "*:Queue::flush", "*:^md.hip$", "*:/src/*.hip", "*:atomicAdd", "*:*"})
    EXPECT_TRUE(suppresses(rule)) << rule;
  for (const char* rule : {"leak:*", "*:^flush", "*:Queue$", "*:queue", "*:md.hip*src", "# *:*"})
    EXPECT_FALSE(suppresses(rule)) << rule;
  EXPECT_TRUE(suppresses("leak:libtable.so", sampleLeak()));
}

TEST(Suppressions, NamesKeepTheirPunctuation) {
  Finding finding = sampleError();
  finding.kernel = "run<main::{lambda(int)#2}>::operator[]";
  EXPECT_TRUE(suppresses("*:{lambda(int)#2}>::operator[]", finding));
  EXPECT_FALSE(suppresses("*:{lambda(int)#1}", finding));
}

TEST(Suppressions, TakeFilesAsEditorsSaveThem) {
  using namespace std::string_literals;
  for (const std::string& rules :
       {"\xef\xbb\xbf*:main\r\n"s, "\r\n\t Use-After-Free : main \r\n"s, "#\r*:main\r"s, "*:main#why"s,
        "*:\"main\"\xc2\xa0"s, "\xff\xfe*\0:\0m\0a\0i\0n\0"s, "\xfe\xff\0*\0:\0m\0a\0i\0n"s})
    EXPECT_TRUE(suppresses(rules)) << rules;
}

TEST(Suppressions, ErrorsNameTheLine) {
  EXPECT_THAT([] { suppresses("\r\n#\r\nmain"); }, failsWith("rules:3: expected kind:pattern"));
  EXPECT_THAT([] { suppresses("leek:main"); }, failsWith("rules:1: 'leek' is not a kind"));
  EXPECT_THAT([] { suppresses("leak:a\nleak: # b"); }, failsWith("rules:2: the pattern is missing"));
}

Finding moved(uint32_t lines) {
  Finding finding = sampleError();
  for (Location& location : finding.locations) {
    location.frame.line += lines;
    location.frame.file = "/other/checkout/md.hip";
  }
  return finding;
}

bool isKnown(const Finding& finding) {
  Baseline baseline;
  baseline.add(sampleReport());
  return baseline.claim(finding);
}

TEST(Baseline, KnowsAFindingThatMoved) {
  EXPECT_TRUE(isKnown(moved(100)));
  Finding withoutSource = moved(100);
  for (Location& location : withoutSource.locations) location.lineHash.clear();
  EXPECT_TRUE(isKnown(withoutSource));
  Finding rebuilt = sampleLeak();
  rebuilt.locations[0].frame.offset = 90;
  EXPECT_TRUE(isKnown(rebuilt));
}

TEST(Baseline, AnotherKindFunctionFileOrStatementIsNew) {
  std::vector<Finding> others(4, sampleError());
  others[0].kind = "out-of-bounds";
  others[1].locations[0].frame.function = "Queue::push";
  others[2].locations[0].frame.file = "/src/io.hip";
  others[3].locations[0].lineHash = "00000000000000b1";
  for (const Finding& other : others) EXPECT_FALSE(isKnown(other));
}

TEST(Baseline, EachOldFindingExcusesOne) {
  Baseline baseline;
  baseline.add(sampleReport());
  EXPECT_TRUE(baseline.claim(moved(1)));
  EXPECT_FALSE(baseline.claim(moved(2)));
}

TEST(Merger, FoldsByKindAndLinesInEitherOrder) {
  Report other = sampleReport();
  std::swap(other.findings[0].locations[0].frame, other.findings[0].locations[1].frame);
  other.findings[0].message = "other words";
  other.findings.push_back(moved(1));
  Merger merger;
  merger.add(sampleReport());
  merger.add(other);
  const Report sum = merger.take();
  using testing::Field;
  EXPECT_THAT(sum.findings, testing::ElementsAre(Field(&Finding::count, 6), Field(&Finding::count, 2),
                                                 Field(&Finding::count, 3)));
  EXPECT_EQ(sum.notes.size(), 1);
  EXPECT_EQ(sum.totals.kernels, 6);
}

bool keeps(const std::string& checks, Kind kind, bool check = true) {
  Options options;
  options.check = check;
  options.checks = checks;
  return wantedKinds(options)[static_cast<size_t>(kind)];
}

TEST(Checks, KeepOrDropKinds) {
  EXPECT_TRUE(keeps("", Kind::Leak));
  EXPECT_FALSE(keeps("", Kind::Leak, false));
  EXPECT_FALSE(keeps("", Kind::ImplicitSync));
  EXPECT_FALSE(keeps("-leak", Kind::Leak));
  EXPECT_TRUE(keeps("-leak", Kind::Deadlock));
  EXPECT_TRUE(keeps("lds-race, LEAK", Kind::Leak));
  EXPECT_FALSE(keeps("lds-race,leak", Kind::Deadlock));
  EXPECT_TRUE(keeps("leak", Kind::Unsupported));
  EXPECT_FALSE(keeps("all,-unsupported", Kind::Unsupported));
  EXPECT_THAT([] { keeps("leaks", Kind::Leak); }, failsWith("'leaks' is not a kind"));
}

}  // namespace
}  // namespace wavetank::report
