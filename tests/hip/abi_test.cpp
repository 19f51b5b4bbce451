// Compares wavetank's declarations of HIP's interface with AMD's headers and library. The questions are
// drawn from the sources, so whatever is added there is compared too.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <regex>
#include <set>
#include <vector>

#include "cli/shell.h"

namespace wavetank::test {
namespace {

using testing::Each;
using Lines = std::vector<std::string>;

// A release of AMD's, or just its number if the build was not told where it is.
struct Release {
  int abi;
  std::string headers;
  std::string library;
};

void PrintTo(const Release& release, std::ostream* out) { *out << "HIP " << release.abi; }

Release unpacked(int abi, const std::string& root) {
  if (root.empty()) return {abi, "", ""};
  return {abi, root + "/include", fmt::format("{}/lib/x86_64-linux-gnu/libamdhip64.so.{}", root, abi)};
}

constexpr std::string_view kAmdPrelude = R"(
  #define __HIP_PLATFORM_AMD__
  #include <hip/hip_runtime_api.h>
)";
constexpr std::string_view kOurPrelude = R"(
  #include "api/hip/abi.h"
)";
constexpr std::string_view kShowMacros = R"(
  #include <cstddef>
  #include <cstdio>
  #include <cstring>
  #define SHOW(name, value) std::printf("%s = %lld\n", name, (long long)(value));
  #define SHOW_FIELD(name, type, field) []<class T>(T*) { \
    if constexpr (requires(T all) { all.field; }) std::printf("%s = %zu, %zu\n", name, offsetof(T, field), sizeof(T{}.field)); \
    else std::puts("absent"); }((type*)nullptr);
  #define SHOW_BIT(name, type, field) { type all{}; all.field = 1; unsigned bits; \
    std::memcpy(&bits, &all, sizeof bits); std::printf("%s = %u\n", name, bits); }
)";

std::string contentsOf(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

// The groups of each match, from 1.
std::vector<Lines> findAll(const std::string& text, const char* pattern) {
  const std::regex expression(pattern);
  std::vector<Lines> matches;
  for (std::sregex_iterator match(text.begin(), text.end(), expression); match != std::sregex_iterator();
       ++match)
    matches.emplace_back(match->begin() + 1, match->end());
  return matches;
}

Lines outputOf(const std::string& script) {
  const Outcome outcome = shell(script);
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  Lines lines;
  std::istringstream output(outcome.output);
  for (std::string line; std::getline(output, line);) lines.push_back(line);
  return lines;
}

Lines compileAndRun(const Release& release, std::string_view prelude, const std::string& code) {
  const TemporaryFolder folder;
  const std::filesystem::path source = folder.write("program.cpp", std::string(prelude) + code);
  return outputOf(
      fmt::format(R"('{}' -std=c++20 -w -I'{}' -I'{}' '{}' -o "$SCRATCH/program" && "$SCRATCH/program")",
                  CXX_COMPILER, SOURCES, release.headers, source.string()));
}

std::set<std::string> wordsOfHeaders(const Release& release) {
  const Lines words =
      outputOf(fmt::format(R"(echo '{}' | '{}' -E -dD -x c++ -I'{}' - | grep -oiE '\bhip\w+' | sort -u)",
                           kAmdPrelude, CXX_COMPILER, release.headers));
  return {words.begin(), words.end()};
}

// One size, offset or value: a macro, and what follows the name in its arguments.
struct Question {
  std::string macro;
  std::string subject;  // the type or constant
  std::string pattern;  // with {} for the subject
  std::string scope;    // the namespace that has it
};
using Questions = std::map<std::string, Question>;

// Nested members come with the names of the members that hold them.
Lines fieldsIn(std::string_view& body) {
  Lines fields;
  while (true) {
    const size_t stop = body.find_first_of("{};");
    const std::string declaration(body.substr(0, stop));
    const char mark = body[stop];
    body.remove_prefix(stop + 1);
    if (mark == '}') return fields;
    if (mark == ';') {
      for (const Lines& field : findAll(declaration, R"((\w+)(?:\[\d+\])?( : 1)?$)"))
        fields.push_back(field[0] + field[1]);
      continue;
    }
    const Lines inner = fieldsIn(body);
    const std::vector<Lines> holders = findAll(std::string(body.substr(0, body.find(';'))), R"((\w+))");
    body.remove_prefix(body.find(';') + 1);
    if (holders.empty()) fields.insert(fields.end(), inner.begin(), inner.end());
    for (const Lines& holder : holders)
      for (const std::string& field : inner) fields.push_back(holder[0] + "." + field);
  }
}

// These replace any earlier questions about the same types.
void addQuestions(Questions& questions, const std::string& text, const std::string& scope = "") {
  const auto add = [&](const std::string& name, const char* macro, const std::string& subject,
                       const std::string& pattern) { questions[name] = {macro, subject, pattern, scope}; };
  for (const Lines& name : findAll(text, R"((?:STATUS\(|constexpr \w+ |\s)((?:hip|HIP)\w+)(?: = -?\d|, \d))"))
    add(name[0], "SHOW", name[0], "{}");
  for (const Lines& type : findAll(text, R"(\n(struct|union|enum) (\w+)(?: : int)? \{)")) {
    const std::string& name = type[1];
    std::erase_if(questions, [&](const auto& entry) { return entry.second.subject == name; });
    add(name + " size", "SHOW", name, "sizeof({})");
    add(name + " alignment", "SHOW", name, "alignof({})");
    if (type[0] == "enum") continue;
    std::string_view body = text;
    body.remove_prefix(text.find('{', text.find("\n" + type[0] + " " + name + " {")) + 1);
    for (const std::string& field : fieldsIn(body)) {
      if (field.starts_with("reserved")) continue;  // later releases take fields from it
      const size_t width = field.find(" : 1");
      add(fmt::format("{}::{}", name, field), width == std::string::npos ? "SHOW_FIELD" : "SHOW_BIT", name,
          "{}, " + field.substr(0, width));
    }
  }
}

Questions questionsFor(int abi) {
  Questions questions;
  addQuestions(questions, contentsOf(SOURCES "/api/hip/errors.def"));
  for (const auto& file : std::filesystem::directory_iterator(SOURCES "/api/hip/abi"))
    if (file.path().filename() != "older.h") addQuestions(questions, contentsOf(file));
  const std::string older = contentsOf(SOURCES "/api/hip/abi/older.h");
  const std::string scope = fmt::format("hip{}", abi);
  if (const size_t start = older.find("namespace " + scope); start != std::string::npos)
    addQuestions(questions, older.substr(start, older.find("}  // namespace", start) - start), scope + "::");
  return questions;
}

std::string programAsking(const Questions& questions, bool isOurs) {
  std::string code;
  for (const auto& [name, question] : questions) {
    const std::string subject = (isOurs ? question.scope : "") + question.subject;
    code += fmt::format("{}(\"{}\", {})\n", question.macro, name,
                        fmt::format(fmt::runtime(question.pattern), subject));
  }
  return fmt::format("{}\nint main() {{\n{}}}\n", kShowMacros, code);
}

// With their version nodes, sorted.
Lines exportsOf(const std::string& library) {
  return outputOf(
      fmt::format("nm --dynamic --defined-only --format=just-symbols '{}' | LC_ALL=C sort", library));
}

Lines without(const Lines& all, const Lines& others) {
  Lines rest;
  std::ranges::set_difference(all, others, std::back_inserter(rest));
  return rest;
}

class AmdRelease : public testing::TestWithParam<Release> {
  void SetUp() override {
    if (GetParam().headers.empty())
      GTEST_SKIP() << "set WAVETANK_HIP" << GetParam().abi << "_ROOT, as ./dev compat does";
  }
};

INSTANTIATE_TEST_SUITE_P(Abi, AmdRelease,
                         testing::Values(Release{5, AMD_HIP_HEADERS, AMD_HIP_LIBRARY}, unpacked(6, HIP6_ROOT),
                                         unpacked(7, HIP7_ROOT)),
                         [](const auto& test) { return fmt::format("Hip{}", test.param.abi); });

TEST_P(AmdRelease, HasOurSizesOffsetsAndValues) {
  const Release& release = GetParam();
  const std::set<std::string> known = wordsOfHeaders(release);
  Questions questions = questionsFor(release.abi);
  const size_t unknown =
      std::erase_if(questions, [&](const auto& entry) { return !known.contains(entry.second.subject); });
  const Lines ours = compileAndRun(release, kOurPrelude, programAsking(questions, true));
  const Lines theirs = compileAndRun(release, kAmdPrelude, programAsking(questions, false));
  ASSERT_GT(ours.size(), 650U);
  ASSERT_EQ(ours.size(), theirs.size());
  for (size_t i = 0; i < ours.size(); ++i) {
    if (theirs[i] == "absent" && release.abi < 7) continue;
    EXPECT_EQ(ours[i], theirs[i]);
  }
  EXPECT_TRUE(unknown == 0 || release.abi < 7) << "the newest release has all that we declare";
}

// Each entry point is declared again after AMD's header, and the compiler refuses if the two differ.
TEST_P(AmdRelease, HasOurSignatures) {
  const std::set<std::string> known = wordsOfHeaders(GetParam());
  // These changed in a constness, or in a type that the entry point converts.
  const std::map<int, std::regex> changed{
      {5, std::regex(R"(hipMemcpyHtoD(Async)?\()")},
      {6, std::regex(R"(hipMemcpyHtoD(Async)?\(|hipDrvGraph\w+Memset|1DLinearMaxWidth|hip5::)")},
      {7, std::regex("hip5::")}};
  std::string declarations = "namespace hip5 { using ::hipDeviceProp_t; }\n";
  int count = 0;
  for (const auto& file : std::filesystem::directory_iterator(SOURCES "/api/hip")) {
    if (file.path().extension() != ".cpp") continue;
    for (const Lines& entry :
         findAll(contentsOf(file), R"(\nHIP_API ([\w* ]+?(\w+?)(?:_spt)?\([^{]*\)) \{)")) {
      const std::vector<Lines> types = findAll(entry[0], R"(\b((?:hip|HIP)\w+)[* ])");
      const bool isKnown = known.contains(entry[1]) && std::ranges::all_of(types, [&](const Lines& type) {
                             return known.contains(type[0]);
                           });
      if (!isKnown || std::regex_search(entry[0], changed.at(GetParam().abi))) continue;
      declarations += fmt::format("extern \"C\" {};\n", entry[0]);
      ++count;
    }
  }
  EXPECT_GT(count, 200);
  EXPECT_EQ(compileAndRun(GetParam(), kAmdPrelude, declarations + "int main() { __builtin_puts(\"same\"); }"),
            Lines{"same"});
}

TEST_P(AmdRelease, HasOurSymbolsUnderTheSameVersions) {
  const Lines ours = exportsOf(fmt::format(BUILD_FOLDER "/lib/wavetank/libamdhip64.so.{}", GetParam().abi));
  const Lines theirs = exportsOf(GetParam().library);
  ASSERT_GT(theirs.size(), 400U);
  EXPECT_EQ(without(theirs, ours), Lines{});
  // Later 5.x releases add to the list, but nothing of wavetank's own may leak.
  EXPECT_THAT(without(ours, theirs), Each(testing::StartsWith("hip")));
  EXPECT_TRUE(GetParam().abi == 5 || ours == theirs);
}

TEST(Abi, TheCoreExportsOnlyItsOwnEntryPoints) {
  const Lines symbols = exportsOf(BUILD_FOLDER "/lib/wavetank/libwavetank.so");
  ASSERT_FALSE(symbols.empty());
  EXPECT_THAT(symbols, Each(testing::ContainsRegex(
                           "^_Z(NK?|T[ISV]N)8wavetank(7runtime|6report|5Error)|^wavetank_pool_request")));
}

}  // namespace
}  // namespace wavetank::test
