// Entry points: the driver-style contexts. Each device has exactly one, which always exists.
#include <vector>

#include "api/hip/call.h"
#include "api/hip/context.h"
#include "api/hip/thread_data.h"

namespace wavetank::hip {
namespace {

Context& contextBehind(hipCtx_t handle, hipError_t invalid = hipErrorInvalidContext) {
  for (int device = 0; device < deviceCount(); ++device)
    if (handleOf(contextFor(device)) == handle) return contextFor(device);
  fail(invalid);
}

std::vector<Context*>& stack() { return threadData<std::vector<Context*>>(); }

void push(Context& context) {
  stack().push_back(&context);
  thisThread.device = context.index();
}

void pop() {
  if (!stack().empty()) stack().pop_back();
  if (!stack().empty()) thisThread.device = stack().back()->index();
}

}  // namespace

HIP_API hipError_t hipCtxCreate(hipCtx_t* handle, unsigned /*flags*/, hipDevice_t device) {
  return call([&] {
    Context& context = contextFor(device, hipErrorInvalidValue);
    required(handle) = handleOf(context);
    push(context);
  });
}

HIP_API hipError_t hipCtxDestroy(hipCtx_t handle) {
  return call(
      [&] {
        const Context& context = contextBehind(handle, hipErrorInvalidValue);
        if (!stack().empty() && stack().back() == &context) pop();
      },
      givingUp());
}

HIP_API hipError_t hipCtxPushCurrent(hipCtx_t handle) {
  return call([&] { push(contextBehind(handle)); });
}

HIP_API hipError_t hipCtxPopCurrent(hipCtx_t* handle) {
  return call([&] {
    expect(!stack().empty(), hipErrorInvalidContext);
    if (handle) *handle = handleOf(*stack().back());
    pop();
  });
}

HIP_API hipError_t hipCtxSetCurrent(hipCtx_t handle) {
  return call([&] {
    Context* context = handle ? &contextBehind(handle) : nullptr;
    pop();
    if (context) push(*context);
  });
}

HIP_API hipError_t hipCtxGetCurrent(hipCtx_t* handle) {
  return call([&] { required(handle) = handleOf(currentContext()); });
}

HIP_API hipError_t hipCtxGetDevice(hipDevice_t* device) {
  return call([&] { required(device) = static_cast<int>(thisThread.device); });
}

HIP_API hipError_t hipCtxGetSharedMemConfig(hipSharedMemConfig* config) {
  return call([&] { required(config) = hipSharedMemBankSizeFourByte; });
}

HIP_API hipError_t hipCtxEnablePeerAccess(hipCtx_t peer, unsigned /*flags*/) {
  return call([&] { currentContext().setPeerAccess(contextBehind(peer), true); });
}

HIP_API hipError_t hipCtxDisablePeerAccess(hipCtx_t peer) {
  return call([&] { currentContext().setPeerAccess(contextBehind(peer), false); });
}

HIP_API hipError_t hipDevicePrimaryCtxRetain(hipCtx_t* handle, hipDevice_t device) {
  return call([&] { required(handle) = handleOf(contextFor(device)); });
}

HIP_API hipError_t hipDevicePrimaryCtxRelease(hipDevice_t device) {
  return call([&] { contextFor(device); }, givingUp());
}

// Unlike hipDeviceReset, this frees nothing in AMD's runtime.
HIP_API hipError_t hipDevicePrimaryCtxReset(hipDevice_t device) {
  return call([&] { contextFor(device); }, givingUp());
}

HIP_API hipError_t hipDevicePrimaryCtxGetState(hipDevice_t device, unsigned* flags, int* active) {
  return call([&] {
    const Context& context = contextFor(device);
    if (flags) *flags = context.flags();
    if (active) *active = 1;
  });
}

HIP_API hipError_t hipDevicePrimaryCtxSetFlags(hipDevice_t device, unsigned /*flags*/) {
  return call([&] { return isDevice(device) ? hipErrorContextAlreadyInUse : hipErrorInvalidDevice; });
}

}  // namespace wavetank::hip
