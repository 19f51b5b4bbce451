#include "check/kernel/watch_plan.h"

#include <algorithm>

#include "check/kernel/indexing.h"

namespace wavetank::check {
namespace {

using ir::Node;
using ir::Op;
using ir::Space;
using ir::Type;
using ir::Value;

size_t ownRow(const Watched& watched, uint32_t word, Type type) {
  return rowOfTags(word - std::min(word, watched.firstByte / 4), type == Type::B64);
}

uint32_t positionIn(std::vector<Value>& values, Value value) {
  const size_t position = std::ranges::find(values, value) - values.begin();
  if (position == values.size()) values.push_back(value);
  return position;
}

class Planner {
 public:
  explicit Planner(ir::Rewriter& rewriter) : g_(rewriter), live_(liveNodes(rewriter.function())) {}

  WatchPlan plan() {
    findReadiness();
    for (const Value value : live_) {
      if (isAccess(g_[value].op) && !readsLaunchData(value)) plan_.accesses[value];
      if (g_.is(value, Op::Part) && plan_.accesses.contains(g_.arg(value, 0)))
        plan_.accesses[g_.arg(value, 0)].parts.push_back(value);
    }
    for (const ir::Block& block : g_.function().blocks) {
      for (const Value value : block.body) visit(value);
      endRun();
    }
    return std::move(plan_);
  }

 private:
  // Kernel arguments and the dispatch packet are always there, and never change.
  bool readsLaunchData(Value load) const {
    Value address = g_.arg(load, 0);
    if (g_.is(address, Op::Add) && g_.constantOf(g_.arg(address, 1))) address = g_.arg(address, 0);
    return g_.is(load, Op::Load) && g_.is(address, Op::Input) && g_.typeOf(address) == Type::B64 &&
           static_cast<ir::Input>(g_[address].imm) != ir::Input::ImageBase;
  }

  // Numbers the nodes that stand in blocks, and gives each pure one the last of those that it needs.
  void findReadiness() {
    readyAt_.resize(g_.function().nodes.size());
    uint32_t number = 0;
    for (const ir::Block& block : g_.function().blocks) {
      for (const Value value : block.body) readyAt_[index(value)] = ++number;
    }
    for (const Value value : live_) {
      if (!has(g_[value].op, ir::kPure)) continue;
      for (const Value operand : g_[value].args)
        readyAt_[index(value)] = std::max(readyAt_[index(value)], readyAt_[index(operand)]);
    }
  }

  void visit(Value value) {
    const auto found = plan_.accesses.find(value);
    if (found == plan_.accesses.end()) {
      if (!g_.is(value, Op::Load)) endRun();
      return;
    }
    Watched& watched = found->second;
    describe(value, watched);
    const bool isPlainLoad = g_.is(value, Op::Load) && !isSyncRead(Operation::Load, g_[value].access());
    if (!isPlainLoad || !fitsRun(value, watched)) endRun();
    watched.observe = run_.loads.empty()
                          ? g_.addNode({.op = Op::Observe, .block = g_[value].block, .args = {}})
                          : plan_.accesses[run_.loads.front()].observe;
    if (!isPlainLoad) return;
    run_.loads.push_back(value);
    positionIn(run_.operands, watched.address);
    positionIn(run_.operands, g_.arg(value, 1));
    if (watched.question.isIndexed) positionIn(run_.operands, watched.index);
    parts_ += watched.parts.size();
  }

  void describe(Value value, Watched& watched) {
    const Node node = g_[value];
    const ir::Access access = node.access();
    const bool isLoad = node.op == Op::Load;
    uint32_t endByte = isLoad ? 0 : access.bytes;
    watched.firstByte = isLoad ? access.bytes : 0;
    for (const Value part : watched.parts) {
      watched.firstByte = std::min<uint32_t>(watched.firstByte, g_[part].imm);
      endByte =
          std::max(endByte, std::min<uint32_t>(g_[part].imm + bitWidth(g_.typeOf(part)) / 8, access.bytes));
    }
    watched.isUniform = isLoad && !g_[node.args[0]].varying &&
                        (access.space == Space::Global || access.space == Space::Local);
    const int64_t offset = int64_t{access.offset} + watched.firstByte;
    watched.question = {.event = isLoad                 ? Event::Load
                                 : node.op == Op::Store ? Event::Store
                                                        : Event::Atomic,
                        .space = access.space,
                        .atomic = access.atomic,
                        .flags = access.flags,
                        .bytes = static_cast<uint8_t>(endByte - watched.firstByte),
                        .dataCount = static_cast<uint8_t>(node.args.size() - 2),
                        .offset = static_cast<int16_t>(offset)};
    g_.setPc(node.pc);
    Value address = node.args[0];
    if (const std::optional<Indexing> indexing = findIndexing(g_, address)) {
      watched.question.isIndexed = true;
      address = indexing->base;
      watched.index = indexing->index;
      watched.scale = indexing->scale;
    }
    watched.address =
        g_.op(Op::Add, address, g_.constant(g_.typeOf(address), offset - watched.question.offset));
  }

  bool fitsRun(Value load, const Watched& watched) const {
    const auto isReady = [&](Value operand) {
      return readyAt_[index(operand)] < readyAt_[index(run_.loads.front())];
    };
    return !run_.loads.empty() && std::ranges::all_of(g_[load].args, isReady) &&
           parts_ + watched.parts.size() <= kRowsOfRun && run_.operands.size() + 3 <= ir::kMostObserved;
  }

  void endRun() {
    WatchPlan::Run run = std::exchange(run_, {});
    parts_ = 0;
    if (run.loads.size() < 2) return;
    LoadRun table;
    size_t nextRow = kFirstRowOfRun;
    for (uint32_t number = 0; const Value value : run.loads) {
      Watched& watched = plan_.accesses[value];
      LoadRun::Load& load =
          watched.inRun.emplace(LoadRun::Load{g_[value].pc, watched.question, number++, {}});
      for (const Value part : watched.parts) {
        load.rows.push_back({static_cast<uint8_t>(ownRow(watched, g_[part].imm / 4, g_.typeOf(part))),
                             static_cast<uint8_t>(nextRow++)});
      }
      addToFamily(table,
                  {positionIn(run.operands, watched.address), positionIn(run.operands, g_.arg(value, 1)),
                   watched.question.isIndexed ? positionIn(run.operands, watched.index) : 0, watched.scale},
                  load);
    }
    run.imm = enterLoadRun(std::move(table));
    const Value first = run.loads.front();
    plan_.runs[first] = std::move(run);
  }

  static void addToFamily(LoadRun& table, LoadRun::Operands wanted, const LoadRun::Load& load) {
    auto family = std::ranges::find_if(table.families, [&](const LoadRun::Family& each) {
      return each == wanted && each.loads[0].question.space == load.question.space;
    });
    if (family == table.families.end()) family = table.families.insert(family, {wanted, {}});
    const auto offsetOf = [](const LoadRun::Load& each) { return each.question.offset; };
    family->loads.insert(std::ranges::upper_bound(family->loads, offsetOf(load), {}, offsetOf), load);
  }

  ir::Rewriter& g_;
  const std::vector<Value> live_;
  std::vector<uint32_t> readyAt_;
  WatchPlan plan_;
  WatchPlan::Run run_;  // so far
  size_t parts_ = 0;    // of its loads
};

}  // namespace

size_t Watched::offsetOfTag(uint32_t word, Type type) const {
  const size_t row = ownRow(*this, word, type);
  if (!inRun) return offsetOfRow(row);
  const auto found = std::ranges::find(inRun->rows, row, &LoadRun::Row::own);
  // Tagging also asks about a load's first word, only to learn that it has tags.
  return offsetOfRow(found != inRun->rows.end() ? found->inRun : row);
}

WatchPlan planWatching(ir::Rewriter& rewriter) { return Planner(rewriter).plan(); }

}  // namespace wavetank::check
