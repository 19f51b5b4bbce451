#include "check/waves/race_detector.h"

#include "isa/code_object.h"
#include "isa/opcode.h"

namespace wavetank::check::waves {
namespace {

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
    const GroupClock& clock = detector_.clock_;
    return old.time > (isSync(by_.use) ? clock.barrierTime() : clock.lastCut(old.wave));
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
  localLog_.clear();
  watchesLocal_ = wantsRaces_ && waveCount > 1;
  watchesGlobal_ = watchesLocal_ || (wantsRaces_ && info_.gridSize != info_.groupSize);
}

void RaceDetector::finish() {
  handOverLogs();
  races_.flush();
}

void RaceDetector::openBarrier() {
  if (clock_.time() >= kLastTime) return giveUp();
  clock_.openBarrier();
  classifier_.openBarrier();
  localLog_.clear();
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

inline RaceDetector::Recent& RaceDetector::recall(const Block& block) {
  constexpr uint64_t kScatter = 0x9e37'79b9'7f4a'7c15;
  Recent& recent = recent_[reinterpret_cast<uintptr_t>(&block) * kScatter >> (64 - kRecentBits)];
  if (recent.block != &block) [[unlikely]]
    recent = find(block);
  return recent;
}

// The usual load: plain, and of a block that the launch has not written.
[[gnu::always_inline]] inline bool RaceDetector::logsLoad(const WaveAccess& access) {
  const Recent& recent = recall(*access.block);
  View& view = *recent.view;
  BlockShadow& shared = *recent.shared;
  if (shared.isActive()) return false;
  if (shared.isLogFull()) return true;
  const Shape shape = shapeOf(access, shared.zero(), scratch_);
  view.log.add(shape, clock_.tick(access.wave, Use::Read, access.site, shape.laneBytes),
               clock_.cutsOf(access.wave));
  if (!view.isListed || view.log.size() > BlockShadow::kLogBatch) [[unlikely]]
    attendToLog(view);
  return true;
}

[[gnu::noinline]] void RaceDetector::attendToLog(View& view) {
  if (!std::exchange(view.isListed, true)) logging_.push_back(&view);
  if (view.log.size() > BlockShadow::kLogBatch) view.shared->takeLog(view.log, races_);
}

void RaceDetector::beforeAccess(const WaveAccess& access) {
  if (!watches(access)) return;
  if (clock_.time() >= kLastTime) [[unlikely]]
    return giveUp();
  const Use use = classifier_.classify(access);
  if (use == Use::Read && access.block != nullptr && access.end - access.start <= kWidestShape &&
      logsLoad(access))
    return;
  examine(access, use);
}

[[gnu::noinline]] void RaceDetector::examine(const WaveAccess& access, Use use) {
  if (access.block == nullptr) {
    accessLocal(access, use);
  } else if (access.end - access.start <= kWidestShape) [[likely]] {
    accessGlobal(access, use);
  } else {
    forEachLane(access, [&](const WaveAccess& one) {
      if (use != Use::Read || !logsLoad(one)) accessGlobal(one, use);
    });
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

void RaceDetector::replayLocal(const WaveAccess& next) {
  localLog_.replayInto(localShadow(), reinterpret_cast<const std::byte*>(next.memoryOffset));
}

inline bool RaceDetector::mayLogLocal(LocalLog::Span span, uint32_t wave, Use use) const {
  if (!localLog_.isClear(span, wave, use)) return false;
  // The values of logged stores are in memory alone.
  return use == Use::Atomic ? !localLog_.anyStored(span) : !isSync(use);
}

inline void RaceDetector::accessLocal(const WaveAccess& access, Use use) {
  const Shape shape = shapeOf(access, 0, scratch_);
  const Actor by = clock_.tick(access.wave, use, access.site, shape.laneBytes);
  const LocalLog::Span span{static_cast<uint32_t>(access.start), static_cast<uint32_t>(access.end)};
  // A compare-and-swap looks for the load of its guess.
  const bool isLogged =
      mayLogLocal(span, access.wave, use) && access.access.atomic != ir::AtomicOp::CompareSwap;
  localLog_.claim(span, access.wave, use);
  if (isLogged ? localLog_.isLong() : localLog_.holdsBack(span, isWrite(use))) replayLocal(access);
  if (isLogged)
    localLog_.add(span, shape, by, clock_.cutsOf(by.wave));
  else
    record(access, shape, by, localShadow(), 0);
  if (isWrite(use) && isSync(use)) clock_.releaseLocal(by, shape);
}

bool RaceDetector::takeLocalLoads(const WaveAccess& first, const Echoes& echoes) {
  constexpr size_t kFew = 3;
  if (!watchesLocal_) return true;
  const auto spanOf = [&](uint32_t distance, uint32_t bytes) {
    return LocalLog::Span{static_cast<uint32_t>(first.start + distance),
                          static_cast<uint32_t>(first.end - first.access.bytes + distance + bytes)};
  };
  const LocalLog::Span all = spanOf(0, echoes.reach);
  if (clock_.time() >= kLastTime || !mayLogLocal(all, first.wave, Use::Read)) return false;
  // A load that has only other memories' for company may still be polling.
  if (echoes.loads.size() > 1)
    classifier_.seeSeveralLoads();
  else if (classifier_.classify(first) != Use::Read)
    return false;
  // As in a reduction, other waves may write between a few.
  if (echoes.loads.size() <= kFew) {
    for (const Echoes::Load& load : echoes.loads)
      localLog_.claim(spanOf(load.distance, load.bytes), first.wave, Use::Read);
  } else {
    localLog_.claim(all, first.wave, Use::Read);
  }
  if (localLog_.isLong()) replayLocal(first);
  const Shape shape = shapeOf(first, 0, scratch_);
  localLog_.add(all, shape, clock_.tick(first.wave, Use::Read, first.site, shape.laneBytes),
                clock_.cutsOf(first.wave), &echoes);
  return true;
}

[[gnu::noinline]] RaceDetector::Recent RaceDetector::find(const Block& block) {
  View& view = views_[&block];
  if (view.shared == nullptr) view.shared = &blocks_.of(block);
  return {&block, &view, view.shared};
}

void RaceDetector::handOverLogs() {
  for (View* view : logging_) {
    if (view->log.size() != 0) view->shared->takeLog(view->log, races_);
    view->isListed = false;
  }
  logging_.clear();
}

inline void RaceDetector::noteOrRecord(const WaveAccess& access, const Shape& shape, const Actor& by,
                                       BlockShadow& shared) {
  const uint64_t start = access.start - shared.zero();
  const uint64_t end = access.end - shared.zero();
  const std::byte* stored = isStore(by.use) ? stored_.gather(access) : nullptr;
  uint64_t notedPage = UINT64_MAX;
  bool isNoted = true;
  for (uint64_t first = start / kPageBytes * kPageBytes; first < end; first += kPageBytes) {
    Page& page = shared.shadow().page(first / kPageBytes);
    const std::lock_guard lock(page.lock);
    if (page.lines == nullptr &&
        page.notes.add({shape.base - first, shape.lanes, shape.stride, shape.laneBytes}, by,
                       std::max(start, first) - first, std::min<uint64_t>(end - first, kPageBytes),
                       clock_.cutsOf(by.wave), stored, page.values.data()))
      notedPage = first / kPageBytes;
    else
      isNoted = false;
  }
  if (!isNoted) record(access, shape, by, shared.shadow(), shared.zero(), notedPage);
}

inline void RaceDetector::accessGlobal(const WaveAccess& access, Use use) {
  const Recent& recent = recall(*access.block);
  View& view = *recent.view;
  BlockShadow& shared = *recent.shared;
  const Shape shape = shapeOf(access, shared.zero(), scratch_);
  const Actor by = clock_.tick(access.wave, use, access.site, shape.laneBytes);
  if (view.log.size() != 0) shared.takeLog(view.log, races_);
  if (!shared.isActive()) shared.activate();
  if (PageNotes::suits(shape, use)) return noteOrRecord(access, shape, by, shared);
  record(access, shape, by, shared.shadow(), shared.zero());
  if (!isWrite(use) || !isSync(use)) return;
  handOverLogs();
  clock_.releaseGlobal(by, shape, shared.zero());
}

void RaceDetector::record(const WaveAccess& access, const Shape& shape, const Actor& by, Shadow& shadow,
                          uintptr_t zero, uint64_t notedPage) {
  const bool isLocal = access.block == nullptr;
  const bool takesGuess = access.access.atomic == ir::AtomicOp::CompareSwap;
  Cursor cursor(shadow, !isLocal);
  forEachPiece(shape, isStore(by.use) ? stored_.gather(access) : nullptr, [&](const Piece& piece) {
    if (piece.line / kPageLines == notedPage) return;
    Line& line = cursor.moveTo(piece.line);
    std::byte* values = cursor.values(piece.line);
    if (isLocal) forgetBefore(line, clock_.barrierTime());
    Record added = recordOf(piece, by);
    if (takesGuess) {
      for (const Record& old : line.records()) {
        if (old.by.group == by.group && old.by.wave == by.wave && old.by.use == Use::Read &&
            (old.bytes & piece.bytes) != 0)
          races_.noteSeed(old.by.site);
      }
    } else if (isLocal && by.use == Use::Read) {
      added.bytes &= ~storedBy(line, by, clock_.lastCut(by.wave));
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
  BlockShadow* shared = isLocal ? nullptr : recall(*access.block).shared;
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
