// What an HSA program does before it can do anything else, and its packets.
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <array>
#include <bit>
#include <cstring>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <vector>

namespace wavetank::test {

constexpr int kItems = 64;
constexpr size_t kBytes = kItems * sizeof(int);

inline void ok(hsa_status_t status) {
  if (status != HSA_STATUS_SUCCESS)
    throw std::runtime_error("an HSA call failed with " + std::to_string(status));
}

template <class T, class Handle, class Attribute, class Name>
T infoOf(hsa_status_t (*get)(Handle, Attribute, void*), Handle handle, Name attribute) {
  T value{};
  ok(get(handle, static_cast<Attribute>(attribute), &value));
  return value;
}

template <class Handle>
hsa_status_t collect(Handle handle, void* list) {
  static_cast<std::vector<Handle>*>(list)->push_back(handle);
  return HSA_STATUS_SUCCESS;
}

struct Header {
  bool barrier = true;
  int acquire = HSA_FENCE_SCOPE_SYSTEM;
  int release = HSA_FENCE_SCOPE_SYSTEM;

  uint16_t of(hsa_packet_type_t type) const {
    return type | (barrier ? 1 : 0) << HSA_PACKET_HEADER_BARRIER |
           acquire << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
           release << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
  }
};
constexpr Header kNoBarrier{.barrier = false};

struct Arguments {
  int* to = nullptr;
  const void* from = nullptr;
  int value = 0;
};

inline hsa_signal_t makeSignal(int64_t value = 1) {
  hsa_signal_t signal{};
  ok(hsa_signal_create(value, 0, nullptr, &signal));
  return signal;
}

inline void await(hsa_signal_t signal) {
  hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX, HSA_WAIT_STATE_BLOCKED);
}

// Writes it into the ring, but does not ring.
template <class Packet>
uint64_t write(hsa_queue_t* queue, const Packet& packet, uint64_t index) {
  while (index - hsa_queue_load_read_index_scacquire(queue) >= queue->size) continue;
  const auto words = std::bit_cast<std::array<uint32_t, 16>>(packet);
  uint32_t* slot = static_cast<uint32_t*>(queue->base_address) + 16 * (index % queue->size);
  std::memcpy(slot + 1, &words[1], sizeof words - sizeof words[0]);
  __atomic_store_n(slot, words[0], __ATOMIC_RELEASE);
  return index;
}

inline void ring(hsa_queue_t* queue, uint64_t index) {
  hsa_signal_store_screlease(queue->doorbell_signal, static_cast<int64_t>(index));
}

template <class Packet>
void submit(hsa_queue_t* queue, const Packet& packet) {
  ring(queue, write(queue, packet, hsa_queue_add_write_index_relaxed(queue, 1)));
}

inline hsa_barrier_and_packet_t barrier(const std::vector<hsa_signal_t>& signals, hsa_signal_t done = {},
                                        Header header = {},
                                        hsa_packet_type_t type = HSA_PACKET_TYPE_BARRIER_AND) {
  hsa_barrier_and_packet_t packet{};
  packet.header = header.of(type);
  std::copy(signals.begin(), signals.end(), packet.dep_signal);
  packet.completion_signal = done;
  return packet;
}

inline void finish(hsa_queue_t* queue) {
  const hsa_signal_t done = makeSignal();
  submit(queue, barrier({}, done));
  await(done);
}

// Shutting down frees all that it has made.
class Session {
 public:
  Session() {
    ok(hsa_init());
    ok(hsa_iterate_agents(collect<hsa_agent_t>, &agents));
    cpu = agents.at(0);
    gpu = agents.at(1);
    std::ifstream file(KERNELS, std::ios::binary);
    code.assign(std::istreambuf_iterator<char>(file), {});
    executable = load(gpu);
  }
  ~Session() { hsa_shut_down(); }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  hsa_executable_t load(hsa_agent_t agent) const {
    hsa_code_object_reader_t reader{};
    hsa_executable_t made{};
    ok(hsa_code_object_reader_create_from_memory(code.data(), code.size(), &reader));
    ok(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, nullptr, &made));
    ok(hsa_executable_load_agent_code_object(made, agent, reader, nullptr, nullptr));
    ok(hsa_executable_freeze(made, nullptr));
    ok(hsa_code_object_reader_destroy(reader));
    return made;
  }

  static hsa_amd_memory_pool_t poolOf(hsa_agent_t agent, uint32_t flag) {
    std::vector<hsa_amd_memory_pool_t> pools;
    ok(hsa_amd_agent_iterate_memory_pools(agent, collect<hsa_amd_memory_pool_t>, &pools));
    for (const hsa_amd_memory_pool_t pool : pools)
      if ((infoOf<uint32_t>(hsa_amd_memory_pool_get_info, pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS) &
           flag) != 0)
        return pool;
    throw std::runtime_error("the agent has no such pool");
  }

  int* allocate(hsa_agent_t owner, uint32_t flag, size_t bytes) const {
    void* memory = nullptr;
    ok(hsa_amd_memory_pool_allocate(poolOf(owner, flag), bytes, 0, &memory));
    ok(hsa_amd_agents_allow_access(1, &gpu, nullptr, memory));
    ok(hsa_amd_memory_fill(memory, 0, bytes / 4));
    return static_cast<int*>(memory);
  }
  int* onHost(size_t bytes = kBytes) const {
    return allocate(cpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED, bytes);
  }
  int* onGpu(size_t bytes = kBytes) const {
    return allocate(gpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED, bytes);
  }

  hsa_queue_t* makeQueue(void (*callback)(hsa_status_t, hsa_queue_t*, void*) = nullptr,
                         void* data = nullptr) const {
    hsa_queue_t* queue = nullptr;
    ok(hsa_queue_create(gpu, 64, HSA_QUEUE_TYPE_MULTI, callback, data, UINT32_MAX, UINT32_MAX, &queue));
    return queue;
  }

  template <class T>
  T symbolInfo(const std::string& name, hsa_executable_symbol_info_t attribute) const {
    hsa_executable_symbol_t symbol{};
    ok(hsa_executable_get_symbol_by_name(executable, name.c_str(), &gpu, &symbol));
    return infoOf<T>(hsa_executable_symbol_get_info, symbol, attribute);
  }

  hsa_kernel_dispatch_packet_t dispatch(const std::string& kernel, Arguments arguments,
                                        hsa_signal_t done = {}, Header header = {}) const {
    const std::string name = kernel + ".kd";
    hsa_kernel_dispatch_packet_t packet{};
    packet.header = header.of(HSA_PACKET_TYPE_KERNEL_DISPATCH);
    packet.setup = 1;
    packet.grid_size_x = packet.workgroup_size_x = kItems;
    packet.grid_size_y = packet.grid_size_z = packet.workgroup_size_y = packet.workgroup_size_z = 1;
    packet.kernel_object = symbolInfo<uint64_t>(name, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT);
    packet.group_segment_size =
        symbolInfo<uint32_t>(name, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE);
    packet.private_segment_size =
        symbolInfo<uint32_t>(name, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE);
    ok(hsa_amd_memory_pool_allocate(
        poolOf(cpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT),
        symbolInfo<uint32_t>(name, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE) + 4, 0,
        &packet.kernarg_address));
    std::memcpy(packet.kernarg_address, &arguments, sizeof arguments);
    packet.completion_signal = done;
    return packet;
  }

  std::vector<hsa_agent_t> agents;
  hsa_agent_t cpu{};
  hsa_agent_t gpu{};
  std::string code;
  hsa_executable_t executable{};
};

inline std::vector<int> contentsOf(const int* memory, size_t count = kItems) {
  std::vector<int> values(count);
  ok(hsa_memory_copy(values.data(), memory, count * sizeof(int)));
  return values;
}

}  // namespace wavetank::test
