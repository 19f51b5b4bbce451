#include "check/waves/group_clock.h"

#include <utility>

namespace wavetank::check::waves {
namespace {

constexpr size_t kLocalSlots = 251;

template <class Visit>
void forEachWord(Shape shape, Visit visit) {
  uint64_t last = UINT64_MAX;
  for (uint64_t left = shape.lanes; left != 0; left &= left - 1) {
    const uint64_t offset = shape.offsetOf(std::countr_zero(left));
    if (offset == std::exchange(last, offset)) continue;
    for (uint32_t at = 0; at < shape.laneBytes; at += 4) visit(offset + at);
  }
}

template <class Times>
void raise(Times& times, const Times& other) {
  for (size_t i = 0; i < times.size(); i++) times[i] = std::max(times[i], other[i]);
}

}  // namespace

void GroupClock::begin(uint32_t group, uint32_t waveCount) {
  group_ = group;
  waveCount_ = waveCount;
  start_ = barrier_ = writtenBack_ = ++time_;
  informed_ = 0;
  drained_.fill(time_);
}

void GroupClock::rewind() {
  time_ = 0;
  released_ = {};
  localWords_.clear();
}

GroupClock::Learned& GroupClock::learn(uint32_t wave) {
  if (learned_.size() < waveCount_) learned_.resize(waveCount_);
  Learned& learned = learned_[wave];
  if ((informed_ >> wave & 1) == 0) {
    informed_ |= 1U << wave;
    learned.neighbours = {};
    learned.lastNeighbour = 0;
    learned.seen.clear();
    learned.visible.clear();
  }
  return learned;
}

void GroupClock::openBarrier() {
  barrier_ = ++time_;
  if (informed_ == 0) return;
  Knowledge seen{};
  Knowledge visible{};
  for (uint32_t left = std::exchange(informed_, 0); left != 0; left &= left - 1) {
    seen.join(learned_[std::countr_zero(left)].seen);
    visible.join(learned_[std::countr_zero(left)].visible);
  }
  for (uint32_t wave = 0; wave < waveCount_ && !seen.isEmpty(); wave++) {
    Learned& learned = learn(wave);
    learned.seen = seen;
    learned.visible = visible;
  }
}

void GroupClock::invalidate(uint32_t wave) {
  if ((informed_ >> wave & 1) != 0) learned_[wave].visible = learned_[wave].seen;
}

bool GroupClock::hasLearnedOf(const Actor& old, const Actor& now) const {
  const Learned& learned = learned_[now.wave];
  if (old.group == group_ && old.time <= learned.neighbours[old.wave]) return true;
  const bool mayBeStale = now.use == Use::Read && isWrite(old.use) && old.group != group_;
  return exchange_.knows(mayBeStale ? learned.visible : learned.seen, old, group_);
}

void GroupClock::releaseGlobal(const Actor& by, const Shape& shape, uintptr_t zero) {
  released_[by.wave] = by.time;
  Publication own{
      group_, by.wave, by.time, drained_[by.wave], barrier_, 0, needsWriteBack_ ? writtenBack_ : UINT32_MAX};
  Knowledge all;
  all.clear();
  if (by.isInformed != 0) {
    const Learned& learned = learned_[by.wave];
    all = learned.seen;
    own.barrier = std::max(own.barrier, learned.lastNeighbour + 1);
    // The waves of a group share a cache, so this one's drain serves those that it has heard from.
    for (const Publication& heard : all.entries()) {
      if (heard.group == group_ && heard.wave != by.wave) own.widen(heard);
    }
  }
  exchange_.enter(own);
  all.add(own);
  Exchange::Releaser releaser(exchange_, all, own);
  forEachWord(shape, [&](uint64_t offset) { releaser.to(zero + offset); });
}

void GroupClock::acquireGlobal(uint32_t wave, const Shape& shape, uintptr_t zero) {
  if (exchange_.lastStamp() == 0) return;
  Exchange::Acquirer acquirer(exchange_, learn(wave).seen);
  forEachWord(shape, [&](uint64_t offset) { acquirer.from(zero + offset); });
}

void GroupClock::releaseLocal(const Actor& by, const Shape& shape) {
  released_[by.wave] = by.time;
  localWords_.resize(kLocalSlots);
  forEachWord(shape, [words = localWords_.data(), wave = by.wave, time = by.time](uint32_t offset) {
    words[offset / 4 % kLocalSlots][wave] = time;
  });
}

void GroupClock::acquireLocal(uint32_t wave, const Shape& shape) {
  if (localWords_.empty()) return;
  WaveTimes times{};
  forEachWord(shape, [&](uint64_t offset) { raise(times, localWords_[offset / 4 % kLocalSlots]); });
  for (uint32_t other = 0; other < waveCount_; other++) learnFromNeighbour(wave, other, times[other]);
}

// What the neighbour knew at the time is not kept, so this takes what it knows now.
void GroupClock::learnFromNeighbour(uint32_t wave, uint32_t neighbour, uint32_t time) {
  if (neighbour == wave || time < barrier_) return;
  Learned& learned = learn(wave);
  if (time <= learned.neighbours[neighbour]) return;
  learned.neighbours[neighbour] = time;
  learned.lastNeighbour = std::max(learned.lastNeighbour, time);
  if ((informed_ >> neighbour & 1) == 0) return;
  const Learned& other = learned_[neighbour];
  raise(learned.neighbours, other.neighbours);
  learned.lastNeighbour = std::max(learned.lastNeighbour, other.lastNeighbour);
  learned.seen.join(other.seen);
  learned.visible.join(other.visible);
}

void GroupClock::acquireFrom(uint32_t wave, const Actor& store) {
  if (store.group == group_) {
    if (store.time > barrier_) learnFromNeighbour(wave, store.wave, store.isMerged != 0 ? time_ : store.time);
    return;
  }
  Knowledge& seen = learn(wave).seen;
  Publication flag{
      store.group, store.wave, store.time, store.time - store.drainGap, store.time - store.barrierGap,
      0,           UINT32_MAX};
  if (store.isMerged != 0) flag.time = flag.drained = UINT32_MAX;
  Actor last = store;
  last.time = flag.time;
  if (exchange_.knows(seen, last, group_)) return;
  if (store.isInformed != 0) seen.stamp = std::max(seen.stamp, exchange_.lastStamp());
  exchange_.enter(flag);
  seen.add(flag);
}

}  // namespace wavetank::check::waves
