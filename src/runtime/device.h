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
  Device(uint32_t index, uint32_t slot, const GpuModel& model, Memory& memory);
  ~Device();

  uint32_t index() const { return index_; }
  // Its place on the node, which is the same in every process.
  uint32_t slot() const { return slot_; }
  std::string uniqueId() const;
  const GpuModel& model() const { return model_; }

  // A bit for each device whose memory this one's kernels may use.
  std::atomic<uint64_t>& peers() { return peers_; }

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
  const uint32_t slot_;
  const GpuModel& model_;
  Memory& memory_;
  std::atomic<uint64_t> peers_ = 0;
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
