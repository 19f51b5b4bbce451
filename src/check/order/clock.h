// Vector clocks over the queues, with the host's whole past as a single number.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "report/trace.h"

namespace wavetank::check {

// Everything is known twice: by all promised edges, and by those that the program asked for in so many
// words, which leaves out such things as the wait inside a free. Only --pedantic keeps the second.
enum Edges : uint8_t { kPromised, kDeliberate };

// A call of the program's.
struct Origin {
  const char* call = "";
  report::TraceRef trace = nullptr;
};

constexpr uint32_t kNoDevice = UINT32_MAX;

struct QueueInfo {
  // How its work is ordered with the default queue's. It only chooses hints.
  enum class Kind : uint8_t {
    Default,
    Blocking,
    Independent,
    GraphBranch,
    OpenClInOrder,
    OpenClOutOfOrder,
    Aql,
    CopyEngine
  };
  std::string name = "a queue";  // "the null stream", "stream 2 (non-blocking)"
  Kind kind = Kind::Independent;
  uint32_t device = 0;

  bool isOpenCl() const { return kind == Kind::OpenClInOrder || kind == Kind::OpenClOutOfOrder; }
  bool isHsa() const { return kind == Kind::Aql || kind == Kind::CopyEngine; }
};

struct Work;

// Commands that are all ordered, each with a tick, from 1. Usually a queue has one track.
struct Track {
  // At `hostTime` the host came to be after the commands up to `tick`.
  struct Pass {
    uint64_t hostTime = 0;
    uint64_t tick = 0;
  };
  struct SideEffect {
    uint64_t tick = 0;
    Origin origin;
  };

  uint64_t id = 0;
  QueueInfo queue;
  std::atomic<uint64_t> hostTick = 0;  // the latest that the host is after

  // For Order alone.
  uint64_t lastTick = 0;
  std::weak_ptr<Work> lastStarted;
  std::array<std::vector<Pass>, 2> passes;  // by Edges, ascending
  std::vector<SideEffect> sideEffects;      // the latest, ascending

  uint64_t passedAt(uint64_t hostTime, Edges edges) const;
};
using TrackRef = std::shared_ptr<Track>;

struct Stamp {
  TrackRef track;
  uint64_t tick = 0;
};

// What something comes after. Cheap to copy.
class Clock {
 public:
  explicit Clock(Edges edges = kPromised) : edges_(edges) {}

  uint64_t hostTime() const { return hostTime_; }
  uint64_t tickOf(const Track& track) const;
  bool covers(const Stamp& stamp) const { return tickOf(*stamp.track) >= stamp.tick; }

  // What it knows beyond the host's past, in order of the tracks' ids.
  const std::vector<Stamp>& stamps() const;

  void joinHost(uint64_t hostTime);
  // Gains the other clock and one more stamp, which may be empty.
  void join(const Clock& other, const Stamp& stamp = {});
  void join(const Stamp& stamp) { join(Clock(edges_), stamp); }

 private:
  Edges edges_;
  uint64_t hostTime_ = 0;
  std::shared_ptr<const std::vector<Stamp>> stamps_;
};

}  // namespace wavetank::check
