// The entry points that wavetank lacks. Each names itself and fails. They ignore their arguments, which
// the calling convention allows, so they need not declare them.
#include <mutex>
#include <string>
#include <string_view>

#include "api/hip/call.h"
#include "support/error.h"

namespace wavetank::hip {
namespace {

hipError_t refuse(const char* name, std::string_view feature) {
  return call([&] { failUnsupported(feature); }, name);
}

hipError_t refuseAsAmdDoes(const char* name, std::once_flag& warned) {
  std::call_once(warned, [&] {
    printMessage(std::string("warning: ") + name + " fails, as it does with AMD's runtime, which lacks it");
  });
  return call([] { return hipErrorNotSupported; }, name);
}

}  // namespace

#define ABIS(first, last)
#define CALL(name, node)
#define MISSING(name, node, feature) \
  HIP_API hipError_t name() { return refuse(#name, feature); }
#define MISSING_AS(name, node, feature, type, result) \
  HIP_API type name() {                               \
    refuse(#name, feature);                           \
    return result;                                    \
  }
#define MISSING_CXX(symbol, node, feature, name) \
  HIP_API hipError_t symbol() { return refuse(#name, feature); }
#define REFUSED(name, node)                \
  HIP_API hipError_t name() {              \
    static std::once_flag warned;          \
    return refuseAsAmdDoes(#name, warned); \
  }
#include "api/hip/exports.def"

}  // namespace wavetank::hip
