// Compares wavetank's declarations of HIP's interface with AMD's headers and library. The questions are
// drawn from the sources, so whatever is added there is compared too.
#include <fmt/core.h>

#include <algorithm>
#include <regex>
#include <vector>

#include "cli/shell.h"

namespace wavetank::test {
namespace {

using testing::Each;
using Lines = std::vector<std::string>;

constexpr std::string_view kAmdPrelude = R"(
  #define __HIP_PLATFORM_AMD__
  #include <hip/hip_runtime_api.h>
  #include <hip/hiprtc.h>
)";
constexpr std::string_view kOurPrelude = R"(
  #define WAVETANK_HIP_ABI 5
  #include "api/hip/abi.h"
)";
constexpr std::string_view kShowMacros = R"(
  #include <cstdio>
  #include <cstring>
  #define SHOW(value) std::printf("%s = %lld\n", #value, (long long)(value));
  #define SHOW_BIT(type, field) { type all{}; all.field = 1; unsigned bits; \
    std::memcpy(&bits, &all, sizeof bits); std::printf("%s = %u\n", #field, bits); }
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

Lines compileAndRun(std::string_view prelude, const std::string& code) {
  const TemporaryFolder folder;
  const std::filesystem::path source = folder.write("program.cpp", std::string(prelude) + code);
  return outputOf(fmt::format(R"('{}' -std=c++20 -w -I'{}' '{}' -o "$SCRATCH/program" && "$SCRATCH/program")",
                              CXX_COMPILER, SOURCES, source.string()));
}

// A statement that prints each size, offset and value that abi.h declares.
std::string questions() {
  const std::string abi = contentsOf(SOURCES "/api/hip/abi.h");
  std::string code;
  const auto show = [&](const std::string& value) { code += fmt::format("SHOW({})\n", value); };
  for (const Lines& status : findAll(contentsOf(SOURCES "/api/hip/errors.def"), R"(\nSTATUS\((\w+))"))
    show(status[0]);
  for (const Lines& constant : findAll(abi, R"(constexpr \w+ (\w+) =)")) show(constant[0]);
  for (const Lines& type : findAll(abi, R"(enum (\w+) : int \{([^}]*))")) {
    show(fmt::format("sizeof({})", type[0]));
    for (const Lines& value : findAll(type[1], R"(\b((?:hip|HIP)\w+) =)")) show(value[0]);
  }
  for (const Lines& type : findAll(abi, R"(struct (\w+) \{([^}]*))")) {
    code += fmt::format("SHOW(sizeof({0})) SHOW(alignof({0}))\n", type[0]);
    for (const Lines& field : findAll(type[1], R"(([A-Za-z]\w*)(?:\[\d+\])?( : 1)?;)")) {
      code += field[1].empty()
                  ? fmt::format("SHOW(offsetof({0}, {1})) SHOW(sizeof({0}::{1}))\n", type[0], field[0])
                  : fmt::format("SHOW_BIT({}, {})\n", type[0], field[0]);
    }
  }
  return code;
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

TEST(Abi, SizesOffsetsAndValuesAreThoseOfAmdsHeaders) {
  const std::string program = fmt::format("{}\nint main() {{\n{}}}\n", kShowMacros, questions());
  const Lines ours = compileAndRun(kOurPrelude, program);
  const Lines theirs = compileAndRun(kAmdPrelude, program);
  ASSERT_GT(ours.size(), 600U);
  ASSERT_EQ(ours.size(), theirs.size());
  for (size_t i = 0; i < ours.size(); ++i) EXPECT_EQ(ours[i], theirs[i]);
}

// Each entry point is declared again after AMD's header, and the compiler refuses if the two differ.
TEST(Abi, SignaturesAreThoseOfAmdsHeaders) {
  const std::string header = contentsOf(AMD_HIP_HEADER);
  std::string declarations;
  int count = 0;
  for (const auto& file : std::filesystem::directory_iterator(SOURCES "/api/hip")) {
    for (const Lines& entry :
         findAll(contentsOf(file), R"(\nHIP_API ([\w* ]+?(\w+?)(?:_spt)?\([^{]*\)) \{)")) {
      if (header.find(" " + entry[1] + "(") == std::string::npos) continue;
      declarations += fmt::format("extern \"C\" {};\n", entry[0]);
      ++count;
    }
  }
  EXPECT_GT(count, 200);
  EXPECT_EQ(compileAndRun(kAmdPrelude, declarations + "int main() { __builtin_puts(\"same\"); }"),
            Lines{"same"});
}

TEST(Abi, EverySymbolOfAmdsLibraryIsExportedUnderItsVersion) {
  const Lines ours = exportsOf(BUILD_FOLDER "/lib/wavetank/libamdhip64.so.5");
  const Lines theirs = exportsOf(AMD_HIP_LIBRARY);
  ASSERT_GT(theirs.size(), 400U);
  EXPECT_EQ(without(theirs, ours), Lines{});
  // Later 5.x releases add to the list, but nothing of wavetank's own may leak.
  EXPECT_THAT(without(ours, theirs), Each(testing::StartsWith("hip")));
}

TEST(Abi, TheCoreExportsOnlyItsOwnEntryPoints) {
  const Lines symbols = exportsOf(BUILD_FOLDER "/lib/wavetank/libwavetank.so");
  ASSERT_FALSE(symbols.empty());
  EXPECT_THAT(symbols, Each(testing::ContainsRegex(
                           "^_Z(NK?|T[ISV]N)8wavetank(7runtime|6report|5Error)|^wavetank_pool_request")));
}

}  // namespace
}  // namespace wavetank::test
