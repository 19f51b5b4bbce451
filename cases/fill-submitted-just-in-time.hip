// expect: implicit-sync
// options: --pedantic
// A runtime's worker thread submits a clear just before the buffer is freed, so only hipFree's own wait saves it.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <thread>

int main() {
  constexpr size_t kBytes = 4000;
  hipStream_t stream;
  void* forces = nullptr;
  void* shared = nullptr;
  bool ok = hipStreamCreateWithFlags(&stream, hipStreamNonBlocking) == hipSuccess &&
            hipMalloc(&forces, kBytes) == hipSuccess && hipMallocManaged(&shared, kBytes) == hipSuccess;
  std::thread([&] { ok &= hipMemsetAsync(forces, 0, kBytes, stream) == hipSuccess; }).join();  // BUG
#ifdef FIXED
  ok &= hipStreamSynchronize(stream) == hipSuccess;
#endif
  ok &= hipFree(forces) == hipSuccess;  // BUG
  // As AdaptiveCpp frees its shared memory.
  ok &= hipHostFree(shared) == hipSuccess && hipStreamDestroy(stream) == hipSuccess;
  puts(ok ? "PASS" : "FAIL");
  return !ok;
}
