#include "clc/reduce/judge.h"

#include <fcntl.h>

#include "support/files.h"

namespace wavetank::clc {
namespace {

namespace fs = std::filesystem;

constexpr const char* kCrashing = "crashing";
constexpr const char* kControl = "control";
constexpr const char* kTries = "tries";
constexpr const char* kSmallest = "smallest";

void saveTrial(const Trial& trial, const fs::path& folder, const std::string& candidate) {
  writeFiles(folder, {{trial.bundle.job.inputs.front(), candidate}, {kTries, std::to_string(trial.tries)}});
  linkBundle(trial.folder, trial.bundle.job, folder);
  writeManifest(folder, trial.bundle, {});
}

Trial loadTrial(const fs::path& folder) {
  return {readBundle(folder), folder, std::stoi(readFile(folder / kTries, kLargestFile))};
}

}  // namespace

bool Judge::accepts(const std::string& candidate) const {
  const Files files = {{candidateName(), candidate}};
  const std::string& step = crashing.bundle.crash.step;
  return crashing.run(files, step) == Response::SameCrash &&
         (!control || control->run(files, step) == Response::Builds);
}

void Judge::save(const fs::path& folder, const std::string& first) const {
  saveTrial(crashing, folder / kCrashing, first);
  if (control) saveTrial(*control, folder / kControl, first);
  writeFiles(folder, {{kSmallest, first}});
}

std::string Judge::smallest(const fs::path& folder) { return readFile(folder / kSmallest, kLargestFile); }

bool judgeFile(const fs::path& folder, const fs::path& candidate) {
  Judge judge{loadTrial(folder / kCrashing)};
  if (exists(folder / kControl)) judge.control = loadTrial(folder / kControl);
  const std::string text = readFile(candidate, kLargestFile);
  if (!judge.accepts(text)) return false;
  // Several judges run at once.
  OpenFile turn(folder, O_RDONLY);
  turn.lock();
  if (text.size() < file_size(folder / kSmallest)) replaceFile(folder / kSmallest, text);
  return true;
}

}  // namespace wavetank::clc
