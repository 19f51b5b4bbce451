#include "runtime/fault.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <mutex>

#include "runtime/align.h"
#include "runtime/findings.h"
#include "runtime/kernel.h"
#include "runtime/module.h"
#include "runtime/runtime.h"
#include "support/demangle.h"

namespace wavetank::runtime {
namespace {

using Kind = engine::Fault::Kind;

// An address this close to an allocation, or to null, probably comes from it and an index.
constexpr uint64_t kNear = uint64_t{1} << 20;
constexpr size_t kArgumentsShown = 32;

std::string whatHappened(const engine::Fault& fault, const engine::Launch& launch) {
  switch (fault.kind) {
    case Kind::Memory:
      if (!fault.address) return "touched unmapped memory, at an address outside the address space";
      return fmt::format("{} memory at {:#x}",
                         fault.isWrite ? "wrote to unmapped or read-only" : "read unmapped", *fault.address);
    case Kind::PrivateMemory:
      return fmt::format(
          "went outside its {} bytes of private memory: a stack overflow, or a bad index into a "
          "local array",
          launch.privateBytes);
    case Kind::Abort:
      if (fault.message.starts_with("s_trap"))
        return fmt::format("aborted ({}), as after a failed assert", fault.message);
      if (fault.message == "ds_gws_barrier")
        return "reached a grid-wide barrier in a launch that is not cooperative";
      return "ran outside its code, as through a bad function pointer or an overwritten return address";
    case Kind::MisalignedAtomic:
      return fmt::format("made an atomic access at the misaligned address {:#x}", fault.address.value_or(0));
    case Kind::Unsupported: break;
  }
  return fmt::format("reached code that wavetank cannot run: {}", fault.message);
}

std::string codeLocation(const isa::CodeObject& object, uint64_t pc) {
  const std::vector<isa::Symbol>& functions = object.functions();
  const auto next = std::ranges::upper_bound(functions, pc, {}, &isa::Symbol::address);
  const isa::Symbol* function = next == functions.begin() ? nullptr : &*std::prev(next);
  if (function && function->size != 0 && pc - function->address > function->size)
    return "an address in no function";
  if (const std::optional<isa::SourceLine> line = object.lineAt(pc))
    return fmt::format("{}:{}{}", line->file, line->line, function ? " in " + demangle(function->name) : "");
  const std::string symbol = function
                                 ? fmt::format("{}+{:#x}", demangle(function->name), pc - function->address)
                                 : fmt::format("offset {:#x} of the code object", pc);
  return symbol + "; add -g to the build for a source line";
}

// Where each pointer that the kernel was given leads, since a wild address often comes from one of them.
std::string explainArguments(const Kernel& kernel, const engine::Launch& launch) {
  std::string text;
  const std::vector<isa::KernelArgument>& arguments = kernel.info().arguments;
  for (size_t i = 0; i < std::min(arguments.size(), kArgumentsShown); ++i) {
    uintptr_t pointer = 0;
    if (arguments[i].kind != "global_buffer" || arguments[i].size != sizeof pointer) continue;
    std::memcpy(&pointer, pointerTo(launch.arguments + arguments[i].offset), sizeof pointer);
    const std::optional<Neighbour> nearest = Runtime::get().memory().nearest(pointer);
    const std::string where = pointer == 0 ? "null"
                              : nearest && nearest->distance() < kNear
                                  ? nearest->describe()
                                  : fmt::format("{:#x}, which is in no allocation", pointer);
    text += fmt::format("\n  given    argument {} is {}", i + 1, where);
  }
  return text;
}

std::string explainAddress(std::optional<uint64_t> address, const Kernel& kernel,
                           const engine::Launch& launch) {
  if (!address) return explainArguments(kernel, launch);
  const std::optional<Neighbour> nearest = Runtime::get().memory().nearest(*address);
  std::string text = nearest ? "\n  nearest  the address is " + nearest->describe()
                             : "\n  nearest  the program has made no allocation";
  if (!nearest || nearest->distance() >= kNear) text += explainArguments(kernel, launch);
  if (*address < kNear) text += "\n  hint     this looks like a null pointer";
  return text;
}

std::string explain(const engine::Fault& fault, const Kernel& kernel, const engine::Launch& launch) {
  std::string text = fmt::format("kernel {} {}", kernel.displayName(), whatHappened(fault, launch));
  if (fault.pc) text += fmt::format("\n  at       {}", codeLocation(kernel.module().object(), *fault.pc));
  text += fmt::format("\n  in       block ({}), wave {}", fmt::join(fault.group, ", "), fault.wave);
  return fault.kind == Kind::Memory ? text + explainAddress(fault.address, kernel, launch) : text;
}

}  // namespace

void stopAtFault(const engine::Fault& fault, const std::shared_ptr<const Kernel>& kernel,
                 const engine::Launch& launch, report::TraceRef launchedAt, std::string_view hint) {
  // Kernels of other queues may fault too. They wait here for the end.
  static std::mutex first;
  first.lock();
  if (fault.kind == Kind::Unsupported) {
    const report::TraceRef at =
        fault.pc ? report::deviceTrace({kernel, &kernel->module().object()}, {{*fault.pc}}) : nullptr;
    stopUnsupported(fmt::format("kernel {} {}", kernel->displayName(), whatHappened(fault, launch)),
                    {{"access", at}, {"launch", launchedAt}});
  }
  flushOutput();
  printMessage(fmt::format("error: {}{}{}", explain(fault, *kernel, launch),
                           hint.empty() ? "" : "\n  hint     ", hint));
  std::abort();
}

}  // namespace wavetank::runtime
