// A context with a queue, and short forms of the calls that every test makes. They throw if one fails.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <fstream>
#include <functional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace wavetank::test {

using Ints = std::vector<int>;

inline void ok(cl_int status, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  if (status != CL_SUCCESS)
    throw std::runtime_error(std::string(file) + ":" + std::to_string(line) + ": " + std::to_string(status));
}

inline std::string sourceOf(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(SOURCES "/" + name).rdbuf();
  return text.str();
}

struct Local {
  size_t bytes;
};

// It releases all that it has made.
class Session {
 public:
  Session() {
    ok(clGetPlatformIDs(1, &platform, nullptr));
    ok(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr));
    context = own(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status), clReleaseContext);
    queue = makeQueue();
  }
  ~Session() {
    for (const auto& release : releases_) release();
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  template <class Handle>
  Handle own(Handle handle, cl_int (*release)(Handle)) {
    ok(status);
    releases_.push_back([=] { release(handle); });
    return handle;
  }

  cl_command_queue makeQueue(cl_command_queue_properties properties = 0) {
    return own(clCreateCommandQueue(context, device, properties, &status), clReleaseCommandQueue);
  }
  cl_event makeUserEvent() { return own(clCreateUserEvent(context, &status), clReleaseEvent); }

  cl_mem makeBuffer(size_t ints, cl_mem_flags flags = 0, void* host = nullptr) {
    return own(clCreateBuffer(context, flags, ints * sizeof(int), host, &status), clReleaseMemObject);
  }
  cl_mem bufferOf(Ints values) { return makeBuffer(values.size(), CL_MEM_COPY_HOST_PTR, values.data()); }

  Ints read(cl_mem buffer) const {
    size_t bytes = 0;
    ok(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, nullptr));
    Ints values(bytes / sizeof(int));
    ok(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, values.data(), 0, nullptr, nullptr));
    return values;
  }

  int* map(cl_mem buffer, cl_map_flags flags, size_t first, size_t ints, cl_bool blocks = CL_TRUE) {
    void* pointer = clEnqueueMapBuffer(queue, buffer, blocks, flags, first * sizeof(int), ints * sizeof(int),
                                       0, nullptr, nullptr, &status);
    ok(status);
    return static_cast<int*>(pointer);
  }
  void unmap(cl_mem buffer, int* pointer) const {
    ok(clEnqueueUnmapMemObject(queue, buffer, pointer, 0, nullptr, nullptr));
  }

  cl_program programOf(const std::string& source) {
    const char* text = source.c_str();
    return own(clCreateProgramWithSource(context, 1, &text, nullptr, &status), clReleaseProgram);
  }

  template <class... Arguments>
  cl_kernel kernelIn(cl_program program, const char* name, Arguments... arguments) {
    cl_kernel kernel = own(clCreateKernel(program, name, &status), clReleaseKernel);
    [[maybe_unused]] cl_uint index = 0;
    (ok(setArgument(kernel, index++, arguments)), ...);
    return kernel;
  }

  // From kernels.cl, which is given as a string.
  template <class... Arguments>
  cl_kernel kernel(const char* name, Arguments... arguments) {
    return kernelIn(kernels(), name, arguments...);
  }
  cl_program kernels() {
    if (kernels_) return kernels_;
    kernels_ = programOf(sourceOf("kernels.cl"));
    ok(clBuildProgram(kernels_, 0, nullptr, nullptr, nullptr, nullptr));
    return kernels_;
  }

  // In one group.
  cl_event launch(cl_command_queue on, cl_kernel kernel, size_t items,
                  const std::vector<cl_event>& after = {}) {
    cl_event event = nullptr;
    status = clEnqueueNDRangeKernel(on, kernel, 1, nullptr, &items, &items, after.size(),
                                    after.empty() ? nullptr : after.data(), &event);
    return own(event, clReleaseEvent);
  }

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  cl_int status = CL_SUCCESS;

 private:
  template <class Value>
  static cl_int setArgument(cl_kernel kernel, cl_uint index, Value value) {
    return clSetKernelArg(kernel, index, sizeof(Value), &value);
  }
  static cl_int setArgument(cl_kernel kernel, cl_uint index, Local local) {
    return clSetKernelArg(kernel, index, local.bytes, nullptr);
  }

  std::vector<std::function<void()>> releases_;
  cl_program kernels_ = nullptr;
};

inline cl_int statusOf(cl_event event) {
  cl_int status = 0;
  ok(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
  return status;
}

}  // namespace wavetank::test
