#include <algorithm>
#include <cstring>
#include <map>
#include <span>

#include "engine/interp/bytecode.h"
#include "engine/interp/lane_steps.h"
#include "engine/interp/steps.h"
#include "engine/memory.h"
#include "engine/slots.h"
#include "ir/evaluate.h"
#include "support/error.h"

namespace wavetank::engine::interp {
namespace {

using ir::Node;
using ir::Op;
using ir::Type;
using ir::Value;

constexpr uint32_t kWideRowBytes = sizeof(uint64_t) * ir::kWaveSize;

size_t widthOf(Type type) { return type == Type::B64 ? 1 : 0; }
bool isArray(const Node& node) { return node.varying && node.type != Type::Bool; }
Operand after(Operand start, size_t bytes) {
  return static_cast<Operand>(static_cast<uint32_t>(start) + bytes);
}

Slots layOut(const ir::Function& function) {
  SlotNeeds needs;
  for (const Node& node : function.nodes) {
    const bool hasSlot = node.type != Type::Void && node.op != Op::Const;
    needs.bytes.push_back(!hasSlot        ? 0
                          : isArray(node) ? bitWidth(node.type) / 8 * ir::kWaveSize
                                          : sizeof(uint64_t));
  }
  for (const ir::Block& block : function.blocks) {
    needs.phis.push_back(block.phis);
    auto& steps = needs.steps.emplace_back();
    for (const Value value : block.body) {
      // A load may write its Parts itself.
      if (function[value].op == Op::Part)
        steps.back().results.push_back(value);
      else if (function[value].op == Op::Load)
        steps.push_back({function[value].args, {}});
      else
        steps.push_back({function[value].args, {value}});
    }
  }
  return assignSlots(function, needs);
}

class Translator {
 public:
  explicit Translator(const ir::Function& function)
      : f_(function), lanes_(laneSteps(vectorExtension())), slots_(layOut(function)) {
    for (Operand& spare : spares_) spare = Operand{slots_.reserve(kWideRowBytes)};
    data_ = Operand{slots_.reserve(dataBytes())};
    code_.constants.emplace_back();
  }

  Bytecode run() {
    for (uint32_t i = 0; i < f_.blocks.size(); i++) translateBlock(ir::BlockId{i});
    skipEmptyBlocks();
    code_.frameBytes = slots_.frameBytes;
    return std::move(code_);
  }

 private:
  uint32_t dataBytes() const {
    uint32_t bytes = kSecondOperandOffset + kWideRowBytes;
    for (const Node& node : f_.nodes) {
      if (isAccess(node.op) && (node.varying || node.op == Op::Store))
        bytes = std::max(bytes, node.access().bytes * ir::kWaveSize);
    }
    return bytes;
  }

  void add(Handler handler, Operand result, std::array<Operand, 3> args, uint64_t imm = 0,
           uint32_t extra = 0) {
    code_.steps.push_back({handler, result, args, imm, pc_, extra});
  }

  Operand slot(Value value) const { return Operand{slots_.offsets[index(value)]}; }

  Operand addConstant(std::span<const std::byte> bytes) {
    const uint32_t offset = constantSpace_.reserve(std::max(bytes.size(), sizeof(uint64_t)));
    code_.constants.resize(constantSpace_.frameBytes / sizeof(Bytecode::Line) + 1);
    std::ranges::copy(bytes, reinterpret_cast<std::byte*>(code_.constants.data()) + offset);
    return Operand{offset + 1};
  }

  // `count` copies of the low `size` bytes.
  Operand constant(uint64_t bits, uint32_t size, uint32_t count) {
    const auto [entry, isNew] = constants_.try_emplace({bits, size * count});
    if (!isNew) return entry->second;
    std::vector<std::byte> bytes(size * count);
    for (size_t i = 0; i < count; i++) std::memcpy(&bytes[i * size], &bits, size);
    return entry->second = addConstant(bytes);
  }

  // A uniform value, or any Bool.
  Operand word(Value value) {
    const Node& node = f_[value];
    require(!isArray(node), "a value that must be uniform varies");
    if (node.op != Op::Const) return slot(value);
    return constant(node.type == Type::Bool ? -node.imm : node.imm, sizeof(uint64_t), 1);
  }

  // The value with an element for each lane, spread into `spare` if it is uniform.
  Operand lanes(Value value, Operand spare) {
    const Node& node = f_[value];
    if (node.type == Type::Bool) return word(value);
    if (node.op == Op::Const) return constant(node.imm, bitWidth(node.type) / 8, ir::kWaveSize);
    if (node.varying) return slot(value);
    add(lanes_.broadcast[widthOf(node.type)], spare, {slot(value)});
    return spare;
  }

  void copyLanes(Value value, Operand to) {
    const Operand from = lanes(value, to);
    if (from != to) add(lanes_.copy[widthOf(f_[value].type)], to, {from});
  }

  void translateBlock(ir::BlockId id) {
    const ir::Block& block = f_[id];
    const Node& end = f_[block.body.back()];
    Bytecode::Block translated{.terminator = end.op, .imm = end.imm, .pc = end.pc};
    translated.firstStep = code_.steps.size();
    for (const Value value : std::span(block.body).first(block.body.size() - 1)) translateNode(value);
    if (block.successors.size() == 1) movePhis(id, block.successors[0]);
    translated.endStep = code_.steps.size();
    if (!end.args.empty()) translated.operand = word(end.args[0]);
    if (end.op == Op::Branch) require(!f_[end.args[0]].varying, "a branch varies");
    for (size_t i = 0; i < block.successors.size(); i++)
      translated.successors.at(i) = index(block.successors[i]);
    code_.blocks.push_back(translated);
  }

  void skipEmptyBlocks() {
    for (Bytecode::Block& block : code_.blocks) {
      for (uint32_t& successor : block.successors) {
        const Bytecode::Block& next = code_.blocks[successor];
        if (next.terminator == Op::Goto && next.firstStep == next.endStep) successor = next.successors[0];
      }
    }
  }

  // All at once: no phi's slot is written while another still needs what it holds.
  void movePhis(ir::BlockId from, ir::BlockId to) {
    struct Move {
      Value phi;
      Value source;
      Operand place;  // of the source
    };
    std::vector<Move> moves;
    const size_t position = f_[to].positionOf(from);
    for (const Value phi : f_[to].phis) {
      const Value source = f_[phi].args[position];
      const Operand place = isArray(f_[source]) ? slot(source) : word(source);
      if (place != slot(phi)) moves.push_back({phi, source, place});
    }
    const auto emit = [&](const Move& move, bool toArray, Operand target) {
      const size_t width = widthOf(f_[move.phi].type);
      add(!toArray                   ? steps::copyWord
          : isArray(f_[move.source]) ? lanes_.copy[width]
                                     : lanes_.broadcast[width],
          target, {move.place});
    };
    while (!moves.empty()) {
      const auto ready = std::ranges::find_if(moves, [&](const Move& move) {
        return std::ranges::find(moves, slot(move.phi), &Move::place) == moves.end();
      });
      if (ready != moves.end()) {
        emit(*ready, isArray(f_[ready->phi]), slot(ready->phi));
        moves.erase(ready);
        continue;
      }
      // Only cycles are left.
      emit(moves[0], isArray(f_[moves[0].source]), spares_[0]);
      moves[0].place = spares_[0];
    }
  }

  void translateNode(Value value) {
    const Node& node = f_[value];
    const Operand result = slot(value);
    const auto arg = [&](size_t position) { return lanes(node.args[position], spares_.at(position)); };
    pc_ = node.pc;
    if (ir::isLaneWise(node.op)) return laneWise(node, result);
    switch (node.op) {
      case Op::Input: return add(steps::input, result, {}, node.imm, static_cast<uint32_t>(node.type));
      case Op::LaneId: return add(steps::laneId, result, {});
      case Op::ReadRegister:
      case Op::ReadLaneRegister: return add(steps::forRegisters(node.op), result, {}, node.imm);
      case Op::WriteRegister: return add(steps::forRegisters(node.op), {}, {word(node.args[0])}, node.imm);
      case Op::WriteLaneRegister: return add(steps::forRegisters(node.op), {}, {arg(0)}, node.imm);
      case Op::Ballot:
      case Op::LaneMask:
      case Op::Any:
      case Op::AnyActive: return add(steps::forMasks(node.op), result, {word(node.args[0])});
      case Op::ReadLane: return add(steps::readLane, result, {arg(0), word(node.args[1])});
      case Op::WriteLane:
        return add(steps::writeLane, result, {arg(0), word(node.args[1]), word(node.args[2])});
      case Op::Shuffle: return add(lanes_.shuffle, result, {arg(0), arg(1)});
      case Op::Permute: return add(steps::permute, result, {arg(0), arg(1), arg(2)});
      case Op::Load: return load(value);
      case Op::Part: return;
      case Op::Store: return store(node);
      case Op::Atomic: return atomic(node, result);
      case Op::Observe: return observe(node);
      case Op::Answer: return add(steps::answer, result, {spares_[0]}, node.imm, bitWidth(node.type) / 8);
      case Op::LaneAnswer:
        return add(steps::answer, result, {spares_[0]}, node.imm, sizeof(uint32_t) * ir::kWaveSize);
      case Op::Fence: return add(steps::fence, {}, {});
      case Op::Clock: return add(steps::clock, result, {}, node.imm);
      case Op::Interrupt: return add(steps::interrupt, {}, {});
      default: internalError("the interpreter met an operation that it cannot run");
    }
  }

  void laneWise(const Node& node, Operand result) {
    const Type sizing = f_[node.args[ir::sizingOperand(node.op)]].type;
    std::array<Operand, 3> args{};
    for (size_t i = 0; i < node.args.size(); i++) {
      args.at(i) = node.varying ? lanes(node.args[i], spares_.at(i)) : word(node.args[i]);
    }
    if (sizing == Type::Bool) return add(steps::forMasks(node.op), result, args);
    if (node.varying)
      return add(lanes_.laneWise.at(static_cast<size_t>(node.op))[widthOf(sizing)], result, args);
    const bool takesCarry = f_[node.args.back()].type == Type::Bool;
    add(takesCarry ? steps::uniformWithCarry : steps::uniform, result, args,
        std::bit_cast<uint64_t>(ir::evaluatorFor(node.op, sizing == Type::B64)),
        static_cast<uint32_t>(node.type));
  }

  Operand addresses(const Node& access) {
    const Node& address = f_[access.args[0]];
    if (address.op == Op::Const) return constant(address.imm, sizeof(uint64_t), ir::kWaveSize);
    if (address.varying && address.type == Type::B64) return slot(access.args[0]);
    add(address.varying ? lanes_.laneWise[static_cast<size_t>(Op::ZExt)][0] : lanes_.broadcast[1], spares_[0],
        {slot(access.args[0])});
    return spares_[0];
  }

  // Spills and the variables of unoptimised code are such accesses.
  bool isByRows(const Node& node, std::span<const Value> values) const {
    return node.access().space == ir::Space::Private && !f_[node.args[0]].varying &&
           node.access().bytes >= 4 &&
           std::ranges::all_of(values, [&](Value value) { return f_[value].type == Type::B32; });
  }

  void addRow(Handler handler, const Node& node, uint32_t offset, Operand data) {
    ir::Access access = node.access();
    access.bytes = 4;
    access.offset += static_cast<int32_t>(offset);
    add(handler, {}, {word(node.args[0]), word(node.args[1]), data}, std::bit_cast<uint64_t>(access));
  }

  void load(Value value) {
    const Node& node = f_[value];
    const uint32_t bytes = node.access().bytes;
    std::vector<Value> parts;
    for (uint32_t i = index(value) + 1; f_.nodes[i].op == Op::Part; i++) parts.push_back(Value{i});
    const auto sizeOf = [&](Value part) { return std::min(bytes, bitWidth(f_[part].type) / 8); };
    if (isByRows(node, parts)) {
      for (const Value part : parts) addRow(lanes_.loadPrivateRow, node, f_[part].imm, slot(part));
      return;
    }
    const bool isWhole = node.varying && parts.size() == 1 && bitWidth(f_[parts[0]].type) == bytes * 8;
    const Operand where = node.varying ? addresses(node) : word(node.args[0]);
    add(node.varying ? steps::load : steps::loadOnce, {},
        {where, word(node.args[1]), isWhole ? slot(parts[0]) : data_}, node.imm);
    if (isWhole) return;
    for (const Value part : parts) {
      add((node.varying ? steps::takePart : steps::takeUniformPart)(sizeOf(part)), slot(part), {data_},
          f_[part].imm, bytes);
    }
  }

  void store(const Node& node) {
    const auto values = std::span(node.args).subspan(2);
    const uint32_t bytes = node.access().bytes;
    const bool byRows = isByRows(node, values);
    Operand data = data_;
    uint32_t offset = 0;
    for (const Value value : values) {
      const uint32_t size = bitWidth(f_[value].type) / 8;
      const Operand source = lanes(value, spares_[1]);
      if (byRows)
        addRow(lanes_.storePrivateRow, node, offset, source);
      else if (size == bytes)
        data = source;
      else
        add(steps::putPart(std::min(size, bytes)), data_, {source}, offset, bytes);
      offset += size;
    }
    if (!byRows) add(steps::store, {}, {addresses(node), word(node.args[1]), data}, node.imm);
  }

  void observe(const Node& node) {
    std::vector<steps::ObservedOperand> operands;
    for (const Value value : std::span(node.args).subspan(1)) {
      const Node& operand = f_[value];
      operands.push_back({isArray(operand) ? slot(value) : word(value), operand.type == Type::B32 ? 4U : 8U,
                          isArray(operand)});
    }
    const Operand condition = word(node.args[0]);
    add(steps::observe, spares_[0], {condition, addConstant(std::as_bytes(std::span(operands))), data_},
        node.imm, operands.size());
  }

  void atomic(const Node& node, Operand result) {
    copyLanes(node.args[2], data_);
    if (node.args.size() > 3) copyLanes(node.args[3], after(data_, kSecondOperandOffset));
    add(steps::atomic, {}, {addresses(node), word(node.args[1]), data_}, node.imm);
    add(lanes_.copy[widthOf(node.type)], result, {data_});
  }

  const ir::Function& f_;
  const LaneSteps& lanes_;
  Slots slots_;
  std::array<Operand, 3> spares_{};
  Operand data_{};
  Slots constantSpace_;
  std::map<std::pair<uint64_t, uint32_t>, Operand> constants_;
  Bytecode code_;
  uint32_t pc_ = 0;
};

}  // namespace

Bytecode translate(const ir::Function& function) { return Translator(function).run(); }

}  // namespace wavetank::engine::interp
