// Finds the races of one thread's groups: in their LDS, and with any wave in global memory.
#pragma once

#include <utility>

#include "check/waves/block_shadow.h"
#include "check/waves/group_clock.h"
#include "check/waves/local_log.h"
#include "check/waves/use_classifier.h"

namespace wavetank::check::waves {

class RaceDetector {
 public:
  RaceDetector(const LaunchInfo& info, BlockShadows& blocks, LaunchRaces& races);

  void begin(uint32_t group, uint32_t waveCount);
  void finish();  // after its last group

  void beforeAccess(const WaveAccess& access);
  bool takeLocalLoads(const WaveAccess& first, const Echoes& echoes);
  void afterSyncRead(const WaveAccess& access);
  void fence(uint32_t wave, ir::FenceKind kind);
  void openBarrier();
  // The group's waves are out of step, and races among them would only say so again.
  void diverge() { hasDiverged_ = true; }
  void pause() { classifier_.pause(); }

 private:
  // A block, and this thread's loads of it that have not been handed over.
  struct View {
    BlockShadow* shared = nullptr;
    AccessLog log;
    bool isListed = false;  // in `logging_`
  };
  struct Recent {
    const Block* block = nullptr;
    View* view = nullptr;
    BlockShadow* shared = nullptr;
  };
  static constexpr int kRecentBits = 6;
  struct Local {
    explicit Local(uint32_t bytes) : shadow(store, bytes) {}
    ShadowStore store;
    Shadow shadow;
  };
  class Judge;

  bool watches(const WaveAccess& access) const {
    return access.block != nullptr ? watchesGlobal_ : watchesLocal_;
  }
  bool logsLoad(const WaveAccess& access);
  void attendToLog(View& view);
  void examine(const WaveAccess& access, Use use);
  void accessLocal(const WaveAccess& access, Use use);
  void accessGlobal(const WaveAccess& access, Use use);
  bool mayLogLocal(LocalLog::Span span, uint32_t wave, Use use) const;
  void noteOrRecord(const WaveAccess& access, const Shape& shape, const Actor& by, BlockShadow& shared);
  void record(const WaveAccess& access, const Shape& shape, const Actor& by, Shadow& shadow, uintptr_t zero,
              uint64_t notedPage = UINT64_MAX);
  void acquire(const WaveAccess& access, Use use);
  Shadow& localShadow();
  void replayLocal(const WaveAccess& next);
  Recent& recall(const Block& block);
  Recent find(const Block& block);
  void handOverLogs();
  void giveUp();

  const LaunchInfo& info_;
  BlockShadows& blocks_;
  GroupRaces races_;
  GroupClock clock_;
  UseClassifier classifier_;
  bool wantsRaces_;
  bool watchesLocal_ = false;
  bool watchesGlobal_ = false;
  bool hasDiverged_ = false;

  LocalLog localLog_;
  std::unique_ptr<Local> local_;

  std::unordered_map<const Block*, View> views_;
  std::array<Recent, 1 << kRecentBits> recent_{};
  std::vector<View*> logging_;

  LaneWords scratch_;
  StoredValues stored_;
};

}  // namespace wavetank::check::waves
