// What waves learn of each other through atomics and flags in global memory.
//
// A vector clock would need an entry for each of a million waves. Knowledge keeps a few exact entries, and
// for the others only a stamp: it knows everything that anyone had published by then. That can hide a race,
// but cannot invent one.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "check/pool.h"
#include "check/waves/record.h"

namespace wavetank::check::waves {

// The part of its group's past that a wave's sync write makes known.
struct Publication {
  uint32_t group;
  uint32_t wave;
  uint32_t time;         // of the write
  uint32_t drained;      // the wave's stores up to this time have reached other groups
  uint32_t barrier;      // every wave's accesses before this time
  uint32_t stamp;        // its place among the launch's publications, from 1
  uint32_t writtenBack;  // later plain stores have not left the group's die

  bool covers(const Actor& actor, uint32_t askingGroup) const {
    if (actor.group != group) return false;
    if (actor.time > writtenBack && actor.use == Use::Store && askingGroup != group) return false;
    if (actor.time < barrier) return true;
    const bool needsDrain = isStore(actor.use) && askingGroup != group;
    return actor.wave == wave && (actor.time == time || actor.time <= (needsDrain ? drained : time));
  }
  void widen(const Publication& other);  // to cover one of the same group too
};

struct Knowledge {
  static constexpr uint32_t kEverything = UINT32_MAX;

  uint32_t stamp;  // all publications up to this one
  uint32_t count;
  std::array<Publication, 6> exact;

  bool isEmpty() const { return stamp == 0 && count == 0; }
  void clear() { stamp = count = 0; }
  std::span<const Publication> entries() const { return {exact.data(), count}; }
  void add(const Publication& publication);
  void join(const Knowledge& other);
};

// One launch's publications, and what each word of memory passes on. Safe for many threads.
class Exchange {
 public:
  void enter(Publication& publication);  // gives it a stamp
  uint32_t lastStamp() const { return lastStamp_.load(std::memory_order_acquire); }

  // For the words of one access, one after another. Neighbours mostly have the same past, which is then
  // joined only once.
  class Releaser {
   public:
    Releaser(Exchange& exchange, const Knowledge& released, const Publication& own)
        : exchange_(exchange), released_(released), id_(uint64_t{own.group} << 32U | own.time) {}
    void to(uintptr_t address);

   private:
    Exchange& exchange_;
    const Knowledge& released_;
    uint64_t id_;
    std::optional<uint64_t> lastPast_;
    Knowledge joined_{};  // what came of that past
  };
  class Acquirer {
   public:
    Acquirer(Exchange& exchange, Knowledge& gained) : exchange_(exchange), gained_(gained) {}
    void from(uintptr_t address);

   private:
    Exchange& exchange_;
    Knowledge& gained_;
    std::optional<uint64_t> lastPast_;
  };

  bool knows(const Knowledge& knowledge, const Actor& actor, uint32_t askingGroup);
  bool wasPublished(const Actor& actor, uint32_t askingGroup, uint32_t upToStamp = Knowledge::kEverything);

 private:
  // Words and groups that share a slot pass for each other.
  static constexpr size_t kSlots = 16381;

  struct Word {
    SpinLock lock;
    uint64_t generation;
    uint64_t past;  // a hash of the releases that made its knowledge
    Knowledge knowledge;
  };
  struct History {
    SpinLock lock;
    uint64_t generation;
    uint32_t firstForgotten;  // the lowest stamp of a group that had this slot before
    uint32_t count;
    std::array<Publication, 6> entries;  // of one group, the oldest first
  };
  struct Tables {
    std::array<Word, kSlots> words;
    std::array<History, kSlots> histories;
  };

  Tables& tables();

  uint64_t generation_ = newGeneration();
  Borrowed<Tables> borrowed_;
  std::atomic<Tables*> tables_ = nullptr;
  SpinLock lock_;
  alignas(kLineBytes) std::atomic<uint32_t> lastStamp_ = 0;
};

}  // namespace wavetank::check::waves
