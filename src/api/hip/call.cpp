#include "api/hip/call.h"

#include <new>
#include <string>

#include "runtime/findings.h"
#include "support/error.h"

namespace wavetank::hip {
namespace {

struct Failure : std::exception {
  explicit Failure(hipError_t code) : status(code) {}
  hipError_t status;
};

void printFailure(std::string_view why) {
  printMessage(std::string("error: ").append(thisThread.call).append(": ").append(why));
}

}  // namespace

void fail(hipError_t status) { throw Failure(status); }

void fail(hipError_t status, std::string_view why) {
  printFailure(why);
  fail(status);
}

void failUnsupported(std::string_view feature) {
  runtime::reportUnsupported(
      std::string(thisThread.call).append(": wavetank does not support ").append(feature));
  fail(hipErrorNotSupported);
}

hipError_t statusOf(const std::exception& error) {
  if (const auto* failure = dynamic_cast<const Failure*>(&error)) return failure->status;
  if (dynamic_cast<const std::bad_alloc*>(&error)) return hipErrorOutOfMemory;
  printFailure(error.what());
  return hipErrorUnknown;
}

}  // namespace wavetank::hip
