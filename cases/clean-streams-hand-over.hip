// expect: clean
// Less common ways in which streams are ordered, or share memory without needing to be.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <future>

#define CHECK(call)                                                      \
  do {                                                                   \
    if (hipError_t status = (call)) {                                    \
      printf("FAIL line %d: %s\n", __LINE__, hipGetErrorString(status)); \
      exit(1);                                                           \
    }                                                                    \
  } while (0)

static hipStream_t makeStream(unsigned flags = hipStreamNonBlocking) {
  hipStream_t stream;
  CHECK(hipStreamCreateWithFlags(&stream, flags));
  return stream;
}

static int* zeroes(int count) {
  int* data;
  CHECK(hipMalloc(&data, count * sizeof(int)));
  CHECK(hipMemset(data, 0, count * sizeof(int)));
  CHECK(hipDeviceSynchronize());
  return data;
}

constexpr int N = 64;
constexpr size_t kBytes = N * sizeof(int);

__global__ void increment(int* data) { data[threadIdx.x] += 1; }

static bool wrong = false;

// Checks the last element, and frees the array.
static void expect(int* data, int value) {
  int found = -1;
  CHECK(hipDeviceSynchronize());
  CHECK(hipMemcpy(&found, data + N - 1, sizeof found, hipMemcpyDeviceToHost));
  CHECK(hipFree(data));
  wrong |= found != value;
}

static void throughTheNullStream() {
  int* data = zeroes(N);
  int* unrelated = zeroes(N);
  increment<<<1, N, 0, makeStream(hipStreamDefault)>>>(data);
  CHECK(hipMemsetAsync(unrelated, 0, kBytes));
  increment<<<1, N, 0, hipStreamPerThread>>>(data);
  expect(data, 2);
  expect(unrelated, 0);
}

static void afterADestroyedStream(hipStream_t stream) {
  int* data = zeroes(N);
  const hipStream_t brief = makeStream(hipStreamDefault);
  increment<<<1, N, 0, brief>>>(data);
  CHECK(hipStreamDestroy(brief));
  CHECK(hipStreamSynchronize(nullptr));
  increment<<<1, N, 0, stream>>>(data);
  expect(data, 2);
}

static void byAskingTheTime(hipStream_t stream, hipStream_t other) {
  int* data = zeroes(N);
  hipEvent_t start, stop;
  CHECK(hipEventCreate(&start));
  CHECK(hipEventCreate(&stop));
  CHECK(hipEventRecord(start, stream));
  increment<<<1, N, 0, stream>>>(data);
  CHECK(hipEventRecord(stop, stream));
  for (float time; hipEventElapsedTime(&time, start, stop) == hipErrorNotReady;) continue;
  increment<<<1, N, 0, other>>>(data);
  expect(data, 2);
}

static void byACallback(hipStream_t stream, hipStream_t other) {
  int* data = zeroes(N);
  std::promise<void> done;
  const auto signal = [](hipStream_t, hipError_t, void* promise) {
    static_cast<std::promise<void>*>(promise)->set_value();
  };
  increment<<<1, N, 0, stream>>>(data);
  CHECK(hipStreamAddCallback(stream, signal, &done, 0));
  done.get_future().wait();
  increment<<<1, N, 0, other>>>(data);
  expect(data, 2);
}

static void interleavedColumns(hipStream_t stream, hipStream_t other) {
  int* data = zeroes(N);
  CHECK(hipMemset2DAsync(data, 2 * sizeof(int), 1, sizeof(int), N / 2, stream));
  CHECK(hipMemset2DAsync(data + 1, 2 * sizeof(int), 0, sizeof(int), N / 2, other));
  expect(data, 0);
}

__global__ void count(int* bins) { atomicAdd(&bins[threadIdx.x], 1); }

static void sharedCounters(hipStream_t stream, hipStream_t other) {
  int* bins = zeroes(N);
  count<<<1, N, 0, stream>>>(bins);
  count<<<1, N, 0, other>>>(bins);
  expect(bins, 2);
}

// It stays until it is answered, so that the consumer may well finish first.
__global__ void produce(int* data, int* flags) {
  data[threadIdx.x] += 1;
  __threadfence();
  __syncthreads();
  if (threadIdx.x != 0) return;
  atomicExch(&flags[0], 1);
  while (atomicAdd(&flags[1], 0) == 0) continue;
}

__global__ void consume(int* data, int* flags) {
  while (atomicAdd(&flags[0], 0) == 0) continue;
  __threadfence();
  data[threadIdx.x] += 1;
}

__global__ void raise(volatile int* flag) { *flag = 1; }

static void throughAFlag(hipStream_t stream, hipStream_t other) {
  int* data = zeroes(N);
  int* flags = zeroes(N);
  increment<<<1, N, 0, stream>>>(data);
  produce<<<1, N, 0, stream>>>(data, flags);
  consume<<<1, N, 0, other>>>(data, flags);
  increment<<<1, N, 0, other>>>(data);
  raise<<<1, 1, 0, other>>>(flags + 1);
  expect(data, 4);
  expect(flags, 0);
}

static void kernelReleasesAStream(hipStream_t stream, hipStream_t other) {
  int* data = zeroes(N);
  int* flag = zeroes(N);
  CHECK(hipStreamWaitValue32(other, flag, 1, hipStreamWaitValueEq, ~0U));
  increment<<<1, N, 0, other>>>(data);
  increment<<<1, N, 0, stream>>>(data);
  raise<<<1, 1, 0, stream>>>(flag);
  expect(data, 2);
  expect(flag, 0);
}

static void copyReleasesAKernel(hipStream_t stream, hipStream_t other) {
  int* data = zeroes(N);
  int* flag = zeroes(N);
  const int raised = 1;
  consume<<<1, N, 0, other>>>(data, flag);
  increment<<<1, N, 0, stream>>>(data);
  CHECK(hipMemcpyAsync(flag, &raised, sizeof raised, hipMemcpyHostToDevice, stream));
  expect(data, 2);
  expect(flag, 0);
}

__global__ void incrementUnderLock(int* data, int* lock) {
  while (atomicCAS(lock, 0, 1) != 0) continue;
  __threadfence();
  data[N - 1] += 1;
  __threadfence();
  atomicExch(lock, 0);
}

static void underALock(hipStream_t stream, hipStream_t other) {
  int* data = zeroes(N);
  int* lock = zeroes(N);
  for (int round = 0; round < 3; ++round) {
    incrementUnderLock<<<2, 1, 0, stream>>>(data, lock);
    incrementUnderLock<<<2, 1, 0, other>>>(data, lock);
  }
  expect(data, 12);
  expect(lock, 0);
}

int main() {
  const hipStream_t stream = makeStream(), other = makeStream();
  throughTheNullStream();
  afterADestroyedStream(stream);
  byAskingTheTime(stream, other);
  byACallback(stream, other);
  interleavedColumns(stream, other);
  sharedCounters(stream, other);
  throughAFlag(stream, other);
  kernelReleasesAStream(stream, other);
  copyReleasesAKernel(stream, other);
  underALock(stream, other);
  puts(wrong ? "FAIL" : "PASS");
  return wrong;
}
