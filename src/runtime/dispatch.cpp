#include "runtime/dispatch.h"

#include <algorithm>

#include "check/kernel/monitor.h"
#include "check/order/order.h"
#include "engine/engine.h"
#include "runtime/align.h"
#include "runtime/device.h"
#include "runtime/fault.h"
#include "runtime/grid_sync.h"
#include "runtime/host_memory.h"
#include "runtime/hostcall.h"
#include "runtime/kernel.h"
#include "runtime/launch_abi.h"
#include "runtime/module.h"
#include "runtime/printf_buffer.h"
#include "runtime/progress.h"
#include "runtime/runtime.h"
#include "runtime/signal.h"
#include "runtime/stats.h"

namespace wavetank::runtime {
namespace {

// Added to what the compiler counted when recursion or a function pointer hides a kernel's depth.
constexpr uint32_t kDynamicStackBytes = 32 * 1024;

// For the compiler's widened loads past the last argument.
constexpr size_t kArgumentSlack = 64;

// Zeroed and aligned.
std::byte* argumentBuffer(size_t bytes) {
  struct alignas(256) Line {
    std::array<std::byte, 256> bytes;
  };
  thread_local std::vector<Line> lines;
  lines.assign(divideUp(bytes + kArgumentSlack, sizeof(Line)), Line{});
  return reinterpret_cast<std::byte*>(lines.data());
}

uintptr_t placeArguments(const LaunchCommand& command, Device& device, uintptr_t queue,
                         uintptr_t printfBuffer) {
  std::byte* buffer = argumentBuffer(command.kernel->argumentBytes());
  layOutArguments(command, {device, queue, printfBuffer}, buffer);
  return addressOf(buffer);
}

uint32_t privateBytes(const isa::Kernel& kernel, const Device& device) {
  const uint32_t fixed = kernel.descriptor.privateSegmentSize;
  if (!kernel.usesDynamicStack) return fixed;
  return std::min(fixed + std::max(kDynamicStackBytes, device.stackBytes()), device.model().maxPrivateBytes);
}

// Programs may count on as many waves running at once as the real GPU would hold.
uint32_t residentWaves(const LaunchCommand& command, const GpuModel& gpu) {
  const uint32_t groupSize = command.groupSize[0] * command.groupSize[1] * command.groupSize[2];
  const uint32_t groups = groupsPerUnit(gpu, command.kernel->info(), groupSize, command.dynamicLocalBytes);
  return std::max(groups, 1U) * gpu.computeUnits * divideUp(groupSize, gpu.waveSize);
}

check::LaunchInfo describe(const engine::Launch& launch, const LaunchCommand& command,
                           report::TraceRef launchedAt) {
  Progress* progress = Progress::here();
  return {.kernel = command.kernel->displayName(),
          .code = {command.kernel, &command.kernel->module().object()},
          .launchedAt = launchedAt,
          .gridSize = launch.gridSize,
          .groupSize = launch.groupSize,
          .localBytes = launch.localBytes,
          .privateBytes = launch.privateBytes,
          .imageBase = launch.imageBase,
          .isOpenCl = command.isOpenCl,
          .isHopeless = [progress] { return progress != nullptr && progress->isHopeless(); },
          .moved =
              [progress] {
                if (progress != nullptr) progress->moved();
              }};
}

check::LaunchMonitor::Reach reachOf(const engine::Launch& launch, const LaunchCommand& command,
                                    const Device& device, std::atomic<bool>& usesPageable) {
  const auto range = [](uintptr_t start, size_t bytes) { return check::Range{start, start + bytes}; };
  return {
      {range(launch.arguments, command.kernel->argumentBytes() + kArgumentSlack),
       range(launch.dispatchPacket, sizeof(DispatchPacket)), range(launch.queue, sizeof(QueueDescriptor))},
      [&usesPageable](uintptr_t address, size_t bytes) {
        usesPageable.store(true, std::memory_order_relaxed);
        return Runtime::get().xnack() && isAccessible(address, bytes, Access::Read);
      },
      device.index(),
      command.peers};
}

}  // namespace

check::Footprint dispatch(const LaunchCommand& command, Device& device, uint64_t dispatchId,
                          report::TraceRef launchedAt) {
  Kernel& kernel = *command.kernel;
  std::optional<PrintfBuffer> printed;
  if (kernel.usesPrintfBuffer() && command.argumentAddress == 0) printed.emplace(kernel);
  std::atomic<bool> hasUnseenEffects = printed.has_value();
  const QueueDescriptor queue{
      .gridBarrier = command.gridSync ? command.gridSync->base + offsetof(GridSync, hardwareBarrier) : 0};
  engine::Launch launch{
      .gridSize = command.gridSize,
      .groupSize = command.groupSize,
      .localBytes = localBytesOf(command),
      .privateBytes = privateBytes(kernel.info(), device),
      .residentWaves = residentWaves(command, device.model()),
      .arguments = placeArguments(command, device, addressOf(&queue), printed ? printed->address() : 0),
      .queue = addressOf(&queue),
      .dispatchId = dispatchId,
      .imageBase = kernel.module().imageBase(device.index()),
      .onInterrupt =
          [&hasUnseenEffects, hostcalls = servesHostcalls(command) ? &device : nullptr] {
            hasUnseenEffects = true;
            if (hostcalls) hostcalls->hostcalls().serve();
            wakeSignalWaiters();
          },
      .onPolling =
          [progress = Progress::here()] {
            if (progress != nullptr) progress->mayBeWaiting();
          },
  };
  const DispatchPacket packet = makePacket(command, launch.privateBytes, launch.imageBase, launch.arguments);
  launch.dispatchPacket = addressOf(&packet);

  std::optional<check::LaunchMonitor> monitor;
  if (Runtime::get().memory().isChecked())
    launch.observer = &monitor.emplace(describe(launch, command, launchedAt),
                                       reachOf(launch, command, device, hasUnseenEffects));

  Stats* stats = Runtime::get().stats();
  const auto start = stats ? std::chrono::steady_clock::now() : std::chrono::steady_clock::time_point{};
  const engine::Outcome outcome = kernel.executable().run(launch);
  // Before a fault stops the program, since some findings come out only now.
  check::Footprint footprint = monitor ? monitor->finish() : check::Footprint();
  if (printed) printed->print();
  if (hasUnseenEffects) check::Order::noteUnseenEffects();
  if (outcome.fault) stopAtFault(*outcome.fault, command.kernel, launch, launchedAt);
  if (stats) stats->record(kernel.info().name, outcome, std::chrono::steady_clock::now() - start);
  return footprint;
}

}  // namespace wavetank::runtime
