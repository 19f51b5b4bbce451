#include "check/kernel/monitor.h"

#include "check/kernel/apertures.h"
#include "check/kernel/contents.h"
#include "check/kernel/sites.h"

namespace wavetank::check {
namespace {

using ir::Space;

// rocBLAS's kernels read this address of LDS to clear registers, since the hardware gives zeros.
constexpr uint64_t kSourceOfZeros = 0xf00000;

uint64_t lowestOf(uint64_t lanes) { return lanes & -lanes; }

template <class Test>
uint64_t lanesWhere(const Spread& spread, uint64_t lanes, Test test) {
  uint64_t found = 0;
  forEachLane(lanes, [&](uint32_t lane) { found |= uint64_t{test(spread.at(lane))} << lane; });
  return found;
}

}  // namespace

// Sorts the lanes of each access by the memory that they reach, refuses those that reach none, and passes
// the rest on. It tests the whole wave's range first, and single lanes only if that fails.
class LaunchMonitor::GroupMonitor final : public ir::GroupObserver {
 public:
  explicit GroupMonitor(LaunchMonitor& launch)
      : launch_(launch),
        info_(launch.info_),
        heap_(Heap::get()),
        order_(launch.order_->makeGroupOrder()),
        sites_(info_),
        contents_(info_, answers_),
        followsContents_(report::wants(report::Kind::UninitializedRead)) {}

  ~GroupMonitor() override {
    for (auto& [key, site] : sites_.all()) launch_.collect(site);
  }

  void begin(std::array<uint32_t, 3> group, uint32_t waveCount, std::byte* localMemory) override {
    group_ = group;
    fencedWaves_ = 0;
    localMemory_ = reinterpret_cast<uintptr_t>(localMemory);
    sites_.resetCalls();
    contents_.begin(group);
    order_->begin(group, waveCount);
  }
  void end() override { order_->end(); }
  void noteStops(const ir::Stops& stops) override {
    if (stops.ended != 0) order_->endWaves(stops.ended);
    for (uint32_t left = stops.atBarrier; left != 0;) {
      const uint32_t first = std::countr_zero(left);
      uint32_t together = 0;
      for (; left != 0; left &= left - 1) {
        const uint32_t wave = std::countr_zero(left);
        if (stops.barrierPcs[wave] != stops.barrierPcs[first] || !sites_.areInOneCall(wave, first)) break;
        together |= 1U << wave;
      }
      order_->reachBarrier(together, sites_.at(first, stops.barrierPcs[first]).trace);
    }
  }
  void openBarrier() override { order_->openBarrier(); }
  void pause(uint32_t wave, const std::function<uint64_t()>& digest) override { order_->pause(wave, digest); }

  const ir::Answers& observe(const ir::Observation& seen) override {
    const auto question = std::bit_cast<Question>(seen.imm);
    const ir::Lanes* operands = seen.operands;
    switch (question.event) {
      case Event::Decide: {
        const uint32_t tag = operands[1][std::countr_zero(operands[0].first)];
        contents_.reportUse(static_cast<Use>(operands[2].first), seen.wave,
                            sites_.at(seen.wave, seen.pc).trace, operands[0].first, tag);
        break;
      }
      case Event::Fence: {
        const auto kind = static_cast<ir::FenceKind>(operands[0].first);
        if (kind < ir::FenceKind::Drain) fencedWaves_ |= 1U << seen.wave;
        order_->fence(seen.wave, kind);
        break;
      }
      case Event::Outside: order_->consultOutside(seen.wave); break;
      case Event::Call: sites_.call(seen.wave, seen.pc); break;
      case Event::Jump: sites_.jump(seen.wave, operands[0].first); break;
      case Event::LoadRun: loadRun(seen); break;
      case Event::Load: access<Operation::Load, false>(question, seen); break;
      case Event::Store: access<Operation::Store, false>(question, seen); break;
      case Event::Atomic: access<Operation::Atomic, false>(question, seen); break;
      case Event::AfterLoad: access<Operation::Load, true>(question, seen); break;
      case Event::AfterAtomic: access<Operation::Atomic, true>(question, seen); break;
    }
    return answers_;
  }

 private:
  struct Access {
    Question question;
    Operation operation;
    bool isAfter;
    uint32_t wave;
    Site& site;
    std::span<const ir::Lanes> data;
    std::span<const ir::Lanes> tags;
  };

  template <Operation kOperation, bool kIsAfter>
  [[gnu::noinline]] void access(Question question, const ir::Observation& seen) {
    const uint64_t lanes = seen.operands[1].first;
    clearAnswers();
    if (lanes == 0) return;
    const auto rest = std::span(seen.operands, seen.operandCount).subspan(question.isIndexed ? 4 : 2);
    const Access access{question,
                        kOperation,
                        kIsAfter,
                        seen.wave,
                        sites_.at(seen.wave, seen.pc),
                        kIsAfter ? rest : rest.first(question.dataCount),
                        rest.subspan(kIsAfter ? rest.size() : question.dataCount)};
    const ir::Lanes* operands = seen.operands;
    answer(access,
           spreadOf(question, operands[0], lanes, operands + 2, question.isIndexed ? operands[3].first : 0),
           0);
  }

  [[gnu::always_inline]] Spread spreadOf(Question question, const ir::Lanes& address, uint64_t lanes,
                                         const ir::Lanes* indices, uint32_t scale) {
    if (question.isIndexed)
      return {{address[std::countr_zero(lanes)] + question.offset, *indices, scale},
              question.bytes,
              lanes,
              storage_[0]};
    const bool isLoad = question.event == Event::Load || question.event == Event::AfterLoad;
    const bool wantsRuns = question.space == Space::Local ? !isLoad : question.space != Space::Private;
    return {address, question.offset, question.bytes, lanes, storage_[0], wantsRuns};
  }

  void clearAnswers() {
    if (answers_.areZeros) [[likely]]
      return;
    std::ranges::fill(answers_.words, 0);
    contents_.clearTags();
    contents_.clearTagsOfRun();
    answers_.areZeros = true;
  }

  bool isKnownTo(const Site& site, const Spread& spread) const {
    return site.heapVersion == heap_.version() && site.holds(spread.start, spread.end);
  }

  // Inlined, so that each kind of access has code of its own for when all its lanes reach one memory.
  [[gnu::always_inline]] void answer(const Access& access, const Spread& spread, uint32_t number) {
    const Space space = access.question.space;
    if (space == Space::Global && isKnownTo(access.site, spread)) {
      answers_.others[number] = access.site.detour;
      passOn(access, spread, Space::Global);
    } else if (space == Space::Local && spread.start < spread.end && spread.end <= info_.localBytes) {
      passOn(access, spread, Space::Local);
    } else {
      sortLanes(Access(access), spread, number);
    }
    if (contents_.hasTags()) [[unlikely]] {
      answers_.areZeros = false;
      if ((spread.lanes & 1U) == 0) contents_.shareTags(std::countr_zero(spread.lanes));
    }
  }

  [[gnu::noinline]] void sortLanes(const Access& access, const Spread& spread, uint32_t number) {
    permitted_ = detoured_ = detour_ = 0;
    const Space space = access.question.space;
    if (space == Space::Global)
      inGlobal(access, spread);
    else if (space == Space::Flat)
      inFlat(access, spread);
    else
      inOwn(access, spread, space);
    answers_.others[number] = detour_;
    const uint64_t direct = detoured_ != 0 ? permitted_ & ~detoured_ : 0;
    if (permitted_ == spread.lanes && direct == 0) return;
    answers_.areZeros = false;
    answers_.words[wordOf(number, kRefused)] = spread.lanes & ~permitted_;
    answers_.words[wordOf(number, kDirect)] = direct;
  }

  [[gnu::noinline]] void loadRun(const ir::Observation& seen) {
    clearAnswers();
    for (const RunSites::Family& family : sites_.ofRun(seen.wave, seen.imm)) {
      const uint64_t lanes = seen.operands[family.mask].first;
      if (lanes == 0) continue;
      const ir::Lanes& addresses = seen.operands[family.address];
      const ir::Lanes* indices = seen.operands + family.index;
      Spread spread = spreadOf(family.question, addresses, lanes, indices, family.scale);
      if (family.question.space == Space::Local && loadAllLocal(family, spread, seen.wave)) continue;
      for (const RunSites::Load& load : family.loads) {
        const Access access{load.question, Operation::Load, false, seen.wave, load.site, {}, {}};
        if (&load != family.loads.data() && !spread.move(load.step, load.question.bytes, addresses))
          spread = spreadOf(load.question, addresses, lanes, indices, family.scale);
        answer(access, spread, load.number);
        if (contents_.hasTags()) [[unlikely]]
          contents_.moveTags(load.rows);
      }
    }
  }

  // Deals with a family at once, if nothing is amiss anywhere between its first byte and its last.
  bool loadAllLocal(const RunSites::Family& family, const Spread& first, uint32_t wave) {
    const uint64_t end = first.end - first.bytes + family.echoes.reach;
    if (first.start >= first.end || end > info_.localBytes ||
        (followsContents_ && !contents_.isLocalClean(first.start, end)))
      return false;
    return order_->takeLocalLoads({Operation::Load,
                                   family.question.access(),
                                   wave,
                                   family.loads[0].site.trace,
                                   first.lanes,
                                   first.addresses,
                                   first.start,
                                   first.end,
                                   nullptr,
                                   localMemory_,
                                   {}},
                                  family.echoes);
  }

  void inFlat(const Access& access, const Spread& spread) {
    if (spread.start < spread.end && spread.end < apertureOf(Space::Local) - kBelowAperture)
      return inGlobal(access, spread);
    uint64_t left = spread.lanes;
    for (const Space space : {Space::Private, Space::Local}) {
      const auto isMeant = [&](uint64_t address) { return isMeantFor(space, address); };
      const uint64_t lanes =
          isMeant(spread.start) && isMeant(spread.end) ? left : lanesWhere(spread, left, isMeant);
      if (lanes == 0) continue;
      inOwn(access,
            Spread(spread.addresses, -static_cast<int64_t>(apertureOf(space)), spread.bytes, lanes,
                   storage_[1]),
            space);
      left &= ~lanes;
    }
    if (left != 0) inGlobal(access, spread.only(left));
  }

  Culprit culprit(const Access& access, uint64_t lanes) const {
    return {info_, access.site.trace, info_.workItem(group_, access.wave, std::countr_zero(lanes)),
            static_cast<uint64_t>(std::popcount(lanes))};
  }

  void inOwn(const Access& access, const Spread& spread, Space space) {
    const uint64_t size = space == Space::Local ? info_.localBytes : info_.privateBytes;
    if (spread.start < spread.end && spread.end <= size) [[likely]]
      return permit(access, spread, space);
    const uint64_t inside = lanesWhere(spread, spread.lanes, [&](uint64_t address) {
      return address < size && address + spread.bytes <= size;
    });
    uint64_t outside = spread.lanes & ~inside;
    if (space == Space::Local && access.operation == Operation::Load)
      outside = lanesWhere(spread, outside, [](uint64_t address) { return address != kSourceOfZeros; });
    if (outside != 0)
      reportOutside(culprit(access, outside),
                    {access.operation, space, spread.at(std::countr_zero(outside)), spread.bytes});
    if (inside != 0) permit(access, spread.only(inside), space);
  }

  void inGlobal(const Access& access, const Spread& spread) {
    const Site& site = access.site;
    if (isKnownTo(site, spread)) [[likely]]
      return permit(access, spread, Space::Global);
    for (uint64_t left = spread.lanes; left != 0;) {
      const uint64_t address = spread.at(std::countr_zero(left));
      const uint32_t bytes = lookUp(access, address, spread.bytes, lowestOf(left));
      if (bytes == 0) {
        left &= left - 1;
        continue;
      }
      const uint64_t lanes = lowestOf(left) | lanesWhere(spread, left, [&](uint64_t start) {
                               return site.holds(start, start + bytes);
                             });
      permit(access, spread.only(lanes, bytes), Space::Global);
      left &= ~lanes;
    }
  }

  bool mayUse(const Block& block) const {
    const Reach& reach = launch_.reach_;
    return !block.device || block.device == reach.device || (reach.peers >> *block.device & 1) != 0 ||
           block.isOpenToPeers;
  }

  // Points the site at the memory that holds a lane's address. Returns how many of its bytes count, or 0 if
  // the access is refused.
  uint32_t lookUp(const Access& access, uint64_t address, uint32_t bytes, uint64_t lane) {
    Site& site = access.site;
    const uint64_t version = heap_.version();
    Heap::Found found = heap_.find(address, bytes);
    if (found.verdict == Heap::Verdict::OutOfBounds && found.block->contains(address) &&
        (access.question.flags & ir::kScalar) != 0) {
      // Compilers widen a scalar load as far as its alignment, which cannot fault.
      const uint64_t end = found.block->base + found.block->size;
      const uint64_t alignment = std::bit_ceil(bytes);
      if (address + bytes <= (end + alignment - 1) / alignment * alignment &&
          access.operation == Operation::Load) {
        bytes = end - address;
        found = heap_.find(address, bytes);
      }
    }
    if (found.verdict == Heap::Verdict::Unknown) {
      const auto holds = [&](const Range& range) {
        return address >= range.start && address + bytes <= range.end && address < range.end;
      };
      const auto range = std::ranges::find_if(launch_.reach_.launchData, holds);
      if (range != launch_.reach_.launchData.end())
        found = {Heap::Verdict::Fine, nullptr, range->start, range->end};
      else if (launch_.reach_.mayUsePageable(address, bytes))
        found = {Heap::Verdict::Fine, nullptr, address / 4096 * 4096, (address / 4096 + 1) * 4096};
    }
    if (found.verdict != Heap::Verdict::Fine) {
      if (!access.isAfter)
        reportRefused(culprit(access, lane), {access.operation, Space::Global, address, bytes}, found);
      return 0;
    }
    if (found.block != nullptr && !mayUse(found.block->root())) {
      if (!access.isAfter)
        reportForeign(culprit(access, lane), {access.operation, Space::Global, address, bytes}, *found.block,
                      launch_.reach_.device);
      return 0;
    }
    site.heapVersion = version;
    site.start = found.start;
    site.end = found.end;
    site.block = std::move(found.block);
    site.detour = site.block != nullptr ? site.block->aliasOffset : 0;
    site.log = site.block != nullptr && site.block->kind != BlockKind::Internal ? &logFor(access) : nullptr;
    return bytes;
  }

  // `atomicAdd(p, 0)` is how programs spell an atomic load, and only optimised code makes it one.
  static bool onlyReads(const Access& atomic, uint64_t lanes) {
    if (atomic.question.atomic != ir::AtomicOp::Add && atomic.question.atomic != ir::AtomicOp::Or)
      return false;
    for (; lanes != 0; lanes &= lanes - 1)
      if (atomic.data.front()[std::countr_zero(lanes)] != 0) return false;
    return true;
  }

  static Site::Log& logFor(const Access& access) {
    const Question& question = access.question;
    Touch touch;
    touch.block = access.site.block;
    touch.site = access.site.trace;
    touch.writes = access.operation == Operation::Store;
    touch.publishes = (question.flags & kFlagStore) != 0;
    touch.isSync = touch.publishes || isSyncRead(access.operation, question.access());
    touch.mayBeFlag = access.operation == Operation::Store && question.bytes <= 8;
    touch.polls = (question.flags & kPolls) != 0;
    touch.isBlind = (question.flags & (kFlagStore | kResultUnused | kSeedsAtomic)) != 0;
    return access.site.logs.try_emplace(touch.block.get(), Site::Log{touch, ByteSet(*touch.block)})
        .first->second;
  }

  void permit(const Access& access, const Spread& spread, Space space) {
    permitted_ |= spread.lanes;
    if (space == Space::Global && access.site.detour != 0) {
      detoured_ |= spread.lanes;
      detour_ = access.site.detour;
    }
    passOn(access, spread, space);
  }

  [[gnu::always_inline]] void passOn(const Access& access, const Spread& spread, Space space) {
    Block* block = space == Space::Global ? access.site.block.get() : nullptr;
    if (space == Space::Global && access.site.log == nullptr) {
      if (access.isAfter) order_->consultOutside(access.wave);
      return;
    }
    if (space == Space::Global && access.operation != Operation::Load &&
        (fencedWaves_ >> access.wave & 1U) != 0)
      access.site.log->touch.publishes = true;
    if (space == Space::Global && access.operation == Operation::Atomic && !access.site.log->touch.writes)
      access.site.log->touch.writes = !onlyReads(access, spread.lanes);
    if (space != Space::Private) {
      ir::Access what = access.question.access();
      what.space = space;
      what.bytes = spread.bytes;
      const WaveAccess event{access.operation,
                             what,
                             access.wave,
                             access.site.trace,
                             spread.lanes,
                             spread.addresses,
                             spread.start,
                             spread.end,
                             block,
                             space == Space::Global ? access.site.detour : localMemory_,
                             access.data};
      if (access.isAfter)
        order_->afterSyncRead(event);
      else
        order_->beforeAccess(event);
    }
    if (access.isAfter) return;
    if (space == Space::Global) access.site.log->bytes.add(spread);
    if (!followsContents_ || (space == Space::Global && contents_.mayIgnore(access.operation, *block)))
      return;
    const Contents::Piece piece{spread,      space,      block, access.wave, access.site.trace,
                                access.data, access.tags};
    if (access.operation == Operation::Load)
      contents_.load(piece);
    else if (access.operation == Operation::Store)
      contents_.store(piece);
    else
      contents_.atomic(piece, access.question.atomic);
  }

  ir::Answers answers_{};
  std::array<Spread::Storage, 2> storage_{};
  // Of the access under way.
  uint64_t permitted_ = 0;
  uint64_t detoured_ = 0;
  uint64_t detour_ = 0;
  LaunchMonitor& launch_;
  const LaunchInfo& info_;
  const Heap& heap_;
  std::unique_ptr<GroupOrder> order_;
  Sites sites_;
  Contents contents_;
  bool followsContents_;
  std::array<uint32_t, 3> group_{};
  uintptr_t localMemory_ = 0;
  uint32_t fencedWaves_ = 0;
};

LaunchMonitor::LaunchMonitor(LaunchInfo info, Reach reach)
    : info_(std::move(info)), reach_(std::move(reach)), order_(makeLaunchOrder(info_)) {}

std::unique_ptr<ir::GroupObserver> LaunchMonitor::makeGroupObserver() {
  return std::make_unique<GroupMonitor>(*this);
}

void LaunchMonitor::collect(Site& site) {
  for (auto& [block, log] : site.logs) {
    const std::lock_guard lock(mutex_);
    const auto [entry, isNew] = logs_.try_emplace({site.trace->id, block->id}, std::move(log));
    if (isNew) continue;
    // NOLINTBEGIN(bugprone-use-after-move): try_emplace moves only if the key is new
    entry->second.touch.publishes |= log.touch.publishes;
    entry->second.bytes.absorb(log.bytes);
    // NOLINTEND(bugprone-use-after-move)
  }
}

Footprint LaunchMonitor::finish() {
  order_.reset();
  Footprint footprint;
  for (auto& [key, log] : logs_) {
    log.touch.ranges = log.bytes.take();
    if (!log.touch.ranges.empty()) footprint.push_back(std::move(log.touch));
  }
  return footprint;
}

}  // namespace wavetank::check
