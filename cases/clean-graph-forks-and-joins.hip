// expect: clean
// A captured step forks to two streams and joins them again, with stream-ordered scratch
// memory. It is the child of a graph that ends in a host node and an event node, and that
// graph is replayed on two streams in turn, which the event orders.
#include <hip/hip_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) do { if (hipError_t err_ = (call)) { \
  printf("FAIL line %d: %s\n", __LINE__, hipGetErrorString(err_)); exit(1); } } while (0)

constexpr int N = 128;

__global__ void add(int* data, int term) { data[threadIdx.x] += term; }

struct Tally {
  const int* result;
  int sum;
};

static void tally(void* pointer) {
  Tally* t = static_cast<Tally*>(pointer);
  t->sum += t->result[0] + t->result[N];
}

static hipGraph_t capture_step(int* state, int* result, hipStream_t main, hipStream_t side) {
  hipEvent_t event;
  CHECK(hipEventCreateWithFlags(&event, hipEventDisableTiming));
  CHECK(hipStreamBeginCapture(main, hipStreamCaptureModeThreadLocal));
  int* scratch;
  CHECK(hipMallocAsync((void**)&scratch, 2 * N * sizeof(int), main));
  CHECK(hipMemcpyAsync(scratch, state, 2 * N * sizeof(int), hipMemcpyDeviceToDevice, main));
  CHECK(hipEventRecord(event, main));
  CHECK(hipStreamWaitEvent(side, event, 0));
  add<<<1, N, 0, main>>>(scratch, 1);
  add<<<1, N, 0, side>>>(scratch + N, 10);
  CHECK(hipEventRecord(event, side));
  CHECK(hipStreamWaitEvent(main, event, 0));
  CHECK(hipMemcpyAsync(state, scratch, 2 * N * sizeof(int), hipMemcpyDeviceToDevice, main));
  CHECK(hipFreeAsync(scratch, main));
  CHECK(hipMemcpyAsync(result, state, 2 * N * sizeof(int), hipMemcpyDeviceToHost, main));
  hipGraph_t graph;
  CHECK(hipStreamEndCapture(main, &graph));
  CHECK(hipEventDestroy(event));
  return graph;
}

int main() {
  int *state, *result;
  CHECK(hipMalloc(&state, 2 * N * sizeof(int)));
  CHECK(hipHostMalloc(&result, 2 * N * sizeof(int)));
  hipStream_t streams[2];
  for (hipStream_t& stream : streams) CHECK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  hipEvent_t done;
  CHECK(hipEventCreate(&done));
  CHECK(hipMemsetAsync(state, 0, 2 * N * sizeof(int), streams[1]));
  CHECK(hipEventRecord(done, streams[1]));

  Tally total = {result, 0};
  hipGraph_t step = capture_step(state, result, streams[0], streams[1]), graph;
  hipGraphNode_t wait, child, host, record;
  hipHostNodeParams function = {tally, &total};
  CHECK(hipGraphCreate(&graph, 0));
  CHECK(hipGraphAddEventWaitNode(&wait, graph, nullptr, 0, done));
  CHECK(hipGraphAddChildGraphNode(&child, graph, &wait, 1, step));
  CHECK(hipGraphAddHostNode(&host, graph, &child, 1, &function));
  CHECK(hipGraphAddEventRecordNode(&record, graph, &host, 1, done));
  hipGraphExec_t exec;
  CHECK(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
  CHECK(hipGraphDestroy(step));
  CHECK(hipGraphDestroy(graph));

  for (int tick = 0; tick < 4; ++tick) CHECK(hipGraphLaunch(exec, streams[tick % 2]));
  CHECK(hipEventSynchronize(done));
  int bad = total.sum != 11 * (1 + 2 + 3 + 4) || result[1] != 4;

  CHECK(hipGraphExecDestroy(exec));
  CHECK(hipEventDestroy(done));
  for (hipStream_t stream : streams) CHECK(hipStreamDestroy(stream));
  CHECK(hipHostFree(result));
  CHECK(hipFree(state));
  puts(bad ? "FAIL" : "PASS");
  return bad != 0;
}
