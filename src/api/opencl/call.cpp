#include "api/opencl/call.h"

#include <fmt/core.h>

#include <new>

#include "runtime/findings.h"
#include "support/error.h"

namespace wavetank::opencl {
namespace {

struct Failure : std::exception {
  explicit Failure(cl_int code) : status(code) {}
  cl_int status;
};

// Of the codes that blame the arguments.
const char* nameOf(cl_int status) {
#define STATUS(name) \
  case name: return #name
  switch (status) {
    STATUS(CL_INVALID_ARG_INDEX);
    STATUS(CL_INVALID_ARG_SIZE);
    STATUS(CL_INVALID_ARG_VALUE);
    STATUS(CL_INVALID_BINARY);
    STATUS(CL_INVALID_BUFFER_SIZE);
    STATUS(CL_INVALID_BUILD_OPTIONS);
    STATUS(CL_INVALID_COMMAND_QUEUE);
    STATUS(CL_INVALID_COMPILER_OPTIONS);
    STATUS(CL_INVALID_CONTEXT);
    STATUS(CL_INVALID_DEVICE);
    STATUS(CL_INVALID_DEVICE_TYPE);
    STATUS(CL_INVALID_EVENT);
    STATUS(CL_INVALID_EVENT_WAIT_LIST);
    STATUS(CL_INVALID_GLOBAL_OFFSET);
    STATUS(CL_INVALID_GLOBAL_WORK_SIZE);
    STATUS(CL_INVALID_HOST_PTR);
    STATUS(CL_INVALID_KERNEL);
    STATUS(CL_INVALID_KERNEL_ARGS);
    STATUS(CL_INVALID_KERNEL_NAME);
    STATUS(CL_INVALID_LINKER_OPTIONS);
    STATUS(CL_INVALID_MEM_OBJECT);
    STATUS(CL_INVALID_OPERATION);
    STATUS(CL_INVALID_PLATFORM);
    STATUS(CL_INVALID_PROGRAM);
    STATUS(CL_INVALID_PROGRAM_EXECUTABLE);
    STATUS(CL_INVALID_PROPERTY);
    STATUS(CL_INVALID_SAMPLER);
    STATUS(CL_INVALID_VALUE);
    STATUS(CL_INVALID_WORK_DIMENSION);
    STATUS(CL_INVALID_WORK_GROUP_SIZE);
    STATUS(CL_INVALID_WORK_ITEM_SIZE);
    STATUS(CL_MEM_COPY_OVERLAP);
    STATUS(CL_MISALIGNED_SUB_BUFFER_OFFSET);
    STATUS(CL_OUT_OF_RESOURCES);
    default: return "an error";
  }
#undef STATUS
}

}  // namespace

void failSilently(cl_int status) { throw Failure(status); }

void reject(cl_int status, std::string_view reason) {
  checks().invalidCall(nameOf(status), reason,
                       "the call did nothing; correct its arguments, and test the code it returns");
  failSilently(status);
}

void failUnsupported(std::string_view feature) {
  runtime::reportUnsupported(fmt::format("{}: wavetank does not support {}", runningCall, feature));
  failSilently(CL_INVALID_OPERATION);
}

cl_int statusOf(const std::exception& error) {
  if (const auto* failure = dynamic_cast<const Failure*>(&error)) return failure->status;
  if (dynamic_cast<const std::bad_alloc*>(&error)) return CL_OUT_OF_HOST_MEMORY;
  printMessage(fmt::format("error: {}: {}", runningCall, error.what()));
  return CL_OUT_OF_RESOURCES;
}

}  // namespace wavetank::opencl
