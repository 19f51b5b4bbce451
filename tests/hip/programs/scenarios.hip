// Things that show only in a whole process: its output, its messages and how it ends. The argument picks
// one. A comment such as `LINE:store` marks a line that a message must name.
#include <dlfcn.h>
#include <hip/hip_runtime.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <cstdio>
#include <map>
#include <string>

namespace physics {

template <class T>
__global__ void store(T* to) {
  *to = 1;  // LINE:store
}

__global__ void load(const int* from, int* to) {
  *to = *from;  // LINE:load
}

}  // namespace physics

__global__ void printKinds(const char* null) {
  const int count = printf(
      "%d %u %lld %#x %c|%5.2f %e|%s|%-6s|%*d|%%\n", -1, 4000000000U, -5000000000LL, 255, 'z', 3.14159F,
      1e100, "a string that takes more than one packet of the hostcall buffer to send", "ab", 4, 7);
  printf("%d [%s]\n", count, null);
}

__global__ void printIds() { printf("block %d thread %d\n", int(blockIdx.x), int(threadIdx.x)); }

__global__ void insist(int value) { assert(value == 42); }

__global__ void spin(volatile int* flag) {
  while (*flag == 0) continue;
}

__global__ void sampleImage() { asm volatile("image_sample v0, v[0:1], s[0:7], s[8:11] dmask:1" ::: "v0"); }

__global__ void callThrough(void (*function)()) { function(); }

__device__ __noinline__ int descend(int depth) {
  volatile int frame[8] = {depth};
  return depth == 0 ? 0 : descend(depth - 1) + frame[0];
}

__global__ void recurse(int depth) { printf("%d\n", descend(depth)); }

namespace {

constexpr size_t kMiB = 1 << 20;
const char* argument = nullptr;

void show(hipError_t status) { std::puts(hipGetErrorName(status)); }
void finish() { (void)hipDeviceSynchronize(); }

int* allocate(size_t bytes) {
  int* pointer = nullptr;
  if (hipMalloc(&pointer, bytes) != hipSuccess) std::exit(3);
  return pointer;
}

int valueAt(const int* pointer) {
  int value = -1;
  (void)hipMemcpy(&value, pointer, sizeof value, hipMemcpyDeviceToHost);
  return value;
}

void useAtExit() {
  int* value = allocate(4);
  physics::store<<<1, 1, 0, hipStreamPerThread>>>(value);
  std::printf("at exit: %d\n", valueAt(value));
  show(hipFree(value));
}

// Destructors of this priority run after the compiler's own, which unregisters the kernels.
bool wantsLateUse = false;
[[gnu::destructor(101)]] void lateUse() {
  if (wantsLateUse) useAtExit();
}

void reloadPlugin() {
  int* flag = nullptr;
  int* counter = allocate(4);
  (void)hipHostMalloc(&flag, sizeof *flag);
  (void)hipMemset(counter, 0, 4);
  *flag = 0;
  spin<<<1, 1>>>(flag);
  for (int round = 0; round < 3; ++round) {
    void* library = dlopen(argument, RTLD_NOW);
    const auto launch = reinterpret_cast<void (*)(int*)>(dlsym(library, "launchAddStep"));
    launch(counter);
    launch(counter);
    dlclose(library);
    if (dlopen(argument, RTLD_NOW | RTLD_NOLOAD)) std::puts("the library is still loaded");
  }
  *flag = 1;
  std::printf("%d\n", valueAt(counter));
}

void copyWithBadHostMemory() {
  int* device = allocate(kMiB);
  auto* pages = static_cast<char*>(mmap(nullptr, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  munmap(pages + 4096, 4096);
  show(hipMemcpy(device, pages, 4097, hipMemcpyHostToDevice));
  show(hipMemcpyAsync(pages, device, 16, hipMemcpyDeviceToHost, nullptr));
  show(hipMemcpy(device, pages, 4096, hipMemcpyHostToDevice));
}

void runOutOfMemory() {
  size_t free = 0;
  size_t total = 0;
  int* first = allocate(48 * kMiB);
  (void)hipMemGetInfo(&free, &total);
  std::printf("%zu of %zu\n", free / kMiB, total / kMiB);
  void* second = nullptr;
  show(hipMalloc(&second, 17 * kMiB));
  show(hipMallocAsync(&second, 17 * kMiB, nullptr));
  (void)hipFree(first);
  show(hipMalloc(&second, 64 * kMiB));
}

void forkWithWorkPending() {
  int* flag = nullptr;
  (void)hipHostMalloc(&flag, sizeof *flag);
  *flag = 0;
  spin<<<1, 1>>>(flag);
  if (fork() == 0) std::exit(5);
  int status = 0;
  wait(&status);
  *flag = 1;
  std::printf("%d\n", WEXITSTATUS(status));
}

void freeArray() { show(hipFreeArray(nullptr)); }

const std::map<std::string, void (*)()> kScenarios{
    {"print-kinds",
     [] {
       std::puts("before");
       printKinds<<<1, 1>>>(nullptr);
       finish();
       std::puts("after");
     }},
    {"describe-gpu",
     [] {
       hipDeviceProp_t gpu{};
       (void)hipGetDeviceProperties(&gpu, 0);
       std::printf("%s, %s, %d.%d\n", gpu.name, gpu.gcnArchName, gpu.major, gpu.minor);
     }},
    {"print-ids", [] { printIds<<<20, 100>>>(); }},
    {"assert-holds", [] { insist<<<2, 64>>>(42); }},
    {"assert-fails",
     [] {
       insist<<<1, 1>>>(41);
       finish();
     }},
    {"recursion",
     [] {
       recurse<<<1, 1>>>(std::stoi(argument));
       finish();
     }},
    {"store-past-end",
     [] {
       std::puts("before");
       physics::store<<<1, 1>>>(allocate(kMiB) + kMiB / 4 + 2);
       finish();
     }},
    {"store-to-null",
     [] {
       physics::store<<<1, 1>>>(static_cast<int*>(nullptr));
       finish();
     }},
    {"store-to-nonsense",
     [] {
       physics::store<<<1, 1>>>(reinterpret_cast<int*>(0xdeadbeefdeadbee0));
       finish();
     }},
    {"load-freed",
     [] {
       int* from = allocate(2 * kMiB);
       int* to = allocate(4);
       (void)hipFree(from);
       physics::load<<<1, 1>>>(from + 1, to);
       finish();
     }},
    {"call-data",
     [] {
       callThrough<<<1, 1>>>(reinterpret_cast<void (*)()>(allocate(4)));
       finish();
     }},
    {"copy-freed",
     [] {
       int* from = allocate(64);
       int* to = allocate(128);
       (void)hipFree(from);
       show(hipMemcpy(to, from, 64, hipMemcpyDeviceToDevice));
       show(hipMemset(from, 0, 64));
     }},
    {"copy-bad-host-memory", copyWithBadHostMemory},
    {"out-of-memory", runOutOfMemory},
    {"unsupported-instruction",
     [] {
       sampleImage<<<1, 1>>>();
       finish();
     }},
    {"unsupported-call",
     [] {
       freeArray();
       freeArray();
     }},
    {"unsupported-call-then-abort",
     [] {
       freeArray();
       std::abort();
     }},
    {"wait-in-callback",
     [] {
       (void)hipStreamAddCallback(nullptr, [](hipStream_t, hipError_t, void*) { finish(); }, nullptr, 0);
       finish();
     }},
    {"exit-while-spinning",
     [] {
       int* flag = allocate(4);
       (void)hipMemset(flag, 0, 4);
       spin<<<1, 1>>>(flag);
       std::exit(7);
     }},
    {"use-at-exit",
     [] {
       wantsLateUse = true;
       std::atexit(useAtExit);
       physics::store<<<1, 1, 0, hipStreamPerThread>>>(allocate(4));
     }},
    {"reload-plugin", reloadPlugin},
    {"fork", forkWithWorkPending},
    {"three-launches",
     [] {
       int* value = allocate(4);
       physics::store<<<1, 1>>>(value);
       for (int i = 0; i < 2; ++i) physics::load<<<1, 1>>>(value, value);
     }},
};

}  // namespace

int main(int /*count*/, char** arguments) {
  argument = arguments[2];
  kScenarios.at(arguments[1])();
}
