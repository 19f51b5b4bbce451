// Programs for the mock driver, which acts out each kernel's Script. The argument picks one. A comment such
// as `LINE:store` marks a line that a message must name.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "card/acts.h"

using wavetank::test::Act;
using wavetank::test::Script;

#define OK(call) require((call) == hipSuccess, #call)
#define EXPECT(condition) require(condition, #condition)

__global__ void store(Act, uint64_t* address, uint64_t value) {
  *address = value;  // LINE:store
}

__global__ void bystander(Script) {}

__global__ void giveUp(Script) {
  __builtin_trap();  // LINE:trap
}

__global__ void talk(Script script) { printf("%lu\n", script.value); }

__device__ uint64_t counter = 40;
__device__ uint64_t* pointerToCounter = &counter;

namespace {

constexpr size_t kMiB = 1 << 20;

void require(bool holds, const char* what) {
  if (holds) return;
  std::printf("failed: %s\n", what);
  std::exit(3);
}

uint64_t* zeros(size_t words = 1) {
  uint64_t* pointer = nullptr;
  OK(hipMalloc(&pointer, words * 8));
  OK(hipMemset(pointer, 0, words * 8));
  return pointer;
}

uint64_t valueAt(const uint64_t* pointer, hipStream_t stream = nullptr) {
  uint64_t value = 0;
  OK(hipMemcpyWithStream(&value, pointer, 8, hipMemcpyDefault, stream));
  return value;
}

void add(uint64_t* to, uint64_t value, hipStream_t stream = nullptr) {
  store<<<1, 1, 0, stream>>>(Act::Add, to, value);
}

hipStream_t newStream(unsigned flags = hipStreamNonBlocking) {
  hipStream_t stream = nullptr;
  OK(hipStreamCreateWithFlags(&stream, flags));
  return stream;
}

hipEvent_t recorded(hipStream_t stream) {
  hipEvent_t event = nullptr;
  OK(hipEventCreate(&event));
  OK(hipEventRecord(event, stream));
  return event;
}

void everyKindOfMemory() {
  uint64_t* pinned = nullptr;
  uint64_t* managed = nullptr;
  std::vector<uint64_t> registered{0};
  uint64_t* variable = nullptr;
  OK(hipHostMalloc(&pinned, 8));
  OK(hipMallocManaged(&managed, 3 * kMiB));
  OK(hipHostRegister(registered.data(), 8, 0));
  OK(hipMemcpyFromSymbol(&variable, pointerToCounter, sizeof variable));
  *pinned = *managed = 0;
  uint64_t* device = zeros();
  for (uint64_t* word : {pinned, managed, registered.data(), variable, device}) add(word, 2);
  OK(hipDeviceSynchronize());
  EXPECT(*pinned == 2 && *managed == 2 && registered[0] == 2 && valueAt(variable) == 42 &&
         valueAt(device) == 2);
  OK(hipHostUnregister(registered.data()));
  OK(hipHostFree(pinned));
  OK(hipFree(managed));
  OK(hipFree(device));
}

void streamsKeepTheirOrder() {
  uint64_t* word = zeros(2);
  const hipStream_t first = newStream();
  const hipStream_t second = newStream();
  OK(hipDeviceSynchronize());
  add(word, 1, first);
  OK(hipStreamWaitEvent(second, recorded(first), 0));
  add(word, 10, first);  // the mock runs it only if something waits for it
  EXPECT(valueAt(word, second) == 1);
  EXPECT(valueAt(word, first) == 11);

  add(word + 1, 5, newStream(hipStreamDefault));
  EXPECT(valueAt(word + 1) == 5);
}

void callbacksAndQueries() {
  uint64_t* word = nullptr;
  OK(hipHostMalloc(&word, 8));
  *word = 0;
  const hipStream_t first = newStream();
  const hipStream_t second = newStream();
  add(word, 3, first);
  const hipEvent_t start = recorded(first);
  EXPECT(hipEventQuery(start) == hipErrorNotReady);
  OK(hipStreamWaitEvent(second, start, 0));
  const auto twice = [](hipStream_t, hipError_t, void* data) { *static_cast<uint64_t*>(data) *= 2; };
  OK(hipStreamAddCallback(second, twice, word, 0));
  add(word, 1, second);
  const hipEvent_t end = recorded(second);
  while (hipStreamQuery(second) == hipErrorNotReady) continue;
  EXPECT(*word == 7);
  float milliseconds = -1;
  OK(hipEventElapsedTime(&milliseconds, start, end));
  EXPECT(milliseconds >= 0);
}

void graphWithBranches() {
  uint64_t* word = zeros(2);
  const hipStream_t main = newStream();
  const hipStream_t side = newStream();
  OK(hipDeviceSynchronize());
  OK(hipStreamBeginCapture(main, hipStreamCaptureModeGlobal));
  add(word, 1, main);
  OK(hipStreamWaitEvent(side, recorded(main), 0));
  add(word + 1, 0, main);
  add(word, 10, side);
  OK(hipStreamWaitEvent(main, recorded(side), 0));
  OK(hipMemcpyAsync(word + 1, word, 8, hipMemcpyDefault, main));
  hipGraph_t graph = nullptr;
  hipGraphExec_t executable = nullptr;
  OK(hipStreamEndCapture(main, &graph));
  OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  for (int time = 0; time < 3; ++time) OK(hipGraphLaunch(executable, main));
  EXPECT(valueAt(word + 1, main) == 33);
}

void manyThreads() {
  uint64_t* word = zeros();
  std::vector<std::thread> threads;
  for (int index = 0; index < 4; ++index) {
    threads.emplace_back([=] {
      const hipStream_t stream = index % 2 == 0 ? nullptr : newStream(hipStreamDefault);
      for (int time = 0; time < 1500; ++time) add(word, 1, stream);
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT(valueAt(word) == 6000);
}

void misalignedFills() {
  auto* bytes = reinterpret_cast<unsigned char*>(zeros(2));
  OK(hipMemsetD32(bytes + 1, 0x04030201, 2));
  OK(hipMemsetD16(bytes + 10, 0x0605, 3));
  EXPECT(valueAt(reinterpret_cast<uint64_t*>(bytes)) == 0x0302010403020100);
  EXPECT(valueAt(reinterpret_cast<uint64_t*>(bytes + 8)) == 0x0605060506050004);
}

// On a card of 256 MiB.
void runOutOfMemory() {
  void* first = nullptr;
  void* second = nullptr;
  size_t free = 0;
  size_t total = 0;
  zeros();
  OK(hipMalloc(&first, 200 * kMiB));
  OK(hipMemGetInfo(&free, &total));
  EXPECT(total == 256 * kMiB && free < 55 * kMiB);
  EXPECT(hipMalloc(&second, 55 * kMiB) == hipErrorOutOfMemory);
  EXPECT(hipHostMalloc(&second, 300 * kMiB) == hipErrorOutOfMemory);
  OK(hipFree(first));

  // Each stream needs what the one before has freed, though the card has not got there yet.
  for (const hipStream_t stream : {newStream(), newStream(), newStream()}) {
    OK(hipMallocAsync(&first, 200 * kMiB, stream));
    for (int launch = 0; launch < 4; ++launch) add(static_cast<uint64_t*>(first), 1, stream);
    OK(hipFreeAsync(first, stream));
  }
  OK(hipDeviceSynchronize());
}

// On a card of 256 MiB, and while the stream cannot get on.
void reuseInStreamOrder() {
  uint64_t* results = nullptr;
  OK(hipHostMalloc(&results, 4 * 8));
  results[3] = 0;
  const hipStream_t stream = newStream();
  OK(hipStreamWaitValue64(stream, results + 3, 1, hipStreamWaitValueEq));
  for (int time = 0; time < 3; ++time) {
    void* block = nullptr;
    OK(hipMallocAsync(&block, (200 - time) * kMiB, stream));
    OK(hipMemsetAsync(block, time + 1, 8, stream));
    OK(hipMemcpyAsync(results + time, block, 8, hipMemcpyDefault, stream));
    OK(hipFreeAsync(block, stream));
  }
  __atomic_store_n(results + 3, 1, __ATOMIC_SEQ_CST);
  OK(hipStreamSynchronize(stream));
  for (uint64_t time = 0; time < 3; ++time) EXPECT(results[time] == (time + 1) * 0x0101010101010101);
  size_t free = 0;
  OK(hipMemGetInfo(&free, nullptr));
  EXPECT(free == 256 * kMiB);
}

void gridTooTallForCuda() {
  constexpr uint64_t kHeight = 70000;
  constexpr uint64_t kDepth = 140000;
  constexpr uint64_t kGroups = kHeight * kDepth;
  uint64_t* word = zeros(2);
  store<<<dim3(1, kHeight, kDepth), 1>>>(Act::CountGroups, word, 0);
  EXPECT(valueAt(word) == kGroups);
  EXPECT(valueAt(word + 1) == kGroups * (kHeight - 1) / 2 + kGroups * (kDepth - 1) / 2);
}

void largestGroup() {
  store<<<1, dim3(10, 10, 10), 64 * 1024>>>(Act::Add, zeros(), 1);
  OK(hipDeviceSynchronize());
}

void launchOften() {
  uint64_t* word = zeros();
  for (int time = 0; time < 500; ++time) add(word, 1);
  EXPECT(valueAt(word) == 500);
}

void callTheHost() {
  uint64_t* word = zeros();
  for (uint64_t value = 1; value <= 3; ++value) talk<<<1, 1>>>({Act::Print, 0, value});
  talk<<<1, 1>>>({Act::Allocate, reinterpret_cast<uint64_t>(word), 2 * kMiB});
  auto* allocated = reinterpret_cast<uint64_t*>(valueAt(word));
  EXPECT(allocated != nullptr);
  add(allocated, 1);
  OK(hipFree(word));
}

void faultAlone() {
  bystander<<<1, 1>>>({Act::Add, reinterpret_cast<uint64_t>(zeros()), 1});
  OK(hipDeviceSynchronize());
  add(nullptr, 1);  // and the program does not wait
}

void faultInCompany() {
  bystander<<<1, 1>>>({Act::Add, reinterpret_cast<uint64_t>(zeros()), 1});
  add(nullptr, 1);
  OK(hipDeviceSynchronize());
}

void trap() {
  add(zeros(), 1);
  giveUp<<<4, 128>>>({Act::Stop});
  OK(hipDeviceSynchronize());
}

void overrun() {
  uint64_t* words = zeros(4);
  store<<<1, 64>>>(Act::Add, words + 4, 1);
  OK(hipFree(words));
}

void useAfterFree() {
  uint64_t* word = zeros();
  add(word, 1);
  OK(hipFree(word));  // LINE:freed
  store<<<1, 64>>>(Act::Add, word, 1);
  OK(hipDeviceSynchronize());
}

void freeTwice() {
  uint64_t* word = zeros();
  OK(hipFree(word));
  EXPECT(hipFree(word) != hipSuccess);
}

}  // namespace

int main(int, char** arguments) {
  const std::map<std::string, void (*)()> scenarios{
      {"every-kind-of-memory", everyKindOfMemory},
      {"streams-keep-their-order", streamsKeepTheirOrder},
      {"callbacks-and-queries", callbacksAndQueries},
      {"graph-with-branches", graphWithBranches},
      {"many-threads", manyThreads},
      {"misaligned-fills", misalignedFills},
      {"run-out-of-memory", runOutOfMemory},
      {"reuse-in-stream-order", reuseInStreamOrder},
      {"grid-too-tall-for-cuda", gridTooTallForCuda},
      {"largest-group", largestGroup},
      {"launch-often", launchOften},
      {"call-the-host", callTheHost},
      {"fault-alone", faultAlone},
      {"fault-in-company", faultInCompany},
      {"trap", trap},
      {"overrun", overrun},
      {"use-after-free", useAfterFree},
      {"free-twice", freeTwice},
  };
  scenarios.at(arguments[1])();
}
