// Connects the checks of host memory, pools and leaks to the runtime.
#pragma once

#include "check/footprint.h"

namespace wavetank::runtime {

class Memory;
struct Command;

void startMemoryChecks(const Memory& memory);
// To be called now and then, since MPI may be loaded at any time.
void watchMpi();

// Goes round the submission of a command to check::Order, so that a copy or fill closes only its own pages.
class HostWatchScope {
 public:
  explicit HostWatchScope(const Command& command);
  ~HostWatchScope();
  HostWatchScope(const HostWatchScope&) = delete;
  HostWatchScope& operator=(const HostWatchScope&) = delete;

 private:
  check::Footprint footprint_;
};

// At exit, after the program's static destructors and its last commands.
void finishMemoryChecks(const Memory& memory);

}  // namespace wavetank::runtime
