// Cooperative launches, linear textures, virtual memory and the end of LDS. The argument picks a scenario,
// which prints the number of wrong values that it found.
#include <hip/hip_runtime.h>
// It needs the header above.
#include <hip/hip_cooperative_groups.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

namespace cg = cooperative_groups;

#define MUST(call) \
  if ((call) != hipSuccess) std::puts(#call), std::exit(1)

constexpr int kBlocks = 24;
constexpr int kThreads = 96;
constexpr int kItems = kBlocks * kThreads;
constexpr int kRounds = 5;

// Each round, every value moves down by one block and a thread.
__global__ void rotate(int* data, bool syncsTwice) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  for (int round = 0; round < kRounds; ++round) {
    const int value = data[(id + kThreads + 1) % kItems];
    if (syncsTwice) cg::this_grid().sync();
    data[id] = value;
    cg::this_grid().sync();
  }
}

__global__ void swapAcrossGrids(int* data, int* out) {
  const cg::multi_grid_group all = cg::this_multi_grid();
  const unsigned rank = all.thread_rank();
  data[rank] = rank;
  all.sync();
  out[rank] = data[all.size() - 1 - rank];
}

template <class T>
__global__ void fetch(T* out, hipTextureObject_t texture) {
  out[threadIdx.x] = tex1Dfetch<T>(texture, threadIdx.x);
}

texture<short, 1> shorts;
__global__ void fetchBound(short* out, int skipped) {
  out[threadIdx.x] = tex1Dfetch(shorts, skipped + threadIdx.x);
}

__global__ void touch(char* byte) { *byte = 1; }

template <class T>
T* managed(const std::vector<T>& values) {
  T* data = nullptr;
  MUST(hipMallocManaged(&data, values.size() * sizeof(T)));
  std::memcpy(static_cast<void*>(data), values.data(), values.size() * sizeof(T));
  return data;
}

enum class How { Cooperative, InGraph, Plain };

int rotateAll(How how, bool syncsTwice = true) {
  std::vector<int> start(kItems);
  for (int i = 0; i < kItems; ++i) start[i] = i;
  int* data = managed(start);
  void* arguments[] = {&data, &syncsTwice};
  hipStream_t stream = nullptr;
  MUST(hipStreamCreate(&stream));
  if (how == How::InGraph) MUST(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  if (how == How::Plain) rotate<<<kBlocks, kThreads, 0, stream>>>(data, syncsTwice);
  if (how != How::Plain) MUST(hipLaunchCooperativeKernel(rotate, kBlocks, kThreads, arguments, 0, stream));
  const int launches = how == How::InGraph ? 2 : 1;
  if (how == How::InGraph) {
    hipGraph_t graph = nullptr;
    hipGraphExec_t exec = nullptr;
    MUST(hipStreamEndCapture(stream, &graph));
    MUST(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    for (int i = 0; i < launches; ++i) MUST(hipGraphLaunch(exec, stream));
  }
  MUST(hipDeviceSynchronize());
  int wrong = 0;
  for (int i = 0; i < kItems; ++i) wrong += data[i] != (i + launches * kRounds * (kThreads + 1)) % kItems;
  MUST(hipFree(data));
  return wrong;
}

int swapOnTwoDevices() {
  int* data = managed(std::vector<int>(2 * kItems));
  int* out = managed(std::vector<int>(2 * kItems));
  void* arguments[] = {&data, &out};
  hipLaunchParams launches[2];
  for (int device = 0; device < 2; ++device) {
    launches[device] = {reinterpret_cast<void*>(swapAcrossGrids), kBlocks, kThreads, arguments, 0, nullptr};
    MUST(hipSetDevice(device));
    MUST(hipStreamCreate(&launches[device].stream));
  }
  MUST(hipLaunchCooperativeKernelMultiDevice(launches, 2, 0));
  int wrong = 0;
  for (int i = 0; i < 2 * kItems; ++i) wrong += out[i] != 2 * kItems - 1 - i;
  MUST(hipFree(data));
  MUST(hipFree(out));
  return wrong;
}

// One more is fetched than there are, and must be 0.
template <class Stored, class Read>
int wrongFetches(const std::vector<Stored>& stored, std::vector<Read> expected,
                 hipTextureReadMode mode = hipReadModeElementType,
                 hipChannelFormatDesc channels = hipCreateChannelDesc<Stored>()) {
  hipResourceDesc resource{};
  resource.resType = hipResourceTypeLinear;
  resource.res.linear = {managed(stored), channels, stored.size() * sizeof(Stored)};
  hipTextureDesc sampling{};
  sampling.readMode = mode;
  hipTextureObject_t texture = nullptr;
  MUST(hipCreateTextureObject(&texture, &resource, &sampling, nullptr));
  Read* out = managed(std::vector<Read>(stored.size() + 1, expected[0]));
  expected.push_back(Read(0));
  fetch<<<1, expected.size()>>>(out, texture);
  MUST(hipDeviceSynchronize());
  const int wrong = std::memcmp(out, expected.data(), expected.size() * sizeof(Read)) != 0;
  if (wrong != 0) std::puts(__PRETTY_FUNCTION__);
  MUST(hipDestroyTextureObject(texture));
  MUST(hipFree(out));
  MUST(hipFree(resource.res.linear.devPtr));
  return wrong;
}

int fetchAll() {
  int wrong = wrongFetches<float4, float4>({{1, 2, 3, 4}, {5, 6, 7, -8}}, {{1, 2, 3, 4}, {5, 6, 7, -8}});
  wrong += wrongFetches<char2, int2>({{-1, 2}, {127, -128}}, {{-1, 2}, {127, -128}});
  wrong += wrongFetches<ushort2, int2>({{65535, 2}, {3, 4}}, {{65535, 2}, {3, 4}});
  wrong += wrongFetches<uchar4, float4>({{255, 51, 0, 102}}, {{1, 0.2F, 0, 0.4F}}, hipReadModeNormalizedFloat,
                                        {8, 8, 8, 8, hipChannelFormatKindUnsigned});
  wrong +=
      wrongFetches<short, float>({32767, -32768, 100}, {1, -1, 100.0F / 32767}, hipReadModeNormalizedFloat);
  wrong += wrongFetches<unsigned short, float>({0x3c00, 0xc100}, {1, -2.5F}, hipReadModeElementType,
                                               {16, 0, 0, 0, hipChannelFormatKindFloat});
  short* data = managed<short>({1, -2, 3, -4});
  short* out = managed<short>({0, 0});
  size_t offset = 0;
  MUST(hipBindTexture(&offset, shorts, data + 1, 3 * sizeof(short)));
  fetchBound<<<1, 2>>>(out, offset / sizeof(short));
  MUST(hipDeviceSynchronize());
  wrong += out[0] != -2 || out[1] != 3;
  MUST(hipUnbindTexture(shorts));
  MUST(hipFree(data));
  MUST(hipFree(out));
  return wrong;
}

// Maps the first of two pages, and touches the byte at `offset` before or after unmapping it.
int touchVirtual(size_t offset, bool isLate) {
  constexpr size_t kPage = 4096;
  hipMemAllocationProp properties{};
  properties.type = hipMemAllocationTypePinned;
  properties.location = {hipMemLocationTypeDevice, 0};
  const hipMemAccessDesc access{properties.location, hipMemAccessFlagsProtReadWrite};
  hipMemGenericAllocationHandle_t handle = nullptr;
  void* start = nullptr;
  MUST(hipMemCreate(&handle, kPage, &properties, 0));
  MUST(hipMemAddressReserve(&start, 2 * kPage, 0, nullptr, 0));
  MUST(hipMemMap(start, kPage, 0, handle, 0));
  MUST(hipMemSetAccess(start, kPage, &access, 1));
  hipPointerAttribute_t attributes;
  MUST(hipPointerGetAttributes(&attributes, start));
  if (isLate) MUST(hipMemUnmap(start, kPage));
  touch<<<1, 1>>>(static_cast<char*>(start) + offset);
  MUST(hipDeviceSynchronize());
  if (!isLate) MUST(hipMemUnmap(start, kPage));
  return static_cast<int>(attributes.allocationFlags);
}

__global__ void exchange(int value, int* neighbours) {
  extern __shared__ int cells[];
  cells[threadIdx.x] = value;
  __syncthreads();
  neighbours[threadIdx.x] = cells[threadIdx.x + 1];
}

// The second launch reads one cell too many, which the first has filled.
int readPastLocalMemory() {
  int* neighbours = nullptr;
  MUST(hipHostMalloc(&neighbours, 128 * sizeof(int)));
  exchange<<<1, 128, 129 * sizeof(int)>>>(7, neighbours);
  exchange<<<1, 64, 64 * sizeof(int)>>>(8, neighbours);
  MUST(hipDeviceSynchronize());
  return int{neighbours[62] != 8} + int{neighbours[63] != 0};
}

// As rocBLAS asks each of its modules in turn.
int probeModule() {
  hipModule_t module = nullptr;
  hipFunction_t function = nullptr;
  MUST(hipModuleLoad(&module, "module_v4_bundle"));
  const bool isMissing = hipModuleGetFunction(&function, module, "absent") == hipErrorNotFound;
  MUST(hipModuleUnload(module));
  return isMissing ? 0 : 1;
}

int main(int /*count*/, char** arguments) {
  const std::string name = arguments[1];
  int wrong = -1;
  if (name == "grid") wrong = rotateAll(How::Cooperative) + rotateAll(How::InGraph);
  if (name == "grid-racy") wrong = rotateAll(How::Cooperative, false);
  if (name == "grid-plain") wrong = rotateAll(How::Plain);
  if (name == "grids") wrong = swapOnTwoDevices();
  if (name == "textures") wrong = fetchAll();
  if (name == "past-lds") wrong = readPastLocalMemory();
  if (name == "mapped") wrong = touchVirtual(4095, false);
  if (name == "past-mapping") wrong = touchVirtual(4096, false);
  if (name == "unmapped") wrong = touchVirtual(0, true);
  if (name == "probe") wrong = probeModule();
  std::printf("%d\n", wrong);
}
