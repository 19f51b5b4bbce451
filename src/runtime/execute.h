// Carries out one command, on the calling thread.
#pragma once

#include <cstdint>
#include <optional>

#include "check/footprint.h"
#include "runtime/command.h"

namespace wavetank::runtime {

class Device;

// `number` is the command's place in its queue. Under `check`, returns what a kernel touched.
check::Footprint executeOnHost(const Command& command, Device& device, uint64_t number);

bool satisfies(const WaitValueCommand& wait, uint64_t value);
bool isSatisfied(const WaitValueCommand& wait);

// Returns the value that ended the wait, or nothing if it may give up and has found that none ever will.
std::optional<uint64_t> awaitValue(const WaitValueCommand& wait, bool mayGiveUp);

}  // namespace wavetank::runtime
