// The objects behind HSA's handles.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <vector>

#include "api/hsa/call.h"

namespace wavetank::hsa {

// No number is used twice, in any table, so a stale or invented handle is always recognised.
inline uint64_t newHandle() {
  static constinit std::atomic<uint64_t> last = 0x4800'0000'0000;
  return last += 64;
}

// Safe to use from many threads. There is one table for each kind of object: `global<Handles<...>>()`.
template <class Object, uint32_t kInvalid>
class Handles {
 public:
  using Ref = std::shared_ptr<Object>;

  uint64_t add(Ref object, uint64_t handle = newHandle()) {
    const std::lock_guard lock(mutex_);
    objects_[handle] = std::move(object);
    return handle;
  }

  // Null if there is none.
  Ref find(uint64_t handle) {
    const std::shared_lock lock(mutex_);
    const auto found = objects_.find(handle);
    return found != objects_.end() ? found->second : nullptr;
  }

  Ref get(uint64_t handle) { return orFail(find(handle)); }

  Ref remove(uint64_t handle) {
    std::unique_lock lock(mutex_);
    auto entry = objects_.extract(handle);
    lock.unlock();
    return orFail(entry ? std::move(entry.mapped()) : nullptr);
  }

  std::map<uint64_t, Ref> all() {
    const std::shared_lock lock(mutex_);
    return objects_;
  }

  std::map<uint64_t, Ref> removeAll() {
    const std::lock_guard lock(mutex_);
    return std::exchange(objects_, {});
  }

 private:
  static Ref orFail(Ref object) {
    if (!object) rejectLoudly(kInvalid, "a handle was never created, or was destroyed");
    return object;
  }

  std::shared_mutex mutex_;
  std::map<uint64_t, Ref> objects_;
};

}  // namespace wavetank::hsa
