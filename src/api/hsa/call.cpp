#include "api/hsa/call.h"

#include <fmt/core.h>

#include <new>

#include "runtime/findings.h"
#include "support/error.h"

namespace wavetank::hsa {
namespace {

struct Status {
  uint32_t code;
  const char* name;
  const char* text;
};

#define STATUS(name, meaning) \
  Status { name, #name, #name ": " meaning }
constexpr std::array kStatuses{
    STATUS(HSA_STATUS_SUCCESS, "The call succeeded."),
    STATUS(HSA_STATUS_INFO_BREAK, "A callback ended the traversal."),
    STATUS(HSA_STATUS_ERROR, "The call failed."),
    STATUS(HSA_STATUS_ERROR_INVALID_ARGUMENT, "An argument breaks the call's rules."),
    STATUS(HSA_STATUS_ERROR_INVALID_QUEUE_CREATION, "The agent has no such queues."),
    STATUS(HSA_STATUS_ERROR_INVALID_ALLOCATION, "That cannot be allocated."),
    STATUS(HSA_STATUS_ERROR_INVALID_AGENT, "There is no such agent."),
    STATUS(HSA_STATUS_ERROR_INVALID_REGION, "There is no such region."),
    STATUS(HSA_STATUS_ERROR_INVALID_SIGNAL, "There is no such signal."),
    STATUS(HSA_STATUS_ERROR_INVALID_QUEUE, "There is no such queue."),
    STATUS(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "Memory or another resource has run out."),
    STATUS(HSA_STATUS_ERROR_INVALID_PACKET_FORMAT, "A packet is malformed."),
    STATUS(HSA_STATUS_ERROR_RESOURCE_FREE, "A resource could not be released."),
    STATUS(HSA_STATUS_ERROR_NOT_INITIALIZED, "hsa_init has not been called."),
    STATUS(HSA_STATUS_ERROR_REFCOUNT_OVERFLOW, "hsa_init has been called too often."),
    STATUS(HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS, "The arguments do not fit together."),
    STATUS(HSA_STATUS_ERROR_INVALID_INDEX, "The index is out of range."),
    STATUS(HSA_STATUS_ERROR_INVALID_ISA, "There is no such instruction set."),
    STATUS(HSA_STATUS_ERROR_INVALID_ISA_NAME, "No instruction set has that name."),
    STATUS(HSA_STATUS_ERROR_INVALID_CODE_OBJECT, "That is no code object."),
    STATUS(HSA_STATUS_ERROR_INVALID_EXECUTABLE, "There is no such executable."),
    STATUS(HSA_STATUS_ERROR_FROZEN_EXECUTABLE, "The executable is frozen."),
    STATUS(HSA_STATUS_ERROR_INVALID_SYMBOL_NAME, "No symbol has that name."),
    STATUS(HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED, "The variable has a definition already."),
    STATUS(HSA_STATUS_ERROR_VARIABLE_UNDEFINED, "The variable has no definition."),
    STATUS(HSA_STATUS_ERROR_EXCEPTION, "A kernel raised an exception."),
    STATUS(HSA_STATUS_ERROR_INVALID_CODE_SYMBOL, "The code object has no such symbol."),
    STATUS(HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL, "The executable has no such symbol."),
    STATUS(HSA_STATUS_ERROR_INVALID_FILE, "The file cannot be read."),
    STATUS(HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER, "There is no such reader."),
    STATUS(HSA_STATUS_ERROR_INVALID_CACHE, "There is no such cache."),
    STATUS(HSA_STATUS_ERROR_INVALID_WAVEFRONT, "There is no such wavefront."),
    STATUS(HSA_STATUS_ERROR_INVALID_SIGNAL_GROUP, "There is no such group of signals."),
    STATUS(HSA_STATUS_ERROR_INVALID_RUNTIME_STATE, "The runtime is not being configured."),
    STATUS(HSA_STATUS_ERROR_FATAL, "The queue cannot go on."),
    STATUS(HSA_STATUS_ERROR_INVALID_MEMORY_POOL, "There is no such memory pool."),
    STATUS(HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION, "An address is beyond the agent's reach."),
    STATUS(HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION, "A kernel ran an illegal instruction."),
    STATUS(HSA_STATUS_ERROR_MEMORY_FAULT, "The agent touched memory that it may not."),
    STATUS(HSA_STATUS_CU_MASK_REDUCED, "Some compute units of the mask are not available."),
};
#undef STATUS

const Status* findStatus(uint32_t code) {
  const auto* found = std::ranges::find(kStatuses, code, &Status::code);
  return found != kStatuses.end() ? found : nullptr;
}

}  // namespace

const char* nameOfStatus(uint32_t status) {
  const Status* found = findStatus(status);
  return found ? found->name : nullptr;
}

const char* textOfStatus(uint32_t status) {
  const Status* found = findStatus(status);
  return found ? found->text : nullptr;
}

void reject(uint32_t status, std::string_view reason) {
  checks().invalidCall(nameOfStatus(status), reason,
                       "the call did nothing; correct its arguments, and test the code it returns");
  throw Failure(status);
}

void rejectLoudly(uint32_t status, std::string_view reason) {
  if (!checks().isOn()) printMessage(fmt::format("error: {}: {}", runningCall, reason));
  reject(status, reason);
}

void failUnsupported(std::string_view feature) {
  runtime::reportUnsupported(fmt::format("{}: wavetank does not support {}", runningCall, feature));
  throw Failure(HSA_STATUS_ERROR);
}

void failUnknownAttribute() { throw Failure(HSA_STATUS_ERROR_INVALID_ARGUMENT); }

hsa_status_t statusOf(const std::exception& error) {
  if (const auto* failure = dynamic_cast<const Failure*>(&error)) return failure->status;
  if (dynamic_cast<const std::bad_alloc*>(&error)) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  printMessage(fmt::format("error: {}: {}", runningCall, error.what()));
  return HSA_STATUS_ERROR;
}

}  // namespace wavetank::hsa
