// A user-mode queue, and the packet processor behind it. Packets are read on the thread that rings the
// doorbell, so that is the line which findings name.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "api/hsa/packets.h"
#include "runtime/lanes.h"

namespace wavetank::hsa {

// Safe to use from many threads.
class Processor : public std::enable_shared_from_this<Processor> {
 public:
  using ErrorCallback = std::function<void(hsa_status_t)>;

  // A null callback ends the run.
  static std::shared_ptr<Processor> start(std::shared_ptr<Ring> ring, runtime::Device& device,
                                          ErrorCallback callback);
  Processor(std::shared_ptr<Ring> ring, runtime::Device& device, ErrorCallback callback);

  // Packets that have not started never will.
  void stop();
  void lookAtDoorbell();

 private:
  class Flight;

  void ring(uint64_t index);
  void process(report::TraceRef trace);
  void submit(Packet packet);
  void fail(hsa_status_t status, std::string_view why);

  const std::shared_ptr<Ring> ring_;
  runtime::Device& device_;
  const ErrorCallback callback_;
  const std::string name_;
  SignalRef doorbell_;
  std::atomic<bool> isStopped_ = false;

  std::mutex mutex_;
  runtime::Lanes lanes_;
  std::vector<runtime::Point> followed_;  // by every later packet
  std::vector<std::weak_ptr<runtime::SignalWait>> gates_;
  uint64_t next_ = 0;
  uint64_t rung_ = 0;                            // one more than the highest index
  std::map<uint64_t, report::TraceRef> rungBy_;  // for packets that are behind another producer's
  uint64_t overlooked_ = UINT64_MAX;             // a packet that was ready at the last look
  bool hasFailed_ = false;
};

struct Queue {
  std::shared_ptr<Ring> ring;
  std::shared_ptr<Processor> processor;  // null for a soft queue, which the program serves itself
  std::mutex mutex;
  std::vector<uint32_t> computeUnitMask;  // empty for all
};

// By the address of the descriptor.
using Queues = Handles<Queue, HSA_STATUS_ERROR_INVALID_QUEUE>;

void lookAtDoorbells();
void destroyAllQueues();

}  // namespace wavetank::hsa
