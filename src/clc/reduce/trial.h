// Runs a bundle's build again, or a variant of it, and sees whether the same crash comes.
#pragma once

#include "clc/recipe.h"

namespace wavetank::clc {

enum class Response : uint8_t { Builds, Errors, OtherCrash, SameCrash };

struct Trial {
  Bundle bundle;                 // its crash is the one to look for
  std::filesystem::path folder;  // that holds its files
  int tries = 1;                 // how often an intermittent crash gets its chance

  // Goes no further than `lastStep`, if that is named. `replaced` stand in for the folder's files.
  Response run(const Files& replaced = {}, std::string_view lastStep = "") const;

  // The same, once. Returns the runner, whose folder is gone.
  StepRunner runOnce(const Files& replaced, std::string_view lastStep, bool& succeeded) const;

  // The output of one step of its recipe, if that succeeds.
  std::optional<std::string> produce(const Step& step, const Files& replaced = {}) const;

  std::unique_ptr<Recipe> recipe() const { return makeRecipe(bundle.job, bundle.toolchain); }
};

}  // namespace wavetank::clc
