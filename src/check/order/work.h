// A command, as the checks between commands see it.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "check/order/clock.h"

namespace wavetank::check {

enum class WorkKind : uint8_t {
  Marker,
  Kernel,
  Copy,
  Fill,
  Callback,
  Allocate,
  Release,
  WriteValue,
  WaitValue,
  Message,  // a transfer by MPI, which is the host's own access
  Gate,     // holds its queue until signals have certain values
};

// Of an AQL packet.
enum class Scope : uint8_t { None, Agent, System };
struct Fences {
  Scope acquire = Scope::System;
  Scope release = Scope::System;
};

// For each place at which the host has waited, all that it has waited for there.
using WaitClocks = std::vector<Clock>;

struct WorkInfo {
  WorkKind kind = WorkKind::Marker;
  Origin origin;
  std::string kernel{};            // demangled
  bool isAnyOrder = false;         // a launch that need not wait for the kernels just before it
  std::optional<Fences> fences{};  // only where the program chooses them
  bool hasUnseenEffects = false;   // it prints, or touches memory that no footprint shows
};

using WorkRef = std::shared_ptr<Work>;

struct Work : WorkInfo {
  uint64_t id = 0;  // in order of submission
  Stamp stamp;

  // "hipMemsetAsync on the null stream", "kernel scale on stream 2"
  std::string describe() const;
  // Of a command that has started.
  bool follows(const Stamp& other, Edges edges = kPromised) const {
    return other.track == stamp.track ? other.tick <= stamp.tick : past[edges].covers(other);
  }
  // Takes no lock.
  bool hostHasPassed() const { return stamp.track->hostTick.load(std::memory_order_acquire) >= stamp.tick; }

  // For Order alone.
  uint64_t submittedAt = 0;  // the host's time
  uint64_t startedAt = 0;    // on Order's count of starts and finishes
  uint64_t finishedAt = 0;
  WorkRef previous;  // in its queue; these two are dropped when it starts
  std::vector<WorkRef> after;
  std::array<Clock, 2> past{Clock(kPromised), Clock(kDeliberate)};  // from its start; without its own stamp
  bool isOpenedByHost = false;  // a gate whose signal the host changed after its submission

  // For Advisor alone.
  Clock unwaited;                                 // its past, without the waits that may go
  std::shared_ptr<const WaitClocks> waitsBefore;  // its submission
};

}  // namespace wavetank::check
