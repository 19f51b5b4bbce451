// expect: stream-race use-after-free
// Three graphs go wrong. In one built by hand, the kernel that sums lacks its edge from the
// fill. In a captured one, a side stream forks before its input is made. The last still
// clears a buffer that has since been replaced.
#include <hip/hip_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) do { if (hipError_t err_ = (call)) { \
  printf("FAIL line %d: %s\n", __LINE__, hipGetErrorString(err_)); exit(1); } } while (0)

constexpr int N = 128;

__global__ void count_up(int* total) {
  atomicAdd(total, 1); // BUG
}

__global__ void produce(int* data) {
  data[threadIdx.x] = threadIdx.x; // BUG
}

__global__ void consume(const int* data, int* out) {
  out[threadIdx.x] = 2 * data[threadIdx.x]; // BUG
}

static void run_once(hipGraph_t graph, hipStream_t stream) {
  hipGraphExec_t exec;
  CHECK(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
  CHECK(hipGraphDestroy(graph));
  CHECK(hipGraphLaunch(exec, stream));
  CHECK(hipStreamSynchronize(stream));
  CHECK(hipGraphExecDestroy(exec));
}

static int read_at(const int* address) {
  int value;
  CHECK(hipMemcpy(&value, address, sizeof value, hipMemcpyDeviceToHost));
  return value;
}

static int built_by_hand(int* total, hipStream_t stream) {
  hipGraph_t graph;
  hipGraphNode_t clear, count;
  CHECK(hipGraphCreate(&graph, 0));
  hipMemsetParams zero = {total, sizeof(int), 1, 0, 0, 1};
  CHECK(hipGraphAddMemsetNode(&clear, graph, nullptr, 0, &zero)); // BUG
  void* arguments[] = {&total};
  hipKernelNodeParams kernel = {dim3(N), nullptr, (void*)count_up, dim3(1), arguments, 0};
  CHECK(hipGraphAddKernelNode(&count, graph, nullptr, 0, &kernel));
#ifdef FIXED
  CHECK(hipGraphAddDependencies(graph, &clear, &count, 1));
#endif
  run_once(graph, stream);
  return read_at(total) != N;
}

static int forked_early(int* data, int* out, hipStream_t stream) {
  hipStream_t side;
  hipEvent_t fork, join;
  CHECK(hipStreamCreate(&side));
  CHECK(hipEventCreate(&fork));
  CHECK(hipEventCreate(&join));
  hipGraph_t graph;
  CHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  CHECK(hipEventRecord(fork, stream));
  produce<<<1, N, 0, stream>>>(data);
#ifdef FIXED
  CHECK(hipEventRecord(fork, stream));
#endif
  CHECK(hipStreamWaitEvent(side, fork, 0));
  consume<<<1, N, 0, side>>>(data, out);
  CHECK(hipEventRecord(join, side));
  CHECK(hipStreamWaitEvent(stream, join, 0));
  CHECK(hipStreamEndCapture(stream, &graph));
  run_once(graph, stream);
  CHECK(hipEventDestroy(fork));
  CHECK(hipEventDestroy(join));
  CHECK(hipStreamDestroy(side));
  return read_at(out + 5) != 10;
}

static int replaced(int** buffer, hipStream_t stream) {
  hipGraph_t graph;
  CHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  CHECK(hipMemsetAsync(*buffer, 0, N * sizeof(int), stream)); // BUG
  CHECK(hipStreamEndCapture(stream, &graph));
  CHECK(hipFree(*buffer));
  CHECK(hipMalloc(buffer, N * sizeof(int)));
#ifdef FIXED
  hipGraphNode_t node;
  size_t count = 1;
  hipMemsetParams params;
  CHECK(hipGraphGetNodes(graph, &node, &count));
  CHECK(hipGraphMemsetNodeGetParams(node, &params));
  params.dst = *buffer;
  CHECK(hipGraphMemsetNodeSetParams(node, &params));
#endif
  run_once(graph, stream);
  return read_at(*buffer + 5) != 0;
}

int main() {
  int *data, *out;
  CHECK(hipMalloc(&data, N * sizeof(int)));
  CHECK(hipMalloc(&out, N * sizeof(int)));
  CHECK(hipMemset(data, 1, N * sizeof(int)));
  hipStream_t stream;
  CHECK(hipStreamCreate(&stream));
  int bad = built_by_hand(data, stream);
  bad += forked_early(data, out, stream);
  bad += replaced(&out, stream);
  CHECK(hipStreamDestroy(stream));
  CHECK(hipFree(data));
  CHECK(hipFree(out));
  puts(bad ? "FAIL" : "PASS");
  return bad != 0;
}
