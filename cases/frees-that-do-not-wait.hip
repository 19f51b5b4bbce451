// expect: use-after-free
// Frees that are not ordered after the last use, whether or not the use happens to run first.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                                      \
  do {                                                                   \
    if (hipError_t status = (call)) {                                    \
      printf("FAIL line %d: %s\n", __LINE__, hipGetErrorString(status)); \
      exit(1);                                                           \
    }                                                                    \
  } while (0)

#ifdef FIXED
constexpr bool kFixed = true;
#else
constexpr bool kFixed = false;
#endif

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

static void chain(hipStream_t earlier, hipStream_t later) {
  hipEvent_t event;
  CHECK(hipEventCreate(&event));
  CHECK(hipEventRecord(event, earlier));
  CHECK(hipStreamWaitEvent(later, event, 0));
  CHECK(hipEventDestroy(event));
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

static int* fromPool(hipStream_t stream) {
  int* data;
  CHECK(hipMallocAsync(reinterpret_cast<void**>(&data), kBytes, stream));
  CHECK(hipMemsetAsync(data, 0, kBytes, stream));
  CHECK(hipStreamSynchronize(stream));
  return data;
}

static void poolMemoryIsFreedByTheHost(hipStream_t stream) {
  int* data = fromPool(stream);
  increment<<<1, N, 0, stream>>>(data);  // BUG
  if (kFixed) CHECK(hipStreamSynchronize(stream));
  CHECK(hipFree(data));  // BUG
}

static void copyIsOvertakenByTheFree(hipStream_t stream, hipStream_t other) {
  int* result = zeroes(N);
  int* data = fromPool(stream);
  CHECK(hipMemcpyAsync(result, data, kBytes, hipMemcpyDeviceToDevice, other));  // BUG
  if (kFixed) chain(other, stream);
  CHECK(hipFreeAsync(data, stream));  // BUG
  expect(result, 0);
}

static void unregisterSeemsToWait(hipStream_t stream) {
  static int source[N];
  int* result = zeroes(N);
  CHECK(hipHostRegister(source, kBytes, 0));
  CHECK(hipMemcpyAsync(result, source, kBytes, hipMemcpyHostToDevice, stream));  // BUG
  if (kFixed) CHECK(hipStreamSynchronize(stream));
  CHECK(hipHostUnregister(source));  // BUG
  expect(result, 0);
}

int main() {
  const hipStream_t stream = makeStream(), other = makeStream();
  poolMemoryIsFreedByTheHost(stream);
  copyIsOvertakenByTheFree(stream, other);
  unregisterSeemsToWait(stream);
  puts(wrong ? "FAIL" : "PASS");
  return wrong;
}
