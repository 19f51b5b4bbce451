// Finds the shuffles whose pattern is fixed, and in which each chunk reads a single chunk in the same way.
// Those are a plain load, where others need a gather. Matrix products consist of little else.
#include <algorithm>
#include <array>
#include <numeric>
#include <span>

#include "compiler/plan.h"
#include "ir/evaluate.h"

namespace wavetank::compiler {
namespace {

using ir::Op;
using ir::Value;
using LaneValues = std::array<uint64_t, ir::kWaveSize>;

// The values that depend on nothing but the lane's number.
class FixedValues {
 public:
  explicit FixedValues(const ir::Function& function) : f_(function) {}

  const std::optional<LaneValues>& of(Value value, int depth = 0) {
    if (const auto found = known_.find(value); found != known_.end()) return found->second;
    const std::optional<LaneValues> lanes = evaluate(f_[value], depth);
    return known_[value] = lanes;
  }

 private:
  std::optional<LaneValues> evaluate(const ir::Node& node, int depth) {
    constexpr int kDepthLimit = 16;
    LaneValues lanes{};
    if (node.op == Op::Const) return lanes.fill(node.imm), lanes;
    if (node.op == Op::LaneId) return std::iota(lanes.begin(), lanes.end(), 0), lanes;
    if (!ir::isLaneWise(node.op) || depth == kDepthLimit) return std::nullopt;
    std::array<LaneValues, 3> operands{};
    for (size_t i = 0; i < node.args.size(); i++) {
      const std::optional<LaneValues>& operand = of(node.args[i], depth + 1);
      if (!operand) return std::nullopt;
      operands[i] = *operand;
    }
    const ir::Evaluator run =
        ir::evaluatorFor(node.op, f_[node.args[ir::sizingOperand(node.op)]].type == ir::Type::B64);
    for (size_t i = 0; i < lanes.size(); i++)
      lanes[i] = run(operands[0][i], operands[1][i], operands[2][i]) & allOnes(node.type);
    return lanes;
  }

  const ir::Function& f_;
  std::unordered_map<Value, std::optional<LaneValues>> known_;
};

std::optional<Window> windowOf(LaneValues sources, uint32_t lanes) {
  for (uint64_t& source : sources) source %= ir::kWaveSize;
  const bool isOneLane = std::ranges::count(std::span(sources).first(lanes), sources[0]) == lanes;
  const uint64_t width = isOneLane ? 1 : lanes;
  const auto startOf = [&](uint32_t lane) { return sources[lane - lane % lanes] / width * width; };
  Window window{.base = ir::kWaveSize};
  for (uint32_t lane = 0; lane < ir::kWaveSize; lane++) {
    const uint64_t pick = sources[lane] - startOf(lane);
    if (lane < lanes) window.picks.push_back(static_cast<int>(pick));
    if (pick >= lanes || static_cast<int>(pick) != window.picks[lane % lanes]) return std::nullopt;
    window.base = std::min(window.base, startOf(lane));
  }
  for (uint32_t chunk = 0; chunk * lanes < ir::kWaveSize; chunk++)
    window.starts |= (startOf(chunk * lanes) - window.base) << 8 * chunk;
  if (isOneLane) window.picks.clear();
  return window;
}

}  // namespace

void findWindows(Plan& plan) {
  FixedValues fixed(plan.function);
  for (uint32_t i = 0; i < plan.values.size(); i++) {
    const ir::Node& node = plan.function.nodes[i];
    if (node.op != Op::Shuffle || !isPerChunk(plan.values[i].form) || plan[node.args[0]].form != Form::Vector)
      continue;
    const std::optional<LaneValues>& sources = fixed.of(node.args[1]);
    if (std::optional<Window> window = sources ? windowOf(*sources, plan.lanes) : std::nullopt) {
      plan.windows.emplace(Value{i}, std::move(*window));
      plan.values[i].operands.pop_back();
    }
  }
}

}  // namespace wavetank::compiler
