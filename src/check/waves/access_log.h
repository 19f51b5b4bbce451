// Accesses that have met no conflicting one. Most never will, so they are only noted down.
#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include "check/waves/shape.h"

namespace wavetank::check::waves {

class AccessLog {
  struct Entry {
    Actor by;
    Cuts cuts;
    uint64_t base;
    uint64_t lanes;
    int32_t stride;
    uint16_t hasLows;    // then they follow
    uint16_t hasEchoes;  // then a pointer to them follows that
  };

 public:
  static constexpr size_t kLongestEntry = sizeof(Entry) + sizeof(LaneWords) + sizeof(void*);

  void add(const Shape& shape, const Actor& by, Cuts cuts, const Echoes* echoes = nullptr) {
    if (capacity_ - size_ < kLongestEntry) grow();
    std::byte* at = bytes_.get() + size_;
    auto* entry = new (at) Entry;
    entry->by = by;
    entry->cuts = cuts;
    entry->base = shape.base;
    entry->lanes = shape.lanes;
    entry->stride = shape.stride;
    entry->hasLows = shape.lows != nullptr;
    entry->hasEchoes = echoes != nullptr;
    at += sizeof(Entry);
    if (shape.lows != nullptr) {
      std::memcpy(at, shape.lows, sizeof(LaneWords));
      at += sizeof(LaneWords);
    }
    if (echoes != nullptr) {
      new (at) const Echoes*(echoes);
      at += sizeof(void*);
    }
    size_ = at - bytes_.get();
  }

  size_t size() const { return size_; }
  std::span<const std::byte> bytes() const { return {bytes_.get(), size_}; }
  void clear() { size_ = 0; }

  // Calls `visit(shape, actor, cuts)` for each access in a log's bytes, or a copy of them.
  template <class Visit>
  static void forEach(std::span<const std::byte> bytes, Visit&& visit) {
    while (!bytes.empty()) {
      const auto& entry = *reinterpret_cast<const Entry*>(bytes.data());
      const auto* lows = entry.hasLows != 0 ? reinterpret_cast<const uint32_t*>(&entry + 1) : nullptr;
      bytes = bytes.subspan(sizeof(Entry) + (lows != nullptr ? sizeof(LaneWords) : 0));
      if (entry.hasEchoes == 0) {
        visit(Shape{entry.base, entry.lanes, entry.stride, entry.by.laneBytes, lows}, entry.by, entry.cuts);
        continue;
      }
      for (const Echoes::Load& load : (*reinterpret_cast<const Echoes* const*>(bytes.data()))->loads) {
        Actor by = entry.by;
        by.site = Actor::siteOf(load.site);
        by.laneBytes = load.bytes;
        visit(Shape{entry.base + load.distance, entry.lanes, entry.stride, load.bytes, lows}, by, entry.cuts);
      }
      bytes = bytes.subspan(sizeof(void*));
    }
  }

 private:
  [[gnu::noinline]] void grow() {
    capacity_ = 2 * capacity_ + 2 * kLongestEntry;
    auto larger = std::make_unique_for_overwrite<std::byte[]>(capacity_);
    std::ranges::copy(bytes(), larger.get());
    bytes_ = std::move(larger);
  }

  std::unique_ptr<std::byte[]> bytes_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace wavetank::check::waves
