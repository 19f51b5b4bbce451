#include "api/hip/context.h"

#include <deque>

#include "api/hip/allocation.h"
#include "api/hip/call.h"
#include "api/hip/handles.h"
#include "support/error.h"

namespace wavetank::hip {
namespace {

struct Contexts : std::deque<Context> {
  Contexts() {
    runtime::Runtime& core = runtime::Runtime::get();
    for (uint32_t index = 0; index < core.pickedDeviceCount(); ++index) emplace_back(core.device(index));
    if (empty()) {
      printMessage(
          "warning: ROCR_VISIBLE_DEVICES or HIP_VISIBLE_DEVICES leaves no GPU; "
          "--devices sets how many there are to pick from");
    }
  }
};

}  // namespace

Context::Context(runtime::Device& device)
    : device_(device),
      nullStream_(std::make_shared<Stream>(*this, Stream::Settings{.kind = Stream::Kind::Null})) {}

bool Context::setPeerAccess(const Context& peer, bool enabled) {
  const uint64_t bit = uint64_t{1} << peer.index();
  const uint64_t before = enabled ? device_.peers().fetch_or(bit) : device_.peers().fetch_and(~bit);
  return ((before & bit) != 0) != enabled;
}

void Context::reset() {
  runtime::hostWaits(device_, runtime::HostWait::Promised, thisThread.call);
  destroyStreamsOf(*this);
  for (const runtime::AllocationRef& allocation : memory().allocations())
    if (allocation->owner == runtime::Owner::Program && allocation->device == index()) retire(*allocation);
  device_.peers() = 0;
}

int deviceCount() { return static_cast<int>(runtime::Runtime::get().pickedDeviceCount()); }

Context& contextFor(int device, hipError_t invalid) {
  expect(!global<Contexts>().empty(), hipErrorNoDevice);
  expect(isDevice(device), invalid);
  return global<Contexts>()[device];
}

Context& currentContext() { return contextFor(static_cast<int>(thisThread.device)); }

int deviceAt(const hipMemLocation& location) {
  expect(location.type == hipMemLocationTypeDevice && isDevice(location.id));
  return location.id;
}

}  // namespace wavetank::hip
