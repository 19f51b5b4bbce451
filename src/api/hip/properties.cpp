#include "api/hip/properties.h"

#include <algorithm>
#include <climits>
#include <cstring>

#include "api/hip/call.h"
#include "api/hip/context.h"

namespace wavetank::hip {
namespace {

int toInt(uint64_t value) { return static_cast<int>(std::min<uint64_t>(value, INT_MAX)); }

void setIdentity(hipDeviceProp_t& all, const runtime::GpuModel& model, int device) {
  model.productName.copy(all.name, sizeof all.name - 1);
  runtime::targetId(model, runtime::Runtime::get().xnack()).copy(all.gcnArchName, sizeof all.gcnArchName - 1);
  all.gcnArch = toInt(model.major * 100 + model.minor * 10 + model.stepping);
  all.major = toInt(model.major);
  all.minor = toInt(model.minor);
  all.asicRevision = 1;
  all.pciBusID = toInt(contextFor(device).device().slot() + 1);
}

// The texture limits stay 0, since there are no textures.
void setLimits(hipDeviceProp_t& all, const runtime::GpuModel& model) {
  all.totalGlobalMem = memory().deviceBytes();
  all.totalConstMem = all.memPitch = toInt(all.totalGlobalMem);
  all.sharedMemPerBlock = all.maxSharedMemoryPerMultiProcessor = model.localBytes;
  all.regsPerBlock = 65536;
  all.warpSize = toInt(model.waveSize);
  all.maxThreadsPerBlock = toInt(model.maxGroupSize);
  std::ranges::fill(all.maxThreadsDim, all.maxThreadsPerBlock);
  std::ranges::fill(all.maxGridSize, INT_MAX);
  all.multiProcessorCount = toInt(model.computeUnits);
  all.maxThreadsPerMultiProcessor = toInt(model.simdsPerUnit * model.wavesPerSimd) * all.warpSize;
  all.clockRate = toInt(model.clockMHz) * 1000;
  all.memoryClockRate = toInt(model.memoryClockMHz) * 1000;
  all.clockInstructionRate = 1'000'000;
  all.memoryBusWidth = toInt(model.memoryBusBits);
  all.l2CacheSize = toInt(model.l2CacheBytes);
  all.textureAlignment = all.texturePitchAlignment = kPitchAlignment;
}

// Cooperative launches stay off, so that programs which ask take another path.
void setFeatures(hipDeviceProp_t& all) {
  hipDeviceArch_t& arch = all.arch;
  arch.hasGlobalInt32Atomics = arch.hasGlobalInt64Atomics = arch.hasGlobalFloatAtomicExch = 1;
  arch.hasSharedInt32Atomics = arch.hasSharedInt64Atomics = arch.hasSharedFloatAtomicExch = 1;
  arch.hasWarpVote = arch.hasWarpBallot = arch.hasWarpShuffle = 1;
  arch.hasFloatAtomicAdd = arch.hasDoubles = arch.hasThreadFenceSystem = arch.has3dGrid = 1;
  all.concurrentKernels = all.canMapHostMemory = 1;
  all.isLargeBar = runtime::Runtime::get().sharesAddresses();
  all.managedMemory = all.concurrentManagedAccess = 1;
  all.pageableMemoryAccess = runtime::Runtime::get().xnack() && runtime::Runtime::get().sharesAddresses();
}

int attributeOf(const hipDeviceProp_t& all, hipDeviceAttribute_t attribute) {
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
    default: fail(hipErrorInvalidValue);
  }
}

}  // namespace

hipDeviceProp_t propertiesOf(int device) {
  const runtime::GpuModel& model = contextFor(device).device().model();
  hipDeviceProp_t all{};
  setIdentity(all, model, device);
  setLimits(all, model);
  setFeatures(all);
  return all;
}

HIP_API hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  return call([&] {
    expect(properties != nullptr);
    *properties = propertiesOf(device);
  });
}

HIP_API hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  return call([&] {
    expect(value != nullptr);
    const hipDeviceProp_t all = propertiesOf(device);
    // These two answers are pointers, to registers that this device does not have.
    if (attribute == hipDeviceAttributeHdpMemFlushCntl || attribute == hipDeviceAttributeHdpRegFlushCntl) {
      std::memset(value, 0, sizeof(void*));
    } else {
      *value = attributeOf(all, attribute);
    }
  });
}

}  // namespace wavetank::hip
