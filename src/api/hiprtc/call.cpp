#include "api/hiprtc/call.h"

#include <array>

#include "api/hiprtc/release.h"
#include "clc/finding.h"
#include "runtime/runtime.h"
#include "support/error.h"
#include "support/sanitizer.h"

namespace wavetank::hiprtc {
namespace {

struct Refusal : std::exception {
  explicit Refusal(Result code) : result(code) {}
  Result result;
};

}  // namespace

Result call(const std::function<void()>& body) {
  const HiddenFromSanitizer hidden;
  try {
    body();
    return Result::Success;
  } catch (const Refusal& refusal) {
    return refusal.result;
  } catch (const std::bad_alloc&) {
    return Result::OutOfMemory;
  } catch (const std::exception& error) {
    printMessage(std::string("error: hiprtc: ") + error.what());
    return Result::InternalError;
  }
}

void expect(bool holds, Result otherwise) {
  if (!holds) throw Refusal(otherwise);
}

clc::hip::Target currentTarget() {
  const runtime::Runtime& runtime = runtime::Runtime::get();
  return {release(), runtime::targetId(runtime.gpu(), runtime.xnack())};
}

const Options& currentOptions() { return runtime::Runtime::get().options(); }

void announce(const clc::Result& result) {
  if (result.incident) clc::reportIncident(*result.incident);
  if (result.status == clc::Status::NoCompiler) printText(result.log);
}

HIPRTC_API const char* hiprtcGetErrorString(Result result) {
  constexpr std::array kNames = {"HIPRTC_SUCCESS",
                                 "HIPRTC_ERROR_OUT_OF_MEMORY",
                                 "HIPRTC_ERROR_PROGRAM_CREATION_FAILURE",
                                 "HIPRTC_ERROR_INVALID_INPUT",
                                 "HIPRTC_ERROR_INVALID_PROGRAM",
                                 "HIPRTC_ERROR_INVALID_OPTION",
                                 "HIPRTC_ERROR_COMPILATION",
                                 "HIPRTC_ERROR_BUILTIN_OPERATION_FAILURE",
                                 "HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION",
                                 "HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION",
                                 "HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID",
                                 "HIPRTC_ERROR_INTERNAL_ERROR"};
  if (result == Result::Linking) return "HIPRTC_ERROR_LINKING";
  const auto index = static_cast<size_t>(result);
  return index < kNames.size() ? kNames[index] : "Invalid HIPRTC error code";
}

// AMD's says 9.0 in every release.
HIPRTC_API Result hiprtcVersion(int* major, int* minor) {
  return call([&] {
    required(minor) = 0;
    required(major) = 9;
  });
}

}  // namespace wavetank::hiprtc
