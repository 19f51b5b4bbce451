#include "check/kernel/instrument.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "check/kernel/protocol.h"
#include "check/kernel/tagging.h"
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
    planAccesses();
    const Tagging::Source source = [&](Value access, uint32_t word, Type type) {
      return loadedTag(access, word, type);
    };
    Tagging tagging(g_, source);
    tagging_ = &tagging;
    for (uint32_t i = 0; i < g_.function().blocks.size(); i++) {
      block_ = ir::BlockId{i};
      kept_.clear();
      for (const Value value : std::exchange(g_.function()[block_].body, {})) rewrite(value);
    }
    for (const auto& [from, to] : replacements_) g_.replace(from, to);
    g_.sweep();
  }

 private:
  struct Watched {
    Value observe = ir::kNoValue;
    std::vector<Value> parts;
    uint32_t firstByte = 0;  // that is used; compilers widen loads
    uint32_t endByte = 0;
    bool isUniform = false;
  };

  struct Kept {
    Value address = ir::kNoValue;
    Value mask = ir::kNoValue;
    int64_t offset = 0;
  };

  // Kernel arguments and the dispatch packet are always there, and never change.
  bool readsLaunchData(Value load) const {
    Value address = g_.arg(load, 0);
    if (g_.is(address, Op::Add) && g_.constantOf(g_.arg(address, 1))) address = g_.arg(address, 0);
    return g_.is(load, Op::Load) && g_.is(address, Op::Input) && g_.typeOf(address) == Type::B64 &&
           static_cast<ir::Input>(g_[address].imm) != ir::Input::ImageBase;
  }

  // The Observes come first, as the tags are made from their answers.
  void planAccesses() {
    for (const Value value : liveNodes(g_.function())) {
      const Node node = g_[value];
      if (isAccess(node.op) && !readsLaunchData(value)) {
        const Space space = node.access().space;
        g_.setPc(node.pc);
        Watched& watched = watched_[value];
        watched.observe = g_.addNode({.op = Op::Observe, .block = node.block, .args = {}});
        watched.firstByte = node.op == Op::Load ? node.access().bytes : 0;
        watched.endByte = node.op == Op::Load ? 0 : node.access().bytes;
        watched.isUniform = node.op == Op::Load && !g_[node.args[0]].varying &&
                            (space == Space::Global || space == Space::Local);
      }
      if (node.op != Op::Part || !watched_.contains(node.args[0])) continue;
      Watched& watched = watched_[node.args[0]];
      const uint32_t end =
          std::min<uint32_t>(node.imm + bitWidth(node.type) / 8, g_[node.args[0]].access().bytes);
      watched.parts.push_back(value);
      watched.firstByte = std::min<uint32_t>(watched.firstByte, node.imm);
      watched.endByte = std::max(watched.endByte, end);
    }
  }

  Value answer(Value observe, Op op, Type type, size_t offset) {
    return g_.make(op, type, {&observe, 1}, offset);
  }
  Value answer(Value observe, AnswerWord word) {
    return answer(observe, Op::Answer, Type::B64, offsetOf(word));
  }

  Value loadedTag(Value access, uint32_t word, Type type) {
    const auto found = watched_.find(access);
    if (found == watched_.end()) return ir::kNoValue;
    const Watched& watched = found->second;
    const size_t row = rowOfTags(word - std::min(word, watched.firstByte / 4), type == Type::B64);
    return answer(watched.observe, watched.isUniform ? Op::Answer : Op::LaneAnswer, Type::B32,
                  offsetOfRow(row));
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
    if (watched_.contains(value)) return rewriteAccess(value, node, watched_[value]);
    switch (node.op) {
      case Op::Fence: observe({.event = Event::Fence}, {g_.b32(node.imm)}); break;
      case Op::Clock:
      case Op::Interrupt: observe({.event = Event::Outside}); break;
      case Op::Barrier: observe({.event = Event::Barrier}); break;
      case Op::End: observe({.event = Event::End}); break;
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

  // Gives the question, and the operands that go with it.
  std::pair<Question, std::vector<Value>> describe(const Node& node, const Watched& watched) {
    const ir::Access access = node.access();
    const int64_t offset = int64_t{access.offset} + watched.firstByte;
    const Question question{.event = node.op == Op::Load    ? Event::Load
                                     : node.op == Op::Store ? Event::Store
                                                            : Event::Atomic,
                            .space = access.space,
                            .atomic = access.atomic,
                            .flags = access.flags,
                            .bytes = static_cast<uint8_t>(watched.endByte - watched.firstByte),
                            .dataCount = static_cast<uint8_t>(node.args.size() - 2),
                            .offset = static_cast<int16_t>(offset)};
    std::vector<Value> operands = node.args;
    operands[0] = g_.op(Op::Add, operands[0], g_.constant(g_.typeOf(operands[0]), offset - question.offset));
    return {question, std::move(operands)};
  }

  // Unrolled loops read LDS at many offsets from one address, which need be measured only once.
  void shareAddresses(Question& question, std::vector<Value>& operands) {
    const auto kept = std::ranges::find_if(
        kept_, [&](const Kept& each) { return each.address == operands[0] && each.mask == operands[1]; });
    if (kept != kept_.end()) {
      question.event = Event::AgainLoad;
      question.dataCount = kept - kept_.begin();
      operands[0] = g_.b64(question.offset - kept->offset);
      return;
    }
    question.event = Event::KeepLoad;
    question.dataCount = kept_.size() < kKeptAddresses ? kept_.size() : evictions_++ % kKeptAddresses;
    kept_.resize(std::max<size_t>(kept_.size(), question.dataCount + 1));
    kept_[question.dataCount] = {operands[0], operands[1], question.offset};
  }

  void rewriteAccess(Value value, const Node& node, const Watched& watched) {
    const Value address = node.args[0];
    const Value mask = node.args[1];
    judge(Use::Mask, tagging_->doubtOf(mask), tagging_->originOf(mask));
    judge(Use::Address, g_.op(Op::And, mask, tagging_->doubtOf(address)), tagging_->originOf(address));

    auto [question, described] = describe(node, watched);
    if (node.op == Op::Load && question.space == Space::Local && !watched.isUniform &&
        !isSyncRead(Operation::Load, node.access()))
      shareAddresses(question, described);
    std::vector<Value> operands = described;
    const auto data = std::span(node.args).subspan(2);
    if (!std::ranges::all_of(data, [&](Value operand) { return tagging_->isClean(operand); })) {
      for (const Value operand : data) operands.push_back(tagging_->tagOf(operand));
    }
    operands.insert(operands.begin(), g_.boolean(true));
    g_.function()[watched.observe].args = std::move(operands);
    g_.function()[watched.observe].imm = std::bit_cast<uint64_t>(question);
    append(watched.observe);

    const Value made = addPermitted(value, node, watched);
    const Operation operation = node.op == Op::Load    ? Operation::Load
                                : node.op == Op::Store ? Operation::Store
                                                       : Operation::Atomic;
    if (!isSyncRead(operation, node.access()) || node.access().space == Space::Private) return;
    question.event = node.op == Op::Load ? Event::AfterLoad : Event::AfterAtomic;
    described[1] = g_.op(Op::LaneMask, answer(watched.observe, kPermitted));
    if (node.op == Op::Atomic) described.push_back(made);
    observe(question, std::move(described));
  }

  // The access itself, in the lanes that the monitor lets through. The others read zeros.
  Value addPermitted(Value value, const Node& node, const Watched& watched) {
    const auto lanes = [&](AnswerWord word) {
      const Value bits = answer(watched.observe, word);
      return watched.isUniform ? g_.op(Op::Not, g_.op(Op::Eq, bits, g_.b64(0))) : g_.op(Op::LaneMask, bits);
    };
    std::vector<Value> operands = node.args;
    const Value permitted = operands[1] = lanes(kPermitted);
    if (g_.typeOf(operands[0]) == Type::B64) {
      const Value detour =
          g_.op(Op::Select, {lanes(kAliased), answer(watched.observe, kAliasOffset), g_.b64(0)});
      operands[0] = g_.op(Op::Add, operands[0], detour);
    }
    const Value made = add(node.op, node.type, std::move(operands), node.imm);
    const auto replace = [&](Value old, Value fresh) {
      replacements_.emplace_back(old, g_.op(Op::Select, permitted, fresh, g_.constant(g_.typeOf(old), 0)));
    };
    if (node.op == Op::Atomic) replace(value, made);
    for (const Value part : watched.parts)
      replace(part, g_.make(Op::Part, g_.typeOf(part), {&made, 1}, g_[part].imm));
    return made;
  }

  ir::Rewriter& g_;
  Tagging* tagging_ = nullptr;
  ir::BlockId block_ = ir::kEntryBlock;
  std::vector<Kept> kept_;  // in this block
  size_t evictions_ = 0;
  std::unordered_map<Value, Watched> watched_;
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
