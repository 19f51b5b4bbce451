// expect: out-of-bounds use-after-free invalid-pointer invalid-free invalid-call zero-size-allocation
// One mistake in each of several calls. The fixed twin also asks the questions that may fail harmlessly.
#include <hip/hip_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                    \
  do {                                                                 \
    if (hipError_t err_ = (call)) {                                    \
      printf("FAIL line %d: %s\n", __LINE__, hipGetErrorString(err_)); \
      exit(1);                                                         \
    }                                                                  \
  } while (0)

#ifdef FIXED
#define PICK(wrong, right) (right)
#define TRY(call) CHECK(call)
#else
#define PICK(wrong, right) (wrong)
#define TRY(call) (void)(call)
#endif

constexpr size_t WIDTH = 100, HEIGHT = 8, BYTES = WIDTH * HEIGHT;

__device__ float weights[5];

static void copy_and_fill(char* data, char* host) {
  char* image;
  size_t pitch;
  CHECK(hipMallocPitch((void**)&image, &pitch, WIDTH, HEIGHT));
  const size_t rows = PICK(HEIGHT + 1, HEIGHT);
  TRY(hipMemcpy2D(image, pitch, host, WIDTH, WIDTH, rows, hipMemcpyHostToDevice));          // BUG
  TRY(hipMemset3D({image, pitch, WIDTH, HEIGHT / 2}, 0, {WIDTH, HEIGHT / 2, PICK(3, 2)}));  // BUG
  TRY(hipMemset(data + PICK(BYTES, BYTES - 1), 0, 1));                                      // BUG
  TRY(hipMemcpyToSymbol(HIP_SYMBOL(weights), host, sizeof weights, PICK(4, 0)));            // BUG
  CHECK(hipFree(image));
  TRY(hipMemcpy(host, PICK(image, data), 1, hipMemcpyDeviceToHost));        // BUG
  TRY(hipMemset(PICK(host, data), 0, BYTES));                               // BUG
  TRY(hipMemcpy(PICK(nullptr, data), host, BYTES, hipMemcpyHostToDevice));  // BUG
}

static void allocate_and_free(char* host) {
  char *pinned, *pooled, *inner, *managed;
  CHECK(hipHostMalloc(&pinned, BYTES));
  TRY(PICK(hipFree(pinned), hipHostFree(pinned)));  // BUG
  CHECK(hipMalloc(&inner, BYTES));
  TRY(hipFree(inner + PICK(16, 0)));            // BUG
  TRY(hipFree(PICK(host, nullptr)));            // BUG
  TRY(hipMallocManaged(&managed, PICK(0, 1)));  // BUG
  CHECK(hipFree(PICK(nullptr, managed)));
  CHECK(hipMallocAsync((void**)&pooled, BYTES, 0));
  CHECK(hipFreeAsync(pooled, 0));
  TRY(hipMemsetAsync(pooled, 0, PICK(BYTES, 0), 0));  // BUG
  TRY(hipSetDevice(PICK(99, 0)));                     // BUG
}

static bool probe(char* host) {
  hipPointerAttribute_t attributes;
  void *huge, *empty;
  CHECK(hipMalloc(&empty, 0));
  return hipPointerGetAttributes(&attributes, host) == (HIP_VERSION_MAJOR < 6 ? hipErrorInvalidValue : hipSuccess) &&
         hipMalloc(&huge, size_t{1} << 50) == hipErrorOutOfMemory && !empty;
}

int main() {
  std::vector<char> host(2 * BYTES);
  char* data;
  CHECK(hipMalloc(&data, BYTES));
  copy_and_fill(data, host.data());
  allocate_and_free(host.data());
  const bool good = probe(host.data());
  CHECK(hipFree(data));
  puts(good ? "PASS" : "FAIL");
  return !good;
}
