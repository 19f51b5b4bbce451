// Entry points: the last error, and the names of errors.
#include <utility>

#include "api/hip/call.h"

namespace wavetank::hip {
namespace {

// Null if there is no such error.
const char* nameOf(hipError_t status) {
  switch (status) {
#define STATUS(name, value) \
  case name: return #name;
#include "api/hip/errors.def"
#undef STATUS
  }
  return nullptr;
}

hipError_t getName(hipError_t status, const char** name) {
  required(name) = nameOf(status);
  return *name ? hipSuccess : hipErrorInvalidValue;
}

}  // namespace

HIP_API hipError_t hipGetLastError() { return std::exchange(thisThread.lastError, hipSuccess); }

HIP_API hipError_t hipPeekAtLastError() { return thisThread.lastError; }

HIP_API const char* hipGetErrorName(hipError_t status) {
  return nameOf(nameOf(status) ? status : hipErrorUnknown);
}

// HIP 5.2 describes an error by its name.
HIP_API const char* hipGetErrorString(hipError_t status) { return hipGetErrorName(status); }

HIP_API hipError_t hipDrvGetErrorName(hipError_t status, const char** name) {
  return call([&] { return getName(status, name); });
}

HIP_API hipError_t hipDrvGetErrorString(hipError_t status, const char** description) {
  return call([&] { return getName(status, description); });
}

}  // namespace wavetank::hip
