// Judges the host's accesses against the commands that it had not waited for when it made them. An access
// is held until the footprints of all those commands are known, so the verdict does not depend on when they
// ran.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <thread>
#include <vector>

#include "check/footprint.h"
#include "check/host/instruction.h"
#include "check/host/snapshot.h"
#include "check/order/work.h"
#include "check/ranges.h"

namespace wavetank::check {

struct HostAccess {
  Range range;
  report::TraceRef trace = nullptr;
  const char* function = nullptr;  // of the C library; null for a load or store
  bool writes = false;
  bool isAtomic = false;
  bool mayRaiseFlag = false;  // an atomic, or a store of a word that is not 0
  bool isLoose = false;       // a vector, of which the program may want only some bytes
  bool isUnseen = false;      // not an access: the host may read these bytes unobserved from now on
  Polling polling = Polling::No;
  uint64_t callback = 0;  // the id of the one that it is made in
  std::thread::id thread{};
  uint64_t time = 0;
};

struct HostRace {
  HostAccess access;  // one found by a snapshot has no trace
  WorkRef work;
  BlockRef block;
  report::TraceRef site = nullptr;
  bool commandWrites = false;
  Range shared;
  report::TraceRef waitedAt = nullptr;  // for one found by a snapshot
};

// Not safe for many threads.
class Ledger {
 public:
  static constexpr size_t kMostCommands = 256;  // known, touching host memory, and not waited for
  static constexpr size_t kMostAccesses = 65536;
  static constexpr size_t kMostSnapshotBytes = size_t{64} << 20;

  // A command that may touch anything; `registered` is all the memory to take snapshots of.
  void submit(const WorkRef& work, const Ranges& registered);
  void submitKnown(const WorkRef& work, const Footprint& footprint);
  // `follows` says whether this command is sure to come after another.
  void ran(const WorkRef& work, const Footprint& footprint, const std::function<bool(const Work&)>& follows);
  void hostPassed(const Track& track);

  void add(HostAccess access);
  // True, with nothing added, if it only repeats the last one of its thread, which is still held.
  bool absorbRepeat(Range range, bool writes);

  struct Verdicts {
    std::vector<HostRace> races;
    std::vector<WorkRef> flagsRead;
  };
  // Judges all that can be judged.
  Verdicts settle();

  bool holdsAccesses() const { return !held_.empty(); }
  bool isIdle() const { return unknown_.empty() && known_.empty(); }
  bool anyMayTouchAll() const { return unknown_.size() > pendingCallbacks_; }
  // The pages that known commands, which the host has not waited for, write and read.
  void pagesInUse(Ranges& written, Ranges& read) const;

 private:
  static constexpr uint64_t kNever = UINT64_MAX;

  struct EndedCallback {
    WorkRef work;
    uint64_t time = 0;
  };

  struct Command {
    WorkRef work;
    std::thread::id submitter;
    uint64_t submittedAt = 0;
    uint64_t passedAt = kNever;
    bool hasRun = false;
    bool hasFlag = false;  // the host may poll a word that it writes
    Footprint touches{};   // of host memory
    Ranges writtenPages{};
    Ranges readPages{};
    bool listens = false;                    // it polls host memory, so the host may hand it data
    std::vector<Stamp> earlier{};            // the latest of each track that it follows, if it has a flag
    std::vector<EndedCallback> callbacks{};  // that it follows

    std::vector<Snapshot> snapshots{};
    Ranges changes{};
    Ranges excused{};  // registered bytes that commands write
    report::TraceRef waitedAt = nullptr;

    bool follows(const Work& other) const;
    bool isPendingAt(uint64_t time) const { return submittedAt < time && time < passedAt; }
  };
  using Commands = std::map<uint64_t, Command>;  // by Work::id

  Command open(const WorkRef& work, const Ranges& registered);
  void learn(Command command, const Footprint& footprint);
  void makeRoomFor(const Command& command);
  void dropSnapshots(Command& command);
  void gain(Command& command, uint64_t time);
  uint64_t horizon() const;  // accesses made before it can be judged
  void judge(const HostAccess& access, Verdicts& verdicts);
  void judgeChanges(Command& command, Verdicts& verdicts) const;

  uint64_t now_ = 0;
  Commands unknown_;
  Commands known_;
  size_t pendingCallbacks_ = 0;  // among `unknown_`; gates count as callbacks
  std::deque<EndedCallback> endedCallbacks_;
  std::deque<HostAccess> held_;
  size_t snapshotBytes_ = 0;
};

}  // namespace wavetank::check
