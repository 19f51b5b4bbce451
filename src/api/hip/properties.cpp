#include "api/hip/properties.h"

#include <algorithm>
#include <climits>
#include <cstring>

#include "api/hip/call.h"
#include "api/hip/context.h"
#include "api/hip/cooperative.h"
#include "api/hip/older.h"
#include "api/hip/texture.h"

namespace wavetank::hip {
namespace {

int toInt(uint64_t value) { return static_cast<int>(std::min<uint64_t>(value, INT_MAX)); }

void setIdentity(Properties& all, const runtime::GpuModel& model, int device) {
  model.productName.copy(all.name, sizeof all.name - 1);
  runtime::targetId(model, runtime::Runtime::get().xnack()).copy(all.gcnArchName, sizeof all.gcnArchName - 1);
  contextFor(device).device().uniqueId().copy(all.uuid.bytes, sizeof all.uuid.bytes);
  all.major = toInt(model.major);
  all.minor = toInt(model.minor);
  all.asicRevision = 1;
  all.pciBusID = toInt(contextFor(device).device().slot() + 1);
}

// The limits of image textures and surfaces stay 0, since there are none.
void setLimits(Properties& all, const runtime::GpuModel& model) {
  all.totalGlobalMem = memory().deviceBytes();
  all.totalConstMem = all.memPitch = toInt(all.totalGlobalMem);
  all.sharedMemPerBlock = all.sharedMemPerBlockOptin = model.localBytes;
  all.sharedMemPerMultiprocessor = all.maxSharedMemoryPerMultiProcessor = model.localBytes;
  all.regsPerBlock = all.regsPerMultiprocessor = 65536;
  all.warpSize = toInt(model.waveSize);
  all.maxThreadsPerBlock = toInt(model.maxGroupSize);
  std::ranges::fill(all.maxThreadsDim, all.maxThreadsPerBlock);
  std::ranges::fill(all.maxGridSize, since(6) ? kMaxGridHeight : INT_MAX);
  all.maxGridSize[0] = INT_MAX;
  all.multiProcessorCount = toInt(model.computeUnits);
  all.maxThreadsPerMultiProcessor = toInt(model.simdsPerUnit * model.wavesPerSimd) * all.warpSize;
  all.maxBlocksPerMultiProcessor = all.maxThreadsPerMultiProcessor / all.maxThreadsPerBlock;
  all.clockRate = toInt(model.clockMHz) * 1000;
  all.memoryClockRate = toInt(model.memoryClockMHz) * 1000;
  all.clockInstructionRate = 1'000'000;
  all.memoryBusWidth = toInt(model.memoryBusBits);
  all.l2CacheSize = all.persistingL2CacheMaxSize = toInt(model.l2CacheBytes);
  all.maxTexture1DLinear = kMaxLinearTextureWidth;
  all.textureAlignment = all.texturePitchAlignment = all.surfaceAlignment = kPitchAlignment;
}

void setFeatures(Properties& all) {
  hipDeviceArch_t& arch = all.arch;
  arch.hasGlobalInt32Atomics = arch.hasGlobalInt64Atomics = arch.hasGlobalFloatAtomicExch = 1;
  arch.hasSharedInt32Atomics = arch.hasSharedInt64Atomics = arch.hasSharedFloatAtomicExch = 1;
  arch.hasWarpVote = arch.hasWarpBallot = arch.hasWarpShuffle = 1;
  arch.hasFloatAtomicAdd = arch.hasDoubles = arch.hasThreadFenceSystem = arch.has3dGrid = 1;
  all.concurrentKernels = all.canMapHostMemory = 1;
  all.deviceOverlap = all.streamPrioritiesSupported = all.ipcEventSupported = 1;
  all.asyncEngineCount = 2;
  all.cooperativeLaunch = all.cooperativeMultiDeviceLaunch = canCooperate();
  all.cooperativeMultiDeviceUnmatchedFunc = all.cooperativeMultiDeviceUnmatchedSharedMem = canCooperate();
  all.cooperativeMultiDeviceUnmatchedGridDim = all.cooperativeMultiDeviceUnmatchedBlockDim = canCooperate();
  all.unifiedAddressing = all.hostRegisterSupported = all.memoryPoolsSupported = 1;
  all.globalL1CacheSupported = all.localL1CacheSupported = 1;
  all.isLargeBar = all.hostNativeAtomicSupported = runtime::Runtime::get().sharesAddresses();
  all.managedMemory = all.concurrentManagedAccess = 1;
  all.pageableMemoryAccess = runtime::Runtime::get().xnack() && runtime::Runtime::get().sharesAddresses();
}

// Those that HIP 5.2 refuses, or does not have.
int laterAttributeOf(const Properties& all, hipDeviceAttribute_t attribute) {
  constexpr int kWallClockKilohertz = 100'000;  // of s_memrealtime
  switch (attribute) {
    case hipDeviceAttributeAccessPolicyMaxWindowSize: return all.accessPolicyMaxWindowSize;
    case hipDeviceAttributeAsyncEngineCount: return all.asyncEngineCount;
    case hipDeviceAttributeCanUseHostPointerForRegisteredMem: return all.canUseHostPointerForRegisteredMem;
    case hipDeviceAttributeComputePreemptionSupported: return all.computePreemptionSupported;
    case hipDeviceAttributeDeviceOverlap: return all.deviceOverlap;
    case hipDeviceAttributeGlobalL1CacheSupported: return all.globalL1CacheSupported;
    case hipDeviceAttributeHostNativeAtomicSupported: return all.hostNativeAtomicSupported;
    case hipDeviceAttributeHostRegisterSupported: return all.hostRegisterSupported;
    case hipDeviceAttributeLocalL1CacheSupported: return all.localL1CacheSupported;
    case hipDeviceAttributeMaxBlocksPerMultiProcessor: return all.maxBlocksPerMultiProcessor;
    case hipDeviceAttributeMaxSurface1D: return all.maxSurface1D;
    case hipDeviceAttributeMaxTexture1DMipmap: return all.maxTexture1DMipmap;
    case hipDeviceAttributeMaxTextureCubemap: return all.maxTextureCubemap;
    case hipDeviceAttributeMultiGpuBoardGroupID: return all.multiGpuBoardGroupID;
    case hipDeviceAttributePersistingL2CacheMaxSize: return all.persistingL2CacheMaxSize;
    case hipDeviceAttributeStreamPrioritiesSupported: return all.streamPrioritiesSupported;
    case hipDeviceAttributeLuidDeviceNodeMask: return toInt(all.luidDeviceNodeMask);
    case hipDeviceAttributeMemoryPoolSupportedHandleTypes: return toInt(all.memoryPoolSupportedHandleTypes);
    case hipDeviceAttributeReservedSharedMemPerBlock: return toInt(all.reservedSharedMemPerBlock);
    case hipDeviceAttributeSharedMemPerBlockOptin: return toInt(all.sharedMemPerBlockOptin);
    case hipDeviceAttributeSharedMemPerMultiprocessor: return toInt(all.sharedMemPerMultiprocessor);
    case hipDeviceAttributeSurfaceAlignment: return toInt(all.surfaceAlignment);
    case hipDeviceAttributeTotalGlobalMem: return toInt(all.totalGlobalMem);
    case hipDeviceAttributeMaxRegistersPerMultiprocessor: return all.regsPerMultiprocessor;
    case hipDeviceAttributeVirtualMemoryManagementSupported: return runtime::Runtime::get().sharesAddresses();
    case hipDeviceAttributeHostNumaId: return 0;
    case hipDeviceAttributeWallClockRate: return kWallClockKilohertz;
    case hipDeviceAttributeNumberOfXccs: return 1;
    case hipDeviceAttributeMaxAvailableVgprsPerThread: return toInt(gpu().vgprsPerLane);
    default: fail(hipErrorInvalidValue);
  }
}

int attributeOf(const Properties& all, hipDeviceAttribute_t attribute) {
  switch (attribute) {
    case hipDeviceAttributeEccEnabled: return all.ECCEnabled;
    case hipDeviceAttributeCanMapHostMemory: return all.canMapHostMemory;
    case hipDeviceAttributeClockRate: return all.clockRate;
    case hipDeviceAttributeComputeMode: return all.computeMode;
    case hipDeviceAttributeConcurrentKernels: return all.concurrentKernels;
    case hipDeviceAttributeConcurrentManagedAccess: return all.concurrentManagedAccess;
    case hipDeviceAttributeCooperativeLaunch: return all.cooperativeLaunch;
    case hipDeviceAttributeCooperativeMultiDeviceLaunch: return all.cooperativeMultiDeviceLaunch;
    case hipDeviceAttributeDirectManagedMemAccessFromHost: return all.directManagedMemAccessFromHost;
    case hipDeviceAttributeIntegrated: return all.integrated;
    case hipDeviceAttributeIsMultiGpuBoard: return all.isMultiGpuBoard;
    case hipDeviceAttributeKernelExecTimeout: return all.kernelExecTimeoutEnabled;
    case hipDeviceAttributeL2CacheSize: return all.l2CacheSize;
    case hipDeviceAttributeComputeCapabilityMajor: return all.major;
    case hipDeviceAttributeComputeCapabilityMinor: return all.minor;
    case hipDeviceAttributeManagedMemory: return all.managedMemory;
    case hipDeviceAttributeMaxBlockDimX: return all.maxThreadsDim[0];
    case hipDeviceAttributeMaxBlockDimY: return all.maxThreadsDim[1];
    case hipDeviceAttributeMaxBlockDimZ: return all.maxThreadsDim[2];
    case hipDeviceAttributeMaxGridDimX: return all.maxGridSize[0];
    case hipDeviceAttributeMaxGridDimY: return all.maxGridSize[1];
    case hipDeviceAttributeMaxGridDimZ: return all.maxGridSize[2];
    case hipDeviceAttributeMaxTexture1DWidth: return all.maxTexture1D;
    case hipDeviceAttributeMaxTexture1DLinear: return all.maxTexture1DLinear;
    case hipDeviceAttributeMaxTexture2DWidth: return all.maxTexture2D[0];
    case hipDeviceAttributeMaxTexture2DHeight: return all.maxTexture2D[1];
    case hipDeviceAttributeMaxTexture3DWidth: return all.maxTexture3D[0];
    case hipDeviceAttributeMaxTexture3DHeight: return all.maxTexture3D[1];
    case hipDeviceAttributeMaxTexture3DDepth: return all.maxTexture3D[2];
    case hipDeviceAttributeMaxThreadsPerBlock: return all.maxThreadsPerBlock;
    case hipDeviceAttributeMaxThreadsPerMultiProcessor: return all.maxThreadsPerMultiProcessor;
    case hipDeviceAttributeMaxPitch: return toInt(all.memPitch);
    case hipDeviceAttributeMemoryBusWidth: return all.memoryBusWidth;
    case hipDeviceAttributeMemoryClockRate: return all.memoryClockRate;
    case hipDeviceAttributeMultiprocessorCount: return all.multiProcessorCount;
    case hipDeviceAttributePhysicalMultiProcessorCount: return all.multiProcessorCount;
    case hipDeviceAttributePageableMemoryAccess: return all.pageableMemoryAccess;
    case hipDeviceAttributePageableMemoryAccessUsesHostPageTables:
      return all.pageableMemoryAccessUsesHostPageTables;
    case hipDeviceAttributePciBusId: return all.pciBusID;
    case hipDeviceAttributePciDeviceId: return all.pciDeviceID;
    case hipDeviceAttributePciDomainID: return all.pciDomainID;
    case hipDeviceAttributeMaxRegistersPerBlock: return all.regsPerBlock;
    case hipDeviceAttributeMaxSharedMemoryPerBlock: return toInt(all.sharedMemPerBlock);
    case hipDeviceAttributeMaxSharedMemoryPerMultiprocessor:
      return toInt(all.maxSharedMemoryPerMultiProcessor);
    case hipDeviceAttributeTextureAlignment: return toInt(all.textureAlignment);
    case hipDeviceAttributeTexturePitchAlignment: return toInt(all.texturePitchAlignment);
    case hipDeviceAttributeTotalConstantMemory: return toInt(all.totalConstMem);
    case hipDeviceAttributeWarpSize: return all.warpSize;
    case hipDeviceAttributeClockInstructionRate: return all.clockInstructionRate;
    case hipDeviceAttributeCooperativeMultiDeviceUnmatchedFunc:
      return all.cooperativeMultiDeviceUnmatchedFunc;
    case hipDeviceAttributeCooperativeMultiDeviceUnmatchedGridDim:
      return all.cooperativeMultiDeviceUnmatchedGridDim;
    case hipDeviceAttributeCooperativeMultiDeviceUnmatchedBlockDim:
      return all.cooperativeMultiDeviceUnmatchedBlockDim;
    case hipDeviceAttributeCooperativeMultiDeviceUnmatchedSharedMem:
      return all.cooperativeMultiDeviceUnmatchedSharedMem;
    case hipDeviceAttributeIsLargeBar: return all.isLargeBar;
    case hipDeviceAttributeAsicRevision: return all.asicRevision;
    case hipDeviceAttributeImageSupport: return 0;
    case hipDeviceAttributeUnifiedAddressing:
    case hipDeviceAttributeMemoryPoolsSupported:
    case hipDeviceAttributeCanUseStreamWaitValue:
    case hipDeviceAttributeFineGrainSupport: return 1;
    default: return laterAttributeOf(all, attribute);
  }
}

void getOldProperties(hip5::hipDeviceProp_t* properties, int device) {
  expect(properties != nullptr);
  *properties = inOldLayout(propertiesOf(device));
  const runtime::GpuModel& model = contextFor(device).device().model();
  properties->gcnArch = toInt(model.major * 100 + model.minor * 10 + model.stepping);
}

}  // namespace

Properties propertiesOf(int device) {
  const runtime::GpuModel& model = contextFor(device).device().model();
  Properties all{};
  setIdentity(all, model, device);
  setLimits(all, model);
  setFeatures(all);
  return all;
}

HIP_API hipError_t hipGetDeviceProperties(hip5::hipDeviceProp_t* properties, int device) {
  return call([&] { getOldProperties(properties, device); });
}

HIP_API hipError_t hipGetDevicePropertiesR0000(hip5::hipDeviceProp_t* properties, int device) {
  return call([&] { getOldProperties(properties, device); });
}

HIP_API hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600* properties, int device) {
  return call([&] {
    expect(properties != nullptr);
    *properties = propertiesOf(device);
  });
}

HIP_API hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  return call([&] {
    expect(value != nullptr);
    const Properties all = propertiesOf(device);
    // These two answers are pointers, to registers that this device does not have.
    if (attribute == hipDeviceAttributeHdpMemFlushCntl || attribute == hipDeviceAttributeHdpRegFlushCntl) {
      std::memset(value, 0, sizeof(void*));
    } else {
      *value = attributeOf(all, attribute);
    }
  });
}

}  // namespace wavetank::hip
