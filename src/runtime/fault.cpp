#include "runtime/fault.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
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

// Addresses this low come from a null pointer and an index.
constexpr uint64_t kNearNull = uint64_t{1} << 20;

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
    case Kind::Abort: return fmt::format("aborted ({}), as after a failed assert", fault.message);
    case Kind::Unsupported: break;
  }
  return fmt::format("reached code that wavetank cannot run: {}", fault.message);
}

std::string codeLocation(const isa::CodeObject& object, uint64_t pc) {
  const std::vector<isa::Symbol>& functions = object.functions();
  const auto next = std::ranges::upper_bound(functions, pc, {}, &isa::Symbol::address);
  const isa::Symbol* function = next == functions.begin() ? nullptr : &*std::prev(next);
  if (const std::optional<isa::SourceLine> line = object.lineAt(pc))
    return fmt::format("{}:{}{}", line->file, line->line, function ? " in " + demangle(function->name) : "");
  const std::string symbol = function
                                 ? fmt::format("{}+{:#x}", demangle(function->name), pc - function->address)
                                 : fmt::format("offset {:#x} of the code object", pc);
  return symbol + "; add -g to the build for a source line";
}

std::string explain(const engine::Fault& fault, const Kernel& kernel, const engine::Launch& launch) {
  std::string text = fmt::format("kernel {} {}", kernel.displayName(), whatHappened(fault, launch));
  if (fault.pc) text += fmt::format("\n  at       {}", codeLocation(kernel.module().object(), *fault.pc));
  text += fmt::format("\n  in       block ({}), wave {}", fmt::join(fault.group, ", "), fault.wave);
  if (fault.kind == Kind::Memory && fault.address) {
    text += fmt::format("\n  address  {}", Runtime::get().memory().describe(*fault.address));
    if (*fault.address < kNearNull) text += "\n  hint     this looks like a null pointer";
  }
  return text;
}

}  // namespace

void stopAtFault(const engine::Fault& fault, const Kernel& kernel, const engine::Launch& launch) {
  // Kernels of other queues may fault too. They wait here for the end.
  static std::mutex first;
  first.lock();
  const std::string text = explain(fault, kernel, launch);
  if (fault.kind == Kind::Unsupported) stopUnsupported(text);
  if (ftrylockfile(stdout) == 0) {
    std::fflush(stdout);
    funlockfile(stdout);
  }
  printMessage("error: " + text);
  std::abort();
}

}  // namespace wavetank::runtime
