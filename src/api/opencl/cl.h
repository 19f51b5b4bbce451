// Khronos's declarations. Those of later versions are needed for the loader's table, and so as to refuse
// them.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS

#pragma GCC visibility push(default)
#include <CL/cl_icd.h>
#pragma GCC visibility pop

// Each entry point also needs a row in exports.def.
#define CL_API extern "C" [[gnu::visibility("default")]]
