#include "check/order/fences.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "report/sink.h"

namespace wavetank::check {
namespace {

constexpr size_t kWritesKept = 256;  // for each agent
constexpr size_t kMostHostBlocks = 65536;
constexpr size_t kMostGaps = 1024;

uint32_t agentOf(const Work& work) {
  return work.kind == WorkKind::Copy ? kNoDevice : work.stamp.track->queue.device;
}

// Other APIs' kernels come with all the fences that they need.
Fences fencesOf(const Work& work) {
  const Scope usual = work.kind == WorkKind::Kernel ? Scope::System : Scope::None;
  return work.fences.value_or(Fences{usual, usual});
}

bool isHostMemory(const Block& block) {
  return block.kind != BlockKind::Device && block.kind != BlockKind::Variable;
}

std::optional<Range> firstShared(const Ranges& some, const Ranges& others) {
  for (const Range range : some) {
    const auto other = firstEndingAbove(others, range.start);
    if (other != others.end() && other->start < range.end)
      return Range{std::max(range.start, other->start), std::min(range.end, other->end)};
  }
  return std::nullopt;
}

std::string nameOf(const WorkRef& work) { return work ? work->describe() : "the host"; }

}  // namespace

void FenceCheck::started(const Work& work) {
  const Scope scope = fencesOf(work).acquire;
  if (!isOn_ || scope == Scope::None) return;
  const std::lock_guard lock(mutex_);
  const uint32_t own = agentOf(work);
  Agent& agent = agents_[own];
  agent.acquired[own] = agent.releasedToAgent;
  if (scope != Scope::System) return;
  agent.lastBlockAcquired = Heap::get().lastId();
  for (const auto& [index, other] : agents_)
    if (index != own) agent.acquired[index] = other.releasedToSystem;
}

// A kernel with fences or flags of its own is taken to know what it does.
void FenceCheck::ran(const WorkRef& work, const Footprint& footprint) {
  if (!isOn_) return;
  const std::lock_guard lock(mutex_);
  const auto observes = [](const Touch& touch) { return touch.isSync && !touch.isBlind; };
  const bool needsAcquire = work->fences && std::ranges::none_of(footprint, observes);
  const bool needsRelease = work->fences && std::ranges::none_of(footprint, &Touch::publishes);
  for (const Touch& touch : footprint)
    if (needsAcquire && !touch.writes && !touch.isSync) judge(work, touch);
  for (const Touch& touch : footprint)
    if (touch.writes) overwrite(touch);

  ++time_;
  Agent& agent = agents_[agentOf(*work)];
  const Scope scope = fencesOf(*work).release;
  if (scope != Scope::None) agent.releasedToAgent = time_;
  if (scope == Scope::System) agent.releasedToSystem = time_;
  for (const Touch& touch : footprint) {
    if (!needsRelease || !touch.writes || touch.isSync) continue;
    if (agent.writes.size() == kWritesKept) agent.writes.pop_front();
    agent.writes.push_back({work, touch, time_});
    if (scope != Scope::System && isHostMemory(*touch.block)) hidesFromHost_ = true;
  }
}

void FenceCheck::judge(const WorkRef& work, const Touch& read) {
  const uint32_t own = agentOf(*work);
  std::map<uint32_t, uint64_t>& acquired = agents_[own].acquired;
  for (const auto& [index, agent] : agents_) {
    const uint64_t seen = own == kNoDevice ? agent.releasedToSystem : acquired[index];
    for (auto write = agent.writes.rbegin(); write != agent.writes.rend() && write->time > seen; ++write) {
      // One that is not even ordered is a plain race.
      if (&write->touch.block->root() != &read.block->root() || !work->follows(write->work->stamp)) continue;
      const std::optional<Range> bytes = firstShared(read.ranges.list(), write->touch.ranges.list());
      if (!bytes) continue;
      const bool isOwn = index == own;
      add({write->work, write->touch.site, work, read.site, read.block, *bytes,
           isOwn ? Scope::Agent : Scope::System,
           write->time > (isOwn ? agent.releasedToAgent : agent.releasedToSystem)});
    }
  }
  judgeHostsData(work, read);
}

// When the host wrote is unknown, but it was after the allocation.
void FenceCheck::judgeHostsData(const WorkRef& work, const Touch& read) {
  const Block& root = read.block->root();
  const bool isByKernel = read.site != nullptr;  // its arguments need no fence
  if (!isByKernel || !isHostMemory(root) || root.id <= agents_[agentOf(*work)].lastBlockAcquired) return;
  if (hostBlocksWritten_.size() >= kMostHostBlocks || hostBlocksWritten_.contains(root.id)) return;
  add({.writer = nullptr,
       .reader = work,
       .readSite = read.site,
       .block = read.block,
       .bytes = read.ranges.list().front()});
}

void FenceCheck::overwrite(const Touch& touch) {
  const Block& root = touch.block->root();
  if (isHostMemory(root) && hostBlocksWritten_.size() < kMostHostBlocks) hostBlocksWritten_.insert(root.id);
  for (auto& [index, agent] : agents_) {
    for (Write& write : agent.writes)
      if (&write.touch.block->root() == &root)
        write.touch.ranges = RangeList(without(write.touch.ranges.list(), touch.ranges.list()));
    std::erase_if(agent.writes, [](const Write& write) { return write.touch.ranges.empty(); });
  }
}

void FenceCheck::add(Gap gap) {
  if (gaps_.size() < kMostGaps) gaps_.push_back(std::move(gap));
}

// Before the host has waited for a write, a look at it is a plain race.
template <class Visit>
void FenceCheck::forHiddenFromHost(const Visit& visit) {
  bool isAny = false;
  for (auto& [index, agent] : agents_) {
    for (Write& write : agent.writes) {
      if (write.time <= agent.releasedToSystem || !isHostMemory(*write.touch.block)) continue;
      if (write.work->hostHasPassed()) visit(write);
      isAny |= !write.touch.ranges.empty();
    }
  }
  hidesFromHost_ = isAny;
}

void FenceCheck::addPages(Ranges& written, Ranges& /*read*/) {
  const std::lock_guard lock(mutex_);
  forHiddenFromHost([&](const Write& write) {
    for (const Range range : write.touch.ranges.list()) written.push_back(pagesOf(range));
  });
}

bool FenceCheck::hostTouched(Range range, bool writes, report::TraceRef trace) {
  if (!trace) return false;
  const std::lock_guard lock(mutex_);
  bool isNews = false;
  forHiddenFromHost([&](Write& write) {
    const std::optional<Range> bytes = firstShared({range}, write.touch.ranges.list());
    if (!bytes) return;
    if (!writes)
      add({write.work, write.touch.site, nullptr, trace, write.touch.block, *bytes, Scope::System, true});
    write.touch.ranges = {};
    isNews = true;
  });
  return isNews;
}

void FenceCheck::giveUp(Range pages) {
  const std::lock_guard lock(mutex_);
  forHiddenFromHost(
      [&](Write& write) { write.touch.ranges = RangeList(without(write.touch.ranges.list(), {pages})); });
}

void FenceCheck::report() {
  if (!isOn_) return;
  std::unique_lock lock(mutex_);
  const std::vector<Gap> gaps = std::exchange(gaps_, {});
  lock.unlock();
  for (const Gap& gap : gaps) emit(gap);
}

void FenceCheck::emit(const Gap& gap) {
  const auto callOf = [](const WorkRef& work) { return work ? work->origin.trace : nullptr; };
  const std::vector<report::Place> places{{"access", gap.readSite ? gap.readSite : callOf(gap.reader)},
                                          {"launch", gap.readSite ? callOf(gap.reader) : nullptr},
                                          {"conflict", gap.writeSite ? gap.writeSite : callOf(gap.writer)},
                                          {"conflict-launch", gap.writeSite ? callOf(gap.writer) : nullptr},
                                          {"allocated", gap.block->allocatedAt}};
  report::emit(gap.reader && gap.writer ? report::Kind::StreamRace : report::Kind::HostRace, places, [&] {
    const bool isAgent = gap.scope == Scope::Agent;
    const Work& atFault = gap.lacksRelease ? *gap.writer : *gap.reader;
    const char* fence = gap.lacksRelease ? "release" : "acquire";
    return report::Details{
        .message = fmt::format("{} reads {}, which {} wrote, with no {} fence of {} scope between them",
                               nameOf(gap.reader),
                               gap.block->describe(gap.bytes.start, gap.bytes.end - gap.bytes.start),
                               nameOf(gap.writer), fence, isAgent ? "agent" : "system"),
        .labels = {nameOf(gap.reader) + " reads", "", nameOf(gap.writer) + " writes"},
        .kernel = atFault.kernel,
        .hint = fmt::format("set the {} fence to HSA_FENCE_SCOPE_{} in the packet of kernel {}, or in a "
                            "barrier packet between the two",
                            fence, isAgent ? "AGENT" : "SYSTEM", atFault.kernel)};
  });
}

}  // namespace wavetank::check
