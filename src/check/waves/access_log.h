// Plain loads of memory that nobody has written yet. Most never meet a write, so they are only noted down.
#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include "check/waves/shape.h"

namespace wavetank::check::waves {

class ReadLog {
  struct Entry {
    Actor by;
    uint64_t base;
    uint64_t lanes;
    int32_t stride;
    uint32_t hasLows;  // then they follow
  };

 public:
  static constexpr size_t kLongestEntry = sizeof(Entry) + sizeof(LaneWords);

  void add(const Shape& shape, const Actor& by) {
    if (capacity_ - size_ < kLongestEntry) grow();
    std::byte* at = bytes_.get() + size_;
    auto* entry = new (at) Entry;
    entry->by = by;
    entry->base = shape.base;
    entry->lanes = shape.lanes;
    entry->stride = shape.stride;
    entry->hasLows = shape.lows != nullptr;
    size_ += sizeof(Entry);
    if (shape.lows == nullptr) return;
    std::memcpy(at + sizeof(Entry), shape.lows, sizeof(LaneWords));
    size_ += sizeof(LaneWords);
  }

  size_t size() const { return size_; }
  std::span<const std::byte> bytes() const { return {bytes_.get(), size_}; }
  void clear() { size_ = 0; }

  // Calls `visit(shape, actor)` for each entry in a log's bytes, or a copy of them.
  template <class Visit>
  static void forEach(std::span<const std::byte> bytes, Visit&& visit) {
    while (!bytes.empty()) {
      const auto& entry = *reinterpret_cast<const Entry*>(bytes.data());
      const auto* lows = entry.hasLows != 0 ? reinterpret_cast<const uint32_t*>(&entry + 1) : nullptr;
      visit(Shape{entry.base, entry.lanes, entry.stride, entry.by.laneBytes, lows}, entry.by);
      bytes = bytes.subspan(lows != nullptr ? kLongestEntry : sizeof(Entry));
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
