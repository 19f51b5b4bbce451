// What is remembered of an access, and which kinds of access can race.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "report/trace.h"

namespace wavetank::check::waves {

constexpr uint32_t kLineBytes = 64;
constexpr uint32_t kMaxWaves = 16;  // in a group

enum class Use : uint8_t {
  Read,
  SyncRead,
  GroupRead,  // a SyncRead that other groups see as a Read
  Atomic,
  Store,
  Word,       // a plain store, aligned and of up to 8 bytes: a flag to whoever polls it
  Flag,       // a Word that is known to be a flag
  GroupFlag,  // a Flag that other groups see as a Store
};

constexpr bool isStore(Use use) { return use >= Use::Store; }
constexpr bool isWrite(Use use) { return use >= Use::Atomic; }
constexpr bool isSync(Use use) { return use != Use::Read && use != Use::Store && use != Use::Word; }

constexpr Use seenFrom(bool isOwnGroup, Use use) {
  if (use == Use::GroupRead) return isOwnGroup ? Use::SyncRead : Use::Read;
  if (use == Use::GroupFlag) return isOwnGroup ? Use::Flag : Use::Store;
  return use;
}

constexpr bool canRace(Use a, Use b) {
  if (a == Use::SyncRead || b == Use::SyncRead) return a == Use::Store || b == Use::Store;
  return (isWrite(a) || isWrite(b)) && !(isSync(a) && isSync(b));
}

// This is asked for every record that an access meets, so the answers are a table.
inline bool canRace(Use a, Use b, bool isOneGroup) {
  static constexpr auto kRaces = [] {
    std::array<uint64_t, 2> races{};
    for (uint32_t pair = 0; pair < 64; pair++) {
      for (const bool own : {false, true})
        races[own] |= uint64_t{canRace(seenFrom(own, Use(pair / 8)), seenFrom(own, Use(pair % 8)))} << pair;
    }
    return races;
  }();
  return (kRaces[isOneGroup] >> (8 * static_cast<uint32_t>(a) + static_cast<uint32_t>(b)) & 1) != 0;
}

// Who made an access, and when. A group's time counts the accesses and barriers of all its waves.
struct Actor {
  static constexpr uint32_t kMaxSite = (1U << 21) - 1;
  static constexpr uint32_t kMaxGap = 255;
  static constexpr int32_t kNoOrigin = -1024;

  uint32_t group;
  uint32_t time;
  // The time since the wave's last drain and the group's last barrier. Cutting one short only hides races.
  uint8_t drainGap;
  uint8_t barrierGap;
  // Where the line's first byte would be if the lanes' bytes lay end to end, which names each byte's lane.
  int16_t origin : 11;
  uint16_t wave : 4;
  uint16_t isInformed : 1;  // the wave had gained something from a sync read
  uint32_t site : 21;       // the id of a trace, or 0
  uint32_t laneBytes : 7;
  Use use : 3;
  uint32_t isMerged : 1;  // stands for later accesses from the same site too

  static uint32_t siteOf(report::TraceRef trace) {
    return trace != nullptr && trace->id <= kMaxSite ? trace->id : 0;
  }

  // Setting the fields one by one goes through memory in small pieces, which stalls the copy that follows.
  static Actor make(uint32_t group, uint32_t time, uint32_t drainGap, uint32_t barrierGap, uint32_t wave,
                    bool isInformed, uint32_t site, uint32_t laneBytes, Use use) {
    using Words [[gnu::vector_size(16)]] = uint32_t;
    return std::bit_cast<Actor>(Words{group, time,
                                      drainGap | barrierGap << 8U | wave << 27U | uint32_t{isInformed} << 31U,
                                      site | laneBytes << 21U | static_cast<uint32_t>(use) << 28U});
  }
};
static_assert(sizeof(Actor) == 16);

// What came before an access that reaches the shadow late, as times of its group.
struct Cuts {
  uint32_t barrier;
  uint32_t last;  // that, or the wave's last known sync write
};

struct Record {
  uint64_t bytes;  // a bit for each byte of the line
  Actor by;
};

}  // namespace wavetank::check::waves
