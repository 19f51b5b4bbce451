#include "engine/memory.h"

#include <xmmintrin.h>

#include <chrono>
#include <cstring>
#include <utility>

#include "engine/engine.h"
#include "engine/faults.h"
#include "ir/evaluate.h"

namespace wavetank::engine {
namespace {

using ir::Access;
using ir::AtomicOp;
using ir::Op;
using ir::Space;

constexpr size_t kPrivateRow = sizeof(uint32_t) * ir::kWaveSize;

template <class Visit>
[[gnu::always_inline]] inline void forEachLane(uint64_t mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<size_t>(std::countr_zero(mask)));
}

Space spaceOf(Access access, uint64_t address) {
  if (access.space != Space::Flat) return access.space;
  const uint64_t aperture = address >> 32U;
  return aperture == ir::kLocalAperture     ? Space::Local
         : aperture == ir::kPrivateAperture ? Space::Private
                                            : Space::Global;
}

std::byte* hostAddress(const Wave& wave, Space space, uint64_t address) {
  if (space == Space::Local) return wave.group->local + static_cast<int32_t>(address);
  return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

template <bool isStore>
[[gnu::always_inline]] inline void copy(std::byte* memory, std::byte* data, size_t bytes) {
  std::memcpy(isStore ? memory : data, isStore ? data : memory, bytes);
}

template <bool isStore>
[[gnu::always_inline]] inline void copyPrivate(const Wave& wave, uint32_t address, size_t lane,
                                               std::byte* data, size_t bytes) {
  std::byte* column = privateWord(wave, address, bytes) + lane * sizeof(uint32_t);
  if (address % 4 == 0 && bytes % 4 == 0) {
    for (size_t i = 0; i < bytes; i += 4) copy<isStore>(column + i / 4 * kPrivateRow, data + i, 4);
    return;
  }
  for (size_t i = 0, at = address % 4; i < bytes; i++, at++)
    copy<isStore>(column + at / 4 * kPrivateRow + at % 4, data + i, 1);
}

// Unoptimised code keeps each variable at one private address in every lane. Returns whether this is such.
template <bool isStore>
bool transferVariable(const Wave& wave, Access access, uint64_t mask, const uint64_t* addresses,
                      std::byte* data, uint32_t firstLane) {
  if (mask == 0) return true;
  const size_t first = std::countr_zero(mask);
  const size_t end = std::bit_width(mask);
  const auto address = static_cast<uint32_t>(addresses[first] + access.offset);
  const bool isRun = ((mask >> first) & ((mask >> first) + 1)) == 0;
  if (!isRun || spaceOf(access, addresses[first]) != Space::Private || address % 4 != 0) return false;
  if (std::memcmp(addresses + first, addresses + first + 1, (end - first - 1) * sizeof *addresses) != 0)
    return false;
  copy<isStore>(privateWord(wave, address, 4) + (firstLane + first) * 4, data + first * 4, (end - first) * 4);
  return true;
}

// `fixedBytes` is 0 for a size that is known only now.
template <bool isStore, size_t fixedBytes>
void transfer(const Wave& wave, Access access, uint64_t mask, const uint64_t* addresses, std::byte* data,
              uint32_t firstLane) {
  const size_t bytes = fixedBytes != 0 ? fixedBytes : access.bytes;
  const auto linear = [&](Space space, size_t i) {
    copy<isStore>(hostAddress(wave, space, addresses[i] + access.offset), data + i * bytes, bytes);
  };
  if (access.space == Space::Global) {
    forEachLane(mask, [&](size_t i) { linear(Space::Global, i); });
  } else if (access.space == Space::Local) {
    forEachLane(mask, [&](size_t i) { linear(Space::Local, i); });
  } else if (fixedBytes != 4 || !transferVariable<isStore>(wave, access, mask, addresses, data, firstLane)) {
    forEachLane(mask, [&](size_t i) {
      const Space space = spaceOf(access, addresses[i]);
      if (space != Space::Private) return linear(space, i);
      copyPrivate<isStore>(wave, addresses[i] + access.offset, firstLane + i, data + i * bytes, bytes);
    });
  }
}

template <bool isStore>
void transferAnySize(const Wave& wave, Access access, uint64_t mask, const uint64_t* addresses, void* data,
                     uint32_t firstLane) {
  const auto run = access.bytes == 4    ? transfer<isStore, 4>
                   : access.bytes == 8  ? transfer<isStore, 8>
                   : access.bytes == 16 ? transfer<isStore, 16>
                   : access.bytes == 12 ? transfer<isStore, 12>
                   : access.bytes == 1  ? transfer<isStore, 1>
                   : access.bytes == 2  ? transfer<isStore, 2>
                                        : transfer<isStore, 0>;
  run(wave, access, mask, addresses, static_cast<std::byte*>(data), firstLane);
}

uint32_t addHalves(uint32_t a, uint32_t b) {
  using ir::lane::halfToFloat;
  return ir::lane::floatToHalf(ir::evaluate<Op::FAdd, uint32_t>(halfToFloat(a), halfToFloat(b), 0));
}

// A NaN here has no low bits that rounding could carry.
uint32_t addBfloats(uint32_t a, uint32_t b) {
  const uint32_t sum = ir::evaluate<Op::FAdd, uint32_t>(a << 16U, b << 16U, 0);
  return (sum + 0x7fff + (sum >> 16U & 1)) >> 16U;
}

template <class T>
[[gnu::always_inline]] inline T combine(AtomicOp op, T old, T a, T b) {
  switch (op) {
    case AtomicOp::Swap: return a;
    case AtomicOp::CompareSwap: return old == b ? a : old;
    case AtomicOp::Add: return old + a;
    case AtomicOp::Sub: return old - a;
    case AtomicOp::ReverseSub: return a - old;
    case AtomicOp::MinS: return ir::evaluate<Op::MinS, T>(old, a, 0);
    case AtomicOp::MaxS: return ir::evaluate<Op::MaxS, T>(old, a, 0);
    case AtomicOp::MinU: return std::min(old, a);
    case AtomicOp::MaxU: return std::max(old, a);
    case AtomicOp::And: return old & a;
    case AtomicOp::Or: return old | a;
    case AtomicOp::Xor: return old ^ a;
    case AtomicOp::MaskOr: return (old & ~a) | b;
    case AtomicOp::Increment: return old >= a ? 0 : old + 1;
    case AtomicOp::Decrement: return old == 0 || old > a ? a : old - 1;
    case AtomicOp::FAdd: return ir::evaluate<Op::FAdd, T>(old, a, 0);
    case AtomicOp::FMin: return ir::evaluate<Op::FMin, T>(old, a, 0);
    case AtomicOp::FMax: return ir::evaluate<Op::FMax, T>(old, a, 0);
    case AtomicOp::FCompareSwap: return ir::evaluate<Op::FEq, T>(old, b, 0) != 0 ? a : old;
    case AtomicOp::PackedHalfAdd: return addHalves(old, a) | addHalves(old >> 16U, a >> 16U) << 16U;
    case AtomicOp::PackedBfloatAdd: return addBfloats(old, a) | addBfloats(old >> 16U, a >> 16U) << 16U;
    case AtomicOp::None: break;
  }
  return old;
}

// The commonest operations are known beforehand, and None stands for any.
template <class T, AtomicOp kKnown>
class AtomicAccess {
 public:
  AtomicAccess(const Wave& wave, Access access, const uint64_t* addresses, void* data)
      : wave_(wave), access_(access), addresses_(addresses), data_(static_cast<T*>(data)) {}

  void run(uint64_t mask, uint32_t firstLane) {
    if (access_.space == Space::Local) return forEachLane(mask, [&](size_t i) { updateLocal(i); });
    while (mask != 0) {
      const size_t i = std::countr_zero(mask);
      const Space space = spaceOf(access_, addresses_[i]);
      if (space == Space::Global) {
        mask = updateShared(mask);
        continue;
      }
      if (space == Space::Local)
        updateLocal(i);
      else
        updatePrivate(i, firstLane);
      mask &= mask - 1;
    }
  }

 private:
  [[gnu::always_inline]] T next(T old, size_t i) const {
    return combine<T>(kKnown != AtomicOp::None ? kKnown : access_.atomic, old, data_[i],
                      data_[kSecondOperandOffset / sizeof(T) + i]);
  }

  // Only this thread runs the group, so its own memories need no lock.
  [[gnu::always_inline]] void updateLocal(size_t i) const {
    std::byte* word = hostAddress(wave_, Space::Local, addresses_[i] + access_.offset);
    T old{};
    std::memcpy(&old, word, sizeof old);
    const T value = next(old, i);
    std::memcpy(word, &value, sizeof value);
    data_[i] = old;
  }

  void updatePrivate(size_t i, uint32_t firstLane) const {
    const uint64_t address = addresses_[i] + access_.offset;
    T value{};
    auto* bytes = reinterpret_cast<std::byte*>(&value);
    copyPrivate<false>(wave_, address, firstLane + i, bytes, sizeof value);
    const T old = std::exchange(value, next(value, i));
    copyPrivate<true>(wave_, address, firstLane + i, bytes, sizeof value);
    data_[i] = old;
  }

  // One locked instruction serves a run of lanes with the same address. Returns the lanes that are left.
  uint64_t updateShared(uint64_t mask) {
    const uint64_t address = addresses_[std::countr_zero(mask)];
    uint64_t rest = mask & (mask - 1);
    while (rest != 0 && addresses_[std::countr_zero(rest)] == address) rest &= rest - 1;
    auto* word = reinterpret_cast<T*>(hostAddress(wave_, Space::Global, address + access_.offset));
    if constexpr (kKnown == AtomicOp::Add) {
      // It needs no second try when another thread has come between.
      T sum = 0;
      forEachLane(mask ^ rest, [&](size_t i) { sum += data_[i]; });
      sum = __atomic_fetch_add(word, sum, __ATOMIC_SEQ_CST);
      forEachLane(mask ^ rest, [&](size_t i) { data_[i] = std::exchange(sum, sum + data_[i]); });
      return rest;
    }
    if (kKnown == AtomicOp::CompareSwap && rest == (mask & (mask - 1))) {
      const size_t i = std::countr_zero(mask);
      T old = data_[kSecondOperandOffset / sizeof(T) + i];
      __atomic_compare_exchange_n(word, &old, data_[i], false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
      data_[i] = old;
      return rest;
    }
    T seen[ir::kWaveSize];
    T old = __atomic_load_n(word, __ATOMIC_SEQ_CST);
    T value = 0;
    do {
      value = old;
      forEachLane(mask ^ rest, [&](size_t i) { value = next(seen[i] = value, i); });
    } while (!__atomic_compare_exchange_n(word, &old, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
    forEachLane(mask ^ rest, [&](size_t i) { data_[i] = seen[i]; });
    return rest;
  }

  const Wave& wave_;
  Access access_;
  const uint64_t* addresses_;
  T* data_;
};

template <class T>
void update(const Wave& wave, Access access, uint64_t mask, const uint64_t* addresses, void* data,
            uint32_t firstLane) {
  if (access.atomic == AtomicOp::Add)
    AtomicAccess<T, AtomicOp::Add>(wave, access, addresses, data).run(mask, firstLane);
  else if (access.atomic == AtomicOp::CompareSwap)
    AtomicAccess<T, AtomicOp::CompareSwap>(wave, access, addresses, data).run(mask, firstLane);
  else
    AtomicAccess<T, AtomicOp::None>(wave, access, addresses, data).run(mask, firstLane);
}

}  // namespace

std::byte* privateWord(const Wave& wave, uint32_t address, uint32_t bytes) {
  if (uint64_t{address} + bytes > wave.group->privateBytes) [[unlikely]]
    raisePrivateFault(address);
  return wave.privateMemory + address / 4 * kPrivateRow;
}

void loadLanes(Wave* wave, uint64_t access, uint64_t mask, const uint64_t* addresses, void* data,
               uint32_t firstLane) {
  transferAnySize<false>(*wave, std::bit_cast<Access>(access), mask, addresses, data, firstLane);
}

void storeLanes(Wave* wave, uint64_t access, uint64_t mask, const uint64_t* addresses, void* data,
                uint32_t firstLane) {
  transferAnySize<true>(*wave, std::bit_cast<Access>(access), mask, addresses, data, firstLane);
}

void atomicLanes(Wave* wave, uint64_t access, uint64_t mask, const uint64_t* addresses, void* data,
                 uint32_t firstLane) {
  const auto what = std::bit_cast<Access>(access);
  const bool changesMode = what.atomic >= AtomicOp::FAdd && (_mm_getcsr() & kDenormalsAreZeros) != 0;
  if (changesMode) _mm_setcsr(kDefaultFloatMode);
  (what.bytes == 8 ? update<uint64_t> : update<uint32_t>)(*wave, what, mask, addresses, data, firstLane);
  if (changesMode) _mm_setcsr(kDefaultFloatMode | kDenormalsAreZeros);
}

uint64_t readClock(uint64_t ticksEachMicrosecond) {
  const uint64_t nanoseconds =
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  return nanoseconds / 1000 * ticksEachMicrosecond + nanoseconds % 1000 * ticksEachMicrosecond / 1000;
}

const ir::Answers* observe(Wave* wave, uint64_t imm, const ir::Lanes* operands, uint64_t count) {
  return &wave->group->observer->observe({imm, wave->pc, wave->index, operands, count});
}

void interruptHost(Wave* wave) {
  if (const auto& serve = wave->group->launch->onInterrupt) serve();
}

}  // namespace wavetank::engine
