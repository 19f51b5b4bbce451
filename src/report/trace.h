// Call stacks as bare addresses. They are cheap to take and to keep, and are given names only in a finding.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace wavetank::isa {
class CodeObject;
}

namespace wavetank::report {

struct HostImage;
struct DeviceImage;

struct Trace {
  uint32_t id = 0;  // dense, from 1
  // The innermost first. On the host, return addresses; on the device, the offsets into the image of an
  // instruction and of the calls that led to it.
  std::vector<uint64_t> addresses;
  std::shared_ptr<const isa::CodeObject> code;  // null on the host
  // Where the addresses lay when the trace was taken, since libraries may be unloaded.
  std::vector<const HostImage*> hostImages;  // one for each address; null for code in no file
  const DeviceImage* deviceImage = nullptr;
};

// Equal traces are one object, which lasts as long as the process. Null stands for "unknown".
using TraceRef = const Trace*;

// All of these are safe for many threads.
#pragma GCC visibility push(default)
TraceRef hostTrace();  // of the calling thread
// For the address of an instruction itself, such as one that faulted, pass that address plus 1.
TraceRef hostTrace(std::span<const uint64_t> returnAddresses);
TraceRef deviceTrace(const std::shared_ptr<const isa::CodeObject>& code, std::span<const uint64_t> offsets);
TraceRef traceById(uint32_t id);
#pragma GCC visibility pop

}  // namespace wavetank::report
