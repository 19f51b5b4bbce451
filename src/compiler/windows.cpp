// Finds the shuffles whose pattern is fixed, and in which no chunk reads more than two. Those are plain
// loads, where others need a gather. Matrix products, and sums over a wave, consist of little else.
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

std::optional<Window> findOneLane(const LaneValues& sources, uint32_t lanes) {
  Window window{.base = std::ranges::min(sources)};
  for (uint32_t lane = 0; lane < ir::kWaveSize; lane++) {
    if (sources[lane] != sources[lane - lane % lanes]) return std::nullopt;
    window.starts[0] |= (sources[lane] - window.base) << 8 * (lane / lanes);
  }
  return window;
}

std::optional<Window> findTwoChunks(const LaneValues& sources, uint32_t lanes) {
  Window window{.kind = Window::Kind::SamePicks, .base = std::ranges::min(sources) / lanes * lanes};
  for (uint32_t chunk = 0; chunk * lanes < ir::kWaveSize; chunk++) {
    const auto own = std::span(sources).subspan(size_t{chunk} * lanes, lanes);
    std::array<uint64_t, 2> starts{};
    starts.fill(own[0] / lanes * lanes);
    std::vector<int> picks;
    for (const uint64_t source : own) {
      const uint64_t start = source / lanes * lanes;
      if (starts[1] == starts[0]) starts[1] = start;
      if (start != starts[0] && start != starts[1]) return std::nullopt;
      picks.push_back(static_cast<int>(source - start + (start == starts[0] ? 0 : lanes)));
    }
    for (size_t i = 0; i < starts.size(); i++) window.starts[i] |= (starts[i] - window.base) << 8 * chunk;
    if (chunk == 0) window.picks = picks;
    if (picks != window.picks) window.kind = Window::Kind::OwnPicks;
  }
  return window;
}

std::optional<Window> windowOf(LaneValues sources, uint32_t lanes) {
  for (uint64_t& source : sources) source %= ir::kWaveSize;
  std::optional<Window> window = findOneLane(sources, lanes);
  if (!window) window = findTwoChunks(sources, lanes);
  // Wider chunks need no gather for any pattern.
  return window && window->kind == Window::Kind::OwnPicks && lanes != 8 ? std::nullopt : window;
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
      if (window->kind != Window::Kind::OwnPicks) plan.values[i].operands.pop_back();
      plan.windows.emplace(Value{i}, std::move(*window));
    }
  }
}

}  // namespace wavetank::compiler
