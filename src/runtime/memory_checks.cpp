#include "runtime/memory_checks.h"

#include <chrono>

#include "check/calls/leaks.h"
#include "check/calls/pools.h"
#include "check/host/host_fault.h"
#include "check/host/host_watch.h"
#include "check/mpi/intercept.h"
#include "engine/faults.h"
#include "report/sink.h"
#include "runtime/align.h"
#include "runtime/forks.h"
#include "runtime/ordering.h"
#include "runtime/queue.h"
#include "runtime/runtime.h"
#include "runtime/shutdown.h"

namespace wavetank::runtime {
namespace {

// As include/wavetank/pool.h numbers them.
enum PoolRequest : uint8_t { kDeclarePool = 1, kRetirePool, kDeclareBlock, kRetireBlock };

// The work may be waiting for this very thread.
constexpr std::chrono::seconds kPoolPatience{10};

std::atomic<bool> isStarted = false;

// Commands are judged against the blocks as they were at their submission, so they must run before a change.
// This is no wait of the program's, and orders nothing.
bool letQueuedWorkRun() {
  if (check::Order::callbackHere()) return true;
  Runtime& runtime = Runtime::get();
  for (uint32_t device = 0; device < runtime.deviceCount(); ++device) {
    for (const Point& point : runtime.device(device).unfinishedWork()) {
      while (!point.reached()) {
        const uint64_t next = point.queue->finished() + 1;
        if (!point.queue->waitUntil(std::min(next, point.count),
                                    std::chrono::steady_clock::now() + kPoolPatience))
          return false;
      }
    }
  }
  return true;
}

void servePoolRequest(int request, uintptr_t base, size_t size) {
  const bool isKnown =
      request == kDeclarePool ? !check::Heap::get().blocksAt(base).empty() : check::isInPool(base);
  if (!isKnown) return;
  if (!letQueuedWorkRun()) {
    report::noteReducedCoverage("a pool was not checked further, since GPU work made no progress for 10 s");
    if (request != kDeclarePool) check::abandonPool(base);
    return;
  }
  switch (request) {
    case kDeclarePool: return check::declarePool(base, size);
    case kRetirePool: return check::retirePool(base);
    case kDeclareBlock: return check::declarePoolBlock(base, size);
    case kRetireBlock: return check::retirePoolBlock(base);
    default: report::noteReducedCoverage("the program's wavetank/pool.h is newer than this wavetank");
  }
}

}  // namespace

void startMemoryChecks(const Memory& memory) {
  isStarted = true;
  watchMpi();
  if (!report::wants(report::Kind::HostRace) && !report::wants(report::Kind::NeedlessSync)) return;
  const Arena& arena = memory.hostArena();
  engine::addFaultFilter(check::handleHostFault);
  check::Order::get().listen(
      check::HostWatch::start({.territory = {arena.base(), arena.base() + arena.size()},
                               .aliasOffset = arena.aliasOffset(),
                               .slabGap = Arena::kGap,
                               .installHandlers = engine::installFaultHandlers,
                               .letWorkFinish = letWorkFinish}));
}

void watchMpi() { check::mpi::interceptCalls(letWorkFinish); }

HostWatchScope::HostWatchScope(const Command& command) {
  watchMpi();
  check::HostWatch* watch = check::HostWatch::get();
  if (!watch) return;
  watch->prepare();
  footprint_ = footprintOf(command);
  check::HostWatch::expect(&footprint_);
}

HostWatchScope::~HostWatchScope() { check::HostWatch::expect(nullptr); }

void finishMemoryChecks(const Memory& memory) {
  if (check::HostWatch* watch = check::HostWatch::get()) watch->finish();
  if (!memory.isChecked()) return;
  check::reportLeaks(check::Heap::get().liveBlocks());
  order().reportAdvice();
}

extern "C" WAVETANK_EXPORT void wavetank_pool_request(int request, void* base, size_t size) noexcept {
  if (isStarted && !hasLostGpus()) servePoolRequest(request, addressOf(base), size);
}

}  // namespace wavetank::runtime
