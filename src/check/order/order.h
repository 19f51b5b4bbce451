// What happens before what, between commands and the host. It finds stream-race and implicit-sync, and
// use-after-free where a free is not ordered after a use.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "check/footprint.h"
#include "check/order/work.h"

namespace wavetank::check {

// For checks that follow commands. Order is locked during these calls. They may call Order, but a listener
// must not call it from elsewhere while it holds a lock that they take.
class OrderListener {
 public:
  virtual ~OrderListener() = default;

  // On the submitting thread, before the command can start.
  virtual void submitted(const WorkRef& work) = 0;
  // Before any wait for it can return.
  virtual void ran(const WorkRef& work, const Footprint& footprint) = 0;
  // The host is now after the commands of this track up to `track.hostTick`.
  virtual void hostPassed(const Track& track) = 0;
};

// Safe for many threads. All host threads share one clock.
class Order {
 public:
  static Order& get();

  // These two come before the first command. The listener lasts as long as the process.
  void setPedantic(bool pedantic);
  void listen(OrderListener& listener);

  TrackRef makeTrack(QueueInfo queue);

  // `previous` is the command before it in the queue that owns `track`, or null.
  WorkRef submit(WorkInfo info, const TrackRef& track, WorkRef previous, std::vector<WorkRef> after);
  // Once all that it follows has finished.
  void start(const WorkRef& work);

  // One of these ends each command, and reports its conflicts.
  void finish(const WorkRef& work, const Footprint& footprint);
  void finishAllocate(const WorkRef& work, const BlockRef& block);
  void finishRelease(const WorkRef& work, const BlockRef& block);
  // Just before the store. The footprint is the word.
  void finishWriteValue(const WorkRef& work, const Footprint& word, uint64_t value);
  void finishWaitValue(const WorkRef& work, const Footprint& word, uint64_t found,
                       const std::function<bool(uint64_t)>& satisfies);

  // The last command of each of the device's queues, dead ones too, that the host is not known to be after.
  std::vector<WorkRef> unawaited(uint32_t device);
  bool isAwaited(const Work& work);

  // The host has waited for these, which have finished. `sideEffect` is null if it did so on purpose.
  void hostWaited(std::span<const WorkRef> works, const Origin* sideEffect = nullptr);
  // The host has read a flag that this command wrote. It may be called from `ran`, or any time later.
  void hostReadFlagOf(const WorkRef& work);
  // The host frees a block, once the commands that could be using it have finished.
  void hostFrees(const BlockRef& block, const Origin& origin);

  // Whether `later` is sure to come after `earlier`. It must have started.
  bool follows(const Work& later, const Work& earlier);
  // The callback that this thread is inside, or null. Takes no lock.
  static const WorkRef& callbackHere();

 private:
  class State;
  Order();

  State& state_;
};

}  // namespace wavetank::check
