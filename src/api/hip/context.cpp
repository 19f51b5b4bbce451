#include "api/hip/context.h"

#include <deque>

#include "api/hip/allocation.h"
#include "api/hip/call.h"
#include "api/hip/handles.h"

namespace wavetank::hip {
namespace {

struct Contexts : std::deque<Context> {
  Contexts() {
    runtime::Runtime& core = runtime::Runtime::get();
    for (uint32_t index = 0; index < core.deviceCount(); ++index) emplace_back(core.device(index));
  }
};

}  // namespace

Context::Context(runtime::Device& device)
    : device_(device),
      nullStream_(std::make_shared<Stream>(*this, Stream::Settings{.kind = Stream::Kind::Null})) {}

bool Context::setPeerAccess(const Context& peer, bool enabled) {
  const uint64_t bit = uint64_t{1} << peer.index();
  const uint64_t before = enabled ? peers_.fetch_or(bit) : peers_.fetch_and(~bit);
  return ((before & bit) != 0) != enabled;
}

void Context::reset() {
  runtime::hostWaits(device_, runtime::HostWait::Promised, thisThread.call);
  destroyStreamsOf(*this);
  for (const runtime::AllocationRef& allocation : memory().allocations())
    if (allocation->owner == runtime::Owner::Program && allocation->device == index()) retire(*allocation);
  peers_ = 0;
}

int deviceCount() { return static_cast<int>(runtime::Runtime::get().deviceCount()); }

Context& contextFor(int device, hipError_t invalid) {
  expect(isDevice(device), invalid);
  return global<Contexts>()[device];
}

Context& currentContext() { return global<Contexts>()[thisThread.device]; }

}  // namespace wavetank::hip
