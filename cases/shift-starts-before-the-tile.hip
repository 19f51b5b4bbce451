// expect: out-of-bounds
// Points are shifted down through shared memory, and the first lanes store below its start.
// The other lanes' stores count, so reading them back is fine. So are the odd indices around it.
#include <hip/hip_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) do { if (hipError_t err_ = (call)) { \
  printf("FAIL line %d: %s\n", __LINE__, hipGetErrorString(err_)); exit(1); } } while (0)

constexpr int N = 64, SHIFT = 4;

struct Point { int x, y, z; };

// `end` is read backwards. `farBelow` is for indices that count from `first`, and cross 2^31.
__global__ void shift(const Point* end, int* farBelow, unsigned first, int by) {
  __shared__ int tile[N];
  int t = threadIdx.x;
  int value = end[-1 - t].x + end[-1 - (t * 7) % N].z;
#ifdef FIXED
  if (t >= by)
#endif
  tile[t - by] = value;  // BUG
  __syncthreads();
  farBelow[first + threadIdx.x] = t < N - by ? tile[t] + 1 : 0;
}

int main() {
  std::vector<Point> points(N);
  for (int i = 0; i < N; ++i) points[i] = {i, 0, 100 * i};
  Point* in;
  int* out;
  CHECK(hipMalloc(&in, N * sizeof(Point)));
  CHECK(hipMalloc(&out, N * sizeof(int)));
  CHECK(hipMemcpy(in, points.data(), N * sizeof(Point), hipMemcpyHostToDevice));

  const unsigned first = (1u << 31) - 10;
  shift<<<1, N>>>(in + N, (int*)((uintptr_t)out - first * sizeof(int)), first, SHIFT);
  CHECK(hipGetLastError());

  std::vector<int> host(N);
  CHECK(hipMemcpy(host.data(), out, N * sizeof(int), hipMemcpyDeviceToHost));
  int bad = 0;
  for (int t = SHIFT; t < N; ++t) bad += host[t - SHIFT] != N - t + 100 * (N - 1 - t * 7 % N);
  CHECK(hipFree(in));
  CHECK(hipFree(out));
  puts(bad ? "FAIL" : "PASS");
  return bad != 0;
}
