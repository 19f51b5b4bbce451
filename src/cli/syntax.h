// The command line as plain data, and what is made from that: the man page and the shells' completions.
#pragma once

#include <string>
#include <vector>

namespace wavetank::cli {

struct OptionSyntax {
  std::string name;       // "cache-dir"
  std::string letter;     // "o", or empty
  std::string valueName;  // "DIR" or "hip|hsa"; empty for a switch
  std::string help;
};

struct CommandSyntax {
  std::string name;
  std::string purpose;
  std::string operands;  // "BUNDLE"
  std::vector<OptionSyntax> options{};

  bool runsProgram() const { return name == "run" || name == "check"; }
};

using Syntax = std::vector<CommandSyntax>;

std::string manPage(const Syntax& syntax);
std::string bashCompletion(const Syntax& syntax);
std::string zshCompletion(const Syntax& syntax);
std::string fishCompletion(const Syntax& syntax);

}  // namespace wavetank::cli
