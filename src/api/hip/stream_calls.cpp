// Entry points: streams and callbacks.
#include <algorithm>

#include "api/hip/call.h"
#include "api/hip/context.h"
#include "api/hip/graph_task.h"
#include "api/hip/stream.h"
#include "runtime/align.h"

namespace wavetank::hip {
namespace {

constexpr int kHighestPriority = -1;
constexpr int kLowestPriority = 1;

void create(hipStream_t* stream, unsigned flags, int priority) {
  expect(stream && (flags == 0 || flags == hipStreamNonBlocking));
  *stream = createStream({.kind = flags == 0 ? Stream::Kind::Blocking : Stream::Kind::NonBlocking,
                          .priority = std::clamp(priority, kHighestPriority, kLowestPriority)});
}

void getFlags(hipStream_t stream, unsigned* flags) {
  expect(stream && flags);
  *flags = streamFor(stream)->settings().kind == Stream::Kind::NonBlocking ? hipStreamNonBlocking : 0;
}

// The part of a mask that names compute units which exist; all of them, if that part is empty.
std::vector<uint32_t> effectiveMask(std::vector<uint32_t> mask) {
  std::vector<uint32_t> all(runtime::divideUp(gpu().computeUnits, 32));
  for (uint32_t unit = 0; unit < gpu().computeUnits; ++unit) all[unit / 32] |= 1U << unit % 32;
  mask.resize(all.size());
  for (size_t i = 0; i < all.size(); ++i) mask[i] &= all[i];
  return std::ranges::any_of(mask, [](uint32_t word) { return word != 0; }) ? mask : all;
}

void addCallback(hipStream_t stream, hipStreamCallback_t callback, void* data, unsigned flags) {
  expect(callback && flags == 0);
  streamFor(stream)->submit(runtime::HostCommand{[=] { callback(stream, hipSuccess, data); }});
}

void addHostFunction(hipStream_t stream, hipHostFn_t function, void* data) {
  expect(function != nullptr);
  streamFor(stream)->submit(runtime::HostCommand{HostFunction{{function, data}}});
}

}  // namespace

HIP_API hipError_t hipStreamCreate(hipStream_t* stream) {
  return call([&] { create(stream, 0, 0); });
}

HIP_API hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return call([&] { create(stream, flags, 0); });
}

HIP_API hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags, int priority) {
  return call([&] { create(stream, flags, priority); });
}

HIP_API hipError_t hipExtStreamCreateWithCUMask(hipStream_t* stream, uint32_t words, const uint32_t* mask) {
  return call([&] {
    expect(stream != nullptr, hipErrorInvalidHandle);
    expect(words != 0 && mask);
    *stream = createStream({.computeUnitMask = {mask, mask + words}});
  });
}

HIP_API hipError_t hipExtStreamGetCUMask(hipStream_t stream, uint32_t words, uint32_t* mask) {
  return call([&] {
    const std::vector<uint32_t> effective = effectiveMask(streamFor(stream)->settings().computeUnitMask);
    expect(mask && words >= effective.size());
    std::ranges::copy(effective, mask);
  });
}

HIP_API hipError_t hipDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return call([&] {
    if (least) *least = kLowestPriority;
    if (greatest) *greatest = kHighestPriority;
  });
}

HIP_API hipError_t hipStreamDestroy(hipStream_t stream) {
  return call(
      [&] {
        expect(!isNullStream(stream) && stream != perThread(), hipErrorInvalidHandle);
        destroyStream(stream);
      },
      givingUp());
}

HIP_API hipError_t hipStreamGetFlags(hipStream_t stream, unsigned* flags) {
  return call([&] { getFlags(stream, flags); });
}

HIP_API hipError_t hipStreamGetFlags_spt(hipStream_t stream, unsigned* flags) {
  return call([&] { getFlags(perThread(stream), flags); });
}

HIP_API hipError_t hipStreamGetPriority(hipStream_t stream, int* priority) {
  return call([&] { required(priority) = streamFor(stream)->settings().priority; });
}

HIP_API hipError_t hipStreamGetPriority_spt(hipStream_t stream, int* priority) {
  return call([&] { required(priority) = streamFor(perThread(stream))->settings().priority; });
}

HIP_API hipError_t hipStreamGetDevice(hipStream_t stream, hipDevice_t* device) {
  return call([&] { required(device) = static_cast<int>(streamFor(stream)->context().index()); });
}

HIP_API int hipGetStreamDeviceId(hipStream_t stream) {
  int device = -1;
  call([&] { device = static_cast<int>(streamFor(stream)->context().index()); });
  return device;
}

HIP_API hipError_t hipStreamQuery(hipStream_t stream) {
  return call([&] { return pollResult(streamFor(stream)->isIdle()); });
}

HIP_API hipError_t hipStreamQuery_spt(hipStream_t stream) {
  return call([&] { return pollResult(streamFor(perThread(stream))->isIdle()); });
}

HIP_API hipError_t hipStreamSynchronize(hipStream_t stream) {
  return call([&] { streamFor(stream)->synchronize(); });
}

HIP_API hipError_t hipStreamSynchronize_spt(hipStream_t stream) {
  return call([&] { streamFor(perThread(stream))->synchronize(); });
}

HIP_API hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void* data,
                                        unsigned flags) {
  return call([&] { addCallback(stream, callback, data, flags); });
}

HIP_API hipError_t hipStreamAddCallback_spt(hipStream_t stream, hipStreamCallback_t callback, void* data,
                                            unsigned flags) {
  return call([&] { addCallback(perThread(stream), callback, data, flags); });
}

HIP_API hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data) {
  return call([&] { addHostFunction(stream, function, data); });
}

HIP_API hipError_t hipLaunchHostFunc_spt(hipStream_t stream, hipHostFn_t function, void* data) {
  return call([&] { addHostFunction(perThread(stream), function, data); });
}

HIP_API hipError_t hipStreamGetId(hipStream_t stream, unsigned long long* id) {
  return call([&] { required(id) = streamFor(stream)->id(); });
}

HIP_API hipError_t hipStreamGetAttribute(hipStream_t handle, hipLaunchAttributeID attribute,
                                         hipLaunchAttributeValue* value) {
  return call([&] {
    const StreamRef stream = streamFor(handle);
    if (attribute == hipLaunchAttributePriority) {
      required(value).priority = stream->settings().priority;
    } else {
      expect(attribute == hipLaunchAttributeSynchronizationPolicy);
      required(value).syncPolicy = stream->waitPolicy();
    }
  });
}

HIP_API hipError_t hipStreamSetAttribute(hipStream_t stream, hipLaunchAttributeID attribute,
                                         const hipLaunchAttributeValue* value) {
  return call([&] {
    const hipSynchronizationPolicy policy = required(value).syncPolicy;
    expect(attribute == hipLaunchAttributeSynchronizationPolicy && policy >= hipSyncPolicyAuto &&
           policy <= hipSyncPolicyBlockingSync);
    streamFor(stream)->waitPolicy() = policy;
  });
}

HIP_API hipError_t hipStreamCopyAttributes(hipStream_t to, hipStream_t from) {
  return call([&] { streamFor(to)->waitPolicy() = streamFor(from)->waitPolicy().load(); });
}

}  // namespace wavetank::hip
