// The commands for OpenCL C.
#pragma once

#include "clc/recipe.h"

namespace wavetank::clc {

constexpr const char* kOpenCl = "OpenCL";

std::unique_ptr<Recipe> makeOpenClRecipe(const Job& job, const Toolchain& toolchain);

}  // namespace wavetank::clc
