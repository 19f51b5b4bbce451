// Entry points: contexts.
#include "api/opencl/context.h"

#include <set>

#include "api/opencl/answer.h"
#include "api/opencl/platform.h"

namespace wavetank::opencl {
namespace {

using ErrorCallback = void(const char*, const void*, size_t, void*);

ContextRef makeContext(const cl_context_properties* properties) {
  auto context = std::make_shared<Context>();
  if (!properties) return context;
  std::set<cl_context_properties> seen;
  const cl_context_properties* pair = properties;
  for (; pair[0] != 0; pair += 2) {
    expect(seen.insert(pair[0]).second, CL_INVALID_PROPERTY, "a property is given twice");
    if (pair[0] == CL_CONTEXT_PLATFORM) {
      expect(reinterpret_cast<cl_platform_id>(pair[1]) == thePlatform(), CL_INVALID_PLATFORM,
             "a handle is not that of a platform");
    } else {
      expect(pair[0] == CL_CONTEXT_INTEROP_USER_SYNC, CL_INVALID_PROPERTY, "there is no such property");
    }
  }
  context->properties.assign(properties, pair + 1);
  return context;
}

}  // namespace

CL_API cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                                  const cl_device_id* devices, ErrorCallback* notify, void* data,
                                  cl_int* status) {
  return create(status, [&] {
    expectCallback(notify, data);
    expect(count != 0, CL_INVALID_VALUE, "a context needs a device");
    expectDevices(count, devices);
    return makeContext(properties)->publish();
  });
}

CL_API cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type type,
                                          ErrorCallback* notify, void* data, cl_int* status) {
  return create(status, [&] {
    expectCallback(notify, data);
    const ContextRef context = makeContext(properties);
    expectDeviceType(type);
    return context->publish();
  });
}

CL_API cl_int clRetainContext(cl_context context) {
  return call([&] { Context::from(context)->retain(); });
}

CL_API cl_int clReleaseContext(cl_context context) {
  return call([&] { Context::toRelease(context)->release(); }, givingUp());
}

CL_API cl_int clGetContextInfo(cl_context handle, cl_context_info name, size_t room, void* value,
                               size_t* size) {
  return call([&] {
    const ContextRef context = Context::from(handle);
    const Answer answer{room, value, size};
    switch (name) {
      case CL_CONTEXT_REFERENCE_COUNT: return answer.value<cl_uint>(context->references());
      case CL_CONTEXT_NUM_DEVICES: return answer.value<cl_uint>(1);
      case CL_CONTEXT_DEVICES: return answer.value<cl_device_id>(theDevice());
      case CL_CONTEXT_PROPERTIES: return answer.list<cl_context_properties>(context->properties);
      default: Answer::unknown();
    }
  });
}

}  // namespace wavetank::opencl
