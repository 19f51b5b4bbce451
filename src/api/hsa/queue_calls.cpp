#include <bit>

#include "api/hsa/pools.h"
#include "api/hsa/queue.h"
#include "api/hsa/service.h"
#include "runtime/align.h"

namespace wavetank::hsa {
namespace {

std::shared_ptr<Queue> queueOf(const hsa_queue_t* queue) {
  expect(queue != nullptr, "the queue is null");
  return global<Queues>().get(runtime::addressOf(queue));
}

// The indices are plain memory, which programs and kernels may also use directly.
amd_queue_t& descriptorOf(const hsa_queue_t* queue) {
  return *reinterpret_cast<amd_queue_t*>(const_cast<hsa_queue_t*>(queue));
}

std::atomic_ref<uint64_t> writeIndexOf(const hsa_queue_t* queue) {
  return Ring::indexAt(descriptorOf(queue).write_dispatch_id);
}

uint64_t loadReadIndex(const hsa_queue_t* handle) {
  const std::shared_ptr<Queue> queue = queueOf(handle);
  return queue->processor ? queue->ring->hostLoadsReadIndex() : queue->ring->readIndex();
}

void expectQueueShape(uint32_t size, hsa_queue_type32_t type) {
  expect(std::has_single_bit(size), "the size is not a power of two");
  expect(type <= HSA_QUEUE_TYPE_COOPERATIVE, "there is no such type of queue");
  expect(size <= kMostQueueSize, "the size is over the agent's limit", HSA_STATUS_ERROR_OUT_OF_RESOURCES);
}

hsa_queue_t* listQueue(std::shared_ptr<Ring> ring, std::shared_ptr<Processor> processor) {
  hsa_queue_t* handle = &ring->descriptor().hsa_queue;
  auto queue = std::make_shared<Queue>();
  queue->ring = std::move(ring);
  queue->processor = std::move(processor);
  global<Queues>().add(std::move(queue), runtime::addressOf(handle));
  return handle;
}

void destroyQueue(const Queue& queue) {
  if (!queue.processor) return;
  queue.processor->stop();
  Signal::destroy(queue.ring->descriptor().hsa_queue.doorbell_signal);
}

}  // namespace

void destroyAllQueues() {
  for (const auto& [address, queue] : global<Queues>().removeAll()) destroyQueue(*queue);
}

}  // namespace wavetank::hsa

using namespace wavetank;
using namespace wavetank::hsa;

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              void (*callback)(hsa_status_t status, hsa_queue_t* source, void* data),
                              void* data, uint32_t /*private_segment_size*/, uint32_t /*group_segment_size*/,
                              hsa_queue_t** queue) {
  return call([&] {
    hsa_queue_t*& made = required(queue);
    expectQueueShape(size, type);
    runtime::Device* device = agentOf(agent).device;
    expect(device != nullptr, "only a GPU has queues", HSA_STATUS_ERROR_INVALID_QUEUE_CREATION);
    if (type == HSA_QUEUE_TYPE_COOPERATIVE) failUnsupported("cooperative queues");
    auto ring =
        std::make_shared<Ring>(std::max(size, kLeastQueueSize), type, HSA_QUEUE_FEATURE_KERNEL_DISPATCH);
    Processor::ErrorCallback onError;
    if (callback)
      onError = [=](hsa_status_t status) { callback(status, &ring->descriptor().hsa_queue, data); };
    made = listQueue(ring, Processor::start(ring, *device, std::move(onError)));
    global<Service>().wake();
  });
}

hsa_status_t hsa_soft_queue_create(hsa_region_t region, uint32_t size, hsa_queue_type32_t type,
                                   uint32_t features, hsa_signal_t doorbell_signal, hsa_queue_t** queue) {
  return call([&] {
    hsa_queue_t*& made = required(queue);
    expectQueueShape(size, type);
    poolOf(region.handle, HSA_STATUS_ERROR_INVALID_REGION);
    expect(doorbell_signal.handle != 0, "the doorbell's handle is 0");
    auto ring = std::make_shared<Ring>(size, type, features);
    ring->descriptor().hsa_queue.doorbell_signal = signalOf(doorbell_signal)->handle();
    made = listQueue(std::move(ring), nullptr);
  });
}

hsa_status_t hsa_queue_destroy(hsa_queue_t* queue) {
  return call([&] { destroyQueue(*global<Queues>().remove(runtime::addressOf(&required(queue)))); },
              givingUp());
}

hsa_status_t hsa_queue_inactivate(hsa_queue_t* queue) {
  return call([&] {
    if (const auto processor = queueOf(queue)->processor) processor->stop();
  });
}

#define INDEX_LOADS(order)                                               \
  uint64_t hsa_queue_load_read_index_##order(const hsa_queue_t* queue) { \
    return operate([&] { return loadReadIndex(queue); });                \
  }                                                                      \
  uint64_t hsa_queue_load_write_index_##order(const hsa_queue_t* queue) { return writeIndexOf(queue); }
INDEX_LOADS(relaxed)
INDEX_LOADS(acquire)
INDEX_LOADS(scacquire)

#define INDEX_STORES(order)                                                            \
  void hsa_queue_store_read_index_##order(const hsa_queue_t* queue, uint64_t value) {  \
    Ring::indexAt(descriptorOf(queue).read_dispatch_id) = value;                       \
  }                                                                                    \
  void hsa_queue_store_write_index_##order(const hsa_queue_t* queue, uint64_t value) { \
    writeIndexOf(queue) = value;                                                       \
  }
INDEX_STORES(relaxed)
INDEX_STORES(release)
INDEX_STORES(screlease)

#define INDEX_UPDATES(order)                                                                                \
  uint64_t hsa_queue_add_write_index_##order(const hsa_queue_t* queue, uint64_t value) {                    \
    return writeIndexOf(queue).fetch_add(value);                                                            \
  }                                                                                                         \
  uint64_t hsa_queue_cas_write_index_##order(const hsa_queue_t* queue, uint64_t expected, uint64_t value) { \
    writeIndexOf(queue).compare_exchange_strong(expected, value);                                           \
    return expected;                                                                                        \
  }
INDEX_UPDATES(relaxed)
INDEX_UPDATES(acquire)
INDEX_UPDATES(scacquire)
INDEX_UPDATES(release)
INDEX_UPDATES(screlease)
INDEX_UPDATES(acq_rel)
INDEX_UPDATES(scacq_screl)

// Times are always kept.
hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t* queue, int /*enable*/) {
  return call([&] { queueOf(queue); });
}

// A priority or a mask changes nothing.
hsa_status_t hsa_amd_queue_set_priority(hsa_queue_t* queue, hsa_amd_queue_priority_t priority) {
  return call([&] {
    queueOf(queue);
    expect(priority <= HSA_AMD_QUEUE_PRIORITY_HIGH, "there is no such priority");
  });
}

hsa_status_t hsa_amd_queue_cu_set_mask(const hsa_queue_t* queue, uint32_t num_cu_mask_count,
                                       const uint32_t* cu_mask) {
  return call([&] {
    expect(num_cu_mask_count % 32 == 0 && (cu_mask || num_cu_mask_count == 0),
           "the mask is null, or not whole words");
    const auto known = queueOf(queue);
    const std::lock_guard lock(known->mutex);
    known->computeUnitMask.assign(cu_mask, cu_mask + num_cu_mask_count / 32);
  });
}

hsa_status_t hsa_amd_queue_cu_get_mask(const hsa_queue_t* queue, uint32_t num_cu_mask_count,
                                       uint32_t* cu_mask) {
  return call([&] {
    expect(num_cu_mask_count != 0 && num_cu_mask_count % 32 == 0 && cu_mask,
           "the mask is null, or not whole words");
    const auto known = queueOf(queue);
    const std::lock_guard lock(known->mutex);
    const std::vector<uint32_t>& set = known->computeUnitMask;
    std::fill_n(cu_mask, num_cu_mask_count / 32, 0);
    for (uint32_t unit = 0; unit < std::min(num_cu_mask_count, core().gpu().computeUnits); ++unit) {
      const uint32_t word = set.empty() ? UINT32_MAX : unit / 32 < set.size() ? set[unit / 32] : 0;
      cu_mask[unit / 32] |= word & (1U << (unit % 32));
    }
  });
}
