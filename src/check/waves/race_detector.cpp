#include "check/waves/race_detector.h"

#include "isa/code_object.h"
#include "isa/opcode.h"

namespace wavetank::check::waves {
namespace {

constexpr size_t kLongestLocalLog = size_t{256} << 10;
constexpr uint32_t kRewindTime = 1U << 28;
constexpr uint32_t kLastTime = UINT32_MAX - (1U << 16);

bool hasScopes(const LaunchInfo& info) {
  return info.code && isa::gpuNamed(info.code->gpu()).has(isa::kCdna3);
}

template <class Visit>
[[gnu::noinline]] void forEachLane(const WaveAccess& access, Visit visit) {
  WaveAccess one = access;
  for (uint64_t left = access.lanes; left != 0; left &= left - 1) {
    one.lanes = left & -left;
    one.start = access.addresses[std::countr_zero(left)];
    one.end = one.start + access.access.bytes;
    visit(one);
  }
}

}  // namespace

// Decides, for `addRecord`, how one piece of an access stands to those before it.
class RaceDetector::Judge {
 public:
  Judge(RaceDetector& detector, const WaveAccess& access, const Record& added, uintptr_t lineAddress,
        const std::byte* oldValues, const std::byte* newValues)
      : detector_(detector),
        access_(access),
        by_(added.by),
        lineAddress_(lineAddress),
        oldValues_(oldValues),
        newValues_(newValues) {}

  bool isBefore(const Actor& old) const { return detector_.clock_.isBefore(old, by_); }

  bool canMerge(const Actor& old) const {
    return isSync(by_.use) ? old.time > detector_.clock_.barrierTime() : detector_.clock_.isRecent(old);
  }

  [[gnu::noinline]] void collide(const Record& old, uint64_t bytes) {
    if (isStore(old.by.use) && isStore(by_.use)) bytes = differingBytes(oldValues_, newValues_, bytes);
    const bool wasPolling = old.by.use == Use::Read && !detector_.classifier_.isExact(access_) &&
                            detector_.classifier_.polls(old.by.site);
    if (bytes == 0 || (wasPolling && !canRace(Use::SyncRead, by_.use))) return;
    if (detector_.hasDiverged_ && old.by.group == by_.group) return;
    const bool isOneWord = std::popcount(old.bytes) <= 8 && access_.end - access_.start <= 8;
    detector_.races_.add(
        {old.by, withLaneOf(std::countr_zero(bytes)), access_.block, lineAddress_, bytes, isOneWord});
  }

 private:
  Actor withLaneOf(int32_t byte) const {
    Actor by = by_;
    for (uint64_t left = access_.lanes; by.origin == Actor::kNoOrigin && left != 0; left &= left - 1) {
      const int32_t lane = std::countr_zero(left);
      if (lineAddress_ + byte - access_.addresses[lane] < by.laneBytes)
        by = recordOf({.origin = lane * static_cast<int32_t>(by.laneBytes) - byte}, by).by;
    }
    return by;
  }

  RaceDetector& detector_;
  const WaveAccess& access_;
  const Actor& by_;
  uintptr_t lineAddress_;
  const std::byte* oldValues_;
  const std::byte* newValues_;
};

RaceDetector::RaceDetector(const LaunchInfo& info, BlockShadows& blocks, LaunchRaces& races)
    : info_(info),
      blocks_(blocks),
      races_(races),
      clock_(blocks.exchange(), hasScopes(info)),
      classifier_(hasScopes(info)),
      // Each memory's flags may order the other's data.
      wantsRaces_(report::wants(report::Kind::LdsRace) || report::wants(report::Kind::GlobalRace)) {}

void RaceDetector::begin(uint32_t group, uint32_t waveCount) {
  if (clock_.time() > kRewindTime) {
    local_.reset();
    clock_.rewind();
  }
  clock_.begin(group, waveCount);
  classifier_.begin();
  hasDiverged_ = false;
  startInterval();
  watchesLocal_ = wantsRaces_ && waveCount > 1;
  watchesGlobal_ = watchesLocal_ || (wantsRaces_ && info_.gridSize != info_.groupSize);
}

void RaceDetector::finish() {
  handOverLogs();
  races_.flush();
}

void RaceDetector::startInterval() {
  localWrites_ = localLoads_ = {};
  localLog_.clear();
}

void RaceDetector::openBarrier() {
  if (clock_.time() >= kLastTime) return giveUp();
  clock_.openBarrier();
  classifier_.openBarrier();
  startInterval();
}

// Its sync writes go unseen from now on, so no wave's verdict can be trusted.
void RaceDetector::giveUp() {
  watchesLocal_ = watchesGlobal_ = false;
  races_.abandon();
}

void RaceDetector::fence(uint32_t wave, ir::FenceKind kind) {
  if (kind == ir::FenceKind::WriteBack) return clock_.writeBack();
  // Compilers always drain before they invalidate.
  clock_.drain(wave);
  if (kind != ir::FenceKind::Invalidate) return;
  clock_.invalidate(wave);
  classifier_.invalidate(wave);
}

void RaceDetector::beforeAccess(const WaveAccess& access) {
  if (!watches(access)) return;
  if (clock_.time() >= kLastTime) [[unlikely]]
    return giveUp();
  const Use use = classifier_.classify(access);
  if (access.block == nullptr) {
    accessLocal(access, use);
  } else if (access.end - access.start <= kWidestShape) [[likely]] {
    accessGlobal(access, use);
  } else {
    forEachLane(access, [&](const WaveAccess& one) { accessGlobal(one, use); });
  }
  // Nothing follows a load that was only seen to poll. Its flag is set on this thread, so now is as good.
  if (use == Use::SyncRead && !isSyncRead(access.operation, access.access)) acquire(access, use);
}

void RaceDetector::afterSyncRead(const WaveAccess& access) {
  if (!watches(access) || (access.access.flags & (kResultUnused | kSeedsAtomic)) != 0) return;
  if (access.operation == Operation::Load && classifier_.isExact(access) && !isSurelySync(access.access))
    return;
  acquire(access, access.operation == Operation::Load || onlyReads(access) ? Use::SyncRead : Use::Atomic);
}

Shadow& RaceDetector::localShadow() {
  if (local_ == nullptr) local_ = std::make_unique<Local>(info_.localBytes);
  return local_->shadow;
}

void RaceDetector::replayLocalLoads() {
  Shadow& shadow = localShadow();
  {
    Cursor cursor(shadow, false);
    for (uint64_t line = localLoads_.start / kLineBytes; line * kLineBytes < localLoads_.end; line++)
      forgetBefore(cursor.moveTo(line), clock_.barrierTime());
  }
  replay(localLog_.bytes(), shadow, false, [](auto&&...) {});
  localLog_.clear();
  localLoads_ = {};
}

inline void RaceDetector::accessLocal(const WaveAccess& access, Use use) {
  const Shape shape = shapeOf(access, 0, scratch_);
  const Actor by = clock_.tick(access.wave, use, access.site, shape.laneBytes);
  if (use == Use::Read && !localWrites_.meets(access)) {
    localLog_.add(shape, by);
    localLoads_.add(access);
    if (localLog_.size() > kLongestLocalLog) replayLocalLoads();
    return;
  }
  if (isWrite(use)) {
    if (localLoads_.meets(access)) replayLocalLoads();
    localWrites_.add(access);
  }
  record(access, shape, by, localShadow(), 0);
  if (isWrite(use) && isSync(use)) clock_.releaseLocal(by, shape);
}

inline RaceDetector::View& RaceDetector::viewOf(const Block& block) {
  View*& recent = recentViews_[block.id % recentViews_.size()];
  if (recent == nullptr || recent->block != &block) recent = &findView(block);
  return *recent;
}

RaceDetector::View& RaceDetector::findView(const Block& block) {
  View& view = views_[&block];
  view.block = &block;
  if (view.shared == nullptr) view.shared = &blocks_.of(block);
  return view;
}

void RaceDetector::handOverLogs() {
  for (View* view : logging_) {
    if (view->log.size() != 0) view->shared->takeLog(view->log, races_);
    view->isListed = false;
  }
  logging_.clear();
}

inline void RaceDetector::accessGlobal(const WaveAccess& access, Use use) {
  View& view = viewOf(*access.block);
  BlockShadow& shared = *view.shared;
  const bool isActive = shared.isActive();
  const bool isLogged = use == Use::Read && !isActive;
  if (isLogged && shared.isLogFull()) return;
  const Shape shape = shapeOf(access, shared.zero(), scratch_);
  const Actor by = clock_.tick(access.wave, use, access.site, shape.laneBytes);
  if (isLogged) {
    view.log.add(shape, by);
    if (!std::exchange(view.isListed, true)) logging_.push_back(&view);
    if (view.log.size() > BlockShadow::kLogBatch) shared.takeLog(view.log, races_);
    return;
  }
  if (view.log.size() != 0) shared.takeLog(view.log, races_);
  if (!isActive) shared.activate();
  record(access, shape, by, shared.shadow(), shared.zero());
  if (!isWrite(use) || !isSync(use)) return;
  handOverLogs();
  clock_.releaseGlobal(by, shape, shared.zero());
}

void RaceDetector::record(const WaveAccess& access, const Shape& shape, const Actor& by, Shadow& shadow,
                          uintptr_t zero) {
  const bool isLocal = access.block == nullptr;
  const bool takesGuess = access.access.atomic == ir::AtomicOp::CompareSwap;
  Cursor cursor(shadow, !isLocal);
  forEachPiece(shape, isStore(by.use) ? stored_.gather(access) : nullptr, [&](const Piece& piece) {
    Line& line = cursor.moveTo(piece.line);
    std::byte* values = cursor.values(piece.line);
    if (isLocal) forgetBefore(line, clock_.barrierTime());
    Record added = recordOf(piece, by);
    if (takesGuess || (isLocal && by.use == Use::Read)) {
      for (const Record& old : line.records()) {
        if (old.by.group != by.group || old.by.wave != by.wave || (old.bytes & piece.bytes) == 0) continue;
        if (takesGuess && old.by.use == Use::Read) races_.noteSeed(old.by.site);
        // Whatever races with reading back a store also races with the store, unless it stores the same.
        if (!takesGuess && isStore(old.by.use) && clock_.isRecent(old.by)) added.bytes &= ~old.bytes;
      }
      if (added.bytes == 0) return;
    }
    if (line.count == 0) {
      line.count = 1;
      line.records()[0] = added;
    } else {
      Judge judge(*this, access, added, zero + piece.line * kLineBytes, values, piece.values);
      addRecord(line, added, judge, shadow.store());
    }
    if (piece.values == nullptr) return;
    if (piece.bytes == UINT64_MAX) {
      std::memcpy(values, piece.values, kLineBytes);
    } else {
      copyBytes(values, piece.values, piece.bytes);
    }
  });
}

void RaceDetector::acquire(const WaveAccess& access, Use use) {
  if (access.end - access.start > kWidestShape)
    return forEachLane(access, [&](const WaveAccess& one) { acquire(one, use); });
  const bool isLocal = access.block == nullptr;
  BlockShadow* shared = isLocal ? nullptr : viewOf(*access.block).shared;
  const uintptr_t zero = isLocal ? 0 : shared->zero();
  const Shape shape = shapeOf(access, zero, scratch_);
  if (isLocal) {
    clock_.acquireLocal(access.wave, shape);
  } else {
    clock_.acquireGlobal(access.wave, shape, zero);
  }
  if (use != Use::SyncRead) return;
  Cursor cursor(isLocal ? localShadow() : shared->shadow(), !isLocal);
  forEachPiece(shape, nullptr, [&](const Piece& piece) {
    Line& line = cursor.moveTo(piece.line);
    if (line.hasLostFlag != 0) clock_.acquireEverything(access.wave);
    for (const Record& old : line.records()) {
      if (old.by.use == Use::Word && (old.bytes & piece.bytes) != 0) clock_.acquireFrom(access.wave, old.by);
    }
  });
}

}  // namespace wavetank::check::waves
