// Finds the larger of two tags, in few operations.
#pragma once

#include <unordered_map>
#include <vector>

#include "ir/graph.h"

namespace wavetank::check {

// Arithmetic mostly combines the same few loads again and again. So this remembers which tags went into each
// result, and keeps the uniform ones apart, where they cost scalar operations.
class TagJoiner {
 public:
  explicit TagJoiner(ir::Graph& graph) : g_(graph) {}

  // `isUniform` is only a hint, about `tag`.
  ir::Value join(ir::Value joined, ir::Value tag, bool isUniform);

 private:
  struct Parts {
    ir::Value uniform;
    ir::Value varying;
  };

  Parts partsOf(ir::Value tag, bool isUniform);
  const std::vector<ir::Value>& sourcesOf(ir::Value part);
  ir::Value larger(ir::Value a, ir::Value b);

  ir::Graph& g_;
  std::unordered_map<ir::Value, Parts> parts_;
  std::unordered_map<ir::Value, std::vector<ir::Value>> sources_;  // sorted
};

}  // namespace wavetank::check
