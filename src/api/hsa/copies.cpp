// Copies and fills. Nothing orders them but signals.
#include <deque>
#include <mutex>

#include "api/hsa/agents.h"
#include "api/hsa/memory.h"
#include "api/hsa/signals.h"
#include "api/hsa/system.h"
#include "check/order/work.h"
#include "runtime/align.h"
#include "runtime/host_wait.h"
#include "runtime/lanes.h"
#include "runtime/transfer.h"

namespace wavetank::hsa {
namespace {

using runtime::Access;

// A call that waits has lanes of its own, so that it never finds itself behind a copy that waits for the
// caller.
struct CopyEngines {
  static runtime::Lanes lanesCalled(const char* name) {
    if (core().deviceCount() == 0) reject(HSA_STATUS_ERROR_INVALID_AGENT, "there is no GPU to copy with");
    return {core().device(0), {name, check::QueueInfo::Kind::CopyEngine}};
  }

  std::mutex mutex;
  runtime::Lanes queued = lanesCalled("a copy engine");
  runtime::Lanes awaited = lanesCalled("the host's thread");
};

struct Box {
  const void* pointer = nullptr;
  size_t offset = 0;
  size_t rowPitch = 0;
  size_t slicePitch = 0;
};

runtime::Region locate(const Box& box, const runtime::Extent& extent, Access access, bool isByGpu) {
  const uintptr_t base = undisguised(runtime::addressOf(box.pointer));
  runtime::Region region{base + box.offset, std::max(box.rowPitch, extent.width), box.slicePitch};
  if (extent.depth == 1) region.slicePitch = region.rowPitch * extent.height;
  const size_t span = runtime::spanOf(region, extent).value_or(0);
  expect(span != 0 && region.start >= base, "the range does not fit the address space");
  std::optional<runtime::Region> found = checks().locate({base, region, extent, access});
  if (!found) throw Failure(HSA_STATUS_ERROR_INVALID_ARGUMENT);
  if (isByGpu && !found->allocation && !isLocked(region.start, span))
    checks().pageable(region.start, access == Access::Read ? "the copy's source" : "the copy's destination");
  return std::move(*found);
}

runtime::Action copyOf(const Box& to, const Box& from, const runtime::Extent& extent, bool isByGpu) {
  if (extent.empty()) return runtime::MarkerCommand{};
  return runtime::CopyCommand{locate(to, extent, Access::Write, isByGpu),
                              locate(from, extent, Access::Read, isByGpu), extent};
}

void runNow(runtime::Action action) {
  runtime::Command command = commandOfThisCall(std::move(action));
  CopyEngines& engines = global<CopyEngines>();
  std::unique_lock lock(engines.mutex);
  const runtime::Point end = engines.awaited.choose(command.after).submit(std::move(command));
  lock.unlock();
  runtime::hostWaits({&end, 1}, runtime::HostWait::Promised, runningCall);
}

void runAfter(runtime::Action action, uint32_t count, const hsa_signal_t* dependencies,
              hsa_signal_t completion) {
  // A copy engine works at system scope.
  static constexpr check::Fences kFences;
  expect(dependencies || count == 0, "the list of dependencies is null");
  std::vector<runtime::SignalTest> tests;
  for (const hsa_signal_t signal : std::span(dependencies, count))
    tests.push_back(signalOf(signal)->test(HSA_SIGNAL_CONDITION_EQ, 0));
  auto observer = std::make_shared<Completion>(signalOf(completion));
  runtime::Command command = commandOfThisCall(std::move(action));
  if (!isBeneathHip()) command.fences = &kFences;

  runtime::hostWillSubmit();
  CopyEngines& engines = global<CopyEngines>();
  const std::lock_guard lock(engines.mutex);
  runtime::Queue& lane = engines.queued.choose(command.after);
  if (!tests.empty())
    lane.submit(
        {.call = command.call,
         .action = runtime::MarkerCommand{},
         .trace = command.trace,
         .gate = std::make_shared<runtime::SignalWait>(std::move(tests), runtime::SignalWait::Needs::All)});
  Completion::submit(std::move(observer), std::move(command), lane);
}

runtime::Action copyBetween(void* to, hsa_agent_t toAgent, const void* from, hsa_agent_t fromAgent,
                            size_t size) {
  const bool isToGpu = agentOf(toAgent).isGpu();
  return copyOf({to}, {from}, {size}, agentOf(fromAgent).isGpu() || isToGpu);
}

Box boxIn(const hsa_pitched_ptr_t* pointer, const hsa_dim3_t* offset, const runtime::Extent& extent) {
  const auto [base, pitch, slice] = required(pointer);
  const auto [x, y, z] = required(offset);
  expect(extent.height <= 1 || extent.width <= pitch, "a pitch is less than the width of a row");
  expect(extent.depth <= 1 || pitch * extent.height <= slice,
         "a slice has fewer rows than the range's height");
  return {base, x + y * pitch + z * slice, pitch, slice};
}

}  // namespace
}  // namespace wavetank::hsa

using namespace wavetank;
using namespace wavetank::hsa;

hsa_status_t hsa_memory_copy(void* dst, const void* src, size_t size) {
  return call([&] {
    if (size != 0) runNow(copyOf({dst}, {src}, {size}, false));
  });
}

hsa_status_t hsa_amd_memory_fill(void* ptr, uint32_t value, size_t count) {
  return call([&] {
    expect(runtime::addressOf(ptr) % 4 == 0 && count <= SIZE_MAX / 4,
           "the pointer is not aligned to 4 bytes");
    if (count == 0) return;
    const runtime::Extent extent{4 * count};
    const runtime::Region to = locate({ptr}, extent, runtime::Access::Write, false);
    expect(to.allocation != nullptr, "the pointer is in no allocation", HSA_STATUS_ERROR_INVALID_ALLOCATION);
    runNow(runtime::FillCommand{to, extent, value, 4});
  });
}

hsa_status_t hsa_amd_memory_async_copy(void* dst, hsa_agent_t dst_agent, const void* src,
                                       hsa_agent_t src_agent, size_t size, uint32_t num_dep_signals,
                                       const hsa_signal_t* dep_signals, hsa_signal_t completion_signal) {
  return call([&] {
    runAfter(copyBetween(dst, dst_agent, src, src_agent, size), num_dep_signals, dep_signals,
             completion_signal);
  });
}

hsa_status_t hsa_amd_memory_async_copy_rect(const hsa_pitched_ptr_t* dst, const hsa_dim3_t* dst_offset,
                                            const hsa_pitched_ptr_t* src, const hsa_dim3_t* src_offset,
                                            const hsa_dim3_t* range, hsa_agent_t copy_agent,
                                            hsa_amd_copy_direction_t /*dir*/, uint32_t num_dep_signals,
                                            const hsa_signal_t* dep_signals, hsa_signal_t completion_signal) {
  return call([&] {
    gpuOf(copy_agent);
    const runtime::Extent extent{required(range).x, range->y, range->z};
    runAfter(copyOf(boxIn(dst, dst_offset, extent), boxIn(src, src_offset, extent), extent, true),
             num_dep_signals, dep_signals, completion_signal);
  });
}

#if HSA_AMD_INTERFACE_VERSION_MAJOR == 1 && HSA_AMD_INTERFACE_VERSION_MINOR < 2
using hsa_amd_sdma_engine_id_t = uint32_t;
#endif

// No engine is ever free, so that callers take the plain copy. They would count on an engine's own order.
HSA_NEWER_API hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t dst_agent, hsa_agent_t src_agent,
                                                             uint32_t* engine_ids_mask) {
  return call([&] {
    expectAgents(std::array{dst_agent, src_agent}.data(), 2);
    required(engine_ids_mask) = 0;
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  });
}

HSA_NEWER_API hsa_status_t hsa_amd_memory_async_copy_on_engine(
    void* dst, hsa_agent_t dst_agent, const void* src, hsa_agent_t src_agent, size_t size,
    uint32_t num_dep_signals, const hsa_signal_t* dep_signals, hsa_signal_t completion_signal,
    hsa_amd_sdma_engine_id_t /*engine_id*/, bool /*force_copy_on_sdma*/) {
  return call([&] {
    runAfter(copyBetween(dst, dst_agent, src, src_agent, size), num_dep_signals, dep_signals,
             completion_signal);
  });
}
