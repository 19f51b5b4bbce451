// The mock driver cannot run PTX. It reads a kernel's first argument, and does what that says.
#pragma once

#include <cstdint>

namespace wavetank::test {

enum class Act : uint64_t {  // NOLINT(performance-enum-size): a word of the arguments
  Add,                       // adds `value` to the word at `address`, which a checked kernel may be refused
  CountGroups,               // adds 1 to that word for each group, and the sum of their indices to the next
  Stop,                      // stops at the kernel's first stop site
  Print,                     // has the host print "mock <value>"
  Allocate,                  // asks the host for `value` bytes, and stores their address
};

struct Script {
  Act act;
  uint64_t address;
  uint64_t value;
};

}  // namespace wavetank::test
