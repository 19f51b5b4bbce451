// Memory pools. A region is a pool by its older name, with the same handle.
#pragma once

#include "api/hsa/agents.h"

namespace wavetank::hsa {

struct Pool {
  enum class Kind : uint8_t { FineGrained, Arguments, CoarseGrained, Local };

  const Agent& owner;
  Kind kind;

  uint64_t handle() const;
  uint32_t globalFlags() const;
  uint64_t bytes() const;
};

// It fails the call with that code if there is none.
Pool poolOf(uint64_t handle, uint32_t invalid);

}  // namespace wavetank::hsa
