#include "check/kernel/wave_order.h"

#include "check/waves/deadlock.h"
#include "check/waves/race_detector.h"

namespace wavetank::check {
namespace waves {
namespace {

// The waves that have come to a barrier since the last one opened.
class Meeting {
 public:
  explicit Meeting(const LaunchInfo& info) : info_(info) {}

  void arrive(uint32_t waves, report::TraceRef site) {
    if (!first_) first_ = {static_cast<uint32_t>(std::countr_zero(waves)), site};
    for (; site != first_->site && waves != 0; waves &= waves - 1)
      strays_.push_back({static_cast<uint32_t>(std::countr_zero(waves)), site});
  }

  // Returns whether they were all at one barrier.
  bool open(uint32_t group) {
    const bool isOne = strays_.empty();
    for (const Arrival& stray : strays_) {
      const auto [found, isNew] =
          repeats_.try_emplace({first_->site, stray.site}, Repeat{group, *first_, stray, 0});
      if (isNew)
        reportDivergence(info_, group, *first_, stray, 1);
      else
        found->second.count++;
    }
    clear();
    return isOne;
  }

  void clear() {
    first_.reset();
    strays_.clear();
  }

  void flush() {
    for (const auto& [sites, repeat] : repeats_) {
      if (repeat.count != 0) reportDivergence(info_, repeat.group, repeat.one, repeat.other, repeat.count);
    }
  }

 private:
  struct Repeat {
    uint32_t group;
    Arrival one;
    Arrival other;
    uint64_t count;
  };

  const LaunchInfo& info_;
  std::optional<Arrival> first_;
  std::vector<Arrival> strays_;
  std::map<std::pair<report::TraceRef, report::TraceRef>, Repeat> repeats_;
};

struct Launch final : LaunchOrder {
  explicit Launch(const LaunchInfo& launched)
      : info(launched), races(launched), progress(launched, [this] {
          races.emitHeld();
          report::endRun();
        }) {}
  ~Launch() override { races.emitHeld(); }

  std::unique_ptr<GroupOrder> makeGroupOrder() override;

  const LaunchInfo& info;
  BlockShadows blocks;
  LaunchRaces races;
  LaunchProgress progress;
};

class Group final : public GroupOrder {
 public:
  explicit Group(Launch& launch)
      : info_(launch.info),
        progress_(launch.progress),
        meeting_(launch.info),
        races_(launch.info, launch.blocks, launch.races) {}
  ~Group() override {
    races_.finish();
    meeting_.flush();
  }

  void begin(std::array<uint32_t, 3> group, uint32_t waveCount) override {
    number_ = groupNumber(info_, group);
    races_.begin(number_, waveCount);
    progress_.begin(number_, waveCount);
    meeting_.clear();
  }
  void end() override { progress_.end(); }

  void beforeAccess(const WaveAccess& access) override {
    progress_.beforeAccess(access);
    races_.beforeAccess(access);
  }
  bool takeLocalLoads(const WaveAccess& first, const Echoes& echoes) override {
    if (!races_.takeLocalLoads(first, echoes)) return false;
    progress_.beforeAccess(first);
    return true;
  }
  void afterSyncRead(const WaveAccess& access) override {
    if (access.operation == Operation::Atomic) progress_.afterAtomic(access);
    races_.afterSyncRead(access);
  }
  void fence(uint32_t wave, ir::FenceKind kind) override { races_.fence(wave, kind); }
  void consultOutside(uint32_t /*wave*/) override { progress_.consultOutside(); }

  void reachBarrier(uint32_t waves, report::TraceRef site) override {
    meeting_.arrive(waves, site);
    progress_.reachBarrier(waves, site);
  }
  void openBarrier() override {
    if (!meeting_.open(number_)) races_.diverge();
    races_.openBarrier();
    progress_.openBarrier();
  }
  void endWaves(uint32_t waves) override { progress_.endWaves(waves); }

  void pause(uint32_t wave, const std::function<uint64_t()>& digest) override {
    races_.pause();
    if (report::wants(report::Kind::Deadlock)) progress_.pause(wave, digest);
  }

 private:
  const LaunchInfo& info_;
  uint32_t number_ = 0;
  GroupProgress progress_;
  Meeting meeting_;
  RaceDetector races_;
};

std::unique_ptr<GroupOrder> Launch::makeGroupOrder() { return std::make_unique<Group>(*this); }

}  // namespace
}  // namespace waves

std::unique_ptr<LaunchOrder> makeLaunchOrder(const LaunchInfo& info) {
  return std::make_unique<waves::Launch>(info);
}

}  // namespace wavetank::check
