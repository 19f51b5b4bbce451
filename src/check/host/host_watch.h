// Finds host-race. Pinned and managed pages are closed to the host while a command that it has not waited for
// may use them: all of them until a kernel has run, and then those of its footprint.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <unordered_map>

#include "check/host/ledger.h"
#include "check/host/protection.h"
#include "check/order/order.h"

namespace wavetank::check {

// Safe for many threads.
class HostWatch final : public OrderListener {
 public:
  struct Settings {
    Range territory;            // in which all pinned and managed memory lies
    uintptr_t aliasOffset = 0;  // from there to the same bytes, which are never protected
    size_t slabGap = 0;         // blocks that are nearer than this have only mapped pages between them
    void (*installHandlers)() = nullptr;  // makes sure that faults reach `handleHostFault`
    void (*letWorkFinish)() = nullptr;    // waits a while for queued commands
  };

  // Null unless it was started.
  static HostWatch* get() { return instance_.load(std::memory_order_acquire); }
  static HostWatch& start(const Settings& settings);

  // For pinned, managed and registered blocks. `remove` comes before the pages go.
  void add(const Block& block);
  void remove(const Block& block);

  // Comes before each submission, and outside Order's lock, since it takes the loader's.
  void prepare();
  // After the program has set a handler for SIGSEGV.
  void keepHandlers() const;
  // Gives the footprint of the copy or fill that this thread is about to submit.
  static void expect(const Footprint* footprint);

  void submitted(const WorkRef& work) override;
  void ran(const WorkRef& work, const Footprint& footprint) override;
  void hostPassed(const Track& track) override;
  // At exit, for an access whose verdict was put off.
  void finish();
  // A program that reads a result too early often aborts before the command that would convict it has run.
  void beforeAbort();

  const Settings& settings() const { return settings_; }
  bool holds(uintptr_t address) const {
    return address >= settings_.territory.start && address < settings_.territory.end;
  }

  enum class Fault : uint8_t {
    Foreign,  // not of our making
    Retry,    // the page has been opened
    Repeat,   // noted already
    New,      // to be passed to `note`
  };
  Fault classify(uintptr_t address, Range range, bool writes);
  bool isWatched(Range range, bool writes);
  // `mayReport` is false on a small stack; the verdict then comes with the next event.
  void note(HostAccess access, bool mayReport = true);
  // Opens a page until the next command, for an instruction that cannot be stepped over.
  void giveUp(uintptr_t address);

 private:
  using Lock = std::unique_lock<std::mutex>;

  explicit HostWatch(const Settings& settings) : settings_(settings) {}

  void forgiveFaults();
  void open(Range pages);
  bool hasWornOut(uintptr_t page);
  const Ranges& allPages();
  Ranges registeredToSnapshot() const;
  void protect();
  void tellWatchers(Range range, bool writes, report::TraceRef trace);
  void conclude(Lock& lock, bool needsProtect);

  static inline std::atomic<HostWatch*> instance_ = nullptr;

  const Settings settings_;
  std::atomic<bool> isInUse_ = false;  // some pinned or managed memory has been allocated
  std::mutex mutex_;
  Ledger ledger_;
  Protection protection_;
  bool isWatchedForOthers_ = false;  // some pages are closed for a PageWatcher
  bool isForked_ = false;

  std::map<uintptr_t, Range> protectable_;
  std::map<uintptr_t, Range> registered_;
  Ranges allPages_;  // of `protectable_`; empty if it must be worked out again

  // Since the last command came or ran.
  std::unordered_map<uintptr_t, uint32_t> faultsOnPage_;
  Ranges givenUp_;
  size_t pagesGivenUp_ = 0;
  bool hasRaced_ = false;

  uint64_t faultsSoFar_ = 0;
};

}  // namespace wavetank::check
