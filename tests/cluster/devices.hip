// Several GPUs, and memory and events that two processes share. See devices_test.cpp.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <map>
#include <string>
#include <thread>

#include "cluster/scenarios.h"

void list() {
  int count = -1;
  const hipError_t status = hipGetDeviceCount(&count);
  REQUIRE(status == (count == 0 ? hipErrorNoDevice : hipSuccess));
  for (int device = 0; device < count; device++) {
    hipDeviceProp_t properties;
    OK(hipGetDeviceProperties(&properties, device));
    std::printf("%d", properties.pciBusID - 1);
  }
  int* ints = nullptr;
  REQUIRE(hipMalloc(&ints, 4) == status);
}

void threadsAndLimits() {
  OK(hipSetDevice(1));
  void* most = nullptr;
  void* more = nullptr;
  OK(hipMalloc(&most, 48 << 20));
  REQUIRE(hipMalloc(&more, 32 << 20) == hipErrorOutOfMemory);
  std::thread([&] {
    int device = -1;
    OK(hipGetDevice(&device));
    REQUIRE(device == 0);
    OK(hipMalloc(&more, 32 << 20));
  }).join();
  hipPointerAttribute_t attributes;
  OK(hipPointerGetAttributes(&attributes, more));
  REQUIRE(attributes.device == 0);
  OK(hipFree(most));
  OK(hipMalloc(&most, 60 << 20));
}

void adviseLast() {
  int* ints = nullptr;
  OK(hipMallocManaged(&ints, sizeof(int)));
  OK(hipMemAdvise(ints, sizeof(int), hipMemAdviseSetAccessedBy, 63));
  int users[2];
  OK(hipMemRangeGetAttribute(users, sizeof users, hipMemRangeAttributeAccessedBy, ints, sizeof(int)));
  REQUIRE(users[0] == 63 && users[1] == hipInvalidDeviceId);
}

enum class Way { Peer, OtherDirection, Disabled, Copy, Pool, NoEvent };

// GPU 1 doubles what GPU 0 wrote.
void handOver(Way way) {
  int* source = nullptr;
  if (way == Way::Pool) {
    OK(hipMallocAsync(reinterpret_cast<void**>(&source), kCount * sizeof(int), nullptr));
    hipMemPool_t pool;
    OK(hipDeviceGetDefaultMemPool(&pool, 0));
    const hipMemAccessDesc access{{hipMemLocationTypeDevice, 1}, hipMemAccessFlagsProtReadWrite};
    OK(hipMemPoolSetAccess(pool, &access, 1));
  } else {
    source = newInts();
  }
  if (way == Way::OtherDirection) OK(hipDeviceEnablePeerAccess(1, 0));
  hipEvent_t written;
  OK(hipEventCreate(&written));
  countFrom<<<1, kCount>>>(source, 5);
  OK(hipEventRecord(written));

  OK(hipSetDevice(1));
  int* target = newInts();
  if (way == Way::Peer || way == Way::Disabled || way == Way::NoEvent) OK(hipDeviceEnablePeerAccess(0, 0));
  if (way == Way::Disabled) OK(hipDeviceDisablePeerAccess(0));
  if (way != Way::NoEvent) OK(hipStreamWaitEvent(nullptr, written, 0));
  if (way == Way::Copy) OK(hipMemcpyPeerAsync(target, 1, source, 0, kCount * sizeof(int), nullptr));
  twice<<<1, kCount>>>(target, way == Way::Copy ? target : source);
  if (way == Way::Peer) OK(hipDeviceDisablePeerAccess(0));
  std::printf("%d", valueAt(target + 2));
}

void staleQuery() {
  int* ints = newInts();
  OK(hipFree(ints));
  hipPointerAttribute_t attributes;
  REQUIRE(hipPointerGetAttributes(&attributes, ints) == hipErrorInvalidValue);
}

void emptyPartition() {
  int* none = nullptr;
  REQUIRE(hipMallocManaged(&none, 0) == hipErrorInvalidValue);
  hipPointerAttribute_t attributes;
  REQUIRE(hipPointerGetAttributes(&attributes, none) == hipErrorInvalidValue);
}

struct Handles {
  hipIpcMemHandle_t input, output;
  hipIpcEventHandle_t ready, done;
};

enum class Sharing { Plain, Overrun, InGraph };

void twiceInGraph(int* output, const int* input, hipEvent_t ready, hipEvent_t done) {
  void* arguments[] = {&output, &input};
  const hipKernelNodeParams kernel{kCount, nullptr, reinterpret_cast<void*>(twice), 1, arguments, 0};
  hipGraph_t graph;
  hipGraphNode_t nodes[3];
  hipGraphExec_t exec;
  OK(hipGraphCreate(&graph, 0));
  OK(hipGraphAddEventWaitNode(&nodes[0], graph, nullptr, 0, ready));
  OK(hipGraphAddKernelNode(&nodes[1], graph, &nodes[0], 1, &kernel));
  OK(hipGraphAddEventRecordNode(&nodes[2], graph, &nodes[1], 1, done));
  OK(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
  OK(hipGraphLaunch(exec, nullptr));
}

void borrow(int from, int to, Sharing how) {
  Handles handles;
  REQUIRE(read(from, &handles, sizeof handles) == sizeof handles);
  int* input = nullptr;
  int* output = nullptr;
  hipEvent_t ready, done;
  OK(hipIpcOpenMemHandle(reinterpret_cast<void**>(&input), handles.input, hipIpcMemLazyEnablePeerAccess));
  OK(hipIpcOpenMemHandle(reinterpret_cast<void**>(&output), handles.output, hipIpcMemLazyEnablePeerAccess));
  OK(hipIpcOpenEventHandle(&ready, handles.ready));
  OK(hipIpcOpenEventHandle(&done, handles.done));
  if (how == Sharing::InGraph) {
    twiceInGraph(output, input, ready, done);
  } else {
    OK(hipStreamWaitEvent(nullptr, ready, 0));
    twice<<<1, kCount>>>(output, input + (how == Sharing::Overrun));
    OK(hipEventRecord(done));
  }
  REQUIRE(write(to, "", 1) == 1);
  OK(hipIpcCloseMemHandle(input));
  OK(hipIpcCloseMemHandle(output));

  handles.input.reserved[16] ^= 1;
  REQUIRE(hipIpcOpenMemHandle(reinterpret_cast<void**>(&input), handles.input, 0) == hipErrorInvalidValue);
}

// The two small buffers share a page, and the input is written late.
void share(Sharing how) {
  int down[2], up[2];
  REQUIRE(pipe(down) == 0 && pipe(up) == 0);
  if (fork() == 0) {
    borrow(down[0], up[1], how);
    std::exit(0);
  }
  int* input = newInts();
  int* output = newInts();
  hipEvent_t ready, done;
  for (hipEvent_t* event : {&ready, &done})
    OK(hipEventCreateWithFlags(event, hipEventInterprocess | hipEventDisableTiming));
  Handles handles;
  OK(hipIpcGetMemHandle(&handles.input, input));
  OK(hipIpcGetMemHandle(&handles.output, output));
  OK(hipIpcGetEventHandle(&handles.ready, ready));
  OK(hipIpcGetEventHandle(&handles.done, done));
  static std::atomic<bool> isQueuedThere = false;
  const auto holdBack = [](hipStream_t, hipError_t, void*) {
    while (!isQueuedThere) std::this_thread::yield();
  };
  OK(hipStreamAddCallback(nullptr, holdBack, nullptr, 0));
  countFrom<<<1, kCount>>>(input, 5);
  OK(hipEventRecord(ready));
  char byte = 0;
  REQUIRE(write(down[1], &handles, sizeof handles) == sizeof handles && read(up[0], &byte, 1) == 1);
  isQueuedThere = true;
  OK(hipEventSynchronize(done));
  twice<<<1, kCount>>>(output, output);
  std::printf("%d", valueAt(output + 2));
  wait(nullptr);
}

__global__ void countUntil(int* counter, long long* turns, const volatile int* stop) {
  long long done = 0;
  for (; *stop == 0; done++) atomicAdd(counter + 1, 1), *static_cast<volatile int*>(counter) = 1;
  *turns = done;
}

// Sharing moves the pages, and must lose none of a running kernel's writes.
void shareWhileWriting() {
  int* counter = newInts(1 << 22);
  OK(hipMemset(counter, 0, sizeof(int) << 22));
  int* stop = nullptr;
  long long* turns = nullptr;
  OK(hipHostMalloc(&stop, sizeof *stop));
  OK(hipHostMalloc(&turns, sizeof *turns));
  *stop = 0;
  countUntil<<<1, 1>>>(counter, turns, stop);
  while (*static_cast<volatile int*>(counter) == 0) std::this_thread::yield();
  hipIpcMemHandle_t handle;
  OK(hipIpcGetMemHandle(&handle, counter));
  *static_cast<volatile int*>(stop) = 1;
  OK(hipDeviceSynchronize());
  REQUIRE(valueAt(counter + 1) == static_cast<int>(*turns));
}

int main(int /*count*/, char** arguments) {
  const std::map<std::string, void (*)()> scenarios{
      {"list", list},
      {"limits", threadsAndLimits},
      {"advise-last", adviseLast},
      {"peer", [] { handOver(Way::Peer); }},
      {"other-direction", [] { handOver(Way::OtherDirection); }},
      {"disabled", [] { handOver(Way::Disabled); }},
      {"copy", [] { handOver(Way::Copy); }},
      {"pool", [] { handOver(Way::Pool); }},
      {"no-event", [] { handOver(Way::NoEvent); }},
      {"stale-query", staleQuery},
      {"empty-partition", emptyPartition},
      {"share", [] { share(Sharing::Plain); }},
      {"share-in-graph", [] { share(Sharing::InGraph); }},
      {"share-overrun", [] { share(Sharing::Overrun); }},
      {"share-while-writing", shareWhileWriting}};
  scenarios.at(arguments[1])();
}
