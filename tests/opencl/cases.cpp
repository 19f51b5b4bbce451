// usage: opencl_cases NAME bug|fixed. A line that a case must report names it after "BUG", here or in
// kernels.cl. check_test.cpp says what each must give.
#include <dlfcn.h>

#include <cstdio>
#include <map>
#include <numeric>

#include "opencl/session.h"

namespace wavetank::test {
namespace {

constexpr size_t kItems = 128;
constexpr size_t kBytes = kItems * sizeof(int);

struct Cases : Session {
  bool fixed = false;
  cl_mem data = bufferOf(Ints(kItems, 1));

  bool holds(int value) const { return read(data) == Ints(kItems, value); }
  cl_kernel append(int digit) { return kernel("append", data, digit); }

  bool overrun() {
    launch(queue, append(2), fixed ? kItems : kItems + 1);
    return holds(12);
  }

  bool unwritten() {
    cl_mem count = bufferOf({0});
    launch(queue, kernel("countPositive", fixed ? data : makeBuffer(kItems), count), kItems);
    return read(count) == Ints{kItems};
  }

  bool mirror(size_t localBytes, bool waits) {
    launch(queue, kernel("mirror", data, Local{localBytes}, int{waits}), kItems);
    Ints expected(kItems);
    std::iota(expected.rbegin(), expected.rend(), 0);
    return read(data) == expected;
  }
  bool localOverrun() { return mirror(fixed ? kBytes : kItems, true); }
  bool noBarrier() { return mirror(kBytes, fixed); }

  bool releasedArgument() {
    cl_mem brief = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, kBytes, Ints(kItems).data(), nullptr);
    cl_kernel user = kernel("append", brief, 2);
    if (!fixed) ok(clReleaseMemObject(brief));  // BUG released-argument
    cl_event done = launch(queue, user, kItems);
    if (fixed) ok(clReleaseMemObject(brief));
    return clWaitForEvents(1, &done) == CL_SUCCESS;
  }

  bool releasedTwice() {
    cl_mem brief = clCreateBuffer(context, 0, kBytes, nullptr, nullptr);
    if (fixed) ok(clRetainMemObject(brief));
    ok(clReleaseMemObject(brief));
    return clReleaseMemObject(brief) == CL_SUCCESS;  // BUG released-twice
  }

  bool releasedEvent() {
    cl_event marker = nullptr;
    ok(clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker));
    if (fixed) ok(clRetainEvent(own(marker, clReleaseEvent)));
    ok(clReleaseEvent(marker));
    return clWaitForEvents(1, &marker) == CL_SUCCESS;  // BUG released-event
  }

  bool leak() {
    cl_mem kept = clCreateBuffer(context, 0, kBytes, nullptr, nullptr);  // BUG leak
    return !fixed || clReleaseMemObject(kept) == CL_SUCCESS;
  }

  bool longRead() {
    Ints host(4 * kItems);
    const size_t bytes = fixed ? kBytes : kBytes * sizeof(int);
    return clEnqueueReadBuffer(queue, data, CL_TRUE, 0, bytes, host.data(), 0, {}, {}) == 0;  // BUG long-read
  }

  bool argumentSize() {
    const long digit = 2;
    const size_t size = fixed ? sizeof(int) : sizeof digit;
    return clSetKernelArg(append(1), 1, size, &digit) == CL_SUCCESS;  // BUG argument-size
  }

  bool twice(cl_command_queue first, cl_command_queue second) {
    cl_event earlier = launch(first, append(2), kItems);
    launch(second, append(3), kItems, fixed ? std::vector{earlier} : std::vector<cl_event>());
    ok(clFinish(first));
    ok(clFinish(second));
    return holds(123);
  }
  bool twoQueues() { return twice(queue, makeQueue()); }
  bool outOfOrder() {
    cl_command_queue loose = makeQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    return twice(loose, loose);
  }

  bool marker() {
    cl_command_queue loose = makeQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    launch(loose, append(2), kItems);
    ok((fixed ? clEnqueueBarrierWithWaitList : clEnqueueMarkerWithWaitList)(loose, 0, nullptr, nullptr));
    launch(loose, append(3), kItems);
    ok(clFinish(loose));
    return holds(123);
  }

  bool blockingWrite() {
    cl_command_queue other = makeQueue();
    const Ints host(kItems, 7);
    ok(clEnqueueWriteBuffer(other, data, CL_TRUE, 0, kBytes, host.data(), 0, {}, {}));  // BUG blocking-write
    if (fixed) ok(clFinish(other));
    launch(queue, append(2), kItems);
    return holds(72);
  }

  bool earlyMap() {
    launch(queue, append(2), kItems);
    int* mapped = map(data, CL_MAP_READ, 0, kItems, fixed ? CL_TRUE : CL_FALSE);
    const int seen = mapped[5];  // BUG early-map
    unmap(data, mapped);
    ok(clFinish(queue));
    return seen == 12;
  }

  bool lateWrite() {
    int* mapped = map(data, CL_MAP_WRITE, 0, kItems);
    if (!fixed) unmap(data, mapped);
    mapped[5] = 9;  // BUG late-write
    if (fixed) unmap(data, mapped);
    return read(data)[5] == 9;
  }

  bool unsetEvent() {
    cl_event gate = makeUserEvent();
    launch(queue, append(2), kItems, {gate});
    if (fixed) ok(clSetUserEventStatus(gate, CL_COMPLETE));
    ok(clFinish(queue));  // BUG unset-event
    return holds(12);
  }

  bool flood() {
    const size_t items = 1 << 18;
    ok(clEnqueueNDRangeKernel(queue, kernel("print", 1, 1.0F), 1, nullptr, &items, nullptr, 0, {}, {}));
    return clFinish(queue) == CL_SUCCESS;
  }

  bool sampler() {
    if (!fixed)
      clCreateSampler(context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, &status);  // BUG sampler
    return status == CL_SUCCESS;
  }
};

// Lists the platforms' versions through a loader of the program's own.
void listPlatforms(const char* path) {
  void* loader = dlopen(path, RTLD_NOW | RTLD_DEEPBIND);
  if (!loader) throw std::runtime_error(dlerror());
  const auto list = reinterpret_cast<decltype(&clGetPlatformIDs)>(dlsym(loader, "clGetPlatformIDs"));
  const auto ask = reinterpret_cast<decltype(&clGetPlatformInfo)>(dlsym(loader, "clGetPlatformInfo"));
  std::vector<cl_platform_id> platforms(8);
  cl_uint count = 0;
  ok(list(platforms.size(), platforms.data(), &count));
  for (cl_uint index = 0; index < count; ++index) {
    std::string version(256, '\0');
    ok(ask(platforms.at(index), CL_PLATFORM_VERSION, version.size(), version.data(), nullptr));
    std::puts(version.c_str());
  }
}

bool runCase(const std::string& name, bool fixed) {
  const std::map<std::string, bool (Cases::*)()> all{
      {"overrun", &Cases::overrun},
      {"unwritten", &Cases::unwritten},
      {"local-overrun", &Cases::localOverrun},
      {"no-barrier", &Cases::noBarrier},
      {"released-argument", &Cases::releasedArgument},
      {"released-twice", &Cases::releasedTwice},
      {"released-event", &Cases::releasedEvent},
      {"leak", &Cases::leak},
      {"long-read", &Cases::longRead},
      {"argument-size", &Cases::argumentSize},
      {"two-queues", &Cases::twoQueues},
      {"out-of-order", &Cases::outOfOrder},
      {"marker", &Cases::marker},
      {"blocking-write", &Cases::blockingWrite},
      {"early-map", &Cases::earlyMap},
      {"late-write", &Cases::lateWrite},
      {"unset-event", &Cases::unsetEvent},
      {"flood", &Cases::flood},
      {"sampler", &Cases::sampler},
  };
  Cases cases;
  cases.fixed = fixed;
  return (cases.*all.at(name))();
}

}  // namespace
}  // namespace wavetank::test

int main(int count, char** arguments) try {
  if (count != 3) return 2;
  if (std::string(arguments[1]) == "platforms") {
    wavetank::test::listPlatforms(arguments[2]);
  } else {
    std::puts(wavetank::test::runCase(arguments[1], std::string(arguments[2]) == "fixed") ? "PASS" : "FAIL");
  }
  return 0;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
