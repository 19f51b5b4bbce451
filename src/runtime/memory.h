// All the memory that kernels may use. An address means the same to the host and to a device.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "report/trace.h"
#include "runtime/arena.h"
#include "runtime/export.h"
#include "runtime/storage.h"

namespace wavetank::check {
struct Block;
}

namespace wavetank::runtime {

enum class MemoryKind : uint8_t { Device, Pinned, Managed, Registered };

// Who may free it.
enum class Owner : uint8_t { Program, Module, Kernel, Runtime, OtherProcess };

struct Allocation {
  uintptr_t base = 0;
  size_t size = 0;
  MemoryKind kind = MemoryKind::Device;
  Owner owner = Owner::Program;
  bool isSignal = false;   // pinned, but made and freed as device memory is
  bool isVirtual = false;  // the program's own mappings; those that touch are one, so an access may span them
  uint32_t device = 0;
  uint32_t flags = 0;  // for the API's own use
  uint64_t id = 0;
  std::string name{};  // of a variable
  // The checker's record. Null under `run`, and for an image and the variables in it, which Module records.
  std::shared_ptr<check::Block> block{};

  bool contains(uintptr_t address, size_t bytes = 1) const {
    return address - base < size && bytes <= size - (address - base);
  }
};

// An allocation's pages stay mapped while it is referred to, even after it is freed.
using AllocationRef = std::shared_ptr<const Allocation>;

// An address, and the live or freed allocation that is nearest to it.
struct WAVETANK_EXPORT Neighbour {
  uintptr_t address = 0;
  Allocation allocation;
  bool isFreed = false;

  uint64_t distance() const;     // 0 inside it
  std::string describe() const;  // "16 bytes past the end of a 4096-byte device allocation at ..."
};

// Safe to use from many threads. It must outlive every AllocationRef.
class WAVETANK_EXPORT Memory {
 public:
  static constexpr size_t kAlignment = 256;

  struct Settings {
    uint32_t devices = 1;
    uint64_t deviceBytes = 0;
    bool aliasHostMemory = false;  // map pinned and managed memory twice, which rules out huge pages
    bool check = false;            // keep check::Heap in step
    bool xnack = false;            // kernels may use pageable memory
    Storage* storage = nullptr;    // null for the process's own
  };

  explicit Memory(Settings settings);

  // Gives `wanted` its base and id. Null if memory has run out. The size is not 0.
  AllocationRef allocate(Allocation wanted, size_t alignment = kAlignment);

  // Pages that `find` does not know and no device is charged for. Give them their contents with
  // Storage::initialize, except for a HostBuffer, which starts as zeros.
  enum class Use : uint8_t {
    Buffer,      // the runtime's, for kernels to use
    HostBuffer,  // the same, but the host touches it too
    Image,       // left out of check::Heap
  };
  AllocationRef allocateUnlisted(size_t size, Use use = Use::Buffer);

  // Lists memory that exists already, and keeps `backing` alive with it. Null if it overlaps an allocation,
  // or if the device is full. Throws Error if the program's own memory cannot be pinned.
  AllocationRef adopt(Allocation existing, AllocationRef backing = nullptr);

  // When kernels must have stopped using freed memory. After `InStreamOrder`, call `retire` at that point.
  enum class When : uint8_t { Now, InStreamOrder };

  // False if it was freed already.
  bool free(const Allocation& allocation, When when = When::Now);
  void retire(const Allocation& allocation) const;

  // Lets the kernels of every device use it, without peer access.
  static void openToPeers(const Allocation& allocation);

  const Arena& hostArena() const { return hostArena_; }
  const Arena* internalArena() const { return internalArena_.get(); }  // see Storage
  Storage& storage() const { return storage_; }
  bool isChecked() const { return checked_; }

  // The live allocation that holds the address, or null.
  AllocationRef find(uintptr_t address) const;
  std::vector<AllocationRef> allocations() const;

  // Whether the address is one that wavetank hands out, and so cannot be the program's own memory.
  bool isReserved(uintptr_t address) const {
    return deviceArena_.contains(address) || hostArena_.contains(address) ||
           (internalArena_ && internalArena_->contains(address));
  }

  // Where the byte can be reached even if its page is protected against the host.
  uintptr_t unprotected(uintptr_t address) const {
    return hostArena_.contains(address) ? address + hostArena_.aliasOffset() : address;
  }

  uint64_t deviceBytes() const { return deviceBytes_; }
  uint64_t freeBytes(uint32_t device) const;

  // Slow. It leaves out what the program does not know of, such as the compiler's own variables.
  std::optional<Neighbour> nearest(uintptr_t address) const;

 private:
  Arena& arenaFor(MemoryKind kind, Owner owner);
  AllocationRef own(Arena& arena, Allocation allocation);
  report::TraceRef callerOf(const Allocation& allocation) const;
  void record(Allocation& allocation, report::TraceRef caller) const;
  static uint64_t charge(const Allocation& allocation);

  const uint64_t deviceBytes_;
  const bool checked_;
  const bool xnack_;
  Storage& storage_;
  Arena deviceArena_;
  Arena hostArena_;
  std::unique_ptr<Arena> internalArena_;
  std::atomic<uint64_t> lingeringBytes_ = 0;  // of device memory that is freed, but still referred to

  mutable std::mutex mutex_;
  std::map<uintptr_t, AllocationRef> live_;
  std::deque<Allocation> freed_;  // the latest ones, oldest first
  std::vector<uint64_t> usedBytes_;
  uint64_t lastId_ = 0;
};

}  // namespace wavetank::runtime
