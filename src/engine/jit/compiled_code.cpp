#include "engine/jit/compiled_code.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "support/error.h"

namespace wavetank::engine::jit {

CompiledCode::CompiledCode(const MachineCode& code)
    : memory_(code.image.size()), frameBytes_(code.frameBytes) {
  std::memcpy(memory_.data(), code.image.data(), code.image.size());
  if (mprotect(memory_.data(), memory_.size(), PROT_READ | PROT_EXEC) != 0) {
    throw Error(fmt::format("cannot make compiled code executable: {}", std::strerror(errno)));
  }
}

}  // namespace wavetank::engine::jit
