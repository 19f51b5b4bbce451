#include "api/hip/older.h"

#include <algorithm>

#include "api/hip/call.h"

namespace wavetank::hip {
namespace {

template <class Old, class New>
auto& as(New* pointer) {
  return required(reinterpret_cast<std::conditional_t<std::is_const_v<New>, const Old, Old>*>(pointer));
}

void copyLimits(hip5::hipDeviceProp_t& old, const hipDeviceProp_tR0600& all) {
  std::ranges::copy(all.name, old.name);
  old.totalGlobalMem = all.totalGlobalMem;
  old.sharedMemPerBlock = all.sharedMemPerBlock;
  old.regsPerBlock = all.regsPerBlock;
  old.warpSize = all.warpSize;
  old.maxThreadsPerBlock = all.maxThreadsPerBlock;
  std::ranges::copy(all.maxThreadsDim, old.maxThreadsDim);
  std::ranges::copy(all.maxGridSize, old.maxGridSize);
  old.clockRate = all.clockRate;
  old.memoryClockRate = all.memoryClockRate;
  old.memoryBusWidth = all.memoryBusWidth;
  old.totalConstMem = all.totalConstMem;
  old.major = all.major;
  old.minor = all.minor;
  old.multiProcessorCount = all.multiProcessorCount;
  old.l2CacheSize = all.l2CacheSize;
  old.maxThreadsPerMultiProcessor = all.maxThreadsPerMultiProcessor;
  old.computeMode = all.computeMode;
  old.clockInstructionRate = all.clockInstructionRate;
  old.arch = all.arch;
  old.concurrentKernels = all.concurrentKernels;
  old.pciDomainID = all.pciDomainID;
  old.pciBusID = all.pciBusID;
  old.pciDeviceID = all.pciDeviceID;
  old.maxSharedMemoryPerMultiProcessor = all.maxSharedMemoryPerMultiProcessor;
  old.isMultiGpuBoard = all.isMultiGpuBoard;
  old.canMapHostMemory = all.canMapHostMemory;
}

void copyFeatures(hip5::hipDeviceProp_t& old, const hipDeviceProp_tR0600& all) {
  std::ranges::copy(all.gcnArchName, old.gcnArchName);
  old.integrated = all.integrated;
  old.cooperativeLaunch = all.cooperativeLaunch;
  old.cooperativeMultiDeviceLaunch = all.cooperativeMultiDeviceLaunch;
  old.maxTexture1DLinear = all.maxTexture1DLinear;
  old.maxTexture1D = all.maxTexture1D;
  std::ranges::copy(all.maxTexture2D, old.maxTexture2D);
  std::ranges::copy(all.maxTexture3D, old.maxTexture3D);
  old.hdpMemFlushCntl = all.hdpMemFlushCntl;
  old.hdpRegFlushCntl = all.hdpRegFlushCntl;
  old.memPitch = all.memPitch;
  old.textureAlignment = all.textureAlignment;
  old.texturePitchAlignment = all.texturePitchAlignment;
  old.kernelExecTimeoutEnabled = all.kernelExecTimeoutEnabled;
  old.ECCEnabled = all.ECCEnabled;
  old.tccDriver = all.tccDriver;
  old.cooperativeMultiDeviceUnmatchedFunc = all.cooperativeMultiDeviceUnmatchedFunc;
  old.cooperativeMultiDeviceUnmatchedGridDim = all.cooperativeMultiDeviceUnmatchedGridDim;
  old.cooperativeMultiDeviceUnmatchedBlockDim = all.cooperativeMultiDeviceUnmatchedBlockDim;
  old.cooperativeMultiDeviceUnmatchedSharedMem = all.cooperativeMultiDeviceUnmatchedSharedMem;
  old.isLargeBar = all.isLargeBar;
  old.asicRevision = all.asicRevision;
  old.managedMemory = all.managedMemory;
  old.directManagedMemAccessFromHost = all.directManagedMemAccessFromHost;
  old.concurrentManagedAccess = all.concurrentManagedAccess;
  old.pageableMemoryAccess = all.pageableMemoryAccess;
  old.pageableMemoryAccessUsesHostPageTables = all.pageableMemoryAccessUsesHostPageTables;
}

}  // namespace

hipMemoryType fromProgram(hipMemoryType type) {
  if (since(6)) return type;
  switch (static_cast<hip5::hipMemoryType>(type)) {
    case hip5::hipMemoryTypeHost: return hipMemoryTypeHost;
    case hip5::hipMemoryTypeDevice: return hipMemoryTypeDevice;
    case hip5::hipMemoryTypeArray: return hipMemoryTypeArray;
    case hip5::hipMemoryTypeUnified: return hipMemoryTypeUnified;
  }
  return hipMemoryTypeUnregistered;
}

// HIP 5 calls managed memory the host's.
hipMemoryType forProgram(hipMemoryType type) {
  if (since(6)) return type;
  return static_cast<hipMemoryType>(type == hipMemoryTypeDevice ? hip5::hipMemoryTypeDevice
                                                                : hip5::hipMemoryTypeHost);
}

HIP_MEMCPY3D fromProgram(const HIP_MEMCPY3D* copy) {
  if (since(6)) return required(copy);
  const auto& old = as<hip5::HIP_MEMCPY3D>(copy);
  const auto typeOf = [](hip5::hipMemoryType type) { return fromProgram(static_cast<hipMemoryType>(type)); };
  return {old.srcXInBytes,  old.srcY,      old.srcZ,     old.srcLOD,   typeOf(old.srcMemoryType),
          old.srcHost,      old.srcDevice, old.srcArray, old.srcPitch, old.srcHeight,
          old.dstXInBytes,  old.dstY,      old.dstZ,     old.dstLOD,   typeOf(old.dstMemoryType),
          old.dstHost,      old.dstDevice, old.dstArray, old.dstPitch, old.dstHeight,
          old.WidthInBytes, old.Height,    old.Depth};
}

hipMemAllocationProp fromProgram(const hipMemAllocationProp* properties) {
  if (since(6)) return required(properties);
  const auto& old = as<hip5::hipMemAllocationProp>(properties);
  return {old.type,
          old.requestedHandleType,
          old.location,
          old.win32HandleMetaData,
          {old.compressionType, 0, old.usage}};
}

void giveToProgram(hipMemAllocationProp* to, const hipMemAllocationProp& properties) {
  const auto& [type, handleType, location, metadata, flags] = properties;
  if (since(6)) {
    required(to) = properties;
  } else {
    as<hip5::hipMemAllocationProp>(to) = {flags.compressionType, location, handleType, type,
                                          flags.usage,           metadata};
  }
}

hipMemsetParams fromDriverCall(const hipMemsetParams* params) {
  if (since(7)) return required(params);
  const auto& old = as<hip6::HIP_MEMSET_NODE_PARAMS>(params);
  return {old.dst, old.elementSize, old.height, old.pitch, old.value, old.width};
}

hip5::hipDeviceProp_t inOldLayout(const hipDeviceProp_tR0600& properties) {
  hip5::hipDeviceProp_t old{};
  copyLimits(old, properties);
  copyFeatures(old, properties);
  return old;
}

}  // namespace wavetank::hip
