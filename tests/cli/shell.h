// Runs command lines as a user would type them.
#pragma once

#include <sys/wait.h>

#include <sstream>

#include "common/surroundings.h"
#include "support/helpers.h"

namespace wavetank::test {

struct Outcome {
  int status;
  std::string output;
  std::string errors;

  friend std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
    return stream << "status " << outcome.status << ", output \"" << outcome.output.substr(0, 2000)
                  << "\", errors \"" << outcome.errors << '"';
  }
};

// The script runs among the test's programs, with wavetank in PATH and an empty folder in $SCRATCH.
inline Outcome shell(const std::string& script) {
  const TemporaryFolder folder;
  setenv("BUILD", buildFolder().c_str(), 1);
  setenv("PROGRAMS", programsFolder().c_str(), 1);
  setenv("SCRATCH", folder.path().c_str(), 1);
  const std::string setUp = R"(exec >"$SCRATCH/.output" 2>"$SCRATCH/.errors" </dev/null; cd "$PROGRAMS"
    export PATH="$BUILD/bin:$PATH" XDG_CACHE_HOME="$SCRATCH"; )";
  const int status = std::system((setUp + script).c_str());
  const auto read = [&](const char* name) {
    std::ostringstream text;
    text << std::ifstream(folder.path() / name).rdbuf();
    return text.str();
  };
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read(".output"), read(".errors")};
}

// The same, but in that folder, and with the programs in PATH too.
inline Outcome inScratch(const std::string& script) {
  return shell(R"(ulimit -c 0; PATH="$PROGRAMS:$PATH"; cd "$SCRATCH"; export TMPDIR="$SCRATCH"; )" + script);
}

inline auto prints(const std::string& output) { return testing::FieldsAre(0, output, ""); }

inline auto refuses(int status, const std::string& message) {
  return testing::FieldsAre(status, "",
                            testing::AllOf(testing::StartsWith("wavetank: "), testing::HasSubstr(message)));
}

}  // namespace wavetank::test
