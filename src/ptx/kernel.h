// What the functions of one kernel share while they are written.
#pragma once

#include <map>

#include "ptx/translate.h"
#include "ptx/writer.h"

namespace wavetank::ptx {

// The kernel's parameter, and its private memory: that of the thread's first lane, then of its second.
constexpr const char* kParameter = "$launch";
constexpr const char* kPrivateMemory = "$private";
// If checked: the depth of calls, then Miss::callers.
constexpr const char* kCallStack = "$calls";

// What is true of all of a kernel's functions together.
struct Traits {
  bool hasCalls = false;
  bool parameterEscapes = false;  // any pointer may point into the kernel's parameter
  bool acquires = false;          // it may look at what other groups publish while it runs
  bool reachesHost = false;
};

class Kernel {
 public:
  Kernel(const Options& options, const Traits& traits);

  Writer& writer() { return writer_; }
  const Options& options() const { return options_; }
  const Traits& traits() const { return traits_; }
  uint32_t parameterBytes() const { return translation_.parameterBytes; }
  uint32_t privateBytes() const;
  std::map<uint32_t, uint32_t>& alignedWords() { return alignedWords_; }

  // A field of the LaunchBlock, and the generic address of all of it.
  Operand field(ir::Type type, size_t offset);
  Operand parameterAddress();
  // Where the private memory of a thread's lane starts, in the `.local` space.
  Operand privateBase(uint32_t half);
  // One of ir::Registers.
  const Operand& uniformRegister(uint32_t index);
  const Operand& laneRegister(uint32_t index, uint32_t half);

  void stopIf(std::string_view predicate, StopSite site, std::string_view address = "0");
  // Gives an index into the misses.
  uint32_t addAccess(AccessSite site);
  void noteCallToHost() { translation_.callsHost = true; }

  Translation finish();

 private:
  const Options& options_;
  Traits traits_;
  Writer writer_;
  Translation translation_;
  Operand stopSite_ = writer_.fresh(ir::Type::B32);
  Operand stopAddress_ = writer_.fresh(ir::Type::B64);
  std::string stopLabel_ = writer_.freshLabel();
  std::map<uint32_t, uint32_t> alignedWords_;
  std::map<uint32_t, Operand> uniformRegisters_;
  std::map<std::pair<uint32_t, uint32_t>, Operand> laneRegisters_;
};

}  // namespace wavetank::ptx
