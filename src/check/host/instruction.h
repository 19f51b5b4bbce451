// What an x86-64 instruction of the host does to memory.
#pragma once

#include <sys/ucontext.h>

#include <cstdint>
#include <optional>

namespace wavetank::check {

// How much a load looks like a wait for a flag.
enum class Polling : uint8_t {
  No,
  InLoop,       // a short loop comes back to it, perhaps with another address
  SameAddress,  // and nothing in that loop could change the address
};

struct HostInstruction {
  enum class Form : uint8_t {
    Plain,   // one operand in memory, so it can be run elsewhere
    Move,    // movs
    Store,   // stos
    Awkward  // a gather, a jump through memory...
  };

  Form form = Form::Awkward;
  uint8_t length = 0;
  uint16_t bytes = 1;  // of the operand, or of each element
  bool reads = false;
  bool writes = false;
  bool isAtomic = false;
  bool isMasked = false;  // it may leave some of its bytes alone
  bool repeats = false;
  Polling polling = Polling::No;

  // The address of a Plain one. Registers are indices into gregset_t, or -1.
  int8_t base = -1;
  int8_t index = -1;
  uint8_t scale = 0;
  int64_t displacement = 0;

  // What a `mov` to memory stores: a register, or else a constant.
  int8_t source = -1;
  bool storesNonZeroConstant = false;

  uintptr_t address(const gregset_t& registers) const;
  bool storesNonZero(const gregset_t& registers) const;
};

// It reads the code that follows too, along its branches.
HostInstruction decodeHostInstruction(const uint8_t* code);

}  // namespace wavetank::check
