#include "check/waves/use_classifier.h"

#include <bit>

namespace wavetank::check::waves {
namespace {

using ir::AtomicOp;

constexpr uint32_t kRepeatsOfPolling = 8;
constexpr size_t kLockSlots = 1021;

// A lock is taken with a small number, such as 1 or an id. A float's bits are no such thing.
bool isLockValue(uint64_t value) { return value < (1U << 23) || value == UINT32_MAX || value == UINT64_MAX; }

}  // namespace

bool onlyReads(const WaveAccess& atomic) {
  const AtomicOp op = atomic.access.atomic;
  const bool zeroIsNothing = op == AtomicOp::Add || op == AtomicOp::Sub || op == AtomicOp::Or ||
                             op == AtomicOp::Xor || op == AtomicOp::MaxU;
  if ((!zeroIsNothing && op != AtomicOp::CompareSwap) || (atomic.access.flags & kResultUnused) != 0)
    return false;
  for (uint64_t left = atomic.lanes; left != 0; left &= left - 1) {
    const uint32_t lane = std::countr_zero(left);
    const uint64_t value = atomic.data[0][lane];
    // A sum that adds nothing swaps a float for itself, and is still a write.
    if (zeroIsNothing ? value != 0 : value != atomic.data[1][lane] || !isLockValue(value)) return false;
  }
  return true;
}

void UseClassifier::begin() {
  group_++;
  fenced_ = 0;
  looping_ = {};
}

void UseClassifier::pause() {
  if (looping_.repeats >= kRepeatsOfPolling && looping_.site != nullptr && !polls(looping_.site->id))
    pollingSites_.push_back(looping_.site->id);
  looping_ = {};
}

Use UseClassifier::classifyByScope(const WaveAccess& access) {
  const uint8_t flags = access.access.flags;
  const bool isNarrow = (flags & ir::kUnscoped) != 0 && (flags & kSeedsAtomic) == 0;
  if (access.operation == Operation::Load)
    return !isSurelySync(access.access) ? Use::Read : isNarrow ? Use::GroupRead : Use::SyncRead;
  return (flags & ir::kCoherent) == 0 ? Use::Store : isNarrow ? Use::GroupFlag : Use::Flag;
}

Use UseClassifier::classifyWrite(const WaveAccess& access) {
  looping_.site = nullptr;
  if (access.operation == Operation::Atomic) {
    if (onlyReads(access)) return Use::SyncRead;
    if (access.access.atomic == AtomicOp::Swap || access.access.atomic == AtomicOp::CompareSwap)
      noteLocking(access);
    return Use::Atomic;
  }
  const uint32_t waveBit = access.block != nullptr ? 1U << access.wave : 0;
  const bool isFirstAfterFence = (fenced_ & waveBit) != 0;
  fenced_ &= ~waveBit;
  const uint32_t bytes = access.access.bytes;
  if (bytes > 8 || (access.start & (bytes - 1)) != 0) return Use::Store;
  const bool isFlag = isFirstAfterFence || (access.access.flags & kFlagStore) != 0;
  return isFlag || (!locks_.empty() && unlocks(access)) ? Use::Flag : Use::Word;
}

void UseClassifier::noteLocking(const WaveAccess& atomic) {
  for (uint64_t left = atomic.lanes; left != 0; left &= left - 1) {
    const uint32_t lane = std::countr_zero(left);
    if (!isLockValue(atomic.data[0][lane])) continue;
    locks_.resize(kLockSlots);
    const uintptr_t address = atomic.addresses[lane];
    Lock& lock = locks_[address / 4 % kLockSlots];
    if (lock.address != address || lock.group != group_) lock = {address, group_, 0};
    lock.waves |= 1U << atomic.wave;
  }
}

// An exchange whose result is unused becomes a plain store, and within a group no fence marks it.
bool UseClassifier::unlocks(const WaveAccess& store) const {
  for (uint64_t left = store.lanes; left != 0; left &= left - 1) {
    const uintptr_t address = store.addresses[std::countr_zero(left)];
    const Lock& lock = locks_[address / 4 % kLockSlots];
    if (lock.address == address && lock.group == group_ && (lock.waves >> store.wave & 1) != 0) return true;
  }
  return false;
}

}  // namespace wavetank::check::waves
