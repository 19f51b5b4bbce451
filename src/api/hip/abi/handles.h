// Handles, error codes and callbacks.
#pragma once

#include <cstddef>
#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming)

using hipDevice_t = int;
using hipDeviceptr_t = void*;
using hipCtx_t = struct ihipCtx_t*;
using hipStream_t = struct ihipStream_t*;
using hipEvent_t = struct ihipEvent_t*;
using hipModule_t = struct ihipModule_t*;
using hipFunction_t = struct ihipModuleSymbol_t*;
using hipMemPool_t = struct ihipMemPoolHandle_t*;
using hipGraph_t = struct ihipGraph*;
using hipGraphNode_t = struct hipGraphNode*;
using hipGraphExec_t = struct hipGraphExec*;
using hipUserObject_t = struct hipUserObject*;
using hipLibrary_t = struct ihipLibrary_t*;
using hipKernel_t = struct ihipKernel_t*;
using hipMemGenericAllocationHandle_t = struct ihipMemGenericAllocationHandle*;
using hipTextureObject_t = struct __hip_texture*;
struct hipArray;
struct hipMipmappedArray;

enum hipError_t : int {
#define STATUS(name, value, description) name = (value),
#include "api/hip/errors.def"
#undef STATUS
};

using hipStreamCallback_t = void (*)(hipStream_t stream, hipError_t status, void* userData);
using hipHostFn_t = void (*)(void* userData);

// NOLINTEND(readability-identifier-naming)
