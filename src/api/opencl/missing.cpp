// The entry points that wavetank lacks. Each names itself and fails. Where each wants its code is read off
// its declaration by a template, whose instance the dynamic linker then binds to the call's name.
#include <tuple>

#include "api/opencl/call.h"

namespace wavetank::opencl {
namespace {

struct Lack {
  const char* call;
  const char* feature;
};

template <const Lack& What, class Result, class... Arguments>
Result refuse(Arguments... arguments) {
  const cl_int code = call([] { failUnsupported(What.feature); }, What.call);
  auto last = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
  if constexpr (std::is_same_v<decltype(last), cl_int*>) {
    if (last) *last = code;
  }
  if constexpr (std::is_same_v<Result, cl_int>) {
    return code;
  } else {
    return Result();
  }
}

}  // namespace

#define CALL(name, node)
#define MISSING(name, node, feature)                                                       \
  constexpr Lack name##Lack{#name, feature};                                               \
  extern "C" decltype(cl_icd_dispatch::name) name##Choose() { return refuse<name##Lack>; } \
  CL_API [[gnu::ifunc(#name "Choose")]] std::remove_pointer_t<decltype(cl_icd_dispatch::name)> name;
#include "api/opencl/exports.def"

}  // namespace wavetank::opencl
