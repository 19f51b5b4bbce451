#include "check/mpi/messages.h"

#include "check/calls/written.h"
#include "check/order/conflict.h"

namespace wavetank::check::mpi {

Messages& Messages::get() {
  static auto* const messages = new Messages;
  return *messages;
}

WorkRef Messages::begin(const char* call, const Footprint& footprint) {
  WrittenTracker tracker;
  for (const Touch& touch : footprint) {
    for (const Range range : touch.ranges.list())
      if (touch.writes) tracker.fill(range.start, range.end - range.start);
  }
  // A callback's stream orders what it does.
  if (footprint.empty() || Order::callbackHere()) return nullptr;

  WorkRef previous;
  if (const std::lock_guard lock(mutex_); !ended_.empty()) {
    previous = std::move(ended_.back());
    ended_.pop_back();
  }
  Order& order = Order::get();
  const TrackRef track =
      previous ? previous->stamp.track : order.makeTrack({.name = "the host", .device = kNoDevice});
  WorkRef message = order.submit({.kind = WorkKind::Message, .origin = {call, report::hostTrace()}}, track,
                                 std::move(previous), {});
  order.start(message);
  Footprint live;
  for (const Touch& touch : footprint) {
    if (touch.block->isFreed) {
      emitUseOfFreed(message, touch);
    } else {
      live.push_back(touch);
    }
  }
  order.finish(message, live);
  return message;
}

void Messages::end(const WorkRef& message) {
  if (!message) return;
  Order::get().hostWaited({&message, 1});
  const std::lock_guard lock(mutex_);
  ended_.push_back(message);
}

bool Messages::isAnyAwaited() {
  const std::lock_guard lock(mutex_);
  return !byRequest_.empty() || !prepared_.empty();
}

void Messages::endWith(Word request, WorkRef message) {
  const std::lock_guard lock(mutex_);
  if (message) byRequest_.emplace(request, std::move(message));
}

void Messages::complete(Word request) {
  std::unique_lock lock(mutex_);
  while (const auto entry = byRequest_.extract(request)) {
    lock.unlock();
    end(entry.mapped());
    lock.lock();
  }
}

void Messages::prepare(Word request, const char* call, Footprint footprint) {
  const std::lock_guard lock(mutex_);
  if (!footprint.empty()) prepared_[request] = {call, std::move(footprint)};
}

void Messages::start(Word request) {
  std::unique_lock lock(mutex_);
  const auto found = prepared_.find(request);
  if (found == prepared_.end()) return;
  const Prepared prepared = found->second;
  lock.unlock();
  endWith(request, begin(prepared.call, prepared.footprint));
}

void Messages::drop(Word request) {
  complete(request);
  const std::lock_guard lock(mutex_);
  prepared_.erase(request);
}

}  // namespace wavetank::check::mpi
