// Device memory and events that several processes of one user share. Each lies in a file in memory, which the
// others open through /proc.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "runtime/export.h"
#include "runtime/memory.h"

namespace wavetank::runtime {

// Plain bytes that a program hands to another process.
struct SharedHandle {
  enum class Kind : uint32_t { None = 0, Memory = 0x6d74'7677, Event = 0x6574'7677 };

  Kind kind{};
  int32_t process = 0;
  int64_t descriptor = 0;
  uint64_t inode = 0;
  uint64_t offset = 0;
  uint64_t size = 0;
};

// These two throw Error, with the reason, and are not for a card's memory. The address and the contents
// stay as they are.
WAVETANK_EXPORT SharedHandle exportMemory(const Allocation& allocation);
// Memory::free ends it.
WAVETANK_EXPORT AllocationRef importMemory(const SharedHandle& handle, uint32_t device);

// Safe for many threads and processes.
class WAVETANK_EXPORT SharedEvent {
 public:
  SharedEvent();
  explicit SharedEvent(const SharedHandle& handle);
  ~SharedEvent();
  SharedEvent(const SharedEvent&) = delete;
  SharedEvent& operator=(const SharedEvent&) = delete;

  const SharedHandle& handle() const { return handle_; }

  // Records are numbered from 1, and 0 has always been reached.
  uint64_t newRecord();
  uint64_t latestRecord() const;
  void reach(uint64_t record);
  bool isReached(uint64_t record) const;
  // Ends the run if the process that was to reach it has gone.
  void wait(uint64_t record) const;

 private:
  struct State;
  void map(int descriptor);

  SharedHandle handle_;
  State* state_ = nullptr;
};

// Whether another process may be writing to some of this one's device memory.
bool isAnyMemoryShared();
// For pages that are being given back to the system.
void forgetSharedPages(AddressRange pages);

}  // namespace wavetank::runtime
