// Memory that passes from launch to launch, so that a launch pays neither for page faults nor for clearing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "check/spin_lock.h"

namespace wavetank::check {

// Never 0, and never given twice. What is tagged with another generation counts as empty.
uint64_t newGeneration();

// Items of one size: zeroed when new, and otherwise as their last user left them. Safe for many threads.
class Pool {
 public:
  explicit Pool(size_t itemBytes) : itemBytes_(itemBytes) {}

  void* take();
  void giveBack(std::span<void* const> items);

 private:
  size_t itemBytes_;
  SpinLock lock_;
  std::vector<void*> spare_;
  bool hasSlab_ = false;
};

template <class Item>
Pool& poolOf() {
  // Kernels may still be running when static objects are destroyed.
  static Pool& instance = *new Pool(sizeof(Item));
  return instance;
}

// Holds the items that it has taken until it goes. Safe for many threads.
template <class Item>
class Borrowed {
 public:
  Borrowed() = default;
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() {
    if (!items_.empty()) poolOf<Item>().giveBack(items_);
  }

  Item* take() {
    void* item = poolOf<Item>().take();
    const std::lock_guard lock(lock_);
    items_.push_back(item);
    return static_cast<Item*>(item);
  }

 private:
  SpinLock lock_;
  std::vector<void*> items_;
};

}  // namespace wavetank::check
