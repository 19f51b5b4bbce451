// Entry points: user objects. As in AMD's runtime, a stale handle or a release too many does nothing.
#include "api/hip/user_objects.h"

#include <climits>

#include "api/hip/context.h"
#include "api/hip/graph.h"
#include "api/hip/handles.h"

namespace wavetank::hip {
namespace {

struct UserObject {
  HostFunction destroy;
  uint64_t references = 0;
};
using AllObjects = std::map<hipUserObject_t, UserObject>;

void retain(hipUserObject_t handle, uint64_t count) {
  const auto found = global<AllObjects>().find(handle);
  if (found != global<AllObjects>().end()) found->second.references += count;
}

// A launch that is still queued may be using what the destructor frees.
void drop(hipUserObject_t handle, uint64_t count) {
  const auto found = global<AllObjects>().find(handle);
  if (found == global<AllObjects>().end() || found->second.references < count) return;
  found->second.references -= count;
  if (found->second.references != 0) return;
  afterGraphLock([destroy = found->second.destroy] {
    runtime::Runtime& core = runtime::Runtime::get();
    for (uint32_t device = 0; device < core.deviceCount(); ++device)
      runtime::hostWaits(core.device(device), runtime::HostWait::Promised, thisThread.call);
    destroy();
  });
  global<AllObjects>().erase(found);
}

void expectCount(const void* object, unsigned count) { expect(object && count != 0 && count <= INT_MAX); }

}  // namespace

UserObjects& UserObjects::operator=(const UserObjects& other) {
  if (this == &other) return *this;
  for (const auto& [object, count] : other.counts_) retain(object, count);
  for (const auto& [object, count] : counts_) drop(object, count);
  counts_ = other.counts_;
  return *this;
}

UserObjects::~UserObjects() {
  for (const auto& [object, count] : counts_) drop(object, count);
}

void UserObjects::release(hipUserObject_t object, uint64_t count) {
  const auto found = counts_.find(object);
  if (found == counts_.end() || found->second < count) return;
  found->second -= count;
  if (found->second == 0) counts_.erase(found);
  drop(object, count);
}

HIP_API hipError_t hipUserObjectCreate(hipUserObject_t* object, void* data, hipHostFn_t destroy,
                                       unsigned count, unsigned flags) {
  return graphCall([&] {
    expectCount(static_cast<void*>(object), count);
    expect(destroy && flags == hipUserObjectNoDestructorSync);
    *object = newHandle<hipUserObject_t>();
    global<AllObjects>().emplace(*object, UserObject{{{destroy, data}}, count});
  });
}

HIP_API hipError_t hipUserObjectRetain(hipUserObject_t object, unsigned count) {
  return graphCall([&] {
    expectCount(object, count);
    retain(object, count);
  });
}

HIP_API hipError_t hipUserObjectRelease(hipUserObject_t object, unsigned count) {
  return graphCall(
      [&] {
        expectCount(object, count);
        drop(object, count);
      },
      givingUp());
}

HIP_API hipError_t hipGraphRetainUserObject(hipGraph_t graph, hipUserObject_t object, unsigned count,
                                            unsigned flags) {
  return graphCall([&] {
    expectCount(object, count);
    expect(flags == 0 || flags == hipGraphUserObjectMove);
    graphFor(graph).userObjects().adopt(object, count);
    if (flags == 0) retain(object, count);
  });
}

HIP_API hipError_t hipGraphReleaseUserObject(hipGraph_t graph, hipUserObject_t object, unsigned count) {
  return graphCall(
      [&] {
        expectCount(object, count);
        graphFor(graph).userObjects().release(object, count);
      },
      givingUp());
}

}  // namespace wavetank::hip
