#include "runtime/dispatch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "check/kernel/monitor.h"
#include "engine/engine.h"
#include "runtime/align.h"
#include "runtime/device.h"
#include "runtime/fault.h"
#include "runtime/findings.h"
#include "runtime/host_memory.h"
#include "runtime/hostcall.h"
#include "runtime/kernel.h"
#include "runtime/module.h"
#include "runtime/printf_buffer.h"
#include "runtime/progress.h"
#include "runtime/runtime.h"
#include "runtime/stats.h"

namespace wavetank::runtime {
namespace {

// Added to what the compiler counted when recursion or a function pointer hides a kernel's depth.
constexpr uint32_t kDynamicStackBytes = 32 * 1024;

// hsa_kernel_dispatch_packet_t
struct alignas(64) DispatchPacket {
  uint16_t header = 2;  // a kernel dispatch
  uint16_t dimensions = 3;
  std::array<uint16_t, 3> groupSize{};
  uint16_t reserved0 = 0;
  std::array<uint32_t, 3> gridSize{};
  uint32_t privateBytes = 0;
  uint32_t localBytes = 0;
  uint64_t kernelObject = 0;
  uint64_t arguments = 0;
  uint64_t reserved1 = 0;
  uint64_t completionSignal = 0;
};
static_assert(sizeof(DispatchPacket) == 64);

// amd_queue_t, of which kernels read only the apertures.
struct alignas(64) QueueDescriptor {
  std::array<std::byte, 64> head{};
  uint32_t localAperture = ir::kLocalAperture;
  uint32_t privateAperture = ir::kPrivateAperture;
  std::array<std::byte, 184> tail{};
};
constexpr QueueDescriptor kQueueDescriptor;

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

uint64_t hiddenValue(const HiddenArgument& argument, const LaunchCommand& command, Device& device,
                     uintptr_t printfBuffer) {
  using Kind = HiddenArgument::Kind;
  const uint32_t grid = command.gridSize[argument.axis];
  const uint32_t group = command.groupSize[argument.axis];
  switch (argument.kind) {
    case Kind::BlockCount: return grid / group;  // whole groups only
    case Kind::GroupSize: return group;
    case Kind::Remainder: return grid % group;
    case Kind::GridOffset: return command.gridOffset[argument.axis];
    case Kind::GridDimensions: return command.dimensions;
    case Kind::DynamicLocalBytes: return command.dynamicLocalBytes;
    case Kind::HostcallBuffer: return device.hostcalls().bufferAddress();
    case Kind::PrintfBuffer: return printfBuffer;
    case Kind::Heap: return device.heap();
    case Kind::Queue: return addressOf(&kQueueDescriptor);
    case Kind::LocalAperture: return ir::kLocalAperture;
    case Kind::PrivateAperture: break;
  }
  return ir::kPrivateAperture;
}

uintptr_t layOutArguments(const LaunchCommand& command, Device& device, uintptr_t printfBuffer) {
  std::byte* buffer = argumentBuffer(command.kernel->argumentBytes());
  std::ranges::copy(command.arguments, buffer);
  for (const HiddenArgument& argument : command.kernel->hiddenArguments()) {
    const uint64_t value = hiddenValue(argument, command, device, printfBuffer);
    std::memcpy(buffer + argument.place.offset, &value, std::min<size_t>(argument.place.size, sizeof value));
  }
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

DispatchPacket makePacket(const engine::Launch& launch, const isa::Kernel& kernel, uint16_t dimensions) {
  DispatchPacket packet{.dimensions = dimensions};
  std::ranges::copy(launch.groupSize, packet.groupSize.begin());
  packet.gridSize = launch.gridSize;
  packet.privateBytes = launch.privateBytes;
  packet.localBytes = launch.localBytes;
  packet.kernelObject = launch.imageBase + kernel.descriptorAddress;
  packet.arguments = launch.arguments;
  return packet;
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
          .isHopeless = [progress] { return progress != nullptr && progress->isHopeless(); },
          .moved =
              [progress] {
                if (progress != nullptr) progress->moved();
              }};
}

check::LaunchMonitor::Reach reachOf(const engine::Launch& launch, const Kernel& kernel) {
  const auto range = [](uintptr_t start, size_t bytes) { return check::Range{start, start + bytes}; };
  return {
      {range(launch.arguments, kernel.argumentBytes() + kArgumentSlack),
       range(launch.dispatchPacket, sizeof(DispatchPacket)), range(launch.queue, sizeof(QueueDescriptor))},
      [](uintptr_t address, size_t bytes) {
        return Runtime::get().xnack() && isAccessible(address, bytes, Access::Read);
      }};
}

}  // namespace

check::Footprint dispatch(const LaunchCommand& command, Device& device, uint64_t dispatchId,
                          report::TraceRef launchedAt) {
  Kernel& kernel = *command.kernel;
  if (kernel.usesPrintfBuffer() && !command.isOpenCl)
    stopUnsupported(fmt::format("the kernel {} uses buffered printf; rebuild it with -mprintf-kind=hostcall",
                                kernel.displayName()));
  std::optional<PrintfBuffer> printed;
  if (kernel.usesPrintfBuffer()) printed.emplace(kernel);
  engine::Launch launch{
      .gridSize = command.gridSize,
      .groupSize = command.groupSize,
      .localBytes = kernel.info().descriptor.groupSegmentSize + command.dynamicLocalBytes,
      .privateBytes = privateBytes(kernel.info(), device),
      .residentWaves = residentWaves(command, device.model()),
      .arguments = layOutArguments(command, device, printed ? printed->address() : 0),
      .queue = addressOf(&kQueueDescriptor),
      .dispatchId = dispatchId,
      .imageBase = kernel.module().imageBase(device.index()),
      .onInterrupt = [&device] { device.hostcalls().serve(); },
      .onPolling =
          [progress = Progress::here()] {
            if (progress != nullptr) progress->mayBeWaiting();
          },
  };
  const DispatchPacket packet = makePacket(launch, kernel.info(), command.dimensions);
  launch.dispatchPacket = addressOf(&packet);

  std::optional<check::LaunchMonitor> monitor;
  if (Runtime::get().memory().isChecked())
    launch.observer = &monitor.emplace(describe(launch, command, launchedAt), reachOf(launch, kernel));

  Stats* stats = Runtime::get().stats();
  const auto start = stats ? std::chrono::steady_clock::now() : std::chrono::steady_clock::time_point{};
  const engine::Outcome outcome = kernel.executable().run(launch);
  // Before a fault stops the program, since some findings come out only now.
  check::Footprint footprint = monitor ? monitor->finish() : check::Footprint();
  if (printed) printed->print();
  if (outcome.fault) stopAtFault(*outcome.fault, command.kernel, launch, launchedAt);
  if (stats) stats->record(kernel.info().name, outcome, std::chrono::steady_clock::now() - start);
  return footprint;
}

}  // namespace wavetank::runtime
