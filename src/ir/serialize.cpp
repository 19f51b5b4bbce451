#include "ir/serialize.h"

#include "ir/wire.h"

namespace wavetank::ir {
namespace {

template <class Wire, class AnyFunction>
void transfer(Wire& wire, AnyFunction& function) {
  wire.size(function.nodes);
  for (auto& node : function.nodes)
    wire(node.op, node.type, node.varying, node.block, node.pc, node.imm, node.args);
  wire.size(function.blocks);
  for (auto& block : function.blocks) wire(block.phis, block.body, block.predecessors, block.successors);
}

}  // namespace

std::string serialize(const Function& function) {
  WireWriter writer;
  transfer(writer, function);
  return writer.take();
}

Function deserialize(std::string_view bytes) {
  WireReader reader(bytes);
  Function function;
  transfer(reader, function);
  return function;
}

}  // namespace wavetank::ir
