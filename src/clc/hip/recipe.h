// The commands for HIP's device code.
#pragma once

#include "clc/recipe.h"

namespace wavetank::clc::hip {

constexpr const char* kLanguage = "HIP";

// In the build's folder. Findings take a file under include/hip for none of the user's.
constexpr const char* kPreludeFile = "headers/include/hip/hiprtc_runtime.h";

// A list of options as the text of a job, and back.
std::string joinOptions(const Arguments& words);
Arguments splitJoinedOptions(std::string_view text);

std::unique_ptr<Recipe> makeRecipe(const Job& job, const Toolchain& toolchain);

// The front end's bitcode as text.
Step listModule(const std::string& gpu);

}  // namespace wavetank::clc::hip
