// The memory of a buffer or sub-buffer. Commands refer to it, so it outlives its handle until they have run.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "api/opencl/job.h"
#include "runtime/command.h"

namespace wavetank::opencl {

// Safe to use from many threads.
class Storage {
 public:
  // Fails the call if memory has run out.
  static runtime::AllocationRef allocate(runtime::MemoryKind kind, size_t bytes);

  explicit Storage(runtime::AllocationRef allocation) : allocation_(std::move(allocation)) {}
  Storage(std::shared_ptr<Storage> parent, size_t offset);
  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  uintptr_t address() const { return allocation_->base + offset_; }
  runtime::Region regionAt(size_t offset) const {
    return {.start = address() + offset, .allocation = allocation_};
  }
  bool isInHostMemory() const { return allocation_->kind != runtime::MemoryKind::Device; }

  // The program has given up the handle, so this is where findings say that the memory was freed.
  void abandon();
  void callAtEnd(std::function<void()> callback);

  // Pinned memory to stand in for device memory while that is mapped.
  runtime::AllocationRef takeStaging(size_t bytes);
  void returnStaging(const runtime::AllocationRef& staging, JobRef unmap);

 private:
  struct Staging {
    runtime::AllocationRef memory;
    JobRef unmap{};  // null while it is mapped
  };

  const runtime::AllocationRef allocation_;
  const std::shared_ptr<Storage> parent_;
  const size_t offset_ = 0;

  std::mutex mutex_;
  std::vector<std::function<void()>> callbacks_;
  std::vector<Staging> stagings_;
};

}  // namespace wavetank::opencl
