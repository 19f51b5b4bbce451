// expect: host-race
// Ways in which the host uses memory too early: loads, stores, the C library, a file, and registered memory.
#include <hip/hip_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define CHECK(call)                                                    \
  do {                                                                 \
    if (hipError_t err_ = (call)) {                                    \
      printf("FAIL line %d: %s\n", __LINE__, hipGetErrorString(err_)); \
      exit(1);                                                         \
    }                                                                  \
  } while (0)

constexpr int N = 256, BINS = 8;
constexpr size_t BYTES = N * sizeof(int);

__global__ void count(int* total, int* bins) {
  atomicAdd(total, 1);                      // BUG
  atomicAdd(&bins[threadIdx.x % BINS], 1);  // BUG
}

__global__ void answer(int* result) {
  *result = 42;  // BUG
}

static void wait_if_fixed() {
#ifdef FIXED
  CHECK(hipDeviceSynchronize());
#endif
}

static bool read_results(int* managed) {
  int *total = managed, *result = managed + 16, *bins = managed + 32;
  count<<<1, N>>>(total, bins);
  answer<<<1, 1>>>(result);
  wait_if_fixed();
  const int counted = *total;    // BUG
  const int answered = *result;  // BUG
  int sum = 0;
  for (int i = 0; i < BINS; ++i) sum += bins[i];  // BUG
  CHECK(hipDeviceSynchronize());
  return counted == N && answered == 42 && sum == N;
}

static bool download(int* pinned, const int* device, size_t bytes) {
  std::vector<int> copy(N);
  FILE* file = tmpfile();
  CHECK(hipMemcpyAsync(pinned, device, bytes, hipMemcpyDeviceToHost));  // BUG
  wait_if_fixed();
  const size_t written = fwrite(pinned, 1, bytes, file);  // BUG
  memcpy(copy.data(), pinned, bytes);                     // BUG
  CHECK(hipDeviceSynchronize());
  fclose(file);
  return written == bytes && copy[N - 1] == -1;
}

static void upload_registered(int* device) {
  std::vector<int> source(N, 1);
  CHECK(hipHostRegister(source.data(), BYTES, 0));
  CHECK(hipMemcpyAsync(device, source.data(), BYTES, hipMemcpyHostToDevice));  // BUG
  wait_if_fixed();
  source[7] = 2;
  CHECK(hipDeviceSynchronize());
  CHECK(hipHostUnregister(source.data()));
}

int main(int argc, char**) {
  int *managed, *pinned, *device;
  CHECK(hipMallocManaged(&managed, BYTES));
  CHECK(hipHostMalloc(&pinned, BYTES));
  CHECK(hipMalloc(&device, BYTES));
  memset(managed, 0, BYTES);
  CHECK(hipMemset(device, 0xff, BYTES));
  const bool good = read_results(managed) & download(pinned, device, BYTES * argc);
  upload_registered(device);
  CHECK(hipFree(managed));
  CHECK(hipHostFree(pinned));
  CHECK(hipFree(device));
  puts(good ? "PASS" : "FAIL");
  return !good;
}
