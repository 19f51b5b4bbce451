// Entry points: handles by which other processes reach memory and events.
#include <unistd.h>

#include <cstring>

#include "api/hip/allocation.h"
#include "api/hip/call.h"
#include "api/hip/context.h"
#include "api/hip/event.h"
#include "runtime/align.h"
#include "runtime/sharing.h"
#include "support/error.h"

namespace wavetank::hip {
namespace {

template <class Handle>
Handle packed(const runtime::SharedHandle& shared) {
  static_assert(sizeof shared <= sizeof(Handle));
  Handle handle{};
  std::memcpy(handle.reserved, &shared, sizeof shared);
  return handle;
}

template <class Handle>
runtime::SharedHandle fromOtherProcess(const Handle& handle) {
  runtime::SharedHandle shared;
  std::memcpy(static_cast<void*>(&shared), handle.reserved, sizeof shared);
  if (shared.process == getpid())
    reject(hipErrorInvalidContext, "this process made the handle", "within one process, use the original");
  return shared;
}

template <class Body>
hipError_t sharingCall(const Body& body, const char* name = __builtin_FUNCTION()) {
  return call(
      [&] {
        try {
          body();
        } catch (const Error& error) {
          fail(hipErrorInvalidValue, error.what());
        }
      },
      name);
}

void expectMemoryOnHost() {
  if (!runtime::Runtime::get().sharesAddresses())
    failUnsupported("sharing a card's memory between processes");
}

}  // namespace

// A pointer into an allocation stands for all of it, as in HIP 5.2.
HIP_API hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t* handle, void* pointer) {
  return sharingCall([&] {
    expect(handle != nullptr);
    expectMemoryOnHost();
    *handle = packed<hipIpcMemHandle_t>(runtime::exportMemory(*allocationHolding(pointer)));
  });
}

HIP_API hipError_t hipIpcOpenMemHandle(void** pointer, hipIpcMemHandle_t handle, unsigned flags) {
  // The one flag is 0 in HIP 5.2's header, and 1 in later ones.
  return sharingCall([&] {
    expect(pointer && flags <= 1);
    expectMemoryOnHost();
    *pointer =
        runtime::pointerTo(runtime::importMemory(fromOtherProcess(handle), currentContext().index())->base);
  });
}

HIP_API hipError_t hipIpcCloseMemHandle(void* pointer) {
  return call(
      [&] {
        const runtime::AllocationRef allocation = allocationHolding(pointer);
        if (allocation->owner != runtime::Owner::OtherProcess || allocation->isVirtual)
          reject(hipErrorInvalidValue, "the pointer is not from hipIpcOpenMemHandle");
        freeWhenIdle(*allocation);
      },
      givingUp());
}

HIP_API hipError_t hipIpcGetEventHandle(hipIpcEventHandle_t* handle, hipEvent_t event) {
  return call([&] {
    expect(handle && event);
    const std::shared_ptr<runtime::SharedEvent> shared = eventFor(event)->shared();
    if (!shared) reject(hipErrorInvalidConfiguration, "the event was not made with hipEventInterprocess");
    *handle = packed<hipIpcEventHandle_t>(shared->handle());
  });
}

HIP_API hipError_t hipIpcOpenEventHandle(hipEvent_t* event, hipIpcEventHandle_t handle) {
  return sharingCall([&] {
    expect(event != nullptr);
    *event = addEvent(false, std::make_shared<runtime::SharedEvent>(fromOtherProcess(handle)));
  });
}

}  // namespace wavetank::hip
