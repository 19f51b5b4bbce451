#include "clc/reduce/trial.h"

namespace wavetank::clc {
namespace {

StepRunner prepare(const Trial& trial, const Files& replaced, const BuildFolder& folder) {
  writeFiles(folder.path(), replaced);
  writeFiles(folder.path(), {{kStubFile, ""}});
  linkBundle(trial.folder, trial.bundle.job, folder.path());
  return {trial.bundle.toolchain.path, folder.path(), trial.bundle.limits, 1};
}

}  // namespace

StepRunner Trial::runOnce(const Files& replaced, std::string_view lastStep, bool& succeeded) const {
  const BuildFolder place;
  StepRunner runner = prepare(*this, replaced, place);
  succeeded = recipe()->run(runner, lastStep);
  return runner;
}

Response Trial::run(const Files& replaced, std::string_view lastStep) const {
  Response worst = Response::Builds;
  for (int i = 0; i < tries && worst != Response::SameCrash; ++i) {
    bool succeeded = false;
    const std::optional<Crash> crash = runOnce(replaced, lastStep, succeeded).crash();
    if (!crash && !succeeded) return Response::Errors;
    if (crash)
      worst = crash->signature == bundle.crash.signature ? Response::SameCrash : Response::OtherCrash;
  }
  return worst;
}

std::optional<std::string> Trial::produce(const Step& step, const Files& replaced) const {
  const BuildFolder place;
  return prepare(*this, replaced, place).run(step);
}

}  // namespace wavetank::clc
