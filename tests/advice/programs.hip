// Programs for --advise: `advised NAME`. A wait that is marked with a program's name is needless there, and
// every other is needed.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <random>
#include <string>
#include <vector>

#define CHECK(call) ((call) == hipSuccess ? void() : std::abort())

constexpr int kItems = 64;
constexpr size_t kBytes = kItems * sizeof(int);

__global__ void add(int* to, const int* from) { to[threadIdx.x] = from[threadIdx.x] + 1; }
__global__ void count(int* counter) { atomicAdd(counter, 1); }
__global__ void greet() { printf("hello\n"); }

struct Memory {
  int* device = nullptr;
  int* pinned = nullptr;
  int* managed = nullptr;
  hipStream_t one = nullptr;
  hipStream_t two = nullptr;
  hipEvent_t event = nullptr;
  volatile int sink = 0;

  Memory() {
    const int zeros[kItems]{};
    CHECK(hipMalloc(&device, kBytes));
    CHECK(hipMemcpy(device, zeros, kBytes, hipMemcpyHostToDevice));
    CHECK(hipHostMalloc(&pinned, 2 * kBytes));
    CHECK(hipMallocManaged(&managed, kBytes));
    CHECK(hipStreamCreateWithFlags(&one, hipStreamNonBlocking));
    CHECK(hipStreamCreateWithFlags(&two, hipStreamNonBlocking));
    CHECK(hipEventCreate(&event));
  }

  void launch(int* to, hipStream_t stream = nullptr) { add<<<1, kItems, 0, stream>>>(to, to); }
  void download() {
    int values[kItems];
    CHECK(hipMemcpy(values, device, kBytes, hipMemcpyDeviceToHost));
  }
};

void beforeCopy(Memory& m) {
  m.launch(m.device);
  CHECK(hipDeviceSynchronize());  // NEEDLESS beforeCopy
  m.download();
  m.launch(m.device, m.one);
  CHECK(hipStreamSynchronize(m.one));
  m.download();
}

void twice(Memory& m) {
  m.launch(m.managed);
  CHECK(hipStreamSynchronize(nullptr));  // NEEDLESS twice
  CHECK(hipDeviceSynchronize());
  m.sink = m.managed[5];
}

void lastCallOnly(Memory& m) {
  for (int i = 0; i < 5; ++i) {
    m.launch(m.managed);
    CHECK(hipDeviceSynchronize());
  }
  m.sink = m.managed[0];
}

// One line, from two stacks.
[[gnu::noinline]] void waitForDevice() { CHECK(hipDeviceSynchronize()); }

void sharedLine(Memory& m) {
  m.launch(m.device);
  waitForDevice();
  m.launch(m.managed);
  waitForDevice();
  m.managed[0] = 1;
}

void sharedLineUnneeded(Memory& m) {
  m.launch(m.device);
  waitForDevice();
}

void otherBytes(Memory& m) {
  m.launch(m.pinned);
  CHECK(hipDeviceSynchronize());  // NEEDLESS otherBytes
  m.pinned[kItems] = 1;
  add<<<1, kItems>>>(m.device, m.managed);
  CHECK(hipEventRecord(m.event));
  CHECK(hipEventSynchronize(m.event));  // NEEDLESS otherBytes
  m.sink = m.managed[0];
}

void throughTheCLibrary(Memory& m) {
  const int zeros[kItems]{};
  m.launch(m.pinned);
  CHECK(hipDeviceSynchronize());
  int (*volatile compare)(const void*, const void*, size_t) = std::memcmp;
  m.sink = compare(m.pinned, zeros, kBytes);
  m.launch(m.managed);
  CHECK(hipDeviceSynchronize());
  std::FILE* nowhere = std::fopen("/dev/null", "w");
  if (std::fwrite(m.managed, kBytes, 1, nowhere) != 1) std::abort();
}

void betweenStreams(Memory& m) {
  m.launch(m.device, m.one);
  CHECK(hipStreamSynchronize(m.one));
  m.launch(m.device, m.two);
  CHECK(hipEventRecord(m.event, m.two));
  CHECK(hipStreamSynchronize(m.two));  // NEEDLESS betweenStreams
  CHECK(hipStreamWaitEvent(m.one, m.event, 0));
  count<<<1, 1, 0, m.one>>>(m.device);
  CHECK(hipStreamSynchronize(m.one));
  count<<<1, 1, 0, m.two>>>(m.device);
}

void unseenEffects(Memory& m) {
  greet<<<1, 1>>>();
  CHECK(hipDeviceSynchronize());
  CHECK(hipStreamAddCallback(m.one, [](hipStream_t, hipError_t, void*) {}, nullptr, 0));
  CHECK(hipStreamSynchronize(m.one));
  std::vector<int> own(kItems);
  CHECK(hipHostRegister(own.data(), kBytes, 0));
  m.launch(own.data());
  CHECK(hipStreamSynchronize(nullptr));
  CHECK(hipHostUnregister(own.data()));
}

void timer(Memory& m) {
  hipEvent_t start = nullptr;
  float milliseconds = 0;
  CHECK(hipEventCreate(&start));
  CHECK(hipEventRecord(start));
  m.launch(m.device);
  CHECK(hipEventRecord(m.event));
  CHECK(hipEventSynchronize(m.event));
  CHECK(hipEventElapsedTime(&milliseconds, start, m.event));
}

void frees(Memory& m) {
  int* pooled = nullptr;
  CHECK(hipMallocAsync(reinterpret_cast<void**>(&pooled), kBytes, m.one));
  CHECK(hipMemsetAsync(pooled, 0, kBytes, m.one));
  CHECK(hipStreamSynchronize(m.one));
  CHECK(hipFreeAsync(pooled, m.two));
  m.launch(m.device, m.one);
  CHECK(hipStreamSynchronize(m.one));  // NEEDLESS frees
  CHECK(hipFree(m.device));
}

// Random steps on two streams, with a wait before each that would race and some more besides. A wait whose
// line is among `dropped` is left out.
void randomSteps(Memory& m, unsigned seed, const std::string& dropped) {
  std::mt19937 random(seed);
  const hipStream_t streams[] = {m.one, m.two};
  int* const buffers[] = {m.device, m.pinned, m.managed};
  int pendingOn[] = {-1, -1, -1};
  const auto wait = [&](int stream) {
#define PLACE(number, call) \
  case number:              \
    return dropped.find("," + std::to_string(__LINE__) + ",") == dropped.npos ? CHECK(call) : void()
    for (int& pending : pendingOn) pending = pending == stream ? -1 : pending;
    switch (random() % 8) {
      PLACE(0, hipDeviceSynchronize());
      PLACE(1, hipDeviceSynchronize());
      PLACE(2, hipDeviceSynchronize());
      PLACE(3, hipStreamSynchronize(streams[stream]));
      PLACE(4, hipStreamSynchronize(streams[stream]));
      PLACE(5, hipStreamSynchronize(streams[stream]));
      PLACE(6, hipStreamSynchronize(streams[stream]));
      PLACE(7, hipStreamSynchronize(streams[stream]));
    }
  };
  for (int step = 0; step < 12; ++step) {
    const int buffer = random() % 3;
    const int actor = random() % (buffer == 0 ? 2 : 3);  // the last is the host
    if (pendingOn[buffer] >= 0 && pendingOn[buffer] != actor) wait(pendingOn[buffer]);
    if (actor == 2) {
      buffers[buffer][1] = step;
    } else {
      m.launch(buffers[buffer], streams[actor]);
      pendingOn[buffer] = actor;
    }
    if (random() % 2 == 0) wait(random() % 2);
  }
}

int main(int argc, char** argv) {
#define PROGRAM(name) {#name, name}
  const std::map<std::string, void (*)(Memory&)> programs{PROGRAM(beforeCopy),
                                                          PROGRAM(twice),
                                                          PROGRAM(lastCallOnly),
                                                          PROGRAM(sharedLine),
                                                          PROGRAM(sharedLineUnneeded),
                                                          PROGRAM(otherBytes),
                                                          PROGRAM(throughTheCLibrary),
                                                          PROGRAM(betweenStreams),
                                                          PROGRAM(unseenEffects),
                                                          PROGRAM(timer),
                                                          PROGRAM(frees)};
  Memory memory;
  if (argc == 3) {
    randomSteps(memory, std::atoi(argv[1]), argv[2]);
  } else {
    programs.at(argv[1])(memory);
  }
}
