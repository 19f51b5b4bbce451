// Entry points: what a loader needs of a driver.
#include <string_view>

#include "api/opencl/object.h"
#include "api/opencl/platform.h"

namespace wavetank::opencl {

const cl_icd_dispatch& dispatchTable() {
  static const cl_icd_dispatch table = [] {
    cl_icd_dispatch entries{};
#define CALL(name, node) entries.name = ::name;
#define MISSING(name, node, feature) CALL(name, node)
#include "api/opencl/exports.def"
    return entries;
  }();
  return table;
}

CL_API void* clGetExtensionFunctionAddress(const char* name) {
  const std::string_view wanted = name ? name : "";
  if (wanted == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(::clGetPlatformIDs);
  // It is no extension, but loaders look for it here.
  return wanted == "clGetPlatformInfo" ? reinterpret_cast<void*>(::clGetPlatformInfo) : nullptr;
}

CL_API void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return platform == thePlatform() ? clGetExtensionFunctionAddress(name) : nullptr;
}

}  // namespace wavetank::opencl
