// With one device, a context only says which objects may be used together.
#pragma once

#include <vector>

#include "api/opencl/object.h"

namespace wavetank::opencl {

struct Context : ObjectOf<Context, cl_context> {
  static constexpr ObjectType kType{"a context", CL_INVALID_CONTEXT};

  std::vector<cl_context_properties> properties;
};
using ContextRef = std::shared_ptr<Context>;

inline void expectSameContext(const ContextRef& one, const ContextRef& other) {
  expect(one == other, CL_INVALID_CONTEXT, "its objects belong to different contexts");
}

template <class Function>
void expectCallback(Function* function, const void* data) {
  expect(function || !data, CL_INVALID_VALUE, "there is data for a callback, but no callback");
}

}  // namespace wavetank::opencl
