#include <random>

#include "check_waves/launch.h"

namespace wavetank::check::test {
namespace {

using ir::AtomicOp;
using ir::FenceKind;
using report::Kind;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr uint64_t kAll = UINT64_MAX;
constexpr At kData{.offset = 256, .lanes = kAll};
constexpr At kLocalData{.offset = 256, .lanes = kAll, .isLocal = true};
constexpr At kLocalFlag{.offset = 8, .isLocal = true};

auto isGlobalRace(uint64_t write, uint64_t other) {
  return ElementsAre(isFinding(Kind::GlobalRace, {write, other}));
}

TEST(Races, AreDescribedAlikeInEitherOrder) {
  for (const bool storesFirst : {false, true}) {
    Launch launch;
    const Group writer = launch.begin(1);
    const Group reader = launch.begin(2);
    if (storesFirst) writer[1].store(10, kData);
    reader[3].load(20, {.offset = 256 + 63 * 4, .lanes = kAll});
    if (!storesFirst) writer[1].store(10, kData);
    const std::vector<Finding> found = launch.finish();
    ASSERT_THAT(found, isGlobalRace(10, 20));
    EXPECT_THAT(found[0].details.message, HasSubstr("bytes 508-511"));
    EXPECT_EQ(found[0].details.labels[0], "store by work-item (127, 0, 0) of group (1, 0, 0)");
    EXPECT_EQ(found[0].details.labels[1], "load by work-item (192, 0, 0) of group (2, 0, 0)");
  }
}

TEST(Races, AreFoundAcrossAHugeBlock) {
  Launch launch(4, size_t{64} << 30);
  launch.begin(0)[0].load(21, {.lanes = kAll, .stride = int64_t{1} << 30});
  launch.begin(1)[0].store(10, {.offset = uint64_t{63} << 30});
  EXPECT_THAT(launch.finish(), isGlobalRace(10, 21));
}

TEST(Races, NeedStoresToDiffer) {
  Launch launch;
  for (uint32_t group = 0; group < 3; group++) launch.begin(group)[0].store(10, kData, 0x0102);
  launch.begin(3)[0].store(12, {.offset = 300}, 0x0302);
  const std::vector<Finding> found = launch.finish();
  ASSERT_THAT(found, isGlobalRace(10, 12));
  EXPECT_THAT(found[0].details.message, HasSubstr("byte 301 "));
}

TEST(Races, AreOrderedByBarriersOnlyWithinAGroup) {
  Launch launch;
  const Group group = launch.begin(0);
  group[0].store(10, kData);
  group[0].store(12, kLocalData);
  group.barrier();
  group[1].load(20, kData);
  group[1].load(22, kLocalData);
  group[2].store(14, kLocalData);
  launch.begin(1)[0].load(24, kData);
  EXPECT_THAT(launch.finish(),
              ElementsAre(isFinding(Kind::LdsRace, {14, 22}), isFinding(Kind::GlobalRace, {10, 24})));
}

std::vector<Finding> handOver(bool byAtomic, bool drains, bool invalidates, At awaited = kFlag) {
  Launch launch;
  const Wave writer = launch.begin(0)[0];
  const Wave reader = launch.begin(1)[0];
  writer.store(10, kData);
  if (drains) writer.fence(FenceKind::Drain);
  byAtomic ? writer.atomic(12, kFlag) : writer.store(12, kFlag);
  reader.poll(20, awaited);
  if (invalidates) reader.fence();
  reader.load(22, kData);
  return launch.finish();
}

TEST(Flags, NeedADrainAnInvalidationAndTheRightWord) {
  for (const bool byAtomic : {false, true}) {
    EXPECT_THAT(handOver(byAtomic, true, true), IsEmpty());
    EXPECT_THAT(handOver(byAtomic, false, true), isGlobalRace(10, 22));
    EXPECT_THAT(handOver(byAtomic, true, false), isGlobalRace(10, 22));
    EXPECT_THAT(handOver(byAtomic, true, true, {.offset = 12}), isGlobalRace(10, 22));
  }
}

TEST(Flags, PassOnTheWorkOfManyGroupsButNotWhatCameAfter) {
  constexpr uint32_t kGroups = 200;
  Launch launch(kGroups + 1);
  for (uint32_t number = 0; number < kGroups; number++) {
    const Wave wave = launch.begin(number)[0];
    wave.store(10, {.offset = 256 + 4 * number});
    wave.fence(FenceKind::Drain);
    wave.atomic(12, kFlag);
    wave.store(14, {.offset = 4096 + 4 * number});
  }
  const Group last = launch.begin(kGroups);
  last[0].atomic(12, kFlag);
  last[0].fence();
  last.barrier();
  last[1].load(20, {.offset = 256, .bytes = 16, .lanes = kAll, .stride = 16});
  last[1].load(22, {.offset = 4096});
  EXPECT_THAT(launch.finish(), isGlobalRace(14, 22));
}

TEST(Flags, OrderALoggedLoadBeforeTheFirstWriteOfItsBlock) {
  Launch launch;
  const Group group = launch.begin(0);
  group[0].load(20, kData);
  group[0].store(10, kLocalFlag);
  group[1].poll(22, kLocalFlag);
  group[1].store(12, kData);
  EXPECT_THAT(launch.finish(), IsEmpty());
}

TEST(Flags, MayReleaseALockWithAnUnmarkedStore) {
  Launch launch;
  const Group group = launch.begin(0);
  for (uint32_t wave = 0; wave < 4; wave++) {
    group[wave].atomic(10, kLocalFlag, AtomicOp::CompareSwap);
    group[(wave + 1) % 4].atomic(10, kLocalFlag, AtomicOp::CompareSwap);
    group[wave].store(12, kLocalData, wave);
    group[wave].store(14, kLocalFlag, 0);
  }
  EXPECT_THAT(launch.finish(), IsEmpty());
}

TEST(Flags, MayBePolledByAPlainLoadThatIsSeenToRepeat) {
  for (const bool isInRun : {false, true}) {
    Launch launch;
    const Group group = launch.begin(0);
    const auto look = [&] {
      isInRun ? group[0].loadLocalRun(20, kLocalFlag, 1, 0) : group[0].load(20, kLocalFlag);
    };
    for (int turn = 0; turn < 50; turn++) look();
    group.order.pause(0, [] { return 0; });
    group[1].store(10, kLocalData);
    group[1].store(12, kLocalFlag);
    look();
    group[0].load(22, kLocalData);
    EXPECT_THAT(launch.finish(), IsEmpty());
  }
}

TEST(Flags, PassOnALoggedStoreThoughItsInstructionHasStoredAgain) {
  Launch launch;
  const Group group = launch.begin(0);
  for (const uint64_t item : {0, 1}) {
    group[0].store(10, {.offset = 256 + 8 * item, .isLocal = true});
    group[0].store(12, {.offset = 260 + 8 * item, .isLocal = true});
    group[0].atomic(14, {.offset = 4 * item, .isLocal = true});
  }
  group[1].poll(20, {.isLocal = true});
  group[1].load(22, {.offset = 256, .isLocal = true});
  group[1].load(24, {.offset = 264, .isLocal = true});
  EXPECT_THAT(launch.finish(), ElementsAre(isFinding(Kind::LdsRace, {10, 24})));
}

TEST(Flags, DoNotPassOnANotedLoadThatCameAfter) {
  Launch launch;
  const Group group = launch.begin(0);
  group[0].store(10, {.offset = 256});
  group[0].load(20, {.offset = 260});
  group[0].atomic(12, kLocalFlag);
  group[0].load(20, {.offset = 264});
  group[1].poll(22, kLocalFlag);
  group[1].store(14, {.offset = 264});
  EXPECT_THAT(launch.finish(), isGlobalRace(14, 20));
}

TEST(Races, AreNotHiddenByALoggedLoadLongAfter) {
  Launch launch;
  const Group group = launch.begin(0);
  group[0].load(20, kData);
  for (int turn = 0; turn < 300; turn++) group[1].load(22, kFlag);
  group[1].load(24, kData);
  group[1].store(10, kData);
  EXPECT_THAT(launch.finish(), isGlobalRace(10, 20));
}

TEST(Races, AreNotHiddenByALikeAccessLongAfter) {
  Launch launch;
  const Group group = launch.begin(0);
  constexpr At kTally{.isLocal = true, .flags = kResultUnused};
  group[0].store(10, kFlag);
  group[0].load(20, kData);
  group[0].atomic(12, kTally);
  for (int turn = 0; turn < 300; turn++) group[1].atomic(14, kTally);
  group[1].load(22, {.isLocal = true});
  group[1].load(24, kData);
  group[1].store(16, kData);
  EXPECT_THAT(launch.finish(), testing::UnorderedElementsAre(isFinding(Kind::LdsRace, {12, 22}),
                                                             isFinding(Kind::GlobalRace, {16, 20})));
}

TEST(Atomics, RaceWithPlainLoadsThatSeedNoCompareAndSwap) {
  Launch launch;
  const Wave first = launch.begin(0)[0];
  first.atomic(10, kFlag, AtomicOp::CompareSwap);
  const Wave second = launch.begin(1)[0];
  second.load(20, kFlag);
  second.atomic(10, kFlag, AtomicOp::CompareSwap);
  launch.begin(2)[0].load(20, kFlag);
  launch.begin(3)[0].load(22, kFlag);
  EXPECT_THAT(launch.finish(), isGlobalRace(10, 22));
}

struct Step {
  uint32_t group, wave, interval, value;
  bool stores;
  At at;

  // The value that it stores there, or -1 if it does not touch the byte.
  int valueAt(uint64_t byte) const {
    for (uint32_t lane = 0; lane < 8; lane++) {
      if ((at.lanes >> lane & 1) != 0 && byte - (at.offset + at.stride * lane) < at.bytes) return value;
    }
    return -1;
  }
  bool racesWith(const Step& other) const {
    if (group == other.group && (wave == other.wave || interval != other.interval)) return false;
    if ((!stores && !other.stores) || (stores && other.stores && value == other.value)) return false;
    for (uint64_t byte = 3700; byte < 4500; byte++) {
      if (valueAt(byte) >= 0 && other.valueAt(byte) >= 0) return true;
    }
    return false;
  }
};

TEST(Races, AgreeWithComparingEveryPairOfAccesses) {
  std::mt19937_64 random(1);
  const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
  int racyRounds = 0;
  for (int round = 0; round < 400; round++) {
    Launch launch;
    const bool isLocal = round % 2 != 0;
    const std::array groups{launch.begin(0), launch.begin(1)};
    std::array<uint32_t, 2> intervals{};
    std::vector<Step> steps;
    bool isRacy = false;
    while (steps.size() < 8 && !isRacy) {
      const uint32_t group = isLocal ? 0 : below(2);
      if (below(4) == 0) {
        groups[group].barrier();
        intervals[group]++;
      }
      const uint8_t bytes = 1U << below(5);
      const uint64_t someLanes = random() & 0xff;
      const At at{4000 + below(200), bytes, (someLanes & random()) | 1U << below(8),
                  (int64_t{below(5)} - 2) * bytes, isLocal};
      // Reading back one of several equal stores is excused in LDS.
      const uint32_t value = isLocal ? steps.size() : below(2);
      const Step step{group, below(3), intervals[group], value, below(3) == 0, at};
      const Wave wave = groups[group][step.wave];
      step.stores ? wave.store(below(4), at, step.value * 0x01010101) : wave.load(below(4), at);
      isRacy = std::ranges::any_of(steps, [&](const Step& old) { return step.racesWith(old); });
      steps.push_back(step);
    }
    racyRounds += int{isRacy};
    EXPECT_EQ(!launch.finish().empty(), isRacy) << "round " << round;
  }
  EXPECT_GT(racyRounds, 100);
  EXPECT_LT(racyRounds, 350);
}

TEST(Races, NameTheOneLoadOfARunThatAStoreMeets) {
  Launch launch;
  const Group group = launch.begin(0);
  group[0].loadLocalRun(20, kLocalData, 6, 1000);
  group[1].store(10, {.offset = 3256 + 252, .isLocal = true});
  EXPECT_THAT(launch.finish(), ElementsAre(isFinding(Kind::LdsRace, {10, 23})));
}

// Every use of each byte, for programs that are too long to compare in pairs.
class ByteUses {
 public:
  struct Use {
    uint32_t group, wave, interval, value;
    Operation operation;
  };

  bool wouldRace(const Use& use, At at) const {
    bool races = false;
    forEachByte(at, [&](uint64_t byte) {
      for (const Use& old : uses_[byte]) races |= race(old, use);
    });
    return races;
  }
  void add(const Use& use, At at) {
    forEachByte(at, [&](uint64_t byte) { uses_[byte].push_back(use); });
  }

 private:
  static bool race(const Use& a, const Use& b) {
    if (a.group == b.group && (a.wave == b.wave || a.interval != b.interval)) return false;
    return a.operation != b.operation || (a.operation == Operation::Store && a.value != b.value);
  }
  static void forEachByte(At at, const auto& visit) {
    for (uint32_t lane = 0; lane < ir::kWaveSize; lane++) {
      for (uint32_t i = 0; i < at.bytes && (at.lanes >> lane & 1) != 0; i++)
        visit(at.offset + at.stride * lane + i);
    }
  }

  std::vector<std::vector<Use>> uses_{16384};
};

// Most of such a program is only noted down. Half of them end in one access that races.
TEST(Races, AreFoundAtTheEndOfALongCleanProgram) {
  std::mt19937_64 random(2);
  const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
  for (int round = 0; round < 160; round++) {
    Launch launch;
    const bool isLocal = round % 2 != 0;
    const bool endsInRace = round % 4 >= 2;
    const std::array groups{launch.begin(0), launch.begin(1)};
    std::array<uint32_t, 2> intervals{};
    ByteUses uses;
    bool hasRaced = false;
    for (uint32_t step = 0, length = below(120); endsInRace ? !hasRaced : step < length;) {
      const uint32_t group = isLocal ? 0 : below(2);
      if (below(40) == 0) {
        groups[group].barrier();
        intervals[group]++;
      }
      const uint32_t kind = below(isLocal ? 9 : 8);
      const Operation operation = kind < 4   ? Operation::Load
                                  : kind < 8 ? Operation::Store
                                             : Operation::Atomic;
      const uint8_t bytes = operation == Operation::Atomic ? 4 : 1U << below(4);
      const At at{uint64_t{below(60)} * 128 + uint64_t{below(3)} * bytes,
                  bytes,
                  below(3) != 0 ? kAll >> (32 * below(2)) : random() | 1,
                  int64_t{bytes} * (below(4) == 0 ? below(4) : 1),
                  isLocal,
                  operation == Operation::Atomic ? uint8_t{kResultUnused} : uint8_t{0}};
      const ByteUses::Use use{group, below(3), intervals[group], isLocal ? step % 256 : below(2), operation};
      std::vector<At> run(isLocal && kind == 0 ? 2 + below(4) : 1, at);
      for (size_t i = 0; i < run.size(); i++) run[i].offset += i * 700;
      hasRaced = std::ranges::any_of(run, [&](At each) { return uses.wouldRace(use, each); });
      if (hasRaced && (step < length || !endsInRace)) {
        hasRaced = false;
        length -= below(8) == 0 && length > 0 ? 1 : 0;
        continue;
      }
      for (const At each : run) uses.add(use, each);
      const Wave wave = groups[group][use.wave];
      const uint64_t line = below(8) == 0 ? 1 : 2 * below(3);
      if (run.size() > 1)
        wave.loadLocalRun(line, at, run.size(), 700);
      else if (operation == Operation::Atomic)
        wave.atomic(line, at);
      else
        operation == Operation::Store ? wave.store(line, at, use.value * 0x01010101) : wave.load(line, at);
      step++;
    }
    EXPECT_EQ(!launch.finish().empty(), endsInRace) << "round " << round;
  }
}

}  // namespace
}  // namespace wavetank::check::test
