// Makes pure values. Each is simplified, and shared with any equal one that was made before.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include "ir/ir.h"

namespace wavetank::ir {

class Graph {
 public:
  explicit Graph(Function& function);

  // Stamps the nodes made from now on.
  void setPc(uint32_t pc) { pc_ = pc; }

  Value constant(Type type, uint64_t bits) { return make(Op::Const, type, {}, bits & allOnes(type)); }
  Value boolean(bool truth) { return constant(Type::Bool, truth); }
  Value b32(uint32_t bits) { return constant(Type::B32, bits); }
  Value b64(uint64_t bits) { return constant(Type::B64, bits); }
  Value f32(float number) { return b32(std::bit_cast<uint32_t>(number)); }
  Value f64(double number) { return b64(std::bit_cast<uint64_t>(number)); }
  Value undef(Type type) { return make(Op::Undef, type, {}, 0); }
  Value input(Input which);
  Value laneId() { return make(Op::LaneId, Type::B32, {}, 0); }
  Value readRegister(uint32_t index) { return make(Op::ReadRegister, Type::B32, {}, index); }
  Value readLaneRegister(uint32_t index) { return make(Op::ReadLaneRegister, Type::B32, {}, index); }

  // Any pure operation whose type follows from its operands, which are checked.
  Value op(Op op, std::initializer_list<Value> args);
  Value op(Op code, Value a) { return op(code, {a}); }
  Value op(Op code, Value a, Value b) { return op(code, {a, b}); }
  Value op(Op code, Value a, Value b, Value c) { return op(code, {a, b, c}); }

  Value make(Op op, Type type, std::span<const Value> args, uint64_t imm);
  Value addPhi(BlockId block, Type type);
  // A node that is not pure. The caller puts it in a block.
  Value addNode(Node node);

  // Making a value invalidates references to nodes.
  const Node& operator[](Value value) const { return function_[value]; }
  Type typeOf(Value value) const { return function_[value].type; }
  bool is(Value value, Op op) const { return function_[value].op == op; }
  Value arg(Value value, size_t position) const { return function_[value].args[position]; }
  std::optional<uint64_t> constantOf(Value value) const {
    return is(value, Op::Const) ? std::optional(function_[value].imm) : std::nullopt;
  }
  bool isConstant(Value value, uint64_t bits) const { return constantOf(value) == bits; }
  Function& function() { return function_; }

 protected:
  // Blanks the other nodes, so that none comes back through sharing.
  void keepOnly(const std::vector<bool>& live);

 private:
  Value share(Op op, Type type, std::span<const Value> args, uint64_t imm);
  Value& slotFor(Op op, Type type, std::span<const Value> args, uint64_t imm);
  void rebuildTable();

  Function& function_;
  uint32_t pc_ = 0;
  std::vector<Value> table_;  // open addressing
  size_t shared_ = 0;
};

}  // namespace wavetank::ir
