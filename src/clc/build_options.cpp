#include "clc/build_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "support/text.h"

namespace wavetank::clc {
namespace {

bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool isSpace(char c) { return std::isspace(static_cast<unsigned char>(c)) != 0; }

[[noreturn]] void refuse(std::string_view option, std::string_view why) {
  throw InvalidOptions(fmt::format("the option '{}' {}", printable(option), why));
}

// Takes one word from the front of `text`.
std::string takeWord(std::string_view& text, bool followsD) {
  std::string word;
  char quote = 0;
  bool keepsQuotes = false;
  size_t next = 0;
  for (; next < text.size() && (quote != 0 || !isSpace(text[next])); ++next) {
    const char c = text[next];
    const bool startsValue = word.empty() || word == "-I" || word == "-D";
    const bool inMacro = !startsValue && (followsD || word.starts_with("-D"));
    const std::string_view following = text.substr(next + 1, 1);
    if (c == '\\' && (following == "\"" || (quote == 0 && following == " "))) {
      if (quote != 0 && keepsQuotes) word += c;
      word += text[++next];
    } else if (quote != 0 && c == quote) {
      if (keepsQuotes) word += c;
      quote = 0;
    } else if (quote == 0 && (c == '"' || (c == '\'' && startsValue))) {
      quote = c;
      keepsQuotes = inMacro;
      if (keepsQuotes) word += c;
    } else {
      word += c;
    }
  }
  if (quote != 0) refuse(text, "has a quote that is not closed");
  text.remove_prefix(next);
  return word;
}

bool applyCodeOption(CodeOptions& code, std::string_view word) {
  const bool relaxed = word == "-cl-fast-relaxed-math";
  if (word == "-cl-opt-disable") {
    code.level = 0;
  } else if (isOneOf(word, {"-O0", "-O1", "-O2", "-O3", "-O4", "-O5"})) {
    code.level = std::min(word[2] - '0', 3);
  } else if (word == "-cl-denorms-are-zero") {
    code.flushDenormals = true;
  } else if (word == "-cl-fp32-correctly-rounded-divide-sqrt") {
    code.exactDivide = true;
  } else if (relaxed || word == "-cl-finite-math-only" || word == "-cl-unsafe-math-optimizations") {
    code.finiteOnly = code.finiteOnly || relaxed || word == "-cl-finite-math-only";
    code.unsafeMath = code.unsafeMath || relaxed || word == "-cl-unsafe-math-optimizations";
    return !relaxed;  // which also defines a macro
  } else {
    return false;
  }
  return true;
}

void applySwitch(BuildOptions& options, const std::string& word) {
  if (applyCodeOption(options.code, word)) return;
  // -Wl, and its like pass options to other programs.
  const bool isWarning = word.starts_with("-W") && word.find(',') == word.npos;
  if (word.starts_with("-cl-std=")) {
    options.standard = word.substr(word.find('=') + 1);
    if (!isOneOf(options.standard, {"CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0"}))
      refuse(word, "should name CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0");
  } else if (word == "-w") {
    options.quiet = true;
  } else if (isWarning || isOneOf(word, {"-cl-fast-relaxed-math", "-cl-mad-enable", "-cl-no-signed-zeros",
                                         "-cl-single-precision-constant", "-cl-uniform-work-group-size"})) {
    options.others.push_back(word);
  } else if (!isOneOf(word, {"-g", "-cl-kernel-arg-info", "-cl-strict-aliasing", "-cl-no-subgroup-ifp"})) {
    // Those ask for what every build has, or promise what clang has no use for.
    refuse(word, "is not one that wavetank knows for building OpenCL C");
  }
}

}  // namespace

std::vector<std::string> CodeOptions::arguments() const {
  std::vector<std::string> words = {fmt::format("-O{}", level)};
  if (flushDenormals) words.emplace_back("-cl-denorms-are-zero");
  if (finiteOnly) words.emplace_back("-cl-finite-math-only");
  if (unsafeMath) words.emplace_back("-cl-unsafe-math-optimizations");
  if (exactDivide) words.emplace_back("-cl-fp32-correctly-rounded-divide-sqrt");
  return words;
}

// Functions that were compiled at -O0 are marked, and stay unoptimised at any level.
CodeOptions CodeOptions::with(const CodeOptions& other) const {
  return {std::max(level, other.level), flushDenormals && other.flushDenormals,
          finiteOnly && other.finiteOnly, unsafeMath && other.unsafeMath, exactDivide || other.exactDivide};
}

std::vector<std::string> splitOptions(std::string_view text) {
  std::vector<std::string> words;
  while (!text.empty()) {
    if (isSpace(text.front())) {
      text.remove_prefix(1);
    } else {
      words.push_back(takeWord(text, !words.empty() && words.back() == "-D"));
    }
  }
  return words;
}

BuildOptions parseBuildOptions(std::string_view text, const std::filesystem::path& folder) {
  BuildOptions options;
  const std::vector<std::string> words = splitOptions(text);
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string flag = words[i].substr(0, 2);
    if (!isOneOf(flag, {"-D", "-U", "-I"})) {
      applySwitch(options, words[i]);
      continue;
    }
    if (words[i] == flag && i + 1 == words.size()) refuse(flag, "needs a value");
    const std::string value = words[i] == flag ? words[++i] : words[i].substr(2);
    if (flag == "-I") {
      std::string path = folder / value;
      while (path.size() > 1 && path.ends_with('/')) path.pop_back();
      options.includeFolders.push_back(path);
    } else if (value.empty() ||
               (std::isalpha(static_cast<unsigned char>(value[0])) == 0 && value[0] != '_')) {
      refuse(flag + value, "needs the name of a macro");
    } else {
      options.others.push_back(flag + value);
    }
  }
  return options;
}

bool createsLibrary(std::string_view linkOptions) {
  const std::vector<std::string> words = splitOptions(linkOptions);
  const bool library = std::ranges::find(words, "-create-library") != words.end();
  for (const std::string& word : words) {
    if (word == "-enable-link-options" && !library) refuse(word, "needs -create-library");
    // The rest only permit inexact arithmetic, which the modules' own options have decided. OpenCL 1.2
    // spells "zeros" both ways.
    if (!isOneOf(word, {"-create-library", "-enable-link-options", "-cl-denorms-are-zero",
                        "-cl-no-signed-zeros", "-cl-no-signed-zeroes", "-cl-unsafe-math-optimizations",
                        "-cl-finite-math-only", "-cl-fast-relaxed-math", "-cl-kernel-arg-info", "-g"}))
      refuse(word, "is not one that wavetank knows for linking");
  }
  return library;
}

}  // namespace wavetank::clc
