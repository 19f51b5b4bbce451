// For each line of memory, the accesses that a later one may still race with, and the bytes last stored.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "check/pool.h"
#include "check/waves/page_notes.h"

namespace wavetank::check::waves {

struct alignas(kLineBytes) Line {
  static constexpr uint32_t kNearRecords = 2;

  uint64_t generation : 47;
  uint64_t hasLostFlag : 1;  // a Word found no room, so nobody knows what it published
  uint64_t count : 8;
  uint64_t capacity : 8;
  Record* far;
  std::array<Record, kNearRecords> near;

  std::span<Record> records() { return {capacity > kNearRecords ? far : near.data(), count}; }
  void open(uint64_t current) {
    if (generation == current) return;
    generation = current;
    hasLostFlag = 0;
    count = 0;
    capacity = kNearRecords;
  }
};

// For LDS, where a line's records are all from between the same two barriers.
inline void forgetBefore(Line& line, uint32_t barrierTime) {
  if (line.count != 0 && line.records()[0].by.time < barrierTime) line.count = 0;
}

// What a wave has stored since some time. Whatever races with reading that back also races with the store,
// unless it stores the same.
inline uint64_t storedBy(Line& line, const Actor& by, uint32_t since) {
  uint64_t bytes = 0;
  for (const Record& old : line.records()) {
    if (old.by.group == by.group && old.by.wave == by.wave && isStore(old.by.use) && old.by.time > since)
      bytes |= old.bytes;
  }
  return bytes;
}

using Lines = std::array<Line, kPageLines>;

// It has notes until the first access that they cannot take, and lines from then on.
struct Page {
  SpinLock lock;
  Lines* lines;
  PageNotes notes;
  // Memory itself cannot say what was stored: another thread's store may be announced but not yet made.
  alignas(kLineBytes) std::array<std::byte, kPageBytes> values;
};

// The bytes of a line, among `wanted`, in which two sets of values differ.
uint64_t differingBytes(const std::byte* a, const std::byte* b, uint64_t wanted);
void copyBytes(std::byte* to, const std::byte* from, uint64_t wanted);

// Gives out pages, and room for the records of crowded lines. Safe for many threads.
class ShadowStore {
 public:
  uint64_t generation() const { return generation_; }
  Page* takePage();
  void giveLines(Page& page);  // with its notes in them
  // Fails once crowded lines have used up their share of memory.
  bool grow(Line& line);

 private:
  using Spill = std::array<Record, 2048>;

  uint64_t generation_ = newGeneration();
  Borrowed<Page> pages_;
  Borrowed<Lines> lines_;
  Borrowed<Spill> spills_;
  std::atomic<size_t> pageCount_ = 0;
  std::atomic<bool> hasRunOut_ = false;
  SpinLock lock_;
  size_t spillCount_ = 0;
  std::span<Record> room_;
};

// The pages of one block, or of LDS, each made when it is first touched. Safe for many threads.
class Shadow {
 public:
  Shadow(ShadowStore& store, uint64_t bytes);
  Shadow(const Shadow&) = delete;
  Shadow& operator=(const Shadow&) = delete;
  ~Shadow();

  ShadowStore& store() { return store_; }
  Page& page(uint64_t number) {
    const Leaf* leaf = leaves_[number >> leafBits_].load(std::memory_order_acquire);
    Page* found = leaf != nullptr ? leaf[number & leafMask_].load(std::memory_order_acquire) : nullptr;
    return found != nullptr ? *found : addPage(number);
  }

 private:
  using Leaf = std::atomic<Page*>;
  Page& addPage(uint64_t number);

  ShadowStore& store_;
  uint32_t leafBits_;
  uint64_t leafMask_;
  std::vector<std::atomic<Leaf*>> leaves_;
};

// Walks over a shadow's lines, and holds the lock of the page that it is on, if other threads may come.
class Cursor {
 public:
  Cursor(Shadow& shadow, bool isShared)
      : shadow_(shadow), generation_(shadow.store().generation()), isShared_(isShared) {}
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  ~Cursor() { leave(); }

  Line& moveTo(uint64_t line) {
    if (line / kPageLines != number_) {
      leave();
      number_ = line / kPageLines;
      page_ = &shadow_.page(number_);
      if (isShared_) page_->lock.lock();
      if (page_->lines == nullptr) shadow_.store().giveLines(*page_);
    }
    Line& found = (*page_->lines)[line % kPageLines];
    found.open(generation_);
    return found;
  }
  std::byte* values(uint64_t line) { return &page_->values[line % kPageLines * kLineBytes]; }

 private:
  void leave() {
    if (isShared_ && page_ != nullptr) page_->lock.unlock();
    page_ = nullptr;
  }

  Shadow& shadow_;
  uint64_t generation_;
  bool isShared_;
  uint64_t number_ = UINT64_MAX;
  Page* page_ = nullptr;
};

// Compares an access with a line's records, and adds it to them. The judge has:
// - isBefore(actor): whether that access is ordered before this one;
// - collide(old, bytes): told of each unordered access to the same bytes that can race with this one;
// - canMerge(actor): whether an earlier access of this wave may stand for this one.
template <class Judge>
void addRecord(Line& line, const Record& added, Judge& judge, ShadowStore& store) {
  const Actor& by = added.by;
  const bool hidesAll = by.use == Use::Store || by.use == Use::Word;
  // Of unordered accesses of one kind, a byte keeps the newest, and one more from this group and from others.
  std::array<uint64_t, 2> witnessed{};
  const std::span<Record> records = line.records();
  Record* twin = nullptr;
  uint32_t count = 0;
  for (Record& old : records) {
    const bool isAlike = old.by.use == by.use;
    const bool isOfGroup = old.by.group == by.group;
    if (const uint64_t shared = old.bytes & added.bytes) {
      uint64_t hidden = 0;
      if (const bool races = canRace(old.by.use, by.use, isOfGroup); races || isAlike) {
        // An atomic gains other groups' atomics, but a plain load after it may still miss them.
        const bool staysInSight = !isOfGroup && !races && by.use == Use::Atomic;
        if (!staysInSight && judge.isBefore(old.by)) {
          if (hidesAll || isAlike) hidden = shared;
        } else {
          if (races) judge.collide(old, shared);
          if (isAlike) hidden = shared & witnessed[isOfGroup];
          if (isAlike) witnessed[isOfGroup] |= shared;
        }
      }
      old.bytes &= ~hidden;
      if (old.bytes == 0) continue;
    }
    Record& kept = records[count++];
    if (&kept != &old) kept = old;
    if (isAlike && isOfGroup && kept.by.wave == by.wave && kept.by.site == by.site) twin = &kept;
  }
  line.count = count;
  if (count >= Line::kNearRecords && twin != nullptr && judge.canMerge(twin->by)) {
    twin->bytes |= added.bytes;
    twin->by.isMerged = 1;
    twin->by.isInformed |= by.isInformed;
    if (twin->by.origin != by.origin) twin->by.origin = Actor::kNoOrigin;
  } else if (count < line.capacity || store.grow(line)) {
    line.count = count + 1;
    line.records()[count] = added;
  } else if (by.use == Use::Word) {
    line.hasLostFlag = 1;
  }
}

// The same for an access of some time ago. The line may hold later ones, even of the same wave.
template <class Collide>
void addLate(Line& line, const Record& added, Cuts cuts, ShadowStore& store, Collide onRace) {
  struct Judge {
    const Actor& by;
    Cuts cuts;
    Collide& collide;

    bool isBefore(const Actor& old) const {
      return old.group == by.group && old.time <= by.time && (old.wave == by.wave || old.time < cuts.barrier);
    }
    bool canMerge(const Actor& old) const { return old.time >= cuts.last && old.time <= by.time; }
  } judge{added.by, cuts, onRace};
  addRecord(line, added, judge, store);
}

}  // namespace wavetank::check::waves
