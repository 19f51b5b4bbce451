#include "check/order/clock.h"

#include <algorithm>

namespace wavetank::check {
namespace {

uint64_t trackIdOf(const Stamp& stamp) { return stamp.track->id; }

}  // namespace

uint64_t Track::passedAt(uint64_t hostTime, Edges edges) const {
  const auto next = std::ranges::upper_bound(passes[edges], hostTime, {}, &Pass::hostTime);
  return next == passes[edges].begin() ? 0 : std::prev(next)->tick;
}

const std::vector<Stamp>& Clock::stamps() const {
  static const auto* const none = new std::vector<Stamp>;
  return stamps_ ? *stamps_ : *none;
}

uint64_t Clock::tickOf(const Track& track) const {
  const uint64_t passed = track.passedAt(hostTime_, edges_);
  const auto found = std::ranges::lower_bound(stamps(), track.id, {}, trackIdOf);
  return found != stamps().end() && found->track.get() == &track ? std::max(passed, found->tick) : passed;
}

void Clock::joinHost(uint64_t hostTime) { hostTime_ = std::max(hostTime_, hostTime); }

void Clock::join(const Clock& other, const Stamp& stamp) {
  joinHost(other.hostTime_);
  const bool needsStamp = stamp.track && !covers(stamp);
  if (!needsStamp && (!other.stamps_ || other.stamps_ == stamps_)) return;

  std::vector<Stamp> merged;
  merged.reserve(std::max(stamps().size(), other.stamps().size()) + 1);
  const auto keep = [&](const Stamp& next) {
    if (next.track->passedAt(hostTime_, edges_) < next.tick) merged.push_back(next);
  };
  auto mine = stamps().begin();
  for (const Stamp& theirs : other.stamps()) {
    for (; mine != stamps().end() && trackIdOf(*mine) < trackIdOf(theirs); ++mine) keep(*mine);
    const bool isShared = mine != stamps().end() && mine->track == theirs.track;
    keep(isShared && mine->tick > theirs.tick ? *mine : theirs);
    if (isShared) ++mine;
  }
  std::for_each(mine, stamps().end(), keep);

  if (needsStamp) {
    const auto place = std::ranges::lower_bound(merged, trackIdOf(stamp), {}, trackIdOf);
    if (place != merged.end() && place->track == stamp.track) {
      place->tick = std::max(place->tick, stamp.tick);
    } else {
      merged.insert(place, stamp);
    }
  }
  stamps_ = merged.empty() ? nullptr : std::make_shared<const std::vector<Stamp>>(std::move(merged));
}

}  // namespace wavetank::check
