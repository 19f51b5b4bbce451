#include "ptx/kernel.h"

#include <fmt/format.h>

#include "ptx/facts.h"
#include "ptx/launch_block.h"
#include "ptx/library.h"
#include "support/error.h"

namespace wavetank::ptx {
namespace {

using ir::Type;

uint64_t padded(uint64_t bytes) { return (bytes + kWidestAccess - 1) / kWidestAccess * kWidestAccess; }

}  // namespace

Kernel::Kernel(const Options& options, const Traits& traits) : options_(options), traits_(traits) {
  const uint64_t bytes = sizeof(LaunchBlock) + padded(options.argumentBytes);
  if (bytes > kMaxParameterBytes) {
    throw Error(fmt::format("its arguments take {} bytes, and an NVIDIA card has room for {}",
                            options.argumentBytes,
                            kMaxParameterBytes / kWidestAccess * kWidestAccess - sizeof(LaunchBlock)));
  }
  translation_.parameterBytes = bytes;
  translation_.mayWait = traits.acquires;
}

// Hardware hands out scratch in units of 16 bytes a lane, too.
uint32_t Kernel::privateBytes() const { return padded(options_.privateBytes); }

Operand Kernel::field(Type type, size_t offset) {
  return writer_.make(type, sized("ld.param.b", type), {memory(kParameter, static_cast<int64_t>(offset))});
}

Operand Kernel::parameterAddress() {
  return writer_.b64("cvta.param.u64", {writer_.b64("mov.b64", {kParameter})});
}

Operand Kernel::privateBase(uint32_t half) {
  if (privateBytes() == 0) return writer_.b64("mov.b64", {"0"});
  return writer_.b64("add.s64", {writer_.b64("mov.u64", {kPrivateMemory}), number(half * privateBytes())});
}

const Operand& Kernel::uniformRegister(uint32_t index) {
  Operand& name = uniformRegisters_[index];
  if (name.empty()) name = writer_.fresh(Type::B32);
  return name;
}

const Operand& Kernel::laneRegister(uint32_t index, uint32_t half) {
  Operand& name = laneRegisters_[{index, half}];
  if (name.empty()) name = writer_.fresh(Type::B32);
  return name;
}

uint32_t Kernel::addAccess(AccessSite site) {
  translation_.accesses.push_back(site);
  return translation_.accesses.size() - 1;
}

// All stops share one way out, which costs the driver far less than a call at each.
void Kernel::stopIf(std::string_view predicate, StopSite site, std::string_view address) {
  if (predicate == kFalse) return;
  translation_.stops.push_back(std::move(site));
  writer_.op("mov.b32", {stopSite_, number(translation_.stops.size())});
  writer_.op("mov.b64", {stopAddress_, address});
  writer_.opIf(predicate, "bra", {stopLabel_});
}

Translation Kernel::finish() {
  if (!translation_.stops.empty()) {
    writer_.place(stopLabel_);
    writer_.callIf(kTrue, "", kStopFunction, {parameterAddress(), stopSite_, stopAddress_});
    writer_.op("trap");
  }
  std::string& text = translation_.text;
  text = fmt::format("\n.visible .entry {}(.param .align {} .b8 {}[{}])\n.maxntid {}, 1, 1\n{{\n",
                     options_.entryName, kWidestAccess, kParameter, parameterBytes(),
                     options_.shape.maxGroupSize / 2);
  if (privateBytes() != 0)
    text +=
        fmt::format("\t.local .align {} .b8 {}[{}];\n", kWidestAccess, kPrivateMemory, 2 * privateBytes());
  if (options_.checked && traits_.hasCalls)
    text += fmt::format("\t.local .b32 {}[{}];\n", kCallStack, 1 + Miss::kMostCallers);
  text += writer_.finish() + "}\n";
  for (const auto& [offset, alignment] : alignedWords_)
    translation_.alignedWords.push_back({offset, alignment});
  return std::move(translation_);
}

}  // namespace wavetank::ptx
