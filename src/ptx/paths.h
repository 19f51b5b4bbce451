// The ways of one lane through a region. For a single lane a mask is a plain condition, and each branch tells
// what some masks hold, so the blocks that only merge masks fall away and the source's own branches remain.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "ptx/regions.h"

namespace wavetank::ptx {

// The Bools whose value is known at some point of a lane's way.
class Knowledge {
 public:
  Knowledge(const ir::Function& function, const Region& region) : f_(&function), region_(&region) {}

  std::optional<bool> truthOf(ir::Value value) const { return derive(value, 0); }
  void learn(ir::Value value, bool truth);
  // Sets the phis of `to`, and forgets what that block is about to compute anew.
  void follow(ir::BlockId from, ir::BlockId to);
  // Returns whether anything was lost.
  bool keepOnlyWhatHoldsIn(const Knowledge& other);

 private:
  std::optional<bool> derive(ir::Value value, int depth) const;

  bool isOwnMask(const ir::Node& node) const;

  const ir::Function* f_;
  const Region* region_;
  std::map<ir::Value, bool> truths_;
};

// A copy of a block. Copies share their registers, so knowledge may be dropped anywhere.
struct Step {
  static constexpr uint32_t kLeaves = UINT32_MAX;
  static constexpr uint32_t kNever = UINT32_MAX - 1;

  ir::BlockId block;
  Knowledge known;
  std::array<uint32_t, 2> next{kNever, kNever};  // the step for each successor
};

// Lanes start at the first.
std::vector<Step> findPaths(const ir::Function& function, const Region& region);

}  // namespace wavetank::ptx
