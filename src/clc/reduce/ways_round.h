// Which other optimisation levels, GPUs and compilers get a build past its crash.
#pragma once

#include "clc/reduce/trial.h"

namespace wavetank::clc {

struct Variant {
  std::string change;  // "option -O1", "GPU gfx906" or "compiler PATH (VERSION)"
  Trial trial;
  Response response = Response::SameCrash;
};

// Each differs from the trial in one thing, and is yet to be run.
std::vector<Variant> variantsOf(const Trial& trial, const std::vector<std::string>& gpus);

// Lists the variants under their responses.
std::string describeVariants(const std::vector<Variant>& variants);

}  // namespace wavetank::clc
