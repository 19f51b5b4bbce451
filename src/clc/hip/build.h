// HIP's device code to AMDGPU machine code, as clc/build.h does for OpenCL C.
#pragma once

#include <map>

#include "clc/build.h"

namespace wavetank::clc::hip {

struct Source {
  std::string text;
  std::string name{};  // as logs and findings should show it
  std::vector<Header> headers{};
  std::vector<std::string> nameExpressions{};  // each is a kernel or a variable: "scale<float>", "&table"
};

struct Target {
  int release;      // of HIP, whose header is used
  std::string gpu;  // "gfx90a:xnack-", unless the options name another
};

struct Compiled {
  Result result;  // with -fgpu-rdc, its binary is plain bitcode and its kind is Object
  std::map<std::string, std::string> loweredNames{};  // the symbol for each name expression
};

Compiled compile(const Source& source, const std::vector<std::string>& options, const Target& target,
                 const Options& run);

// Bitcode to an executable. The options are for clang's back end.
Result link(const std::vector<std::string>& modules, const std::vector<std::string>& options,
            const Target& target, const Options& run);

}  // namespace wavetank::clc::hip
