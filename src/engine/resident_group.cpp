#include "engine/resident_group.h"

#include <algorithm>
#include <bit>
#include <mutex>

#include "engine/memory.h"
#include "support/error.h"

namespace wavetank::engine {
namespace {

// Hands out LDS from the middle of a mapping so wide that no 32-bit offset leaves it.
class LocalMemories {
 public:
  static LocalMemories& instance() {
    // Threads may still be running kernels when static objects are destroyed.
    static auto* memories = new LocalMemories;
    return *memories;
  }

  std::byte* take() {
    const std::lock_guard lock(mutex_);
    if (unused_.empty()) {
      try {
        addMapping(kMargin, kEachMapping);
      } catch (const Error&) {
        // Under a limit on address space, an access that strays far is a fault after all.
        addMapping(kSpacing, kEachMapping / 64);
      }
    }
    std::byte* memory = unused_.back();
    unused_.pop_back();
    return memory;
  }

  void giveBack(std::byte* memory) {
    const std::lock_guard lock(mutex_);
    unused_.push_back(memory);
  }

 private:
  void addMapping(size_t margin, size_t count) {
    const Mapping& mapping = mappings_.emplace_back(2 * margin + count * kSpacing);
    for (size_t i = count; i-- > 0;) unused_.push_back(mapping.data() + margin + i * kSpacing);
  }

  static constexpr size_t kMargin = (size_t{1} << 31U) + (size_t{1} << 20U);
  // A stray access should miss the other groups too, also at the round addresses that libraries read for
  // zeros.
  static constexpr size_t kSpacing = size_t{9} << 16U;
  static constexpr size_t kEachMapping = 1024;

  std::mutex mutex_;
  std::vector<Mapping> mappings_;
  std::vector<std::byte*> unused_;
};

// Lanes that are masked off often lie just outside LDS. Each access is slow while their page is absent.
void touchNeighbours(std::byte* local, size_t bytes) {
  constexpr size_t kWidestWave = 16 * ir::kWaveSize;
  local[-1] = local[bytes] = local[bytes + kWidestWave] = std::byte{0};
}

}  // namespace

void ResidentGroup::WaveState::growFrame(uint32_t bytes) {
  constexpr uint32_t kGranule = 1024;
  frameCapacity = (bytes + kGranule - 1) / kGranule * kGranule;
  frame.reset(static_cast<std::byte*>(std::aligned_alloc(64, frameCapacity)));
  if (frame == nullptr) fatal("out of memory for a wave's values");
  wave.frame = frame.get();
  std::fill_n(wave.frame, frameCapacity, std::byte{0});
}

void ResidentGroup::WaveState::clearCheckerRegisters() {
  using ir::Registers;
  if (written.end == 0) return;
  std::fill_n(wave.registers->uniform + Registers::kUniformCount, Registers::kUniformCount, 0);
  for (size_t word = 0; word < written.checkers.size(); word++) {
    for (uint64_t left = written.checkers[word]; left != 0; left &= left - 1)
      std::ranges::fill(
          wave.registers->varying[Registers::kVaryingCount + 64 * word + std::countr_zero(left)], 0);
  }
  written = {};
}

uint64_t ResidentGroup::WaveState::digest() const {
  const auto hash = [](const void* start, size_t bytes) {
    return std::hash<std::string_view>()({static_cast<const char*>(start), bytes});
  };
  const std::array<uint64_t, 5> parts{
      reinterpret_cast<uintptr_t>(routine), wave.resume, hash(wave.frame, frameCapacity),
      hash(wave.registers, written.end == 0 ? 0
                                            : offsetof(ir::Registers, varying) +
                                                  sizeof wave.registers->varying[0] * written.end),
      hash(wave.privateMemory, size_t{wave.group->privateBytes} * ir::kWaveSize)};
  return hash(parts.data(), sizeof parts);
}

ResidentGroup::ResidentGroup() {
  group_.local = LocalMemories::instance().take();
  group_.services = kServices;
  for (uint32_t i = 0; i < waves_.size(); i++) {
    waves_[i].wave.group = &group_;
    waves_[i].wave.index = i;
  }
}

ResidentGroup::~ResidentGroup() {
  std::fill_n(group_.local, localBytesUsed_, std::byte{0});
  LocalMemories::instance().giveBack(group_.local);
}

void ResidentGroup::release() {
  observer_.reset();
  for (WaveState& state : waves_) state.clearCheckerRegisters();
}

void ResidentGroup::prepare(const Launch& launch) {
  if (launch.observer != nullptr) observer_ = launch.observer->makeGroupObserver();
  // A checker refuses stray stores to LDS, so this keeps its stray loads at zero.
  if (observer_ != nullptr && launch.localBytes < localBytesUsed_)
    std::fill(group_.local + launch.localBytes, group_.local + localBytesUsed_, std::byte{0});
  localBytesUsed_ = launch.localBytes;
  if (launch.localBytes != 0) touchNeighbours(group_.local, launch.localBytes);
  group_.observer = observer_.get();
  group_.arguments = launch.arguments;
  group_.dispatchPacket = launch.dispatchPacket;
  group_.queue = launch.queue;
  group_.dispatchId = launch.dispatchId;
  group_.imageBase = launch.imageBase;
  group_.launch = &launch;
  // Hardware hands out scratch in units of 16 bytes a lane.
  group_.privateBytes = (launch.privateBytes + 15) & ~15U;

  const size_t count =
      (launch.groupSize[0] * launch.groupSize[1] * launch.groupSize[2] + ir::kWaveSize - 1) / ir::kWaveSize;
  const size_t eachWave = sizeof(ir::Registers) + size_t{group_.privateBytes} * ir::kWaveSize;
  // A checker's registers must not land on what another launch left.
  if (stacks_.size() < count * eachWave || (observer_ != nullptr && eachWave != stackSpacing_))
    stacks_ = Mapping(count * eachWave);
  stackSpacing_ = eachWave;
  linkWaves();
  for (size_t i = 0; i < count; i++) {
    waves_[i].wave.registers = reinterpret_cast<ir::Registers*>(stacks_.data() + i * eachWave);
    waves_[i].wave.privateMemory = stacks_.data() + i * eachWave + sizeof(ir::Registers);
  }
}

void ResidentGroup::start(std::array<uint32_t, 3> id, Routine& entry, const jit::CompiledCode* code) {
  const Launch& launch = *group_.launch;
  std::array<uint32_t, 3> size{};
  bool resized = false;
  for (size_t axis = 0; axis < size.size(); axis++) {
    group_.id[axis] = id[axis];
    size[axis] = std::min(launch.groupSize[axis], launch.gridSize[axis] - id[axis] * launch.groupSize[axis]);
    resized |= size[axis] != size_[axis];
  }
  if (resized) numberLanes(size);
  for (size_t i = 0; i < group_.waveCount; i++) {
    waves_[i].enter(entry, code);
    waves_[i].wave.budget = kWaveBudget;
  }
  runnable = (1U << group_.waveCount) - 1;
  atBarrier = 0;
  hasJumped = false;
  if (observer_ == nullptr) return;
  for (size_t i = 0; i < group_.waveCount; i++) waves_[i].clearCheckerRegisters();
  observer_->begin(id, group_.waveCount, group_.local);
}

void ResidentGroup::numberLanes(std::array<uint32_t, 3> size) {
  size_ = size;
  const uint32_t items = size[0] * size[1] * size[2];
  group_.waveCount = (items + ir::kWaveSize - 1) / ir::kWaveSize;
  localIds_.resize(group_.waveCount);
  // Lanes past the last work-item count on, so that every row keeps its pattern.
  std::array<uint32_t, 3> id{};
  for (uint32_t i = 0; i < group_.waveCount; i++) {
    for (uint32_t lane = 0; lane < ir::kWaveSize; lane++) {
      for (size_t axis = 0; axis < id.size(); axis++) localIds_[i].byAxis[axis][lane] = id[axis];
      if (++id[0] < size[0]) continue;
      id[0] = 0;
      if (++id[1] < size[1]) continue;
      id[1] = 0;
      id[2] = (id[2] + 1) % size[2];
    }
    waves_[i].wave.localIds = &localIds_[i];
    waves_[i].wave.liveLanes =
        UINT64_MAX >> (ir::kWaveSize - std::min(items - i * ir::kWaveSize, ir::kWaveSize));
  }
  linkWaves();
}

void ResidentGroup::linkWaves() {
  for (uint32_t i = 0; i < group_.waveCount; i++) {
    Wave** next = waves_[i].wave.next;
    next[0] = next[1] = i + 1 < group_.waveCount ? &waves_[i + 1].wave : nullptr;
    // An observer must see each barrier open.
    if (next[1] == nullptr && observer_ == nullptr) next[1] = &waves_[0].wave;
  }
}

}  // namespace wavetank::engine
