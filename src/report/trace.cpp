#include "report/trace.h"

#include <pthread.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <deque>
#include <mutex>
#include <unordered_map>

#include "report/images.h"
#include "support/libraries.h"

namespace wavetank::report {
namespace {

constexpr size_t kMaxFrames = 64;
// Recursion can make ever new stacks. Past this many, only their innermost frames are kept.
constexpr size_t kManyTraces = size_t{1} << 15;
constexpr size_t kFewFrames = 6;
constexpr size_t kMaxSteps = size_t{1} << 16;

uint64_t mix(uint64_t hash, uint64_t value) {
  const auto product = static_cast<__uint128_t>(hash ^ value) * 0x9e3779b97f4a7c15;
  return static_cast<uint64_t>(product >> 64) ^ static_cast<uint64_t>(product);
}

// Unwinding takes microseconds, so each walk is remembered as a chain of steps. The same return address in
// the same slot means a frame of the same size, and so tells which slot holds the next return address. A
// step's key is a hash of the first slot's address and of the return addresses so far.
struct Step {
  const uint64_t* nextSlot = nullptr;  // null at the end
  TraceRef trace = nullptr;
};

struct Traces {
  std::mutex mutex;
  std::deque<Trace> byId;
  std::unordered_multimap<uint64_t, TraceRef> byHash;
  std::unordered_map<uint64_t, Step> steps;
  uint64_t unloads = 0;  // when the steps were learnt
};

// Never destroyed, since calls come from static destructors too.
Traces& traces() {
  static Traces* const all = [] {
    const auto unlock = [] { traces().mutex.unlock(); };
    auto* made = new Traces;
    pthread_atfork([] { traces().mutex.lock(); }, unlock, unlock);
    return made;
  }();
  return *all;
}

TraceRef intern(std::span<const uint64_t> addresses, std::span<const HostImage* const> images,
                const std::shared_ptr<const isa::CodeObject>& code) {
  if (addresses.empty()) return nullptr;
  Traces& all = traces();
  std::unique_lock lock(all.mutex);
  const DeviceImage* deviceImage = nullptr;
  for (size_t limit = kMaxFrames;;) {
    addresses = addresses.first(std::min(addresses.size(), limit));
    images = images.first(std::min(images.size(), limit));
    auto hash = reinterpret_cast<uint64_t>(code.get());
    for (const uint64_t address : addresses) hash = mix(hash, address);
    for (auto [entry, end] = all.byHash.equal_range(hash); entry != end; ++entry) {
      const Trace& known = *entry->second;
      if (known.code == code && std::ranges::equal(known.addresses, addresses) &&
          std::ranges::equal(known.hostImages, images))
        return &known;
    }
    if (all.byId.size() >= kManyTraces && addresses.size() > kFewFrames) {
      limit = kFewFrames;
    } else if (code && !deviceImage) {
      lock.unlock();
      deviceImage = deviceImageOf(code);
      lock.lock();
    } else {
      all.byId.push_back({static_cast<uint32_t>(all.byId.size() + 1),
                          {addresses.begin(), addresses.end()},
                          code,
                          {images.begin(), images.end()},
                          deviceImage});
      return all.byHash.emplace(hash, &all.byId.back())->second;
    }
  }
}

struct Walk {
  const uint64_t* firstSlot;
  std::array<uint64_t, kMaxFrames> addresses{};
  std::array<const uint64_t*, kMaxFrames> slots{};
  size_t size = 0;
  bool isPlain = true;  // no signal's frame is in it, so every address has a slot
};

_Unwind_Reason_Code addFrame(_Unwind_Context* context, void* data) {
  Walk& walk = *static_cast<Walk*>(data);
  const uint64_t* slot = reinterpret_cast<const uint64_t*>(_Unwind_GetCFA(context)) - 1;
  if (walk.size == 0 && slot != walk.firstSlot) return _URC_NO_REASON;
  int interrupted = 0;
  const uint64_t address = _Unwind_GetIPInfo(context, &interrupted);
  if (address == 0) return _URC_END_OF_STACK;
  walk.isPlain = walk.isPlain && interrupted == 0 && *slot == address;
  walk.addresses[walk.size] = address + (interrupted != 0);
  walk.slots[walk.size] = slot;
  return ++walk.size < kMaxFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

const Step* replay(const Traces& all, const uint64_t* slot) {
  for (uint64_t key = mix(0, reinterpret_cast<uint64_t>(slot));;) {
    key = mix(key, *slot);
    const auto step = all.steps.find(key);
    if (step == all.steps.end()) return nullptr;
    if (!step->second.nextSlot) return &step->second;
    slot = step->second.nextSlot;
  }
}

TraceRef unwind(const uint64_t* firstSlot) {
  Walk walk{firstSlot};
  _Unwind_Backtrace(addFrame, &walk);
  const TraceRef trace = hostTrace(std::span(walk.addresses).first(walk.size));
  if (!walk.isPlain) return trace;

  Traces& all = traces();
  const std::lock_guard lock(all.mutex);
  if (all.steps.size() > kMaxSteps) all.steps.clear();
  uint64_t key = mix(0, reinterpret_cast<uint64_t>(firstSlot));
  for (size_t i = 0; i < walk.size; ++i) {
    key = mix(key, walk.addresses[i]);
    all.steps[key] = {i + 1 < walk.size ? walk.slots[i + 1] : nullptr, trace};
  }
  return trace;
}

}  // namespace

[[gnu::noinline]] TraceRef hostTrace() {
  const uint64_t* slot = static_cast<const uint64_t*>(__builtin_dwarf_cfa()) - 1;
  const uint64_t unloads = unloadCount();
  {
    Traces& all = traces();
    const std::lock_guard lock(all.mutex);
    if (all.unloads != unloads) all.steps.clear();
    all.unloads = unloads;
    if (const Step* last = replay(all, slot)) return last->trace;
  }
  return unwind(slot);
}

TraceRef hostTrace(std::span<const uint64_t> returnAddresses) {
  std::vector<const HostImage*> images = hostImagesOf(returnAddresses);
  std::vector<uint64_t> addresses;
  for (size_t i = 0; i < returnAddresses.size(); ++i) {
    if (images[i] && images[i]->isWavetank) continue;
    images[addresses.size()] = images[i];
    addresses.push_back(returnAddresses[i]);
  }
  return intern(addresses, std::span(images).first(addresses.size()), nullptr);
}

TraceRef deviceTrace(const std::shared_ptr<const isa::CodeObject>& code, std::span<const uint64_t> offsets) {
  return code ? intern(offsets, {}, code) : nullptr;
}

TraceRef traceById(uint32_t id) {
  Traces& all = traces();
  const std::lock_guard lock(all.mutex);
  return id >= 1 && id <= all.byId.size() ? &all.byId[id - 1] : nullptr;
}

}  // namespace wavetank::report
