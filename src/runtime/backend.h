// What carries out commands: the CPU's engines, or a card.
#pragma once

#include <cstdint>
#include <memory>

#include "check/footprint.h"
#include "runtime/command.h"
#include "runtime/storage.h"

namespace wavetank::runtime {

class Device;

// Hardware that takes a queue's commands in order, and finishes them later. Numbers are places in the queue.
// Only the thread whose turn it is calls `follow` and `start`. Any may call the rest.
class Pipeline {
 public:
  // Whether `start` would return at once, so that it needs no thread of the queue's.
  virtual bool isQuick(const Command& command) = 0;
  // Later commands wait for the first `count` of the other's, which have been started.
  virtual void follow(Pipeline& other, uint64_t count) = 0;
  // It keeps what the command needs for as long as that runs, and waits for one that has a Timing.
  virtual void start(const Command& command, uint64_t number) = 0;

  // Of commands that have been started.
  virtual bool reached(uint64_t count) = 0;
  virtual void wait(uint64_t count) = 0;

 protected:
  ~Pipeline() = default;
};

// Serves one queue, a command at a time.
class Executor {
 public:
  virtual ~Executor() = default;

  // At the submission of one that cannot start at once, on any thread. It never waits.
  virtual void anticipate(const LaunchCommand& /*launch*/) {}
  // Returns when the command is over; under `check`, with what is known of the bytes that a kernel touched.
  virtual check::Footprint execute(const Command& command, uint64_t number) = 0;
  // The quicker way, for a queue that need not see each command end. May be null.
  virtual Pipeline* pipeline() { return nullptr; }
};

// Safe to use from many threads.
class Backend {
 public:
  struct Traits {
    // The presented GPU has no more than these.
    uint64_t memoryBytes = UINT64_MAX;
    uint32_t computeUnits = UINT32_MAX;

    uint32_t residentWaves = 0;   // that may run at once, if that is not the presented GPU's figure
    bool sharesAddresses = true;  // the host can touch device memory, and kernels pageable memory
    bool givesFootprints = true;
  };

  virtual ~Backend() = default;

  virtual Traits traits() const { return {}; }
  // Whether queued work is held up by the making of its code.
  virtual bool isCompiling() const = 0;
  virtual Storage& storage() = 0;
  virtual std::unique_ptr<Executor> makeExecutor(Device& device) = 0;
  virtual float millisecondsBetween(const Timestamp& start, const Timestamp& end) = 0;
};

std::unique_ptr<Backend> makeCpuBackend();

}  // namespace wavetank::runtime
