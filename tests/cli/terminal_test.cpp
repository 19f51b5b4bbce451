// Completions, the man page, and what only a terminal is shown.
#include "cli/shell.h"
#include "support/options.h"

namespace wavetank::test {
namespace {

using testing::HasSubstr;

TEST(Generate, EveryOptionIsInEach) {
  for (const std::string what : {"man", "bash", "zsh", "fish"}) {
    const std::string text = shell("wavetank generate " + what + " | tr -d '\\\\'").output;
    for (const OptionSpec& spec : optionSpecs())
      EXPECT_THAT(text, HasSubstr((what == "fish" ? "-l " : "--") + std::string(spec.name))) << what;
  }
  EXPECT_THAT(shell("wavetank generate csh"), refuses(125, "man|bash|zsh|fish"));
}

// The last of the words is being typed.
std::string completionsOf(const std::string& words) {
  return inScratch(
             "mkdir folder; touch file; wavetank generate bash >.sh; bash -c '. ./.sh; "
             "COMP_WORDS=(wavetank " +
             words +
             R"(); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _wavetank; printf "%s " "${COMPREPLY[@]}"')")
      .output;
}

TEST(Generate, BashCompletesCommandsOptionsAndValues) {
  EXPECT_EQ(completionsOf("re"), "report reduce ");
  EXPECT_EQ(completionsOf("check --stats --sch"), "--schedule ");
  EXPECT_EQ(completionsOf("run --engine i"), "interp ");
  EXPECT_EQ(completionsOf("run --layer ="), "hip hsa ");
  EXPECT_EQ(completionsOf("run --gpu = gfx94"), "gfx942 ");
  EXPECT_EQ(completionsOf("check --checks -le"), "-leak ");
  EXPECT_EQ(completionsOf("run --cache-dir f"), "folder ");
  EXPECT_EQ(completionsOf("run --threads 2 picture"), "pictured ");
  EXPECT_EQ(completionsOf("run pictured --sch"), " ");
  EXPECT_EQ(completionsOf("report -o x fi"), "file ");
}

TEST(BusyLine, IsShownOnATerminalAndNowhereElse) {
  // Both commands wait for their reports until the one on the terminal has been seen to say so.
  EXPECT_THAT(inScratch(R"sh(mkfifo one two; touch seen
    wavetank report -o 1.json one 2>unseen &
    TERM=xterm script -qfec 'wavetank report -o 2.json two' seen >/dev/null &
    timeout 60 sh -c 'until grep -q "reading report 1 of 1 ([0-9]* s)" seen; do sleep 0.1; done' && echo shown
    for name in one two; do echo '{"version": 1, "findings": []}' >$name; done
    wait; cat unseen; ls *.json)sh"),
              prints("shown\n1.json\n2.json\n"));
}

}  // namespace
}  // namespace wavetank::test
