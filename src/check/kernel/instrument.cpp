#include "check/kernel/instrument.h"

#include <algorithm>
#include <utility>

#include "check/kernel/tagging.h"
#include "check/kernel/watch_plan.h"
#include "check/kernel/wave_order.h"
#include "ir/passes.h"

namespace wavetank::check {
namespace {

using ir::Node;
using ir::Op;
using ir::Space;
using ir::Type;
using ir::Value;

class Instrumenter {
 public:
  explicit Instrumenter(ir::Rewriter& rewriter) : g_(rewriter) {}

  void run() {
    markSynchronization(g_.function());
    markVarying(g_.function());
    // The Observes come first, as the tags are made from their answers.
    plan_ = planWatching(g_);
    const Tagging::Source source = [&](Value access, uint32_t word, Type type) {
      return loadedTag(access, word, type);
    };
    Tagging tagging(g_, source);
    tagging_ = &tagging;
    for (uint32_t i = 0; i < g_.function().blocks.size(); i++) {
      block_ = ir::BlockId{i};
      for (const Value value : std::exchange(g_.function()[block_].body, {})) rewrite(value);
    }
    for (const auto& [from, to] : replacements_) g_.replace(from, to);
    g_.sweep();
  }

 private:
  Value answer(const Watched& watched, Op op, Type type, size_t offset) {
    return g_.make(op, type, {&watched.observe, 1}, offset);
  }
  Value answer(const Watched& watched, LanesWord word) {
    return answer(watched, Op::Answer, Type::B64, offsetOfWord(wordOf(watched.number(), word)));
  }

  Value loadedTag(Value access, uint32_t word, Type type) {
    const auto found = plan_.accesses.find(access);
    if (found == plan_.accesses.end()) return ir::kNoValue;
    const Watched& watched = found->second;
    return answer(watched, watched.isUniform ? Op::Answer : Op::LaneAnswer, Type::B32,
                  watched.offsetOfTag(word, type));
  }

  void append(Value value) { g_.function()[block_].body.push_back(value); }

  Value add(Op op, Type type, std::vector<Value> operands, uint64_t imm) {
    const Value value =
        g_.addNode({.op = op, .type = type, .block = block_, .imm = imm, .args = std::move(operands)});
    append(value);
    return value;
  }

  void observe(Question question, std::vector<Value> operands = {}) {
    operands.insert(operands.begin(), g_.boolean(true));
    add(Op::Observe, Type::Void, std::move(operands), std::bit_cast<uint64_t>(question));
  }

  void judge(Use use, Value doubt, Value origin) {
    if (g_.isConstant(doubt, 0)) return;
    add(Op::Observe, Type::Void, {g_.op(Op::Any, doubt), doubt, origin, g_.b32(static_cast<uint32_t>(use))},
        std::bit_cast<uint64_t>(Question{.event = Event::Decide}));
  }

  void rewrite(Value value) {
    const Node node = g_[value];
    g_.setPc(node.pc);
    if (const auto run = plan_.runs.find(value); run != plan_.runs.end()) observeRun(run->second);
    if (plan_.accesses.contains(value)) return rewriteAccess(value, node, plan_.accesses[value]);
    switch (node.op) {
      case Op::Fence: observe({.event = Event::Fence}, {g_.b32(node.imm)}); break;
      case Op::Clock:
      case Op::Interrupt: observe({.event = Event::Outside}); break;
      case Op::Jump:
        observe(
            {.event = static_cast<ir::JumpKind>(node.imm) == ir::JumpKind::Call ? Event::Call : Event::Jump},
            node.args);
        break;
      case Op::Branch: {
        const Value mask = g_.is(node.args[0], Op::AnyActive) ? g_.arg(node.args[0], 0) : node.args[0];
        judge(Use::Branch, tagging_->ownDoubtOf(mask), tagging_->originOf(mask));
        break;
      }
      case Op::WriteRegister:
      case Op::WriteLaneRegister: {
        const uint32_t half =
            node.op == Op::WriteRegister ? ir::Registers::kUniformCount : ir::Registers::kVaryingCount;
        add(node.op, Type::Void, {tagging_->tagOf(node.args[0])}, half + node.imm);
        break;
      }
      default: break;
    }
    append(value);
  }

  void judgeAddressAndMask(Value access) {
    const Value address = g_.arg(access, 0);
    const Value mask = g_.arg(access, 1);
    g_.setPc(g_[access].pc);
    judge(Use::Mask, tagging_->doubtOf(mask), tagging_->originOf(mask));
    judge(Use::Address, g_.op(Op::And, mask, tagging_->doubtOf(address)), tagging_->originOf(address));
  }

  void complete(Value observe, uint64_t imm, std::vector<Value> operands) {
    operands.insert(operands.begin(), g_.boolean(true));
    g_.function()[observe].args = std::move(operands);
    g_.function()[observe].imm = imm;
    append(observe);
  }

  void observeRun(const WatchPlan::Run& run) {
    for (const Value load : run.loads) judgeAddressAndMask(load);
    complete(plan_.accesses[run.loads.front()].observe, run.imm, run.operands);
    g_.setPc(g_[run.loads.front()].pc);
  }

  void rewriteAccess(Value value, const Node& node, const Watched& watched) {
    std::vector<Value> described = node.args;
    described[0] = watched.address;
    if (watched.question.isIndexed)
      described.insert(described.begin() + 2, {watched.index, g_.b32(watched.scale)});
    if (!watched.inRun) {
      judgeAddressAndMask(value);
      std::vector<Value> operands = described;
      const auto data = std::span(node.args).subspan(2);
      if (!std::ranges::all_of(data, [&](Value operand) { return tagging_->isClean(operand); })) {
        for (const Value operand : data) operands.push_back(tagging_->tagOf(operand));
      }
      complete(watched.observe, std::bit_cast<uint64_t>(watched.question), std::move(operands));
    }

    const Value made = addPermitted(value, node, watched);
    const Operation operation = node.op == Op::Load    ? Operation::Load
                                : node.op == Op::Store ? Operation::Store
                                                       : Operation::Atomic;
    if (!isSyncRead(operation, node.access()) || node.access().space == Space::Private) return;
    Question question = watched.question;
    question.event = node.op == Op::Load ? Event::AfterLoad : Event::AfterAtomic;
    described[1] =
        g_.op(Op::And, node.args[1], g_.op(Op::Not, g_.op(Op::LaneMask, answer(watched, kRefused))));
    if (node.op == Op::Atomic) described.push_back(made);
    observe(question, std::move(described));
  }

  // The access itself, in the lanes that the monitor lets through. The others read zeros.
  Value addPermitted(Value value, const Node& node, const Watched& watched) {
    // Engines make a stray load from LDS harmless, and it keeps its patterns this way.
    if (node.op == Op::Load && node.access().space == Space::Local) return append(value), value;
    const auto lanes = [&](LanesWord word) {
      const Value bits = answer(watched, word);
      return watched.isUniform ? g_.op(Op::Not, g_.op(Op::Eq, bits, g_.b64(0))) : g_.op(Op::LaneMask, bits);
    };
    std::vector<Value> operands = node.args;
    const Value refused = lanes(kRefused);
    operands[1] = g_.op(Op::And, operands[1], g_.op(Op::Not, refused));
    if (g_.typeOf(operands[0]) == Type::B64) {
      Value detour = answer(watched, Op::Answer, Type::B64, offsetOfDetour(watched.number()));
      if (!watched.isUniform) detour = g_.op(Op::Select, {lanes(kDirect), g_.b64(0), detour});
      operands[0] = g_.op(Op::Add, operands[0], detour);
    }
    const Value made = add(node.op, node.type, std::move(operands), node.imm);
    const auto replace = [&](Value old, Value fresh) {
      replacements_.emplace_back(old, g_.op(Op::Select, refused, g_.constant(g_.typeOf(old), 0), fresh));
    };
    if (node.op == Op::Atomic) replace(value, made);
    for (const Value part : watched.parts)
      replace(part, g_.make(Op::Part, g_.typeOf(part), {&made, 1}, g_[part].imm));
    return made;
  }

  ir::Rewriter& g_;
  Tagging* tagging_ = nullptr;
  ir::BlockId block_ = ir::kEntryBlock;
  WatchPlan plan_;
  std::vector<std::pair<Value, Value>> replacements_;
};

class InstrumentedProgram final : public ir::Program {
 public:
  explicit InstrumentedProgram(std::unique_ptr<ir::Program> program) : program_(std::move(program)) {}

  ir::Function entry() const override { return program_->entry(); }
  ir::FunctionKey resolve(uint64_t address, const ir::Registers& registers) const override {
    return program_->resolve(address, registers);
  }
  ir::Function function(ir::FunctionKey key) const override { return program_->function(key); }
  void instrument(ir::Rewriter& rewriter) const override { Instrumenter(rewriter).run(); }

 private:
  std::unique_ptr<ir::Program> program_;
};

}  // namespace

std::unique_ptr<ir::Program> instrumented(std::unique_ptr<ir::Program> program) {
  return std::make_unique<InstrumentedProgram>(std::move(program));
}

}  // namespace wavetank::check
