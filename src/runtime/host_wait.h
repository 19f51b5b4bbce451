// The host's waits, with what each promises. Only a promise gives the checker an edge, and only a promise
// binds a schedule.
#pragma once

#include <cstdint>
#include <span>

#include "runtime/command.h"
#include "runtime/export.h"

namespace wavetank::runtime {

class Device;

enum class HostWait : uint8_t {
  Promised,
  SideEffect,  // promised too, but not what the call is for: --pedantic says when only this orders two things
  Unpromised,  // some release of the runtime waits, and so does the eager schedule
};

// Whether such a wait is made at all.
WAVETANK_EXPORT bool isMade(HostWait wait);

// `call` is the API function that waits.
WAVETANK_EXPORT void hostWaits(std::span<const Point> points, HostWait wait, const char* call);
// For all of its queues, those that are gone included. Device::synchronize waits, but promises nothing.
WAVETANK_EXPORT void hostWaits(Device& device, HostWait wait, const char* call);

// Whether all are reached, which then counts as a wait. Polling makes progress under every schedule.
WAVETANK_EXPORT bool hostPolls(std::span<const Point> points);

// Once the host has freed memory: reports the uses that the host's waits do not cover.
WAVETANK_EXPORT void hostFrees(const Allocation& allocation, const char* call);

// Whether waiting for it could neither take time nor tell the checker anything.
WAVETANK_EXPORT bool isSettled(const Point& point);

// Whether the program has no other thread, and no command is left to run. Slow.
WAVETANK_EXPORT bool isHostAlone();

// The calling thread's stack, or null under `run`.
WAVETANK_EXPORT report::TraceRef traceOfCall();

}  // namespace wavetank::runtime
