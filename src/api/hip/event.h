// HIP's events: the latest point at which each was recorded.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>

#include "api/hip/abi.h"
#include "api/hip/stream.h"
#include "runtime/sharing.h"

namespace wavetank::hip {

// Safe to use from many threads.
class Event : public std::enable_shared_from_this<Event> {
 public:
  // Before the first record, the point has passed and there is no time.
  struct Record {
    runtime::Point point;
    std::shared_ptr<runtime::Timestamp> time;  // read it once the point is reached
  };

  Event(uint32_t device, bool timed, std::shared_ptr<runtime::SharedEvent> shared = nullptr)
      : device_(device), timed_(timed), shared_(std::move(shared)) {}

  uint32_t device() const { return device_; }
  // Null unless other processes may use it.
  const std::shared_ptr<runtime::SharedEvent>& shared() const { return shared_; }
  void record(Stream& stream);
  Record latest() const;
  // What is given to the stream from now on follows the latest record.
  void holdUp(Stream& stream) const;

  // For a shared event: the commands that tell other processes of a new record, and that wait for the latest.
  runtime::HostCommand tellOthers() const;
  runtime::HostCommand awaitOthers() const;

  // For a marker that something else submits: a record that lacks only its point, and then the whole.
  Record newRecord() const;
  void set(Record record);

 private:
  const uint32_t device_;
  const bool timed_;
  const std::shared_ptr<runtime::SharedEvent> shared_;
  mutable std::mutex mutex_;
  Record latest_;
};

using EventRef = std::shared_ptr<Event>;

// On the current device.
hipEvent_t addEvent(bool timed, std::shared_ptr<runtime::SharedEvent> shared);

// Fails the call if the handle is null or stale.
EventRef eventFor(hipEvent_t handle);

}  // namespace wavetank::hip
