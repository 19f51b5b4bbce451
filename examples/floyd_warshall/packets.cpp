// Floyd-Warshall as AQL packets, with a bug: they lack the barrier bit, so each may start before the one
// whose result it reads has ended. With the argument `fixed` they have it.
//
//   cd examples/floyd_warshall
//   clang-15 -target amdgcn-amd-amdhsa -mcpu=gfx90a -O2 -g relax.cl -o relax.co
//            --rocm-device-lib-path=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode
//   g++ -g packets.cpp -lhsa-runtime64 -o packets
//   wavetank run --schedule random ./packets relax.co
//   wavetank check ./packets relax.co
#include <fcntl.h>
#include <hsa/hsa.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "graph.h"

namespace {

// The padding is for the hidden arguments, which this kernel never reads.
struct alignas(128) Arguments {
  const int* before;
  int* after;
  int nodes;
  int via;
};

void check(hsa_status_t status) {
  if (status == HSA_STATUS_SUCCESS || status == HSA_STATUS_INFO_BREAK) return;
  const char* text = "an unknown error";
  hsa_status_string(status, &text);
  std::fprintf(stderr, "%s\n", text);
  std::exit(2);
}

hsa_status_t takeGpu(hsa_agent_t agent, void* gpu) {
  hsa_device_type_t type{};
  check(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
  *static_cast<hsa_agent_t*>(gpu) = agent;
  return type == HSA_DEVICE_TYPE_GPU ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

// The host can use this region's memory too.
hsa_status_t takeArgumentRegion(hsa_region_t region, void* found) {
  uint32_t flags = 0;
  check(hsa_region_get_info(region, HSA_REGION_INFO_GLOBAL_FLAGS, &flags));
  *static_cast<hsa_region_t*>(found) = region;
  return (flags & HSA_REGION_GLOBAL_FLAG_KERNARG) != 0 ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

template <class T>
T* allocate(hsa_region_t region, size_t count) {
  void* memory = nullptr;
  check(hsa_memory_allocate(region, count * sizeof(T), &memory));
  return static_cast<T*>(memory);
}

uint64_t loadKernel(hsa_agent_t gpu, const char* path) {
  const int file = open(path, O_RDONLY);
  hsa_code_object_reader_t reader{};
  hsa_executable_t executable{};
  hsa_executable_symbol_t symbol{};
  uint64_t kernel = 0;
  check(hsa_code_object_reader_create_from_file(file, &reader));
  check(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, nullptr,
                                  &executable));
  check(hsa_executable_load_agent_code_object(executable, gpu, reader, nullptr, nullptr));
  check(hsa_executable_freeze(executable, nullptr));
  check(hsa_executable_get_symbol_by_name(executable, "relax.kd", &gpu, &symbol));
  check(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &kernel));
  if (file >= 0) close(file);
  return kernel;
}

void launch(hsa_queue_t* queue, uint64_t kernel, Arguments* arguments, hsa_signal_t done,
            bool hasBarrierBit) {
  const uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
  while (index - hsa_queue_load_read_index_scacquire(queue) >= queue->size) continue;
  auto& packet = static_cast<hsa_kernel_dispatch_packet_t*>(queue->base_address)[index % queue->size];
  packet.setup = 2;
  packet.workgroup_size_x = packet.workgroup_size_y = kTile;
  packet.grid_size_x = packet.grid_size_y = kNodes;
  packet.grid_size_z = packet.workgroup_size_z = 1;
  packet.private_segment_size = packet.group_segment_size = 0;
  packet.kernel_object = kernel;
  packet.kernarg_address = arguments;
  packet.completion_signal = done;
  const uint16_t header = HSA_PACKET_TYPE_KERNEL_DISPATCH |
                          (hasBarrierBit ? 1 : 0) << HSA_PACKET_HEADER_BARRIER |
                          HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
                          HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
  __atomic_store_n(&packet.header, header, __ATOMIC_RELEASE);
  hsa_signal_store_screlease(queue->doorbell_signal, static_cast<hsa_signal_value_t>(index));
}

}  // namespace

int main(int argc, char** argv) {
  const bool isFixed = argc > 2 && std::string_view(argv[2]) == "fixed";
  hsa_agent_t gpu{};
  hsa_region_t region{};
  hsa_queue_t* queue = nullptr;
  hsa_signal_t done{};
  check(hsa_init());
  check(hsa_iterate_agents(takeGpu, &gpu));
  check(hsa_agent_iterate_regions(gpu, takeArgumentRegion, &region));
  check(hsa_queue_create(gpu, 64, HSA_QUEUE_TYPE_SINGLE, nullptr, nullptr, UINT32_MAX, UINT32_MAX, &queue));
  check(hsa_signal_create(kNodes, 0, nullptr, &done));
  const uint64_t kernel = loadKernel(gpu, argc > 1 ? argv[1] : "relax.co");

  const std::vector<int> distances = makeDistances();
  int* before = allocate<int>(region, distances.size());
  int* after = allocate<int>(region, distances.size());
  auto* arguments = allocate<Arguments>(region, kNodes);
  std::copy(distances.begin(), distances.end(), before);
  for (int via = 0; via < kNodes; ++via) {
    arguments[via] = {before, after, kNodes, via};
    launch(queue, kernel, &arguments[via], done, isFixed);
    std::swap(before, after);
  }
  while (hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX, HSA_WAIT_STATE_BLOCKED) != 0)
    continue;

  const int status = judge(before);
  check(hsa_shut_down());
  return status;
}
