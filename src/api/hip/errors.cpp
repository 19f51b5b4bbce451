// Entry points: the last error, and the names of errors.
#include <utility>

#include "api/hip/call.h"

namespace wavetank::hip {
namespace {

// HIP 5.2 describes an error by its name.
const char* descriptionOf(hipError_t status) {
  switch (status) {
#define STATUS(name, value, description) \
  case name: return since(6) ? (description) : #name;
#include "api/hip/errors.def"
#undef STATUS
  }
  return nullptr;
}

hipError_t give(const char** result, const char* text) {
  required(result) = text;
  return text ? hipSuccess : hipErrorInvalidValue;
}

}  // namespace

HIP_API hipError_t hipGetLastError() {
  thisThread.lastResult = hipSuccess;
  return std::exchange(thisThread.lastError, hipSuccess);
}

HIP_API hipError_t hipExtGetLastError() {
  const hipError_t result = thisThread.lastResult;
  remember(thisThread, hipSuccess);
  return result;
}

HIP_API hipError_t hipPeekAtLastError() { return thisThread.lastError; }

HIP_API const char* hipGetErrorName(hipError_t status) {
  return nameOf(nameOf(status) ? status : hipErrorUnknown);
}

HIP_API const char* hipGetErrorString(hipError_t status) {
  return descriptionOf(nameOf(status) ? status : hipErrorUnknown);
}

HIP_API hipError_t hipDrvGetErrorName(hipError_t status, const char** name) {
  return call([&] { return give(name, nameOf(status)); });
}

HIP_API hipError_t hipDrvGetErrorString(hipError_t status, const char** description) {
  return call([&] { return give(description, descriptionOf(status)); });
}

}  // namespace wavetank::hip
