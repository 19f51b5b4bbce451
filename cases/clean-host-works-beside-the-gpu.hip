// expect: clean
// The host uses pinned and managed memory while work is pending: through flags, beside the bytes in use, in
// system calls and callbacks, and with a SIGSEGV handler of its own.
#include <hip/hip_runtime.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>
#include <cstdio>
#include <cstdlib>

#include <cstring>
#include <fstream>
#include <thread>
#include <vector>

#define CHECK(call)                                                    \
  do {                                                                 \
    if (hipError_t err_ = (call)) {                                    \
      printf("FAIL line %d: %s\n", __LINE__, hipGetErrorString(err_)); \
      exit(1);                                                         \
    }                                                                  \
  } while (0)

constexpr int N = 64;

struct Shared {
  int data[N];
  char text[16];
  int beside[N];
  int ready, go;
  struct {
    int host, gpu;
  } pairs[N];
};

__global__ void produce(int* data) { data[threadIdx.x] = threadIdx.x + 1; }

__global__ void announce(volatile int* ready) {
  __threadfence_system();
  *ready = 1;
}

__global__ void consume(Shared* shared, int* out) {
  while (atomicAdd(&shared->go, 0) == 0) {
  }
  __threadfence_system();
  out[threadIdx.x] = shared->beside[threadIdx.x];
}

__global__ void fill_pairs(Shared* shared) { shared->pairs[threadIdx.x].gpu = 1; }

static void await(volatile int* flag) {
  while (*flag == 0) usleep(100);
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
}

static bool hand_over_by_flags(Shared* shared, int* out, hipStream_t stream) {
  produce<<<1, N, 0, stream>>>(shared->data);
  announce<<<1, 1, 0, stream>>>(&shared->ready);
  await(&shared->ready);
  const bool arrived = shared->data[N - 1] == N;
  consume<<<1, N, 0, stream>>>(shared, out);
  for (int i = 0; i < N; ++i) shared->beside[i] = 2 * i;
  __atomic_store_n(&shared->go, 1, __ATOMIC_RELEASE);
  CHECK(hipStreamSynchronize(stream));
  return arrived && out[N - 1] == 2 * (N - 1);
}

static bool work_beside(Shared* shared, hipStream_t stream) {
  produce<<<1, N, 0, stream>>>(shared->data);
  fill_pairs<<<1, N, 0, stream>>>(shared);
  int sum = 0;
  for (int i = 0; i < N; ++i) shared->pairs[i].host = i;
  for (int i = 0; i < N; ++i) sum += shared->pairs[i].host;
  snprintf(shared->text, sizeof shared->text, "%d", sum);
  const bool printed = strlen(shared->text) == 4 && atoi(shared->text) == N * (N - 1) / 2;

  int ends[2];
  const ssize_t bytes = sizeof shared->beside;
  const bool piped = pipe(ends) == 0 && write(ends[1], shared->beside, bytes) == bytes &&
                     read(ends[0], shared->beside, bytes) == bytes;
  std::ofstream sink("/dev/null");
  sink.rdbuf()->pubsetbuf(nullptr, 0);
  sink.write((const char*)shared->beside, bytes).flush();

  std::thread([shared] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    __atomic_fetch_add(&shared->beside[0], 5, __ATOMIC_RELAXED);
  }).join();
  CHECK(hipStreamSynchronize(stream));
  return printed && piped && sink.good() && shared->beside[0] == 5;
}

static bool refill_in_callback(Shared* shared, int* out, hipStream_t stream) {
  produce<<<1, N, 0, stream>>>(shared->data);
  const auto negate = [](hipStream_t, hipError_t, void* data) {
    for (int& value : static_cast<Shared*>(data)->data) value = -value;
  };
  CHECK(hipStreamAddCallback(stream, negate, shared, 0));
  CHECK(hipMemcpyAsync(out, shared->data, sizeof shared->data, hipMemcpyDefault, stream));
  CHECK(hipStreamSynchronize(stream));
  return out[N - 1] == -N;
}

static sigjmp_buf landing;

static bool catch_own_fault(Shared* shared, hipStream_t stream) {
  auto* closed = (volatile char*)mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  produce<<<1, N, 0, stream>>>(shared->data);
  signal(SIGSEGV, [](int) { siglongjmp(landing, 1); });
  if (sigsetjmp(landing, 1) == 0) {
    *(volatile int*)&shared->beside[1] = 77;
    *closed = 1;
    return false;
  }
  signal(SIGSEGV, SIG_DFL);
  const bool stored = shared->beside[1] == 77;
  CHECK(hipStreamSynchronize(stream));
  return stored;
}

static bool reuse_registered(int* out, hipStream_t stream) {
  std::vector<int> buffer(2 * N, 3);
  CHECK(hipHostRegister(buffer.data(), buffer.size() * sizeof(int), 0));
  CHECK(hipMemcpyAsync(out, buffer.data(), N * sizeof(int), hipMemcpyDefault, stream));
  produce<<<1, N, 0, stream>>>(buffer.data());
  buffer[N] = 4;
  CHECK(hipStreamSynchronize(stream));
  CHECK(hipHostUnregister(buffer.data()));
  return out[0] == 3 && buffer[N - 1] == N;
}

int main() {
  Shared* shared;
  int* out;
  hipStream_t stream;
  CHECK(hipHostMalloc(&shared, sizeof *shared, hipHostMallocCoherent));
  CHECK(hipMallocManaged(&out, N * sizeof(int)));
  CHECK(hipStreamCreate(&stream));
  memset(shared, 0, sizeof *shared);
  const bool good = hand_over_by_flags(shared, out, stream) && work_beside(shared, stream) &&
                    refill_in_callback(shared, out, stream) && catch_own_fault(shared, stream) &&
                    reuse_registered(out, stream);
  CHECK(hipStreamDestroy(stream));
  CHECK(hipHostFree(shared));
  CHECK(hipFree(out));
  puts(good ? "PASS" : "FAIL");
  return !good;
}
