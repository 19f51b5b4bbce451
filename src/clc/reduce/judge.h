// Decides whether a reducer's candidate still shows the crash. Reducers run it as a command, so it is kept in
// a folder between calls.
#pragma once

#include "clc/reduce/trial.h"

namespace wavetank::clc {

struct Judge {
  Trial crashing;  // its first input is the candidate
  // A front end that crashes says nothing of whether the source is valid. This one, a way round, must accept
  // it.
  std::optional<Trial> control{};

  const std::string& candidateName() const { return crashing.bundle.job.inputs.front(); }
  bool accepts(const std::string& candidate) const;

  // Into a folder where it also keeps the smallest candidate that it has accepted, starting with `first`.
  void save(const std::filesystem::path& folder, const std::string& first) const;
  static std::string smallest(const std::filesystem::path& folder);
};

// What that command does.
bool judgeFile(const std::filesystem::path& folder, const std::filesystem::path& candidate);

}  // namespace wavetank::clc
