// Entry points: cooperative launches, and launches on several devices.
#include "api/hip/cooperative.h"

#include <fmt/core.h>

#include <new>
#include <span>
#include <vector>

#include "api/hip/allocation.h"
#include "api/hip/call.h"
#include "api/hip/context.h"
#include "api/hip/launch.h"
#include "runtime/align.h"
#include "runtime/grid_sync.h"
#include "runtime/kernel.h"

namespace wavetank::hip {
namespace {

using runtime::GridSync;
using runtime::LaunchCommand;

GridSync& syncOf(const LaunchCommand& launch) {
  return *reinterpret_cast<GridSync*>(runtime::pointerTo(launch.gridSync->base));
}

__uint128_t productOf(const std::array<uint32_t, 3>& sizes) {
  return __uint128_t{sizes[0]} * sizes[1] * sizes[2];
}

// As a variable, it is no leak, and the checker follows the atomics on it. It is freed with its launch.
runtime::AllocationRef newGridSync() {
  const runtime::AllocationRef block = allocate({.size = sizeof(GridSync),
                                                 .kind = runtime::MemoryKind::Pinned,
                                                 .owner = runtime::Owner::Module,
                                                 .name = "__grid_barrier"});
  new (runtime::pointerTo(block->base)) GridSync;
  return {block.get(), [block](const runtime::Allocation*) { memory().free(*block); }};
}

Configuration cooperative(dim3 grid, dim3 block, size_t sharedBytes, hipStream_t stream) {
  return {.workItems = workItemsOf(grid, block),
          .block = block,
          .sharedBytes = sharedBytes,
          .stream = stream,
          .isCooperative = true};
}

void launchCooperative(const void* function, const Configuration& configuration, void** arguments) {
  const auto [x, y, z] = configuration.block;
  expect(productOf({x, y, z}) <= gpu().maxGroupSize, hipErrorInvalidConfiguration);
  expect(configuration.sharedBytes <= gpu().localBytes, hipErrorCooperativeLaunchTooLarge);
  launchRegistered(function, configuration, arguments);
}

void joinGrids(std::vector<runtime::Command>& commands) {
  std::vector<LaunchCommand*> launches;
  uint64_t items = 0;
  for (runtime::Command& command : commands) {
    LaunchCommand& launch = *launches.emplace_back(&std::get<LaunchCommand>(command.action));
    makeCooperative(launch);
    command.uses.push_back(launches[0]->gridSync);
    GridSync& sync = syncOf(launch);
    sync.allGridsBarrier = runtime::addressOf(&syncOf(*launches[0]).sharedBarrier);
    sync.gridIndex = launches.size() - 1;
    sync.grids = commands.size();
    sync.itemsBefore = items;
    items += productOf(launch.gridSize);
  }
  for (const LaunchCommand* launch : launches) syncOf(*launch).itemsInAll = items;
}

// All are checked before any starts, since they may wait for each other.
void launchOnDevices(std::span<const hipLaunchParams> launches, unsigned flags, bool areCooperative) {
  constexpr unsigned kFlags =
      hipCooperativeLaunchMultiDeviceNoPreSync | hipCooperativeLaunchMultiDeviceNoPostSync;
  expect(!areCooperative || (!launches.empty() && (flags & ~kFlags) == 0));
  std::vector<StreamRef> streams;
  std::vector<runtime::Command> commands;
  for (const auto& [function, grid, block, arguments, sharedBytes, handle] : launches) {
    expect(handle != nullptr, hipErrorInvalidHandle);
    const StreamRef stream = streamFor(handle);
    for (const StreamRef& other : streams)
      expect(&other->context() != &stream->context(), hipErrorInvalidDevice);
    streams.push_back(stream);
    expect(function != nullptr, hipErrorInvalidDeviceFunction);
    expect(sharedBytes <= UINT32_MAX);
    commands.push_back(commandOfThisCall(
        launchCommand({block, nullptr, function, grid, arguments, static_cast<unsigned>(sharedBytes)})));
  }
  if (areCooperative) joinGrids(commands);
  if ((flags & hipCooperativeLaunchMultiDeviceNoPreSync) == 0)
    for (const StreamRef& stream : streams) stream->finishOwnWork();
  for (size_t i = 0; i < streams.size(); ++i) streams[i]->submit(std::move(commands[i]));
  if ((flags & hipCooperativeLaunchMultiDeviceNoPostSync) == 0)
    for (const StreamRef& stream : streams) stream->finishOwnWork();
}

template <class Launch>
std::span<const Launch> onePerDevice(const Launch* launches, int64_t count) {
  expect(launches && count >= 0 && count <= deviceCount());
  return {launches, static_cast<size_t>(count)};
}

}  // namespace

bool canCooperate() { return runtime::Runtime::get().sharesAddresses(); }

void makeCooperative(LaunchCommand& launch) {
  if (!canCooperate()) failUnsupported("cooperative launches on an NVIDIA card");
  const uint64_t groupSize = productOf(launch.groupSize);
  const __uint128_t groups = productOf(launch.gridSize) / groupSize;
  const uint32_t most = gpu().computeUnits * runtime::groupsPerUnit(gpu(), launch.kernel->info(), groupSize,
                                                                    launch.dynamicLocalBytes);
  if (groups > most)
    reject(hipErrorCooperativeLaunchTooLarge,
           fmt::format("{} is launched with {} blocks, and the GPU holds {} of them at once",
                       launch.kernel->displayName(), groups, most),
           "size the grid with hipOccupancyMaxActiveBlocksPerMultiprocessor");
  launch.gridSync = newGridSync();
  syncOf(launch).groups = groups;
}

HIP_API hipError_t hipLaunchCooperativeKernel(const void* hostFunction, dim3 grid, dim3 block,
                                              void** arguments, unsigned sharedBytes, hipStream_t stream) {
  return call(
      [&] { launchCooperative(hostFunction, cooperative(grid, block, sharedBytes, stream), arguments); });
}

HIP_API hipError_t hipLaunchCooperativeKernel_spt(const void* hostFunction, dim3 grid, dim3 block,
                                                  void** arguments, unsigned sharedBytes,
                                                  hipStream_t stream) {
  return call([&] {
    launchCooperative(hostFunction, cooperative(grid, block, sharedBytes, perThread(stream)), arguments);
  });
}

HIP_API hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned gridX, unsigned gridY,
                                                    unsigned gridZ, unsigned blockX, unsigned blockY,
                                                    unsigned blockZ, unsigned sharedBytes, hipStream_t stream,
                                                    void** arguments) {
  return call([&] {
    launchFromModule(function,
                     cooperative({gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes, stream),
                     arguments, nullptr);
  });
}

HIP_API hipError_t hipExtLaunchMultiKernelMultiDevice(hipLaunchParams* launches, int count, unsigned flags) {
  return call([&] { launchOnDevices(onePerDevice(launches, count), flags, false); });
}

HIP_API hipError_t hipLaunchCooperativeKernelMultiDevice(hipLaunchParams* launches, int count,
                                                         unsigned flags) {
  return call([&] { launchOnDevices(onePerDevice(launches, count), flags, true); });
}

HIP_API hipError_t hipModuleLaunchCooperativeKernelMultiDevice(hipFunctionLaunchParams* launches,
                                                               unsigned count, unsigned flags) {
  return call([&] {
    std::vector<hipLaunchParams> converted;
    for (const auto& [function, gridX, gridY, gridZ, x, y, z, sharedBytes, stream, arguments] :
         onePerDevice(launches, count))
      converted.push_back({function, {gridX, gridY, gridZ}, {x, y, z}, arguments, sharedBytes, stream});
    launchOnDevices(converted, flags, true);
  });
}

}  // namespace wavetank::hip
