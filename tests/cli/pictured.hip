// Two streams hand a buffer over, for the tests of timelines and pages. The first argument may be `race`,
// which leaves the event out; `abort`, `_exit` or `kill`, to end in a callback; `many`; or `other-races`.
#include <hip/hip_runtime.h>
#include <unistd.h>
#line 6 "<img src=x onerror=alert(1)>/pictured.hip"

#include <csignal>
#include <cstring>
#include <thread>

struct script;

template <class Tag>
__global__ void produce(int* data) {
  data[blockIdx.x * 64 + threadIdx.x] = 1;  // </script><!-- <b>LINE:produce</b>
}

static void finish(hipStream_t /*stream*/, hipError_t /*status*/, void* argument) {
  const auto* how = static_cast<const char*>(argument);
  if (std::strcmp(how, "abort") == 0) std::abort();
  if (std::strcmp(how, "_exit") == 0) _exit(3);
  if (std::strcmp(how, "kill") == 0) std::raise(SIGKILL);
}

__global__ void clash(int* data) { data[threadIdx.x] = blockIdx.x; }

int main(int argc, char** argv) {
  char* how = argv[argc - 1];
  if (int* pinned = nullptr;
      std::strcmp(how, "other-races") == 0 && hipHostMalloc(&pinned, 4) == hipSuccess) {
    clash<<<2, 1>>>(pinned);
    return *static_cast<volatile int*>(pinned) > 1;
  }
  int *data = nullptr, *copy = nullptr;
  hipStream_t first, second;
  hipEvent_t produced;
  int failures = hipMalloc(&data, 512) + hipMalloc(&copy, 512) + hipEventCreate(&produced);
  failures += hipStreamCreateWithFlags(&first, hipStreamNonBlocking);
  failures += hipStreamCreateWithFlags(&second, hipStreamNonBlocking);

  for (int turn = std::strcmp(how, "many") == 0 ? 500 : 1; turn > 0; --turn)
    failures += hipMemsetAsync(data, 0, 512, first);
  failures += hipStreamSynchronize(first);
  produce<script><<<2, 64, 0, first>>>(data);
  failures += hipEventRecord(produced, first);
  if (std::strcmp(how, "race") != 0) failures += hipStreamWaitEvent(second, produced, 0);
  std::thread([&] { failures += hipMemcpyAsync(copy, data, 512, hipMemcpyDeviceToDevice, second); }).join();
  failures += hipStreamAddCallback(second, finish, how, 0);
  failures += hipStreamSynchronize(second);
  failures += hipStreamSynchronize(first);
  return failures + hipFree(data) + hipFree(copy);
}
