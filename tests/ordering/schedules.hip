// Small programs for the tests of schedules. Each prints 42 if its work ran in the order that it meant.
#include <hip/hip_ext.h>
#include <hip/hip_runtime.h>
#include <malloc.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <map>
#include <string>
#include <thread>

#define CHECK(call)                                                      \
  do {                                                                   \
    if (const hipError_t status = (call)) {                              \
      std::printf("line %d: %s\n", __LINE__, hipGetErrorString(status)); \
      std::exit(1);                                                      \
    }                                                                    \
  } while (0)

__global__ void set(int* to, int value) { *to = value; }

__global__ void pass(int* to, const int* from) { *to = *from; }

__global__ void print(const int* from) { printf("%d\n", *from); }

__global__ void publish(int* data, volatile int* flag, int value) {
  *data = value;
  __threadfence_system();
  *flag = value;
}

__global__ void takeTurns(int* sum, int* turn, int first) {
  for (int mine = first; mine < 42; mine += 2) {
    while (atomicAdd(turn, 0) != mine) continue;
    __threadfence();
    ++*sum;
    __threadfence();
    atomicAdd(turn, 1);
  }
}

__global__ void answerSlowly(int* flags, unsigned steps) {
  while (atomicAdd(&flags[0], 0) == 0) continue;
  unsigned state = steps;
  for (unsigned i = 0; i < steps; ++i) state = state * state + i;
  flags[2] = state;
  atomicAdd(&flags[1], 42);
}

__global__ void ask(int* flags) {
  atomicAdd(&flags[0], 1);
  while (atomicAdd(&flags[1], 0) == 0) continue;
}

namespace {

hipStream_t one, two;
int* device;
int* pinned;

hipStream_t makeStream(unsigned flags = hipStreamNonBlocking) {
  hipStream_t stream;
  CHECK(hipStreamCreateWithFlags(&stream, flags));
  return stream;
}

void show(int value) { std::printf("%d\n", value); }

void showOnDevice(const int* from) {
  int value = -1;
  CHECK(hipDeviceSynchronize());
  CHECK(hipMemcpy(&value, from, sizeof value, hipMemcpyDeviceToHost));
  show(value);
}

void chain(hipStream_t earlier, hipStream_t later) {
  hipEvent_t event;
  CHECK(hipEventCreate(&event));
  CHECK(hipEventRecord(event, earlier));
  CHECK(hipStreamWaitEvent(later, event, 0));
  CHECK(hipEventDestroy(event));
}

void noEvent() {
  set<<<1, 1, 0, one>>>(device, 42);
  pass<<<1, 1, 0, two>>>(device + 1, device);
  showOnDevice(device + 1);
}

void anyOrder() {
  set<<<1, 1, 0, one>>>(device, 42);
  hipExtLaunchKernelGGL(pass, dim3(1), dim3(1), 0, one, nullptr, nullptr, hipExtAnyOrderLaunch, device + 1,
                        static_cast<const int*>(device));
  showOnDevice(device + 1);
}

void forkForgotten() {
  set<<<1, 1, 0, one>>>(device, 42);
  pass<<<1, 1, 0, two>>>(device + 1, device);
  chain(two, one);
  pass<<<1, 1, 0, one>>>(device + 2, device + 1);
  showOnDevice(device + 2);
}

void noHostWait() {
  set<<<1, 1, 0, one>>>(pinned, 42);
  CHECK(hipStreamSynchronize(two));
  show(*pinned);
}

void queryIgnored() {
  set<<<1, 1, 0, one>>>(pinned, 42);
  static_cast<void>(hipStreamQuery(one));
  show(*pinned);
}

void fillAssumedDone() {
  CHECK(hipMemset(device, 42, 1));
  pass<<<1, 1, 0, one>>>(device + 1, device);
  showOnDevice(device + 1);
}

void printOrder() {
  const hipStream_t streams[] = {one, two, makeStream(), makeStream()};
  const auto say = [](hipStream_t, hipError_t, void* number) {
    std::printf("%zu ", reinterpret_cast<size_t>(number));
  };
  for (size_t i = 0; i < 40; ++i)
    CHECK(hipStreamAddCallback(streams[i % 4], say, reinterpret_cast<void*>(i), 0));
  CHECK(hipDeviceSynchronize());
}

void hostSpins() {
  volatile int* flag = pinned + 1;
  for (int round = 1; round <= 42; ++round) {
    publish<<<1, 1, 0, one>>>(device, flag, round);
    while (*flag != round) continue;
  }
  pass<<<1, 1, 0, two>>>(device + 1, device);
  showOnDevice(device + 1);
}

// One kernel stops waiting, and then works in silence for longer than a verdict of deadlock takes.
void slowAnswer() {
  using namespace std::chrono_literals;
  unsigned steps = 1 << 16;
  for (auto taken = 0.0s; taken < 0.5s && steps < 1U << 31U;) {
    set<<<1, 1, 0, one>>>(device, 1);
    const auto start = std::chrono::steady_clock::now();
    answerSlowly<<<1, 1, 0, one>>>(device, steps *= 2);
    CHECK(hipStreamSynchronize(one));
    taken = std::chrono::steady_clock::now() - start;
  }
  CHECK(hipMemset(device, 0, 2 * sizeof *device));
  CHECK(hipDeviceSynchronize());
  answerSlowly<<<1, 1, 0, one>>>(device, steps);
  std::this_thread::sleep_for(100ms);
  ask<<<1, 1, 0, two>>>(device);
  CHECK(hipDeviceSynchronize());
  showOnDevice(device + 1);
}

void kernelsTakeTurns() {
  takeTurns<<<1, 1, 0, one>>>(device, device + 1, 0);
  takeTurns<<<1, 1, 0, two>>>(device, device + 1, 1);
  CHECK(hipStreamSynchronize(two));
  showOnDevice(device);
}

void callbackSignals() {
  std::promise<void> done;
  const auto signal = [](hipStream_t, hipError_t, void* promise) {
    static_cast<std::promise<void>*>(promise)->set_value();
  };
  set<<<1, 1, 0, one>>>(device, 42);
  CHECK(hipStreamAddCallback(one, signal, &done, 0));
  done.get_future().wait();
  pass<<<1, 1, 0, two>>>(device + 1, device);
  showOnDevice(device + 1);
}

void callbackWaits() {
  std::promise<void> gate;
  const auto wait = [](hipStream_t, hipError_t, void* promise) {
    static_cast<std::promise<void>*>(promise)->get_future().wait();
  };
  CHECK(hipStreamAddCallback(one, wait, &gate, 0));
  set<<<1, 1, 0, one>>>(device, 42);
  for (int i = 0; i < 10; ++i)
    if (hipStreamQuery(one) != hipErrorNotReady) std::puts("ready too soon");
  gate.set_value();
  showOnDevice(device);
}

void exitPending() {
  set<<<1, 1, 0, one>>>(device, 42);
  chain(one, two);
  print<<<1, 1, 0, two>>>(device);
}

void endlessWait() {
  CHECK(hipStreamWaitValue32(one, device, 1, hipStreamWaitValueEq, ~0U));
  chain(one, two);
  CHECK(hipStreamWriteValue32(two, device, 1, 0));
  showOnDevice(device);
}

// Lets the queued work finish, in a way that gives the host no edge: destroying a stream waits, unpromised.
size_t heapOnceIdle() {
  const hipStream_t last = makeStream();
  chain(one, last);
  CHECK(hipStreamDestroy(last));
  return mallinfo2().uordblks;
}

template <class Round>
void expectFlat(int rounds, size_t slack, const Round& round) {
  size_t heap[2];
  for (size_t& bytes : heap) {
    for (int i = 0; i < rounds; ++i) round();
    bytes = heapOnceIdle();
  }
  if (heap[1] > heap[0] + slack) std::printf("the heap grew from %zu to %zu bytes\n", heap[0], heap[1]);
  showOnDevice(device + 1);
}

void flatWithoutWaits() {
  expectFlat(5000, 64 << 10, [] {
    set<<<1, 1, 0, two>>>(device, 42);
    chain(two, one);
    pass<<<1, 1, 0, one>>>(device + 1, device);
    chain(one, two);
  });
}

void flatWithNewStreams() {
  // What is kept rises and falls by some megabytes.
  expectFlat(2000, 16 << 20, [] {
    const hipStream_t stream = makeStream(hipStreamDefault);
    set<<<1, 1, 0, stream>>>(device + 1, 42);
    CHECK(hipStreamDestroy(stream));
    pass<<<1, 1>>>(device + 2, device + 1);
  });
}

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string, void (*)()> scenarios{
      {"no-event", noEvent},
      {"any-order", anyOrder},
      {"fork-forgotten", forkForgotten},
      {"no-host-wait", noHostWait},
      {"query-ignored", queryIgnored},
      {"fill-assumed-done", fillAssumedDone},
      {"print-order", printOrder},
      {"host-spins", hostSpins},
      {"kernels-take-turns", kernelsTakeTurns},
      {"slow-answer", slowAnswer},
      {"callback-signals", callbackSignals},
      {"callback-waits", callbackWaits},
      {"exit-pending", exitPending},
      {"endless-wait", endlessWait},
      {"flat-without-waits", flatWithoutWaits},
      {"flat-with-new-streams", flatWithNewStreams},
  };
  if (count != 2 || scenarios.count(arguments[1]) == 0) return 2;
  one = makeStream();
  two = makeStream();
  CHECK(hipMalloc(&device, 4 * sizeof *device));
  CHECK(hipMemset(device, 0, 4 * sizeof *device));
  CHECK(hipHostMalloc(&pinned, 2 * sizeof *pinned));
  pinned[0] = pinned[1] = 0;
  CHECK(hipDeviceSynchronize());
  scenarios.at(arguments[1])();
}
