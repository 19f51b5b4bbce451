// Carries out one command, on the calling thread.
#pragma once

#include <cstdint>

#include "runtime/command.h"

namespace wavetank::runtime {

class Device;

// `number` is the command's place in its queue.
void execute(const Command& command, Device& device, uint64_t number);

}  // namespace wavetank::runtime
