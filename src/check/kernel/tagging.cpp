#include "check/kernel/tagging.h"

#include <algorithm>

#include "check/kernel/protocol.h"
#include "ir/evaluate.h"
#include "ir/program.h"

namespace wavetank::check {
namespace {

using ir::Node;
using ir::Op;
using ir::Type;
using ir::Value;

uint32_t bytesOf(Type type) { return type == Type::B64 ? 0xff : 0x0f; }

// Bit fields share bytes, and tags cannot tell their bits apart. So a byte in which a constant sets or
// clears a few bits counts as written, but one from which it picks a few does not.
uint32_t bytesLeftBy(Op op, uint64_t constant) {
  uint32_t left = 0;
  for (uint32_t i = 0; i < 8; i++) {
    const int ones = std::popcount(static_cast<uint8_t>(constant >> 8 * i));
    const bool takesLowBits = std::has_single_bit(constant + 1) && constant < INT32_MAX;
    const bool stays = op == Op::Or ? ones == 0 : ones == 8 || (ones > 0 && (ones <= 4 || takesLowBits));
    left |= stays ? 1U << i : 0;
  }
  return left;
}

}  // namespace

Tagging::Tagging(ir::Rewriter& rewriter, const Source& source)
    : g_(rewriter), source_(source), joiner_(rewriter) {
  const size_t count = g_.function().nodes.size();
  const std::vector<Value> live = liveNodes(g_.function());
  kinds_.resize(count);
  isJudged_.resize(count);
  tags_.assign(count, g_.b32(0));
  doubts_.assign(count, g_.boolean(false));
  for (const Value value : live) {
    if (g_.is(value, Op::Branch) && g_.is(g_.arg(value, 0), Op::AnyActive))
      isJudged_[index(g_.arg(g_.arg(value, 0), 0))] = true;
  }
  findKinds(live);
  for (const Value value : live) {
    if (isClean(value)) continue;
    g_.setPc(g_[value].pc);
    if (g_.typeOf(value) == Type::Bool)
      addDoubt(value);
    else
      addTag(value);
  }
  for (const Value value : live) {
    if (g_.is(value, Op::Phi) && !isClean(value)) completePhi(value);
  }
}

void Tagging::findKinds(const std::vector<Value>& live) {
  for (bool changed = true; changed;) {
    changed = false;
    for (const Value value : live) {
      const Kind kind = kindOf(value);
      changed |= kind > kinds_[index(value)];
      kinds_[index(value)] = std::max(kind, kinds_[index(value)]);
    }
  }
}

// Whether each byte of the result comes from known bytes of the operands, as in packing and unpacking.
bool Tagging::isBytewise(Value value) const {
  switch (g_[value].op) {
    case Op::Shl:
    case Op::LShr:
    case Op::AShr: return g_.constantOf(g_.arg(value, 1)).has_value();
    case Op::And:
    case Op::Or:
    case Op::Lo:
    case Op::Hi:
    case Op::Pack:
    case Op::ZExt:
    case Op::SExt: return true;
    default: return false;
  }
}

Tagging::Kind Tagging::kindOf(Value value) const {
  const Node& node = g_[value];
  Kind most = Kind::Clean;
  for (const Value operand : node.args) {
    if (!isJudged_[index(operand)]) most = std::max(most, kinds_[index(operand)]);
  }
  switch (node.op) {
    case Op::Part: return source_(node.args[0], 0, Type::B32) != ir::kNoValue ? Kind::Exact : Kind::Clean;
    case Op::Atomic:
    case Op::ReadRegister:
    case Op::ReadLaneRegister: return Kind::Exact;
    // Masks are also kept as numbers, with anything in the bits of inactive lanes.
    case Op::Ballot:
    case Op::LaneMask: return Kind::Clean;
    default: break;
  }
  if (node.type == Type::Void) return Kind::Clean;
  const bool copies = !ir::isLaneWise(node.op) || node.op == Op::Select || isBytewise(value);
  return copies && node.type != Type::Bool ? most : std::min(most, Kind::Computed);
}

Value Tagging::originOf(Value value) { return tags_[index(value)]; }

Value Tagging::doubtOf(Value value) {
  if (g_.typeOf(value) == Type::Bool)
    return isJudged_[index(value)] ? g_.boolean(false) : doubts_[index(value)];
  return g_.op(Op::LtU, g_.b32(~tag::kBytes), tags_[index(value)]);
}

Value Tagging::tagOf(Value value) {
  if (kinds_[index(value)] != Kind::Computed) return tags_[index(value)];
  const Value origin = g_.op(Op::And, originOf(value), g_.b32(tag::kOrigin));
  const Value whole =
      g_.op(Op::Or, origin, g_.b32(bytesOf(g_.typeOf(value)) << tag::kByteShift | tag::kComputed));
  return g_.op(Op::Select, {doubtOf(value), whole, g_.b32(0)});
}

// For a value that is computed from the mask.
Value Tagging::tagOfMask(Value mask) {
  const Value tag = originOf(mask);
  if (doubtOf(mask) == g_.op(Op::LtU, g_.b32(~tag::kBytes), tag)) return tag;
  return g_.op(Op::Select, {doubtOf(mask), g_.op(Op::Or, tag, g_.b32(tag::kBytes)), g_.b32(0)});
}

Value Tagging::largestTag(Value user) {
  Value largest = g_.b32(0);
  for (const Value operand : std::vector(g_[user].args)) {
    if (isClean(operand) || isJudged_[index(operand)]) continue;
    const bool leavesMasks = g_.typeOf(operand) == Type::Bool && g_.typeOf(user) != Type::Bool;
    const Value tag = leavesMasks ? tagOfMask(operand) : originOf(operand);
    largest = joiner_.join(largest, tag, !g_[operand].varying);
  }
  return largest;
}

Value Tagging::keeping(Value tag, uint32_t kept) {
  return g_.op(Op::And, tag, g_.b32(kept << tag::kByteShift | ~tag::kBytes));
}

Value Tagging::joined(Value a, Value b) {
  if (g_.isConstant(a, 0) || g_.isConstant(b, 0)) return g_.op(Op::Or, a, b);
  const Value bytes = g_.op(Op::And, g_.op(Op::Or, a, b), g_.b32(tag::kBytes));
  return g_.op(Op::Or, g_.op(Op::MaxU, a, b), bytes);
}

// Toward the more significant bytes, if positive.
Value Tagging::moved(Value tag, int bytes, uint32_t kept) {
  if (bytes == 0) return keeping(tag, kept);
  const Value places = g_.b32(std::abs(bytes));
  const Value shifted =
      g_.op(bytes > 0 ? Op::Shl : Op::LShr, g_.op(Op::And, tag, g_.b32(tag::kBytes)), places);
  const Value within = g_.op(Op::And, shifted, g_.b32(kept << tag::kByteShift));
  return g_.op(Op::Or, within, keeping(tag, 0));
}

Value Tagging::bytewiseTag(Value value) {
  const Node node = g_[value];
  const Value first = tagOf(node.args[0]);
  const uint32_t all = bytesOf(node.type);
  const auto constant = node.args.size() > 1 ? g_.constantOf(node.args[1]) : std::nullopt;
  switch (node.op) {
    case Op::Lo: return keeping(first, all);
    case Op::Hi: return moved(first, -4, all);
    case Op::Pack: return joined(first, moved(tagOf(node.args[1]), 4, all));
    case Op::ZExt:
    case Op::SExt: return first;
    case Op::And:
    case Op::Or: break;
    // A byte that is split counts where most of it goes.
    default:
      return moved(first, static_cast<int>(constant.value_or(0) + 3) / 8 * (node.op == Op::Shl ? 1 : -1),
                   all);
  }
  if (constant) return keeping(first, bytesLeftBy(node.op, *constant));
  // Inserting a bit field: the bytes that were cleared for it in part are written now.
  const auto operandTag = [&](Value operand) {
    const auto mask =
        node.op == Op::Or && g_.is(operand, Op::And) ? g_.constantOf(g_.arg(operand, 1)) : std::nullopt;
    return mask ? keeping(tagOf(operand), bytesLeftBy(Op::Or, ~*mask)) : tagOf(operand);
  };
  // Unoptimised code joins conditions as numbers, and then a false one settles the result.
  const auto counted = [&](size_t side) {
    const Value tag = operandTag(node.args[side]);
    if (node.op != Op::And) return tag;
    const Value isSettled = g_.op(Op::Eq, node.args[1 - side], g_.constant(node.type, 0));
    const Value isSure = g_.op(Op::Not, doubtOf(node.args[1 - side]));
    return g_.op(Op::Select, {g_.op(Op::And, isSettled, isSure), g_.b32(0), tag});
  };
  const Value left = counted(0);
  return joined(left, counted(1));
}

Value Tagging::exactTag(Value value) {
  const Node node = g_[value];
  switch (node.op) {
    case Op::Part: return source_(node.args[0], node.imm / 4, node.type);
    case Op::Atomic: return source_(value, 0, node.type);
    case Op::ReadRegister: return g_.readRegister(ir::Registers::kUniformCount + node.imm);
    case Op::ReadLaneRegister: return g_.readLaneRegister(ir::Registers::kVaryingCount + node.imm);
    default: return bytewiseTag(value);
  }
}

void Tagging::addTag(Value value) {
  const Node node = g_[value];
  const Kind kind = kinds_[index(value)];
  const auto operand = [&](size_t position) { return tagAs(node.args[position], kind); };
  Value& result = tags_[index(value)];
  switch (node.op) {
    case Op::Phi: result = g_.addPhi(node.block, Type::B32); break;
    case Op::Select: {
      const Value chosen = g_.op(Op::Select, {node.args[0], operand(1), operand(2)});
      if (kind == Kind::Computed) {
        const Value condition = tagOfMask(node.args[0]);
        result = joiner_.join(chosen, condition, !g_[node.args[0]].varying);
        break;
      }
      const Value origin = g_.op(Op::And, originOf(node.args[0]), g_.b32(tag::kOrigin));
      const Value whole =
          g_.op(Op::Or, origin, g_.b32(bytesOf(node.type) << tag::kByteShift | tag::kComputed));
      result = g_.op(Op::Select, doubtOf(node.args[0]), whole, chosen);
      break;
    }
    case Op::ReadLane:
    case Op::Shuffle: result = g_.op(node.op, operand(0), node.args[1]); break;
    case Op::WriteLane: result = g_.op(node.op, {operand(0), operand(1), node.args[2]}); break;
    case Op::Permute: result = g_.op(node.op, operand(0), node.args[1], node.args[2]); break;
    default: result = kind == Kind::Exact ? exactTag(value) : largestTag(value);
  }
}

void Tagging::addDoubt(Value mask) {
  const Node node = g_[mask];
  const auto doubt = [&](size_t position) { return doubtOf(node.args[position]); };
  Value& result = doubts_[index(mask)];
  if (node.op == Op::Phi) {
    result = g_.addPhi(node.block, Type::Bool);
    return;
  }
  const Value largest = tags_[index(mask)] = largestTag(mask);
  switch (node.op) {
    case Op::And:
    case Op::Or: {
      // An operand does not matter where the other settles the result.
      const auto counts = [&](size_t position) {
        const Value other = node.args[1 - position];
        const Value leavesOpen = node.op == Op::And ? other : g_.op(Op::Not, other);
        return g_.op(Op::And, doubt(position), leavesOpen);
      };
      const Value both = g_.op(Op::And, {doubt(0), doubt(1)});
      result = g_.op(Op::Or, {g_.op(Op::Or, {counts(0), counts(1)}), both});
      break;
    }
    case Op::Select:
      result = g_.op(Op::Or, {doubt(0), g_.op(Op::Select, {node.args[0], doubt(1), doubt(2)})});
      break;
    case Op::Any:
    case Op::AnyActive:
      result = g_.op(Op::Any, doubt(0));
      tags_[index(mask)] =
          g_.op(Op::ReadLane, largest, g_.op(Op::Lo, g_.op(Op::TrailingZeros, g_.op(Op::Ballot, doubt(0)))));
      break;
    default:
      if (g_.typeOf(node.args[0]) != Type::Bool) result = g_.op(Op::LtU, g_.b32(~tag::kBytes), largest);
      for (size_t i = 0; i < node.args.size(); i++) {
        if (g_.typeOf(node.args[i]) == Type::Bool) result = g_.op(Op::Or, result, doubt(i));
      }
  }
}

void Tagging::completePhi(Value phi) {
  const bool isMask = g_.typeOf(phi) == Type::Bool;
  std::vector<Value> incoming = g_[phi].args;
  g_.setPc(g_[phi].pc);
  for (Value& operand : incoming) operand = isMask ? doubtOf(operand) : tagAs(operand, kinds_[index(phi)]);
  g_.function()[isMask ? doubts_[index(phi)] : tags_[index(phi)]].args = std::move(incoming);
}

}  // namespace wavetank::check
