// Entry points: questions about pointers.
#include <cstring>

#include "api/hip/advice.h"
#include "api/hip/allocation.h"
#include "api/hip/call.h"
#include "api/hip/context.h"
#include "api/hip/older.h"
#include "runtime/align.h"

namespace wavetank::hip {
namespace {

using runtime::Allocation;
using runtime::MemoryKind;

hipMemoryType typeOf(const Allocation& allocation) {
  if (allocation.kind == MemoryKind::Managed) return hipMemoryTypeManaged;
  return allocation.kind == MemoryKind::Device ? hipMemoryTypeDevice : hipMemoryTypeHost;
}

bool isOnHost(const Allocation& allocation) { return allocation.kind != MemoryKind::Device; }

hipError_t describeUnknown(hipPointerAttribute_t& attributes, const void* pointer) {
  if (since(6)) {
    attributes.device = hipInvalidDeviceId;
    return hipSuccess;
  }
  checks().unknownPointer("hipErrorInvalidValue", runtime::addressOf(pointer));
  return hipErrorInvalidValue;
}

// The answers have the widths that AMD's runtime writes. Without an allocation most are 0, with an error.
hipError_t getAttribute(void* data, hipPointer_attribute attribute, void* pointer) {
  const runtime::AllocationRef found = findAllocation(pointer);
  const Allocation unknown;
  const Allocation& allocation = found ? *found : unknown;
  const auto answer = [&](auto value, bool known) {
    if (!known) value = {};
    std::memcpy(data, &value, sizeof value);
    return known ? hipSuccess : hipErrorInvalidValue;
  };
  const bool known = found != nullptr;
  switch (attribute) {
    case HIP_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return answer(forProgram(isOnHost(allocation) ? hipMemoryTypeHost : hipMemoryTypeDevice), known);
    case HIP_POINTER_ATTRIBUTE_DEVICE_POINTER: return answer(pointer, known);
    case HIP_POINTER_ATTRIBUTE_HOST_POINTER: return answer(pointer, isOnHost(allocation));
    case HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS:
      return since(6) ? answer(syncsOperations(allocation), known) : answer(true, true);
    case HIP_POINTER_ATTRIBUTE_BUFFER_ID: return answer(static_cast<uint32_t>(allocation.id), known);
    case HIP_POINTER_ATTRIBUTE_IS_MANAGED: return answer(allocation.kind == MemoryKind::Managed, known);
    case HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR: return answer(allocation.base, known);
    case HIP_POINTER_ATTRIBUTE_RANGE_SIZE: return answer(static_cast<uint32_t>(allocation.size), known);
    case HIP_POINTER_ATTRIBUTE_MAPPED: return answer(true, known);
    case HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS: return answer(allocation.flags, true);
    case HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      answer(known ? static_cast<int>(allocation.device) : hipInvalidDeviceId, true);
      return known ? hipSuccess : hipErrorInvalidValue;
    case HIP_POINTER_ATTRIBUTE_CONTEXT:
      if (!since(6)) return hipErrorNotSupported;
      return answer(runtime::addressOf(&contextFor(static_cast<int>(allocation.device))), known);
    case HIP_POINTER_ATTRIBUTE_P2P_TOKENS:
    case HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE:
    case HIP_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
    case HIP_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: return hipErrorNotSupported;  // by AMD's runtime either
  }
  return hipErrorInvalidValue;
}

}  // namespace

HIP_API hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer) {
  return probe([&] {
    // Programs probe ordinary pointers with this call, often, so it fails without an exception.
    expect(attributes != nullptr);
    if (!pointer && !since(7)) rejectNull();
    *attributes = {};
    const runtime::AllocationRef allocation = findAllocation(pointer);
    if (!allocation) return describeUnknown(*attributes, pointer);
    void* address = runtime::pointerTo(runtime::addressOf(pointer));
    *attributes = {.type = forProgram(typeOf(*allocation)),
                   .device = static_cast<int>(allocation->device),
                   .devicePointer = address,
                   .hostPointer = isOnHost(*allocation) ? address : nullptr,
                   .isManaged = allocation->kind == MemoryKind::Managed,
                   .allocationFlags = allocation->flags};
    return hipSuccess;
  });
}

HIP_API hipError_t hipPointerGetAttribute(void* data, hipPointer_attribute attribute,
                                          hipDeviceptr_t pointer) {
  return probe([&] {
    expect(data && pointer);
    return getAttribute(data, attribute, pointer);
  });
}

// Unlike the call above, this one succeeds for a pointer that it does not know.
HIP_API hipError_t hipDrvPointerGetAttributes(unsigned count, hipPointer_attribute* attributes, void** data,
                                              hipDeviceptr_t pointer) {
  return call([&] {
    expect(count != 0 && attributes && data && pointer);
    for (unsigned i = 0; i < count; ++i) {
      expect(data[i] != nullptr);
      getAttribute(data[i], attributes[i], pointer);
    }
  });
}

HIP_API hipError_t hipMemGetAddressRange(hipDeviceptr_t* base, size_t* size, hipDeviceptr_t pointer) {
  return call([&] {
    const runtime::AllocationRef allocation = findAllocation(pointer);
    expect(allocation != nullptr, hipErrorInvalidDevicePointer);
    if (base) *base = runtime::pointerTo(allocation->base);
    if (size) *size = allocation->size;
  });
}

HIP_API hipError_t hipMemPtrGetInfo(void* pointer, size_t* size) {
  return call([&] { required(size) = allocationHolding(pointer)->size; });
}

HIP_API hipError_t hipHostGetDevicePointer(void** devicePointer, void* hostPointer, unsigned /*flags*/) {
  return call([&] {
    allocationHolding(hostPointer);
    required(devicePointer) = hostPointer;
  });
}

HIP_API hipError_t hipHostGetFlags(unsigned* flags, void* hostPointer) {
  return probe([&] {
    expect(flags && hostPointer);
    const runtime::AllocationRef allocation = findAllocation(hostPointer);
    const bool isKnown = allocation && (isOnHost(*allocation) || !since(6));
    if (isKnown) *flags = allocation->flags;
    return isKnown ? hipSuccess : hipErrorInvalidValue;
  });
}

}  // namespace wavetank::hip
