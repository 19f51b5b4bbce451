// Entry points: what a kernel needs, and how many of its blocks fit the device.
#include <algorithm>

#include "api/hip/call.h"
#include "api/hip/context.h"
#include "api/hip/modules.h"
#include "api/hip/registry.h"

namespace wavetank::hip {
namespace {

hipFuncAttributes attributesOf(const runtime::Kernel& kernel) {
  constexpr int kPtxVersion = 30;  // it has no meaning for AMD, whose runtime says this
  const isa::Kernel& info = kernel.info();
  const uint32_t sharedBytes = info.descriptor.groupSegmentSize;
  return {.binaryVersion = static_cast<int>(gpu().major * 10 + gpu().minor),
          .cacheModeCA = 0,
          .constSizeBytes = 0,
          .localSizeBytes = info.descriptor.privateSegmentSize,
          .maxDynamicSharedSizeBytes =
              static_cast<int>(gpu().localBytes - std::min(sharedBytes, gpu().localBytes)),
          .maxThreadsPerBlock = static_cast<int>(kernel.maxGroupSize()),
          .numRegs = static_cast<int>(info.vgprCount),
          .preferredShmemCarveout = 0,
          .ptxVersion = kPtxVersion,
          .sharedSizeBytes = sharedBytes};
}

int attributeOf(const hipFuncAttributes& all, hipFunction_attribute attribute) {
  switch (attribute) {
    case HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return all.maxThreadsPerBlock;
    case HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return static_cast<int>(all.sharedSizeBytes);
    case HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: return static_cast<int>(all.constSizeBytes);
    case HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return static_cast<int>(all.localSizeBytes);
    case HIP_FUNC_ATTRIBUTE_NUM_REGS: return all.numRegs;
    case HIP_FUNC_ATTRIBUTE_PTX_VERSION: return all.ptxVersion;
    case HIP_FUNC_ATTRIBUTE_BINARY_VERSION: return all.binaryVersion;
    case HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA: return all.cacheModeCA;
    case HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: return all.maxDynamicSharedSizeBytes;
    case HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: return all.preferredShmemCarveout;
  }
  fail(hipErrorInvalidValue);
}

void activeBlocks(int* blocks, const runtime::Kernel& kernel, int blockSize, size_t sharedBytes) {
  expect(blocks && blockSize > 0);
  *blocks = static_cast<int>(runtime::groupsPerUnit(gpu(), kernel.info(), blockSize, sharedBytes));
}

// The largest block that can be launched, and the grid that fills the device with such blocks.
void bestBlockSize(int* gridSize, int* blockSize, const runtime::Kernel& kernel, size_t sharedBytes,
                   int limit) {
  expect(gridSize && blockSize);
  uint32_t size =
      std::min(kernel.maxGroupSize(), runtime::wavesPerUnit(gpu(), kernel.info()) * gpu().waveSize);
  if (limit > 0) size = std::min<uint32_t>(size, limit);
  *blockSize = static_cast<int>(size);
  *gridSize =
      static_cast<int>(gpu().computeUnits * runtime::groupsPerUnit(gpu(), kernel.info(), size, sharedBytes));
}

}  // namespace

HIP_API hipError_t hipFuncGetAttributes(hipFuncAttributes* attributes, const void* hostFunction) {
  return call([&] { required(attributes) = attributesOf(*anyKernel(hostFunction)); });
}

HIP_API hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute, hipFunction_t function) {
  return call([&] {
    expect(value != nullptr);
    expect(function != nullptr, since(6) ? hipErrorInvalidHandle : hipErrorInvalidValue);
    *value = attributeOf(attributesOf(*kernelFor(function)), attribute);
  });
}

// AMD's GPUs have none of these three settings. HIP 5 accepts any value for them.
HIP_API hipError_t hipFuncSetAttribute(const void* hostFunction, hipFuncAttribute attribute, int value) {
  return call([&] {
    if (!since(6)) return;
    const int room = attributesOf(*anyKernel(hostFunction)).maxDynamicSharedSizeBytes;
    expect(attribute >= 0 && attribute <= hipFuncAttributePreferredSharedMemoryCarveout + 1);
    if (attribute == hipFuncAttributeMaxDynamicSharedMemorySize) expect(value >= 0 && value <= room);
    if (attribute == hipFuncAttributePreferredSharedMemoryCarveout) expect(value >= -1 && value <= 100);
  });
}

HIP_API hipError_t hipFuncSetCacheConfig(const void* /*hostFunction*/, hipFuncCache_t /*config*/) {
  return call([] {});
}

HIP_API hipError_t hipFuncSetSharedMemConfig(const void* /*hostFunction*/, hipSharedMemConfig /*config*/) {
  return call([] {});
}

HIP_API hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* hostFunction,
                                                                int blockSize, size_t sharedBytes) {
  return call([&] { activeBlocks(blocks, *anyKernel(hostFunction), blockSize, sharedBytes); });
}

HIP_API hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                         const void* hostFunction,
                                                                         int blockSize, size_t sharedBytes,
                                                                         unsigned /*flags*/) {
  return call([&] { activeBlocks(blocks, *anyKernel(hostFunction), blockSize, sharedBytes); });
}

HIP_API hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t function,
                                                                      int blockSize, size_t sharedBytes) {
  return call([&] { activeBlocks(blocks, *kernelFor(function), blockSize, sharedBytes); });
}

HIP_API hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* blocks, hipFunction_t function, int blockSize, size_t sharedBytes, unsigned /*flags*/) {
  return call([&] { activeBlocks(blocks, *kernelFor(function), blockSize, sharedBytes); });
}

HIP_API hipError_t hipOccupancyMaxPotentialBlockSize(int* gridSize, int* blockSize, const void* hostFunction,
                                                     size_t sharedBytes, int limit) {
  return call([&] { bestBlockSize(gridSize, blockSize, *anyKernel(hostFunction), sharedBytes, limit); });
}

HIP_API hipError_t hipModuleOccupancyMaxPotentialBlockSize(int* gridSize, int* blockSize,
                                                           hipFunction_t function, size_t sharedBytes,
                                                           int limit) {
  return call([&] { bestBlockSize(gridSize, blockSize, *kernelFor(function), sharedBytes, limit); });
}

HIP_API hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int* gridSize, int* blockSize,
                                                                    hipFunction_t function,
                                                                    size_t sharedBytes, int limit,
                                                                    unsigned /*flags*/) {
  return call([&] { bestBlockSize(gridSize, blockSize, *kernelFor(function), sharedBytes, limit); });
}

HIP_API hipError_t hipOccupancyAvailableDynamicSMemPerBlock(size_t* sharedBytes, const void* hostFunction,
                                                            int blocks, int blockSize) {
  return call([&] {
    expect(sharedBytes && blocks > 0 && blockSize > 0);
    const uint32_t each = gpu().localBytes / blocks;
    *sharedBytes = each - std::min(each, anyKernel(hostFunction)->info().descriptor.groupSegmentSize);
  });
}

HIP_API const char* hipKernelNameRef(hipFunction_t function) {
  const char* name = nullptr;
  call([&] { name = kernelFor(function)->info().name.c_str(); });
  return name;
}

HIP_API const char* hipKernelNameRefByPtr(const void* hostFunction, hipStream_t /*stream*/) {
  const char* name = nullptr;
  call([&] { name = registeredKernel(hostFunction)->info().name.c_str(); });
  return name;
}

}  // namespace wavetank::hip
