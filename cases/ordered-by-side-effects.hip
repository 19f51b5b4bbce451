// expect: implicit-sync
// options: --pedantic
// Two streams are ordered only because a call between them happens to wait.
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

static void byAFree(hipStream_t stream, hipStream_t other) {
  int* data = zeroes(N);
  int* scratch = zeroes(N);
  // Freeing any memory waits for every stream.
  increment<<<1, N, 0, stream>>>(data);  // BUG
  if (kFixed) chain(stream, other);
  CHECK(hipFree(scratch));              // BUG
  increment<<<1, N, 0, other>>>(data);  // BUG
  expect(data, 2);
}

static void byAPageableCopy(hipStream_t stream, hipStream_t other) {
  int* data = zeroes(N);
  const int source[N] = {};
  CHECK(hipMemcpyAsync(data, source, kBytes, hipMemcpyHostToDevice, stream));  // BUG
  if (kFixed) CHECK(hipStreamSynchronize(stream));
  increment<<<1, N, 0, other>>>(data);  // BUG
  expect(data, 1);
}

int main() {
  const hipStream_t stream = makeStream(), other = makeStream();
  byAFree(stream, other);
  byAPageableCopy(stream, other);
  puts(wrong ? "FAIL" : "PASS");
  return wrong;
}
