// Entry points: finding the platform and the device.
#include "api/opencl/platform.h"

#include <mutex>
#include <span>

#include "api/opencl/answer.h"
#include "api/opencl/object.h"
#include "runtime/runtime.h"
#include "support/error.h"

namespace wavetank::opencl {
namespace {

// Neither is ever released, so each is no more than what a loader reads.
struct Roots {
  const cl_icd_dispatch* platform = &dispatchTable();
  const cl_icd_dispatch* device = &dispatchTable();
};

// Null is left to the implementation, and means the only one.
void expectPlatform(cl_platform_id platform) {
  expect(!platform || platform == thePlatform(), CL_INVALID_PLATFORM, "a handle is not that of a platform");
}

template <class Handle>
void listOne(Handle only, cl_uint room, Handle* list, cl_uint* count) {
  expect(list ? room != 0 : count != nullptr, CL_INVALID_VALUE, "there is no room for the answer");
  if (list) *list = only;
  if (count) *count = 1;
}

}  // namespace

cl_platform_id thePlatform() { return reinterpret_cast<cl_platform_id>(&global<Roots>().platform); }

cl_device_id theDevice() { return reinterpret_cast<cl_device_id>(&global<Roots>().device); }

void expectDevice(cl_device_id device) {
  expect(device == theDevice(), CL_INVALID_DEVICE, "a handle is not that of a device");
}

void expectDevices(cl_uint count, const cl_device_id* devices) {
  expect((count == 0) == (devices == nullptr), CL_INVALID_VALUE,
         "the list of devices and its length disagree");
  for (cl_device_id device : std::span(devices, count)) expectDevice(device);
}

void expectDeviceType(cl_device_type type) {
  constexpr cl_device_type kOurs = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_GPU;
  constexpr cl_device_type kKnown =
      kOurs | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  expect((type & kKnown) != 0, CL_INVALID_DEVICE_TYPE, "there is no such type of device");
  const uint32_t visible = runtime::Runtime::get().deviceCount();
  if ((type & kOurs) == 0 || visible == 0) failSilently(CL_DEVICE_NOT_FOUND);
  static std::once_flag warned;
  if (visible > 1)
    std::call_once(warned, printMessage, "warning: OpenCL is shown only the first of the GPUs");
}

CL_API cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  return call([&] { listOne(thePlatform(), room, platforms, count); });
}

CL_API cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room, void* value,
                                size_t* size) {
  return call([&] {
    expectPlatform(platform);
    const Answer answer{room, value, size};
    switch (name) {
      case CL_PLATFORM_PROFILE: return answer.text("FULL_PROFILE");
      case CL_PLATFORM_VERSION: return answer.text(kVersion);
      // Programs choose their code for AMD's GPUs by these.
      case CL_PLATFORM_NAME: return answer.text("AMD Accelerated Parallel Processing");
      case CL_PLATFORM_VENDOR: return answer.text(kVendor);
      case CL_PLATFORM_ICD_SUFFIX_KHR: return answer.text("AMD");
      case CL_PLATFORM_EXTENSIONS: return answer.text("cl_khr_icd");
      default: Answer::unknown();
    }
  });
}

CL_API cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                             cl_device_id* devices, cl_uint* count) {
  return call([&] {
    expectPlatform(platform);
    if (count) *count = 0;
    expectDeviceType(type);
    listOne(theDevice(), room, devices, count);
  });
}

CL_API cl_int clRetainDevice(cl_device_id device) {
  return call([&] { expectDevice(device); });
}

CL_API cl_int clReleaseDevice(cl_device_id device) {
  return call([&] { expectDevice(device); }, givingUp());
}

CL_API cl_int clCreateSubDevices(cl_device_id device, const cl_device_partition_property* /*properties*/,
                                 cl_uint /*room*/, cl_device_id* /*devices*/, cl_uint* /*count*/) {
  return call([&] {
    expectDevice(device);
    reject(CL_INVALID_VALUE, "a GPU cannot be partitioned");
  });
}

// The compiler's processes end with each build, so these two have nothing to unload.
CL_API cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return call(
      [&] { expect(platform == thePlatform(), CL_INVALID_PLATFORM, "a handle is not that of a platform"); },
      givingUp());
}

CL_API cl_int clUnloadCompiler() { return CL_SUCCESS; }

}  // namespace wavetank::opencl
