#include <fmt/core.h>

#include "cli/syntax.h"
#include "report/kind.h"

namespace wavetank::cli {
namespace {

constexpr std::string_view kDescription = R"(.SH DESCRIPTION
.B wavetank
runs unmodified programs for AMD GPUs on a machine that has none.
Under
.B check
it also names the source line of their memory and ordering bugs.
Standard output belongs to the program; wavetank writes to standard error.
)";

constexpr std::string_view kEnding = R"(.SH ENVIRONMENT
Each option of
.B run
and
.B check
is also a variable:
.B \-\-cache\-dir
is
.BR WAVETANK_CACHE_DIR .
A flag overrides its variable.
.SH EXIT STATUS
.B run
and
.B check
end as the program does, except as follows.
.TP
.B 66
There was a finding of severity error.
.TP
.B 125
wavetank failed or was misused.
.TP
.BR 126 ", " 127
The program cannot be executed, or was not found.
.SH EXAMPLES
.nf
hipcc \-\-offload\-arch=gfx90a \-O2 \-g app.hip \-o app
wavetank run ./app
wavetank check \-\-report findings.html ./app
mpirun \-n 4 wavetank check \-\-report rank\-%r.json ./app
.fi
.SH SEE ALSO
The manual, in
.I share/doc/wavetank
beneath the folder in which wavetank is installed.
)";

// The leading \& keeps a line that begins with a dot from being a request.
std::string roffText(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    escaped += c == '\\'   ? "\\e"
               : c == '-'  ? "\\-"
               : c == '\'' ? "\\(aq"
               : c == '`'  ? "\\(ga"
                           : std::string(1, c);
  }
  return escaped;
}

std::string entryOf(const OptionSyntax& option) {
  const std::string flags = (option.letter.empty() ? "--" : "-" + option.letter + ", --") + option.name;
  return fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}.\n", roffText(flags), roffText(option.valueName),
                     roffText(option.help));
}

std::string sectionOf(const CommandSyntax& command) {
  std::string text = fmt::format(".SS {}\n{}.\n", command.name, roffText(command.purpose));
  if (command.name == "check") return text + "It takes the options of\n.BR run .\n";
  for (const OptionSyntax& option : command.options) text += entryOf(option);
  return text;
}

}  // namespace

std::string manPage(const Syntax& syntax) {
  std::string page = ".TH WAVETANK 1 \"\" \"wavetank " WAVETANK_VERSION
                     "\" \"User Commands\"\n.nh\n.ad l\n"
                     ".SH NAME\nwavetank \\- virtual AMD GPU with a built-in checker\n.SH SYNOPSIS\n";
  for (const CommandSyntax& command : syntax) {
    page += fmt::format(".B wavetank {}\n{}\n.br\n", command.name,
                        roffText((command.options.empty() ? "" : "[OPTIONS] ") + command.operands));
  }
  page.append(".B wavetank \\-\\-version\n").append(kDescription).append(".SH COMMANDS\n");
  for (const CommandSyntax& command : syntax) page += sectionOf(command);
  page += ".SH FINDINGS\n";
  for (size_t kind = 0; kind < report::kKindCount; ++kind) {
    const report::KindInfo& info = infoOf(static_cast<report::Kind>(kind));
    page += fmt::format(".TP\n\\fB{}\\fR ({})\n{}.\n", roffText(info.name), nameOf(info.severity),
                        roffText(info.meaning));
  }
  return page.append(kEnding);
}

}  // namespace wavetank::cli
