#include "api/hip/call.h"

#include <algorithm>
#include <array>
#include <new>
#include <string>

#include "runtime/findings.h"
#include "support/error.h"

namespace wavetank::hip {
namespace {

struct Failure : std::exception {
  Failure(hipError_t code, bool explained) : status(code), isExplained(explained) {}
  hipError_t status;
  bool isExplained;
};

// Codes that tell of the device's state, and that correct programs provoke.
bool blamesArguments(hipError_t status) {
  constexpr std::array kBlameless{hipErrorNotReady,
                                  hipErrorOutOfMemory,
                                  hipErrorNotSupported,
                                  hipErrorUnsupportedLimit,
                                  hipErrorNoDevice,
                                  hipErrorContextAlreadyInUse,
                                  hipErrorPeerAccessAlreadyEnabled,
                                  hipErrorGraphExecUpdateFailure};
  return std::ranges::find(kBlameless, status) == kBlameless.end();
}

std::string_view usualReason(hipError_t status) {
  switch (status) {
    case hipErrorInvalidValue: return "an argument is null or out of range";
    case hipErrorInvalidHandle:
    case hipErrorContextIsDestroyed:
      return "a handle was never created, was destroyed, or is not usable here";
    case hipErrorInvalidDevice: return "there is no such device, or it is the wrong one for this call";
    case hipErrorInvalidConfiguration: return "the grid or the block is too large";
    case hipErrorInvalidPitchValue: return "a pitch is less than the width of a row";
    case hipErrorInvalidSymbol: return "that is not a __device__ or __constant__ variable";
    case hipErrorInvalidDeviceFunction: return "that is not a __global__ function";
    case hipErrorInvalidDevicePointer: return "the pointer is in no allocation";
    case hipErrorNotFound: return "there is nothing of that name";
    case hipErrorFileNotFound: return "the file cannot be opened";
    case hipErrorHostMemoryAlreadyRegistered: return "some of the range is registered already";
    case hipErrorStreamCaptureUnsupported:
    case hipErrorStreamCaptureImplicit: return "this is not allowed while a stream is being captured";
    default: return "AMD's runtime refuses the call";
  }
}

void reportInvalidCall(hipError_t status, std::string_view reason, std::string_view hint = {}) {
  if (!blamesArguments(status)) return;
  checks().invalidCall(
      nameOf(status), reason,
      hint.empty() ? "the call did nothing; correct its arguments, and test the code it returns" : hint);
}

void printFailure(std::string_view why) {
  printMessage(std::string("error: ").append(thisThread.call).append(": ").append(why));
}

}  // namespace

const char* nameOf(hipError_t status) {
  switch (status) {
#define STATUS(name, value, description) \
  case name: return #name;
#include "api/hip/errors.def"
#undef STATUS
  }
  return nullptr;
}

void fail(hipError_t status) { throw Failure(status, false); }

void failSilently(hipError_t status) { throw Failure(status, true); }

void reject(hipError_t status, std::string_view reason, std::string_view hint) {
  reportInvalidCall(status, reason, hint);
  failSilently(status);
}

void rejectNull() {
  checks().nullArgument(nameOf(hipErrorInvalidValue));
  failSilently(hipErrorInvalidValue);
}

void fail(hipError_t status, std::string_view why) {
  if (!checks().isOn() || !blamesArguments(status)) printFailure(why);
  reject(status, why);
}

void failUnsupported(std::string_view feature) {
  runtime::reportUnsupported(
      std::string(thisThread.call).append(": wavetank does not support ").append(feature));
  fail(hipErrorNotSupported);
}

void noteFailure(hipError_t status) { reportInvalidCall(status, usualReason(status)); }

hipError_t statusOf(const std::exception& error) {
  if (const auto* failure = dynamic_cast<const Failure*>(&error)) {
    if (!failure->isExplained) noteFailure(failure->status);
    return failure->status;
  }
  if (dynamic_cast<const std::bad_alloc*>(&error)) return hipErrorOutOfMemory;
  printFailure(error.what());
  return hipErrorUnknown;
}

}  // namespace wavetank::hip
