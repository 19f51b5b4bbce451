// Runs a host instruction against the alias of a protected page. A copy of it gets a GS prefix, and the
// thread's GS base is the distance to the alias. The page stays protected, so no other thread slips through,
// and no single step is needed, so debuggers are not disturbed.
#pragma once

#include <cstdint>
#include <mutex>
#include <unordered_map>

#include "check/host/instruction.h"

namespace wavetank::check {

// Safe for many threads.
class Detours {
 public:
  struct Detour {
    HostInstruction instruction;
    const uint8_t* code = nullptr;  // null if the instruction cannot take one
  };

  Detour at(const uint8_t* instruction);

  // False if the program uses GS itself.
  static bool prepareThread(uintptr_t aliasOffset);

 private:
  const uint8_t* build(const uint8_t* instruction, size_t length);

  std::mutex mutex_;
  std::unordered_map<const uint8_t*, Detour> known_;
  uint8_t* next_ = nullptr;
  uint8_t* end_ = nullptr;
};

}  // namespace wavetank::check
