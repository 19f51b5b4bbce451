#include "ptx/links.h"

#include "ptx/launch_block.h"

namespace wavetank::ptx {

using ir::Type;

Links::Links(Kernel& kernel, const Closure& closure)
    : kernel_(kernel), w_(kernel.writer()), closure_(closure), target_(w_.fresh(Type::B64)) {
  for (const uint64_t variant : closure.computedVariants) searches_[variant] = w_.freshLabel();
  if (kernel.options().checked && closure.traits.hasCalls) w_.op("st.local.b32", {memory(kCallStack), "0"});
}

const std::string& Links::labelOf(ir::FunctionKey key) {
  std::string& label = labels_[key];
  if (label.empty()) label = w_.freshLabel();
  return label;
}

void Links::writeJump(Values& values, const ir::Node& jump, const Exit& exit) {
  for (const auto [index, value] : exit.toVerify) {
    kernel_.stopIf(
        w_.test("setp.ne.b32", {kernel_.uniformRegister(index), number(value)}),
        {StopSite::Kind::Unsupported, jump.pc, "a call with a computed mode or scratch descriptor"});
  }
  if (kernel_.options().checked) followCallStack(jump, exit);
  if (exit.address) return w_.op("bra.uni", {labelOf({*exit.address, exit.variant})});
  const Operand image = kernel_.field(Type::B64, offsetof(LaunchBlock, imageBase));
  w_.op("sub.s64", {target_, values.read(jump.args[0], 0), image});
  w_.op("bra.uni", {searches_.at(exit.variant)});
}

// A computed jump that is no call is taken for a return.
void Links::followCallStack(const ir::Node& jump, const Exit& exit) {
  const bool calls = static_cast<ir::JumpKind>(jump.imm) == ir::JumpKind::Call;
  if (!calls && exit.address) return;
  const Operand depth = w_.b32("ld.local.b32", {memory(kCallStack)});
  if (calls) {
    const Operand slot = w_.b32("rem.u32", {depth, number(Miss::kMostCallers)});
    const Operand entry = w_.b64("mad.wide.u32", {slot, "4", w_.b64("mov.u64", {kCallStack})});
    w_.op("st.local.b32", {memory(entry, 4), number(jump.pc)});
  }
  const Operand next = w_.b32("add.s32", {depth, calls ? "1" : "-1"});
  w_.op("st.local.b32", {memory(kCallStack), w_.b32("max.s32", {next, "0"})});
}

void Links::writeSearches() {
  if (searches_.empty()) return;
  const std::vector addresses(closure_.computedTargets.begin(), closure_.computedTargets.end());
  const std::string notFound = w_.freshLabel();
  for (const auto& [variant, label] : searches_) {
    w_.place(label);
    search(variant, addresses, notFound);
  }
  w_.place(notFound);
  kernel_.stopIf(kTrue, {StopSite::Kind::Abort, 0, "a call through a pointer to no known function"}, target_);
}

void Links::search(uint64_t variant, std::span<const uint64_t> addresses, const std::string& notFound) {
  if (addresses.size() > 1) {
    const size_t middle = addresses.size() / 2;
    const std::string upper = w_.freshLabel();
    w_.opIf(w_.test("setp.ge.u64", {target_, number(addresses[middle])}), "bra.uni", {upper});
    search(variant, addresses.first(middle), notFound);
    w_.place(upper);
    return search(variant, addresses.subspan(middle), notFound);
  }
  for (const uint64_t address : addresses)
    w_.opIf(w_.test("setp.eq.u64", {target_, number(address)}), "bra.uni", {labelOf({address, variant})});
  w_.op("bra.uni", {notFound});
}

}  // namespace wavetank::ptx
