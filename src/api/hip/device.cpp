// Entry points: choosing, asking about and waiting for devices.
#include <cstdio>
#include <cstring>
#include <span>
#include <utility>

#include "api/hip/call.h"
#include "api/hip/capture.h"
#include "api/hip/context.h"
#include "api/hip/properties.h"

namespace wavetank::hip {
namespace {

// HSA_AMD_LINK_INFO_TYPE_XGMI
constexpr uint32_t kXgmiLink = 4;

// The devices are all alike, so the first is as good a match as any.
void choose(int* device, const void* wanted) {
  expect(device && wanted);
  *device = 0;
}

// Every device can reach every other.
void setPeerAccess(int peerDevice, bool enabled, hipError_t unchanged) {
  const Context& peer = contextFor(peerDevice);
  expect(&peer != &currentContext(), hipErrorInvalidDevice);
  expect(currentContext().setPeerAccess(peer, enabled), unchanged);
}

}  // namespace

HIP_API hipError_t hipInit(unsigned flags) {
  return call([&] {
    expect(flags == 0);
    currentContext();
  });
}

HIP_API hipError_t hipRuntimeGetVersion(int* version) {
  return call([&] { required(version) = kRules.version; });
}

HIP_API hipError_t hipDriverGetVersion(int* version) {
  return call([&] { required(version) = kRules.version; });
}

HIP_API hipError_t hipGetDeviceCount(int* count) {
  return call([&] {
    required(count) = deviceCount();
    currentContext();
  });
}

HIP_API hipError_t hipGetDevice(int* device) {
  return call([&] { required(device) = static_cast<int>(currentContext().index()); });
}

HIP_API hipError_t hipSetDevice(int device) {
  return call([&] { thisThread.device = contextFor(device).index(); });
}

HIP_API hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) {
  return call([&] {
    expect(device && isDevice(ordinal), hipErrorInvalidDevice);
    *device = ordinal;
  });
}

HIP_API hipError_t hipChooseDevice(int* device, const hip5::hipDeviceProp_t* wanted) {
  return call([&] { choose(device, wanted); });
}

HIP_API hipError_t hipChooseDeviceR0000(int* device, const hip5::hipDeviceProp_t* wanted) {
  return call([&] { choose(device, wanted); });
}

HIP_API hipError_t hipChooseDeviceR0600(int* device, const hipDeviceProp_tR0600* wanted) {
  return call([&] { choose(device, wanted); });
}

// The first of the list becomes the thread's device, since none is ever busy.
HIP_API hipError_t hipSetValidDevices(int* devices, int count) {
  return call([&] {
    expect(count >= 0 && count <= deviceCount() && (devices || count == 0));
    for (const int device : std::span(devices, count)) contextFor(device);
    if (count != 0) thisThread.device = *devices;
  });
}

HIP_API hipError_t hipDeviceSynchronize() {
  return call([] {
    expectMayWaitForDevice();
    runtime::hostWaits(currentContext().device(), runtime::HostWait::Asked, thisThread.call);
  });
}

HIP_API hipError_t hipDeviceReset() {
  return call([] { currentContext().reset(); }, givingUp());
}

HIP_API hipError_t hipDeviceGetName(char* name, int length, hipDevice_t device) {
  return call([&] {
    const Properties properties = propertiesOf(device);
    const size_t size = std::strlen(properties.name) + 1;
    expect(name && length >= static_cast<int>(size));
    std::memcpy(name, properties.name, size);
  });
}

HIP_API hipError_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t device) {
  return call([&] {
    const std::string id = contextFor(device).device().uniqueId();
    id.copy(required(uuid).bytes, sizeof uuid->bytes);
  });
}

HIP_API hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t device) {
  return call([&] { required(bytes) = propertiesOf(device).totalGlobalMem; });
}

HIP_API hipError_t hipDeviceComputeCapability(int* major, int* minor, hipDevice_t device) {
  return call([&] {
    const Properties properties = propertiesOf(device);
    required(major) = properties.major;
    required(minor) = properties.minor;
  });
}

HIP_API hipError_t hipDeviceGetPCIBusId(char* text, int length, int device) {
  return call([&] {
    const Properties properties = propertiesOf(device);
    expect(text && length > 0);
    std::snprintf(text, length, "%04x:%02x:%02x.0", properties.pciDomainID, properties.pciBusID,
                  properties.pciDeviceID);
  });
}

HIP_API hipError_t hipDeviceGetByPCIBusId(int* device, const char* text) {
  return call([&] {
    unsigned domain = 0;
    unsigned bus = 0;
    unsigned slot = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the widths rule out overflow
    expect(device && text && std::sscanf(text, "%4x:%2x:%2x", &domain, &bus, &slot) == 3);
    for (int candidate = 0; candidate < deviceCount(); ++candidate) {
      const Properties properties = propertiesOf(candidate);
      if (std::cmp_equal(domain, properties.pciDomainID) && std::cmp_equal(bus, properties.pciBusID) &&
          std::cmp_equal(slot, properties.pciDeviceID)) {
        *device = candidate;
        return hipSuccess;
      }
    }
    return hipErrorInvalidValue;
  });
}

HIP_API hipError_t hipGetDeviceFlags(unsigned* flags) {
  return call([&] { required(flags) = currentContext().flags(); });
}

// They are remembered, but a wait never spins for long: kernels need the CPUs.
HIP_API hipError_t hipSetDeviceFlags(unsigned flags) {
  return call([&] {
    expect((flags & ~(hipDeviceScheduleMask | hipDeviceMapHost | hipDeviceLmemResizeToMax)) == 0);
    currentContext().setFlags(flags & hipDeviceScheduleMask);
  });
}

HIP_API hipError_t hipDeviceGetLimit(size_t* value, hipLimit_t limit) {
  return call([&] {
    expect(value != nullptr);
    expect(limit == hipLimitMallocHeapSize || limit == hipLimitStackSize, hipErrorUnsupportedLimit);
    *value = limit == hipLimitStackSize ? currentContext().device().stackBytes() : memory().deviceBytes();
  });
}

// The heap grows as it is used, up to the device's memory.
HIP_API hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t value) {
  return call([&] {
    expect(limit == hipLimitMallocHeapSize || limit == hipLimitStackSize, hipErrorUnsupportedLimit);
    expect(value <= (limit == hipLimitStackSize ? gpu().maxPrivateBytes : memory().deviceBytes()));
    if (limit == hipLimitStackSize) currentContext().device().setStackBytes(value);
  });
}

// AMD's GPUs have one cache and bank layout. Its runtime accepts a request for any other.
HIP_API hipError_t hipDeviceGetCacheConfig(hipFuncCache_t* config) {
  return call([&] { required(config) = hipFuncCachePreferNone; });
}

HIP_API hipError_t hipDeviceSetCacheConfig(hipFuncCache_t /*config*/) {
  return call([] {});
}

HIP_API hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig* config) {
  return call([&] { required(config) = hipSharedMemBankSizeFourByte; });
}

HIP_API hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig /*config*/) {
  return call([] {});
}

HIP_API hipError_t hipDeviceCanAccessPeer(int* canAccess, int device, int peer) {
  return call([&] {
    expect(canAccess != nullptr);
    expect(isDevice(device) && isDevice(peer), hipErrorInvalidDevice);
    *canAccess = device != peer;
  });
}

HIP_API hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) {
  return call([&] {
    expect(flags == 0);
    setPeerAccess(peer, true, hipErrorPeerAccessAlreadyEnabled);
  });
}

HIP_API hipError_t hipDeviceDisablePeerAccess(int peer) {
  return call([&] { setPeerAccess(peer, false, hipErrorPeerAccessNotEnabled); });
}

HIP_API hipError_t hipDeviceGetP2PAttribute(int* value, hipDeviceP2PAttr attribute, int device, int peer) {
  return call([&] {
    expect(value != nullptr);
    expect(isDevice(device) && isDevice(peer) && device != peer, hipErrorInvalidDevice);
    expect(attribute >= hipDevP2PAttrPerformanceRank && attribute <= hipDevP2PAttrHipArrayAccessSupported);
    *value = attribute == hipDevP2PAttrAccessSupported || attribute == hipDevP2PAttrNativeAtomicSupported;
  });
}

HIP_API hipError_t hipExtGetLinkTypeAndHopCount(int device, int peer, uint32_t* linkType, uint32_t* hops) {
  return call([&] {
    expect(linkType && hops && device != peer && device >= 0 && peer >= 0);
    expect(isDevice(device) && isDevice(peer), hipErrorInvalidDevice);
    *linkType = kXgmiLink;
    *hops = 1;
  });
}

}  // namespace wavetank::hip
