// The objects behind HIP's opaque handles. A handle is a number that is never used twice, so a stale or
// invented one is always recognised.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "api/hip/call.h"
#include "support/global.h"

namespace wavetank::hip {

// Shared by all tables, so that a handle of the wrong kind is recognised too. Handles look like pointers.
constexpr uintptr_t kFirstHandle = 0x4000'0000'0000;
inline constinit std::atomic<uintptr_t> nextHandle = kFirstHandle;

template <class Handle>
Handle newHandle() {
  return reinterpret_cast<Handle>(nextHandle += 64);
}

inline bool isHandle(const void* pointer) {
  const auto value = reinterpret_cast<uintptr_t>(pointer);
  return value > kFirstHandle && value <= nextHandle;
}

// Safe to use from many threads.
template <class Handle, class Object>
class HandleTable {
 public:
  // `invalid` is what a call fails with if its handle is not in the table.
  explicit HandleTable(hipError_t invalid) : invalid_(invalid) {}

  Handle add(std::shared_ptr<Object> object) {
    const auto handle = newHandle<Handle>();
    const std::lock_guard lock(mutex_);
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  std::shared_ptr<Object> get(Handle handle) { return get(handle, invalid_); }

  std::shared_ptr<Object> get(Handle handle, hipError_t invalid) {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(handle);
    expect(found != objects_.end(), invalid);
    return found->second;
  }

  std::shared_ptr<Object> remove(Handle handle) {
    const std::lock_guard lock(mutex_);
    auto entry = objects_.extract(handle);
    expect(!entry.empty(), invalid_);
    return std::move(entry.mapped());
  }

  template <class Predicate>
  void removeIf(const Predicate& matches) {
    const std::lock_guard lock(mutex_);
    std::erase_if(objects_, [&](const auto& entry) { return matches(*entry.second); });
  }

 private:
  const hipError_t invalid_;
  std::mutex mutex_;
  std::unordered_map<Handle, std::shared_ptr<Object>> objects_;
};

}  // namespace wavetank::hip
