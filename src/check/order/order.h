// What happens before what, between commands and the host. It finds stream-race and implicit-sync, and
// use-after-free where a free is not ordered after a use.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "check/footprint.h"
#include "check/order/page_watcher.h"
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

  // These three come before the first command. The listener lasts as long as the process.
  void setPedantic(bool pedantic);
  void startAdvising();
  void listen(OrderListener& listener);
  // Comes before the first command that has fences.
  void checkFences();
  // Takes no lock.
  std::span<PageWatcher* const> pageWatchers() const;

  TrackRef makeTrack(QueueInfo queue);

  // `previous` is the command before it in the queue that owns `track`, or null.
  WorkRef submit(WorkInfo info, const TrackRef& track, WorkRef previous, std::vector<WorkRef> after);
  // Before a gate starts: it was opened by these commands, which have started, and perhaps by the host.
  void open(const WorkRef& gate, std::span<const WorkRef> openers, bool byHost);
  // Once all that it follows has finished.
  void start(const WorkRef& work);
  // Of the command that this thread has started. Takes no lock.
  static void noteUnseenEffects();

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

  // The latest command to have started on each track that the host is not known to be after.
  std::vector<WorkRef> lastStarted();
  // An unfinished command that this one waits for, and that waits for no other; or else itself.
  WorkRef headBefore(WorkRef work);

  // The host has waited for these, which have finished. `sideEffect` is null if it did so on purpose.
  void hostWaited(std::span<const WorkRef> works, const Origin* sideEffect = nullptr);
  // The same, in a call that does nothing else, and so may be needless.
  void hostAskedToWait(std::span<const WorkRef> works, const Origin& origin);
  // The host does something that would go otherwise if these had not finished.
  void hostReliesOn(std::span<const WorkRef> works);
  // At exit.
  void reportAdvice();
  // The host has read a flag that this command wrote. It may be called from `ran`, or any time later.
  void hostReadFlagOf(const WorkRef& work);
  // The host has learnt that all which this command waits for is over. It need not have started here yet.
  void hostSawStart(const WorkRef& work);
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
