// The options of clBuildProgram, clCompileProgram and clLinkProgram.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

namespace wavetank::clc {

class InvalidOptions : public Error {
 public:
  using Error::Error;
};

// The options that still matter once the source is bitcode.
struct CodeOptions {
  int level = 3;
  bool flushDenormals = false;
  bool finiteOnly = false;
  bool unsafeMath = false;
  bool exactDivide = false;

  // Options that parse to these.
  std::vector<std::string> arguments() const;

  // What two modules may share when they are linked: only the liberties that both allow.
  CodeOptions with(const CodeOptions& other) const;
};

struct BuildOptions {
  CodeOptions code;
  std::string standard = "CL1.2";
  std::vector<std::string> includeFolders;  // absolute
  std::vector<std::string> others;          // for the front end: macros, warnings and the rest
  bool quiet = false;
};

// Splits at spaces. Quotes round a word, or round the value of -I or -D, are removed. Elsewhere in a macro
// they are part of it, so -DNAME="a b" defines a string. A backslash protects a quote or a space.
std::vector<std::string> splitOptions(std::string_view text);

// Relative paths start from `folder`. Both throw InvalidOptions, naming the option.
BuildOptions parseBuildOptions(std::string_view text, const std::filesystem::path& folder);
bool createsLibrary(std::string_view linkOptions);

}  // namespace wavetank::clc
