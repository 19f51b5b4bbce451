// Machine code, mapped so that it can run.
#pragma once

#include "engine/jit/protocol.h"
#include "engine/mapping.h"
#include "engine/wave.h"

namespace wavetank::engine::jit {

class CompiledCode {
 public:
  // Throws Error if the system refuses executable memory.
  explicit CompiledCode(const MachineCode& code);

  CompiledEntry entry() const { return reinterpret_cast<CompiledEntry>(memory_.data()); }
  uint32_t frameBytes() const { return frameBytes_; }

 private:
  Mapping memory_;
  uint32_t frameBytes_;
};

}  // namespace wavetank::engine::jit
