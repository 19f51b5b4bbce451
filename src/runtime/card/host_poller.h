// Answers kernels' calls to the host. A card has no interrupt that wavetank could receive.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace wavetank::runtime {

class Hostcalls;

// Safe to use from many threads. Its thread never calls the driver, where another thread may hold a lock
// while it waits for the very kernel that is calling.
class HostPoller {
 public:
  // It polls while the result lasts. All calls name the same Hostcalls.
  std::shared_ptr<void> poll(Hostcalls& hostcalls);

 private:
  void run(Hostcalls& hostcalls);

  // Bit 0 is set while there is a thread. The rest count users.
  std::atomic<uint64_t> state_ = 0;
};

}  // namespace wavetank::runtime
