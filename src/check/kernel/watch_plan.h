// Which accesses of a function the monitor is asked about, and by which Observe.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "check/kernel/load_run.h"
#include "ir/rewriter.h"

namespace wavetank::check {

struct Watched {
  ir::Value observe = ir::kNoValue;  // it has no operands yet, and stands in no block's body
  Question question;
  ir::Value address = ir::kNoValue;  // to go with the question's offset; the base, if it is indexed
  ir::Value index = ir::kNoValue;
  uint32_t scale = 0;
  std::vector<ir::Value> parts;
  uint32_t firstByte = 0;  // that is used; compilers widen loads
  bool isUniform = false;
  std::optional<LoadRun::Load> inRun;

  size_t number() const { return inRun ? inRun->number : 0; }
  size_t offsetOfTag(uint32_t word, ir::Type type) const;
};

struct WatchPlan {
  struct Run {
    std::vector<ir::Value> loads;
    std::vector<ir::Value> operands;
    uint64_t imm = 0;
  };

  std::unordered_map<ir::Value, Watched> accesses;
  std::unordered_map<ir::Value, Run> runs;  // by their first loads
};

// The function's accesses have their SyncFlags, and its pure nodes still float.
WatchPlan planWatching(ir::Rewriter& rewriter);

}  // namespace wavetank::check
