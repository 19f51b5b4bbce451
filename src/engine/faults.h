// Turns a wave's bad access into a return value. Any other crash goes to the program's own handler.
#pragma once

#include <csignal>
#include <cstdint>
#include <functional>
#include <optional>

#include "engine/engine.h"

namespace wavetank::engine {

// Puts our handlers in front, again if the program has set its own since.
void installFaultHandlers();

// Sees each fault first, and returns true if it has dealt with it. `isHost` is false inside a wave.
using FaultFilter = bool (*)(const siginfo_t& info, ucontext_t& context, bool isHost);
// Adding one again does nothing.
void addFaultFilter(FaultFilter filter);

// Runs `work`. While `armed` is set, a fault abandons it without unwinding, so it must then hold nothing.
std::optional<Fault> catchFaults(const volatile bool& armed, const std::function<void()>& work);

[[noreturn]] void raisePrivateFault(uint32_t address);

}  // namespace wavetank::engine
