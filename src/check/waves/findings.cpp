#include "check/waves/findings.h"

#include <fmt/format.h>

#include <bit>

#include "report/atomic_calls.h"

namespace wavetank::check::waves {
namespace {

uint32_t groupsOnAxis(const LaunchInfo& info, size_t axis) {
  return (info.gridSize[axis] - 1) / info.groupSize[axis] + 1;
}

report::TraceRef siteOf(const Actor& actor) {
  return actor.site != 0 ? report::traceById(actor.site) : nullptr;
}

Use useInSource(const Actor& actor) {
  const bool mayBeAtomic = actor.use == Use::Word || actor.use == Use::Read;
  if (!mayBeAtomic || !report::isAtomicInSource(siteOf(actor))) return actor.use;
  // A load of wider scope would have been marked as such.
  return actor.use == Use::Word ? Use::Flag : Use::GroupRead;
}

// Ids depend on which thread came first; addresses do not.
bool comesFirst(report::TraceRef a, report::TraceRef b) {
  return a != nullptr && (b == nullptr || a->addresses < b->addresses);
}

uint64_t keyOf(const Race& race) {
  const auto [low, high] = std::minmax<uint64_t>({race.first.site, race.second.site});
  return low << 32 | high << 1 | uint64_t{race.block != nullptr};
}

std::optional<uint32_t> laneOf(const Actor& actor, uint32_t byte) {
  if (actor.origin == Actor::kNoOrigin) return std::nullopt;
  return std::clamp<int32_t>((actor.origin + static_cast<int32_t>(byte)) / actor.laneBytes, 0,
                             ir::kWaveSize - 1);
}

std::string_view nounFor(Use use) { return use == Use::Atomic ? "atomic" : isStore(use) ? "store" : "load"; }
std::string_view verbFor(Use use) {
  return use == Use::Atomic ? "atomically updates" : isStore(use) ? "writes" : "reads";
}

std::string_view barrierName(const LaunchInfo& launch) {
  return launch.isOpenCl ? "barrier()" : "__syncthreads()";
}

std::string hintFor(const LaunchInfo& launch, const Actor& write, const Actor& other) {
  if (write.group == other.group) {
    const std::string_view atomics = isWrite(other.use) ? ", or make both atomic" : "";
    return fmt::format("waves do not run in step; put {} between the two accesses{}", barrierName(launch),
                       atomics);
  }
  if (write.use == Use::GroupFlag || other.use == Use::GroupFlag || other.use == Use::GroupRead)
    return "an atomic of workgroup scope is a plain access to other groups; give it the scope of the device";
  if (launch.isOpenCl)
    return "nothing orders work-groups in OpenCL 1.2, not even a fence; use separate kernels, or atomics on "
           "both sides";
  if (other.use == Use::Read && other.isInformed != 0) {
    return "a flag or an atomic hands data to another group only with __threadfence() on both sides: before "
           "the "
           "writer sets it, and after the reader sees it";
  }
  return "groups run in any order, and __syncthreads() holds only one of them; use separate kernels, atomics "
         "on "
         "both sides, or a flag with __threadfence()";
}

}  // namespace

uint32_t groupNumber(const LaunchInfo& info, std::array<uint32_t, 3> group) {
  if ((group[1] | group[2]) == 0) return group[0];
  return group[0] + groupsOnAxis(info, 0) * (group[1] + groupsOnAxis(info, 1) * group[2]);
}

uint64_t groupCount(const LaunchInfo& info) {
  return uint64_t{groupsOnAxis(info, 0)} * groupsOnAxis(info, 1) * groupsOnAxis(info, 2);
}

report::WorkItem workItemOf(const LaunchInfo& info, uint32_t group, uint32_t wave, uint32_t lane) {
  std::array<uint32_t, 3> id{};
  for (size_t axis = 0; axis < id.size(); axis++) {
    id[axis] = group % groupsOnAxis(info, axis);
    group /= groupsOnAxis(info, axis);
  }
  return info.workItem(id, wave, lane);
}

std::string nameOf(const LaunchInfo& info, uint32_t group, uint32_t wave, std::optional<uint32_t> lane) {
  const report::WorkItem item = workItemOf(info, group, wave, lane.value_or(0));
  const std::string who =
      lane ? fmt::format("work-item ({})", fmt::join(item.id, ", ")) : fmt::format("wave {}", wave);
  return fmt::format("{} of group ({})", who, fmt::join(item.group, ", "));
}

void LaunchRaces::add(const Race& race, uint64_t count) {
  if (isAbandoned_) return;
  const auto maySeed = [](const Actor& load, const Actor& write) {
    return load.use == Use::Read && load.laneBytes <= 8 && isSync(write.use);
  };
  if (!maySeed(race.first, race.second) && !maySeed(race.second, race.first)) return emit(race, count);
  const std::lock_guard lock(mutex_);
  held_.try_emplace(keyOf(race), race, 0).first->second.second += count;
}

void LaunchRaces::noteSeed(uint32_t site) {
  const std::lock_guard lock(mutex_);
  seeds_.insert(site);
}

void LaunchRaces::abandon() {
  if (isAbandoned_.exchange(true)) return;
  report::noteReducedCoverage(
      "a group made four billion accesses; its kernel was not checked for races after that");
}

void LaunchRaces::emitHeld() {
  const std::lock_guard lock(mutex_);
  for (const auto& [key, held] : held_) {
    const auto& [race, count] = held;
    if (!seeds_.contains(race.first.use == Use::Read ? race.first.site : race.second.site)) emit(race, count);
  }
  held_.clear();
}

// The finding is the same whichever side ran first.
void LaunchRaces::emit(const Race& race, uint64_t count) const {
  if (!canRace(useInSource(race.first), useInSource(race.second), race.first.group == race.second.group))
    return;
  Actor write = race.first;
  Actor other = race.second;
  const auto rank = [](const Actor& actor) { return int{isWrite(actor.use)} + int{isStore(actor.use)}; };
  if (rank(write) != rank(other) ? rank(write) < rank(other) : comesFirst(siteOf(other), siteOf(write)))
    std::swap(write, other);

  std::vector<report::Place> places{
      {"access", siteOf(write)}, {"conflict", siteOf(other)}, {"launch", info_.launchedAt}};
  if (race.block != nullptr) places.push_back({"allocated", race.block->allocatedAt});
  const auto describe = [&] {
    const uint32_t first = std::countr_zero(race.bytes);
    const uint32_t size = std::min<uint32_t>(std::countr_one(race.bytes >> first), write.laneBytes);
    const uintptr_t address = race.lineAddress + first;
    const std::string where =
        race.block != nullptr
            ? race.block->describe(address, size)
            : fmt::format("{} of {} bytes of LDS", describeBytes(address, size), info_.localBytes);
    const auto label = [&](const Actor& by) {
      return fmt::format("{} by {}", nounFor(by.use), nameOf(info_, by.group, by.wave, laneOf(by, first)));
    };
    report::Details details;
    details.message =
        fmt::format("one wave {} {}, and a wave of {} group {} {} with nothing ordering the two",
                    verbFor(write.use), where, write.group == other.group ? "the same" : "another",
                    verbFor(other.use), isStore(other.use) ? "other values there" : "them");
    details.labels = {label(write), label(other), info_.kernel};
    if (race.block != nullptr) details.labels.push_back(race.block->describe());
    details.kernel = info_.kernel;
    details.workItem = workItemOf(info_, write.group, write.wave, laneOf(write, first).value_or(0));
    details.hint = hintFor(info_, write, other);
    if (race.isOneWord && other.use == Use::Read && isStore(write.use) && write.group == other.group) {
      details.hint +=
          " (if this is a flag, make it volatile: a plain load counts as polling only by a heuristic)";
    }
    if (race.isOneWord && isStore(other.use))
      details.hint +=
          " (an atomicExch whose result is unused can compile to a plain store, and then shows here)";
    return details;
  };
  report::emit(race.block != nullptr ? report::Kind::GlobalRace : report::Kind::LdsRace, places, describe,
               count);
}

void GroupRaces::add(const Race& race) {
  const auto [found, isNew] = repeats_.try_emplace(keyOf(race), race, 0);
  if (isNew) return launch_.add(race, 1);
  found->second.second++;
}

void GroupRaces::noteSeed(uint32_t site) {
  if (site != lastSeed_) launch_.noteSeed(site);
  lastSeed_ = site;
}

void GroupRaces::flush() {
  for (const auto& [key, repeat] : repeats_) {
    if (repeat.second != 0) launch_.add(repeat.first, repeat.second);
  }
  repeats_.clear();
}

void reportDivergence(const LaunchInfo& info, uint32_t group, Arrival one, Arrival other, uint64_t count) {
  if (comesFirst(other.site, one.site)) std::swap(one, other);
  const auto describe = [&] {
    const auto label = [&](Arrival arrival) {
      return "barrier reached by " + nameOf(info, group, arrival.wave, std::nullopt);
    };
    return report::Details{
        .message =
            fmt::format("waves {} and {} of one group meet at different barriers", one.wave, other.wave),
        .labels = {label(one), label(other), info.kernel},
        .kernel = info.kernel,
        .workItem = workItemOf(info, group, one.wave, 0),
        .hint = fmt::format("every wave of a group must reach the same {}; move it out of any branch or loop "
                            "that only some of them take",
                            barrierName(info))};
  };
  report::emit(report::Kind::BarrierDivergence,
               {{"access", one.site}, {"conflict", other.site}, {"launch", info.launchedAt}}, describe,
               count);
}

}  // namespace wavetank::check::waves
