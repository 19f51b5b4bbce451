// Runs a command where nothing that it does can harm this process. Safe for many threads.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "clc/isolation/guard.h"

namespace wavetank::clc {

struct Limits {
  uint32_t seconds = UINT32_MAX;
  uint64_t memory = UINT64_MAX;  // resident bytes, of the command and all that it starts
};

struct Outcome {
  Ending ending = Ending::Exited;
  int code = 0;
  std::string output{};  // both streams

  bool succeeded() const { return ending == Ending::Exited && code == 0; }
};

// `folder` is the command's working folder, and holds its temporary files. `keepGoing` is asked a few times
// a second. Throws Error if the command cannot be started.
Outcome runIsolated(const std::vector<std::string>& command, const std::filesystem::path& folder,
                    const Limits& limits, const std::function<bool()>& keepGoing = {});

// As one word for a POSIX shell.
std::string shellWord(std::string_view text);

}  // namespace wavetank::clc
