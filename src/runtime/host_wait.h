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
  Asked,       // promised too, and all that the call does: --advise says when it is needless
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

// The host has learnt, other than by waiting, that these have ended or are just about to.
WAVETANK_EXPORT void hostHasSeen(std::span<const Point> points);
// Or that this one has started.
WAVETANK_EXPORT void hostHasSeenStart(const Point& point);
// The host does something that would go otherwise if these had not ended, so no advice may let them be late.
void hostReliesOn(std::span<const Point> points);
// Comes before a submission, with no lock held, where Queue::throttle does not: a schedule may run work now.
WAVETANK_EXPORT void hostWillSubmit();
// The host polls for these. If it keeps doing so, a schedule runs them.
WAVETANK_EXPORT void urge(std::span<const Point> points);

// Once the host has freed memory: reports the uses that the host's waits do not cover.
WAVETANK_EXPORT void hostFrees(const Allocation& allocation, const char* call);

// Whether waiting for it could neither take time nor tell the checker anything.
WAVETANK_EXPORT bool isSettled(const Point& point);

// Whether the program has no other thread, and no command is left to run. Slow.
WAVETANK_EXPORT bool isHostAlone();

// The calling thread's stack, or null under `run`.
WAVETANK_EXPORT report::TraceRef traceOfCall();

}  // namespace wavetank::runtime
