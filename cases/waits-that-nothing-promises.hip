// expect: stream-race
// Each function relies on a wait that some release of HIP makes, or that the call's name suggests, but that
// nothing promises.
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

static void fillSeemsToBlock(hipStream_t stream) {
  int* data = zeroes(N);
  CHECK(hipMemset(data, 0, kBytes));  // BUG
  if (kFixed) CHECK(hipStreamSynchronize(nullptr));
  increment<<<1, N, 0, stream>>>(data);  // BUG
  expect(data, 1);
}

static void destroySeemsToDrain(hipStream_t stream) {
  int* data = zeroes(N);
  const hipStream_t brief = makeStream();
  increment<<<1, N, 0, brief>>>(data);  // BUG
  if (kFixed) CHECK(hipStreamSynchronize(brief));
  CHECK(hipStreamDestroy(brief));
  increment<<<1, N, 0, stream>>>(data);  // BUG
  expect(data, 2);
}

static void blockingStreamSeemsToCoverNull(hipStream_t stream) {
  int* data = zeroes(N);
  const hipStream_t blocking = makeStream(hipStreamDefault);
  increment<<<1, N>>>(data);  // BUG
  CHECK(hipStreamSynchronize(kFixed ? nullptr : blocking));
  increment<<<1, N, 0, stream>>>(data);  // BUG
  expect(data, 2);
}

static void emptyCallsSeemToOrder() {
  int* data = zeroes(N);
  increment<<<1, N, 0, makeStream(hipStreamDefault)>>>(data);  // BUG
  CHECK(hipFree(nullptr));
  int first;
  CHECK(hipMemcpy(&first, data, kFixed ? sizeof first : 0, hipMemcpyDeviceToHost));
  increment<<<1, N, 0, hipStreamPerThread>>>(data);  // BUG
  expect(data, 2);
}

static void waitComesBeforeRecord(hipStream_t stream, hipStream_t other) {
  int* data = zeroes(N);
  hipEvent_t event;
  CHECK(hipEventCreate(&event));
  increment<<<1, N, 0, stream>>>(data);  // BUG
  if (kFixed) CHECK(hipEventRecord(event, stream));
  CHECK(hipStreamWaitEvent(other, event, 0));
  CHECK(hipEventRecord(event, stream));
  increment<<<1, N, 0, other>>>(data);  // BUG
  expect(data, 2);
}

static void allocationSeemsImmediate(hipStream_t stream, hipStream_t other) {
  int* data;
  CHECK(hipMallocAsync(reinterpret_cast<void**>(&data), kBytes, stream));  // BUG
  if (kFixed) chain(stream, other);
  CHECK(hipMemsetAsync(data, 0, kBytes, other));  // BUG
  expect(data, 0);
}

static void valueIsWrittenTooEarly(hipStream_t stream, hipStream_t other) {
  int* data = zeroes(N);
  int* word = zeroes(N);
  CHECK(hipStreamWriteValue32(stream, word, 1, 0));
  increment<<<1, N, 0, stream>>>(data);  // BUG
  CHECK(hipStreamWriteValue32(stream, word, 2, 0));
  CHECK(hipStreamWaitValue32(other, word, kFixed ? 2 : 1, hipStreamWaitValueGte, ~0U));
  increment<<<1, N, 0, other>>>(data);  // BUG
  expect(data, 2);
  expect(word, 0);
}

__global__ void takeTicket(int* counter, int* tickets) { tickets[atomicAdd(counter, 1)] = 1; }

static void atomicsSeemToOrderTheirClearing(hipStream_t stream, hipStream_t other) {
  int* counter = zeroes(N);
  int* tickets = zeroes(N);
  CHECK(hipMemsetAsync(counter, 0, kBytes, stream));  // BUG
  if (kFixed) chain(stream, other);
  takeTicket<<<1, N / 2, 0, stream>>>(counter, tickets);
  takeTicket<<<1, N / 2, 0, other>>>(counter, tickets);  // BUG
  expect(tickets, 1);
  expect(counter, 0);
}

static void anyOrderSeemsInOrder(hipStream_t stream) {
  int* data = zeroes(N);
  void* arguments[] = {&data};
  const void* kernel = reinterpret_cast<const void*>(increment);
  const int flags = kFixed ? 0 : hipExtAnyOrderLaunch;
  increment<<<1, N, 0, stream>>>(data);                                                    // BUG
  CHECK(hipExtLaunchKernel(kernel, 1, N, arguments, 0, stream, nullptr, nullptr, flags));  // BUG
  expect(data, 2);
}

int main() {
  const hipStream_t stream = makeStream(), other = makeStream();
  fillSeemsToBlock(stream);
  destroySeemsToDrain(stream);
  blockingStreamSeemsToCoverNull(stream);
  emptyCallsSeemToOrder();
  waitComesBeforeRecord(stream, other);
  allocationSeemsImmediate(stream, other);
  valueIsWrittenTooEarly(stream, other);
  atomicsSeemToOrderTheirClearing(stream, other);
  anyOrderSeemsInOrder(stream);
  puts(wrong ? "FAIL" : "PASS");
  return wrong;
}
