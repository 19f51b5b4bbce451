// One virtual GPU.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/command.h"
#include "runtime/export.h"
#include "runtime/gpu.h"
#include "runtime/memory.h"

namespace wavetank::runtime {

class Hostcalls;

// Safe to use from many threads.
class WAVETANK_EXPORT Device {
 public:
  Device(uint32_t index, const GpuModel& model, Memory& memory);
  ~Device();

  uint32_t index() const { return index_; }
  const GpuModel& model() const { return model_; }

  std::shared_ptr<Queue> createQueue();

  // The end of every queue that still has work.
  std::vector<Point> unfinishedWork();
  void synchronize();

  // The call stack that the program asks for each work-item. Kernels that need one get at least this.
  uint32_t stackBytes() const { return stackBytes_; }
  void setStackBytes(uint32_t bytes) { stackBytes_ = bytes; }

  // The block in which device `malloc` keeps its state under code object v5.
  uintptr_t heap();
  Hostcalls& hostcalls();

 private:
  void dropAbandonedQueues();

  const uint32_t index_;
  const GpuModel& model_;
  Memory& memory_;
  std::atomic<uint32_t> stackBytes_ = 1024;

  std::mutex mutex_;
  std::vector<std::weak_ptr<Queue>> queues_;
  std::vector<std::shared_ptr<Queue>> pipelined_;

  std::once_flag heapMade_;
  AllocationRef heap_;
  std::once_flag hostcallsMade_;
  std::unique_ptr<Hostcalls> hostcalls_;
};

}  // namespace wavetank::runtime
