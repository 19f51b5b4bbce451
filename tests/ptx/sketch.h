// Programs that a test writes directly in the IR.
#pragma once

#include <functional>
#include <map>

#include "ir/builder.h"
#include "ir/program.h"

namespace wavetank::test {

using Body = std::function<void(ir::Builder&)>;

class Sketch final : public ir::Program {
 public:
  explicit Sketch(Body entry) : entry_(std::move(entry)) {}

  std::map<uint64_t, Body> functions;
  std::vector<uint64_t> pointedTo;

  ir::Function entry() const override { return build(entry_); }
  ir::FunctionKey resolve(uint64_t address, const ir::Registers& /*registers*/) const override {
    return {address};
  }
  ir::Function function(ir::FunctionKey key) const override { return build(functions.at(key.address)); }
  bool isCode(uint64_t address) const override { return functions.contains(address); }
  std::vector<uint64_t> pointedToFunctions() const override { return pointedTo; }

 private:
  static ir::Function build(const Body& body) {
    ir::Function function;
    ir::Builder builder(function);
    body(builder);
    builder.finish();
    return function;
  }

  Body entry_;
};

inline ir::Value pointerArgument(ir::Builder& b, int32_t offset) {
  const ir::Access access{.bytes = 8, .flags = ir::kScalar, .offset = offset};
  return b.part(b.load(access, b.input(ir::Input::Arguments), b.boolean(true)), 0, ir::Type::B64);
}

inline ir::Value elementOf(ir::Builder& b, ir::Value pointer, uint32_t bytes) {
  return b.op(ir::Op::Add, pointer, b.op(ir::Op::ZExt, b.op(ir::Op::Mul, b.laneId(), b.b32(bytes))));
}

inline ir::Value loadWord(ir::Builder& b, ir::Access access, ir::Value address) {
  return b.part(b.load(access, address, b.boolean(true)), 0);
}

inline void storeWord(ir::Builder& b, ir::Access access, ir::Value address, ir::Value word) {
  b.store(access, address, b.boolean(true), {&word, 1});
}

}  // namespace wavetank::test
