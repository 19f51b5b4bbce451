#include <fmt/format.h>

#include <algorithm>

#include "cli/syntax.h"
#include "lift/lift.h"
#include "report/kind.h"

namespace wavetank::cli {
namespace {

// What may be typed for a value or an operand. With none of these, nothing is offered.
struct Offer {
  std::string words{};  // with spaces between
  bool hasFiles = false;
  bool hasFolders = false;
};

Offer offerFor(std::string valueName) {
  if (valueName == "DIR" || valueName == "BUNDLE") return {.hasFolders = true};
  if (valueName == "FILE" || valueName == "PATH" || valueName.starts_with("REPORT"))
    return {.hasFiles = true};
  if (valueName.find('|') == valueName.npos) return {};
  std::ranges::replace(valueName, '|', ' ');
  return {valueName};
}

Offer offerFor(const OptionSyntax& option) {
  if (option.name == "gpu") return {fmt::format("{}", fmt::join(lift::supportedGpus(), " "))};
  if (option.name != "checks") return offerFor(option.valueName);
  Offer kinds{"all"};
  for (size_t kind = 0; kind < report::kKindCount; ++kind)
    kinds.words += fmt::format(" {0} -{0}", infoOf(static_cast<report::Kind>(kind)).name);
  return kinds;
}

std::vector<std::string> flagsOf(const OptionSyntax& option) {
  std::vector<std::string> flags{"--" + option.name};
  if (!option.letter.empty()) flags.push_back("-" + option.letter);
  return flags;
}

std::string withBackslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) escaped.append(special.find(c) != special.npos ? "\\" : "").push_back(c);
  return escaped;
}

// The same in all three shells, for text whose backslashes come before no quote or backslash.
std::string inQuotes(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + "'";
}

std::string bashOffer(const Offer& offer) {
  return offer.hasFiles ? "(-f)" : offer.hasFolders ? "(-d)" : fmt::format("(-W {})", inQuotes(offer.words));
}

// Bash splits --gpu=gfx900 into three words.
constexpr std::string_view kBashFrame = R"sh(# Made by `wavetank generate bash`.

# Sets `offer` to compgen's arguments for the value of an option, and fails if that takes none.
_wavetank_value() {{
  case "$1 $2" in
{0}    *) return 1 ;;
  esac
}}

_wavetank() {{
  local command=${{COMP_WORDS[1]}} current=${{COMP_WORDS[COMP_CWORD]}} offer=() flags='' at
  ((COMP_CWORD > 1)) || command=''
  case $command in
{1}    '') offer=(-W '{2}') flags='--help --version' ;;
    *) return ;;
  esac
  local operand=("${{offer[@]}}")
  for ((at = 2; at < COMP_CWORD; ++at)); do
    if _wavetank_value "$command" "${{COMP_WORDS[at]}}"; then
      [[ ${{COMP_WORDS[++at]}} != = ]] || ((++at))
      ((at < COMP_CWORD)) || {{ flags='' current=${{current#=}} && break; }}
      offer=("${{operand[@]}}")
    elif [[ ${{operand[0]}} == -c && ${{COMP_WORDS[at]}} != -* ]]; then
      flags='' offer=(-f) # the rest is the program's
      break
    fi
  done
  [[ -z $flags || $current != -* ]] || offer=(-W "$flags")
  [[ ${{offer[0]}} == -W ]] || compopt -o filenames 2>/dev/null
  mapfile -t COMPREPLY < <(compgen "${{offer[@]}}" -- "$current")
}}

complete -F _wavetank wavetank
)sh";

std::string zshAction(const Offer& offer) {
  return offer.hasFiles        ? "_files"
         : offer.hasFolders    ? "_files -/"
         : offer.words.empty() ? " "
                               : "(" + offer.words + ")";
}

std::string zshArguments(const CommandSyntax& command) {
  std::vector<std::string> specs{"'--help[Print help]'"};
  for (const OptionSyntax& option : command.options) {
    const bool isSwitch = option.valueName.empty();
    const std::string value =
        isSwitch ? "" : fmt::format(":{}:{}", option.valueName, zshAction(offerFor(option)));
    for (const std::string& flag : flagsOf(option)) {
      specs.push_back(inQuotes(fmt::format("*{}{}[{}]{}", flag, isSwitch || flag.size() == 2 ? "" : "=",
                                           withBackslashes(option.help, "[]:"), value)));
    }
  }
  if (command.runsProgram()) {
    specs.insert(specs.end(), {"'(-):program:_command_names -e'", "'*::argument:_normal'"});
  } else if (!command.operands.empty()) {
    specs.push_back(
        inQuotes(fmt::format("*:{}:{}", command.operands, zshAction(offerFor(command.operands)))));
  }
  return fmt::format("  {})\n    _arguments -S \\\n      {} ;;\n", command.name,
                     fmt::join(specs, " \\\n      "));
}

std::string fishOffer(const Offer& offer) {
  if (offer.hasFiles) return "-F";
  return "-f -a " +
         inQuotes(offer.hasFolders ? "(__fish_complete_directories (commandline -ct))" : offer.words);
}

}  // namespace

std::string bashCompletion(const Syntax& syntax) {
  std::string values;
  std::string commands;
  std::vector<std::string> names;
  for (const CommandSyntax& command : syntax) {
    std::string flags = "--help";
    for (const OptionSyntax& option : command.options) {
      for (const std::string& flag : flagsOf(option)) {
        flags += " " + flag;
        if (!option.valueName.empty())
          values +=
              fmt::format("    '{} {}') offer={} ;;\n", command.name, flag, bashOffer(offerFor(option)));
      }
    }
    commands += fmt::format("    {}) offer={} flags='{}' ;;\n", command.name,
                            command.runsProgram() ? "(-c -d)" : bashOffer(offerFor(command.operands)), flags);
    names.push_back(command.name);
  }
  return fmt::format(kBashFrame, values, commands, fmt::join(names, " "));
}

std::string zshCompletion(const Syntax& syntax) {
  std::string text = "#compdef wavetank\n# Made by `wavetank generate zsh`.\n\nlocal -a subcommands=(\n";
  for (const CommandSyntax& command : syntax)
    text += "  " + inQuotes(command.name + ":" + command.purpose) + "\n";
  text += R"()
if ((CURRENT == 2)); then
  _describe command subcommands || _arguments '--help[Print help]' '--version[Print the version]'
  return
fi
shift words
((CURRENT--))
case $words[1] in
)";
  for (const CommandSyntax& command : syntax) text += zshArguments(command);
  return text + "esac\n";
}

std::string fishCompletion(const Syntax& syntax) {
  std::string text = R"(# Made by `wavetank generate fish`.

function __wavetank_in
    set -l words (commandline -opc) ''
    test "$words[2]" = "$argv[1]"
end

complete -c wavetank -l help -d 'Print help'
complete -c wavetank -n __wavetank_in -l version -d 'Print the version'
)";
  for (const CommandSyntax& command : syntax) {
    text += fmt::format("\ncomplete -c wavetank -n __wavetank_in -f -a {} -d {}\n", command.name,
                        inQuotes(command.purpose));
    const std::string start = fmt::format("complete -c wavetank -n '__wavetank_in {}'", command.name);
    if (!command.runsProgram()) text += fmt::format("{} {}\n", start, fishOffer(offerFor(command.operands)));
    for (const OptionSyntax& option : command.options) {
      text += fmt::format(
          "{} -l {}{}{} -d {}\n", start, option.name, option.letter.empty() ? "" : " -s " + option.letter,
          option.valueName.empty() ? "" : " -r " + fishOffer(offerFor(option)), inQuotes(option.help));
    }
  }
  return text;
}

}  // namespace wavetank::cli
