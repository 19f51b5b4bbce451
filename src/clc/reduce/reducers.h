// The programs that do the shrinking: C-Vise for source, and llvm-reduce for bitcode.
#pragma once

#include "clc/reduce/judge.h"

namespace wavetank::clc {

struct Reduction {
  std::vector<std::string> judgeCommand;  // takes a judge's folder and a candidate, and calls `judgeFile`
  uint32_t threads = 1;
  // Called a few times a second with the smallest candidate so far. Returns whether to go on.
  std::function<bool(const std::string&)> onProgress;
};

// Returns the smallest input that the judge accepted. Throws Error if the reducer is missing or fails.
std::string shrink(const Judge& judge, const std::string& input, const Reduction& reduction);

}  // namespace wavetank::clc
