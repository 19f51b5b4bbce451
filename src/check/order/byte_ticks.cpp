#include "check/order/byte_ticks.h"

#include <algorithm>
#include <utility>

namespace wavetank::check {

void ByteTicks::add(const RangeList& ranges, uint64_t tick) {
  const ByteMap* map = ranges.map();
  if (map == nullptr || waiting_.map() == nullptr || !map->isSpelledAs(*waiting_.map())) mergeWaiting();
  if (map == nullptr) return merge(ranges.list(), tick);
  waiting_ = ranges;
  waitingTick_ = tick;
}

void ByteTicks::mergeWaiting() const {
  if (!waiting_.empty()) merge(std::exchange(waiting_, {}).list(), waitingTick_);
}

void ByteTicks::merge(std::span<const Range> ranges, uint64_t tick) const {
  if (ranges.empty()) return;
  const auto first = std::ranges::upper_bound(runs_, ranges.front().start, {}, &Run::end);
  const auto last = std::ranges::lower_bound(first, runs_.end(), ranges.back().end, {}, &Run::start);

  std::vector<Run> merged;
  merged.reserve(ranges.size() + 2);
  auto old = first;
  for (const Range& range : ranges) {
    for (; old != last && old->start < range.end; ++old) {
      if (old->start < range.start)
        merged.push_back({old->start, std::min(old->end, range.start), old->tick});
      if (old->end <= range.end) continue;
      old->start = range.end;
      break;
    }
    merged.push_back({range.start, range.end, tick});
  }
  merged.insert(merged.end(), old, last);

  const auto reused = std::min(last - first, std::ssize(merged));
  const auto rest = std::copy_n(merged.begin(), reused, first);
  runs_.insert(runs_.erase(rest, last), merged.begin() + reused, merged.end());

  mostAtOnce_ = std::max(mostAtOnce_, ranges.size());
  if (runs_.size() > kMaxRuns + 2 * mostAtOnce_) forgetOlderHalf();
}

void ByteTicks::forgetOlderHalf() const {
  std::vector<uint64_t> ticks(runs_.size());
  std::ranges::transform(runs_, ticks.begin(), &Run::tick);
  const auto median = ticks.begin() + (std::ssize(ticks) - 1) / 2;
  std::ranges::nth_element(ticks, median);
  for (const Run& run : runs_) {
    if (run.tick > *median) continue;
    forgotten_ = {std::min(forgotten_.start, run.start), std::max(forgotten_.end, run.end), *median};
  }
  std::erase_if(runs_, [&](const Run& run) { return run.tick <= *median; });
}

void ByteTicks::dropUpTo(uint64_t tick) {
  if (waitingTick_ <= tick) waiting_ = {};
  std::erase_if(runs_, [&](const Run& run) { return run.tick <= tick; });
}

Overlap ByteTicks::after(uint64_t tick, std::span<const Range> ranges) const {
  if (waitingTick_ > tick) mergeWaiting();
  Overlap overlap;
  auto run = runs_.begin();
  for (const Range& range : ranges) {
    if (run != runs_.end() && run->end <= range.start)
      run = std::ranges::upper_bound(run, runs_.end(), range.start, {}, &Run::end);
    if (run == runs_.end()) break;
    for (auto next = run; next != runs_.end() && next->start < range.end; ++next) {
      if (next->tick <= tick) continue;
      const Range shared{std::max(next->start, range.start), std::min(next->end, range.end)};
      if (!overlap) overlap.first = shared;
      if (overlap.first.end == shared.start) overlap.first.end = shared.end;
      overlap.bytes += shared.end - shared.start;
      overlap.tick = std::max(overlap.tick, next->tick);
    }
  }
  return overlap;
}

bool ByteTicks::mayHaveForgotten(uint64_t tick, std::span<const Range> ranges) const {
  if (waitingTick_ > tick) mergeWaiting();
  return forgotten_.tick > tick && !ranges.empty() && ranges.front().start < forgotten_.end &&
         forgotten_.start < ranges.back().end;
}

}  // namespace wavetank::check
