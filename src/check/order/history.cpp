#include "check/order/history.h"

#include <algorithm>

namespace wavetank::check {
namespace {

constexpr size_t kLeastBetweenSweeps = 256;
constexpr size_t kRunsWorthDropping = 64;

// Returns how much is left, or 0 if nothing is.
size_t prune(BlockHistory& block, const History::Horizon& horizon) {
  std::erase_if(block.tracks, [&](const TrackHistory& track) { return horizon.covers(track.latest); });
  size_t left = 0;
  for (TrackHistory& track : block.tracks) {
    std::erase_if(track.records, [&](const Record& record) { return horizon.covers(record.latest->stamp); });
    left += track.records.size();
  }
  if (block.allocatedBy && horizon.covers(block.allocatedBy->stamp)) block.allocatedBy = nullptr;
  if (block.freed && block.freed->at < horizon.oldestStart) block.freed = nullptr;
  return left + (block.allocatedBy || block.freed ? 1 : 0);
}

}  // namespace

void History::add(const WorkRef& work, const Touch& touch, const Manner& manner, const Horizon& horizon) {
  std::vector<TrackHistory>& tracks = of(*touch.block).tracks;
  const auto isOwn = [&](const TrackHistory& track) { return track.latest.track == work->stamp.track; };
  const auto known = std::find_if(tracks.rbegin(), tracks.rend(), isOwn);
  TrackHistory& track = known != tracks.rend() ? *known : tracks.emplace_back();
  if (track.latest.track && horizon.covers(track.latest)) track.records.clear();
  track.latest = work->stamp;

  const auto found = std::ranges::find_if(track.records, [&](const Record& record) {
    return record.manner == manner && record.latest->origin.trace == work->origin.trace &&
           record.latest->origin.call == work->origin.call;
  });
  Record& record = found != track.records.end() ? *found : track.records.emplace_back();
  record.manner = manner;
  record.latest = work;
  record.block = touch.block;
  if (record.bytes.runs() > kRunsWorthDropping + 2 * record.runsAfterDrop) {
    record.bytes.dropUpTo(horizon.tickOf(*work->stamp.track));
    record.runsAfterDrop = record.bytes.runs();
  }
  record.bytes.add(touch.ranges, work->stamp.tick);
  // Many ranges count for more, so that large records do not linger.
  added_ += 1 + touch.ranges.cost() / kRunsWorthDropping;
}

void History::sweep(const Horizon& horizon) {
  if (++added_ < kLeastBetweenSweeps + kept_) return;
  added_ = 0;
  kept_ = 0;
  for (auto entry = blocks_.begin(); entry != blocks_.end();) {
    const size_t left = prune(entry->second, horizon);
    kept_ += left;
    entry = left == 0 ? blocks_.erase(entry) : std::next(entry);
  }
}

}  // namespace wavetank::check
