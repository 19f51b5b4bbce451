// Entry points: kernel launches.
#include "api/hip/launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "api/hip/call.h"
#include "api/hip/context.h"
#include "api/hip/cooperative.h"
#include "api/hip/event.h"
#include "api/hip/modules.h"
#include "api/hip/properties.h"
#include "api/hip/registry.h"
#include "api/hip/thread_data.h"
#include "runtime/align.h"

namespace wavetank::hip {
namespace {

using KernelRef = std::shared_ptr<runtime::Kernel>;

constexpr uint32_t kAnyOrderLaunch = 1;  // hipExtAnyOrderLaunch

// A `<<<>>>` whose arguments are being evaluated. They may launch kernels themselves, so these nest.
struct PendingLaunch {
  dim3 grid;
  dim3 block;
  size_t sharedBytes;
  hipStream_t stream;
  std::vector<std::byte> arguments{};  // from hipSetupArgument
};

std::vector<PendingLaunch>& pendingLaunches() { return threadData<std::vector<PendingLaunch>>(); }

PendingLaunch popPendingLaunch() {
  std::vector<PendingLaunch>& launches = pendingLaunches();
  expect(!launches.empty(), hipErrorMissingConfiguration);
  PendingLaunch launch = std::move(launches.back());
  launches.pop_back();
  return launch;
}

void validate(const runtime::Kernel& kernel, const Configuration& configuration) {
  const auto [x, y, z] = configuration.block;
  const dim3 items = configuration.workItems;
  const runtime::GpuModel& model = gpu();
  const auto refuse = [&](hipError_t status, const std::string& flaw, std::string_view hint) {
    reject(status, kernel.displayName() + " is launched with " + flaw, hint);
  };
  const auto tooManyThreads = [&](uint32_t limit) {
    return fmt::format("blocks of {}x{}x{} threads, where {} is the most", configuration.block.x,
                       configuration.block.y, configuration.block.z, limit);
  };
  if (std::min({x, y, z, items.x, items.y, items.z}) == 0)
    refuse(hipErrorInvalidValue, "a 0 in its grid or block", "skip the launch when there is nothing to do");
  if (std::max({x, y, z}) > model.maxGroupSize || x * y * z > model.maxGroupSize)
    refuse(kRules.blockTooLarge, tooManyThreads(model.maxGroupSize),
           "the grid comes first, and then the block");
  if (x * y * z > kernel.maxGroupSize())
    refuse(hipErrorLaunchFailure, tooManyThreads(kernel.maxGroupSize()),
           "use smaller blocks, or raise the kernel's __launch_bounds__");
  const uint32_t fixedBytes = kernel.info().descriptor.groupSegmentSize;
  if (configuration.sharedBytes > model.localBytes ||
      configuration.sharedBytes + fixedBytes > model.localBytes)
    refuse(hipErrorInvalidValue,
           fmt::format("{} bytes of dynamic and {} of static shared memory", configuration.sharedBytes,
                       fixedBytes),
           fmt::format("a block of this GPU has {} bytes in all", model.localBytes));
}

// From a pointer to each argument.
std::vector<std::byte> gatherArguments(const runtime::Kernel& kernel, void* const* pointers) {
  std::vector<std::byte> bytes(kernel.explicitBytes());
  for (const runtime::Parameter& parameter : kernel.parameters()) {
    expect(pointers && *pointers);
    std::memcpy(bytes.data() + parameter.offset, *pointers++, parameter.size);
  }
  return bytes;
}

// From a buffer that is laid out already. AMD's runtime ignores the size that comes with it, and programs
// that pass a wrong one work there.
std::vector<std::byte> copyArguments(const runtime::Kernel& kernel, void* const* extra) {
  const auto tag = [&](size_t index) { return runtime::addressOf(extra[index]); };
  expect(tag(0) == HIP_LAUNCH_PARAM_BUFFER_POINTER && tag(2) == HIP_LAUNCH_PARAM_BUFFER_SIZE &&
             tag(4) == HIP_LAUNCH_PARAM_END,
         since(6) ? hipErrorInvalidValue : hipErrorNotInitialized);
  const auto* buffer = static_cast<const std::byte*>(extra[1]);
  expect(buffer || kernel.explicitBytes() == 0);
  return {buffer, buffer + kernel.explicitBytes()};
}

runtime::LaunchCommand commandFor(const void* function, KernelRef kernel, const Configuration& configuration,
                                  std::vector<std::byte> arguments) {
  validate(*kernel, configuration);
  const dim3 items = configuration.workItems;
  const dim3 block = configuration.block;
  return {.kernel = std::move(kernel),
          .gridSize = {items.x, items.y, items.z},
          .groupSize = {block.x, block.y, block.z},
          .dynamicLocalBytes = static_cast<uint32_t>(configuration.sharedBytes),
          .arguments = std::move(arguments),
          .anyOrder = (configuration.flags & kAnyOrderLaunch) != 0,
          .function = runtime::addressOf(function)};
}

// The other attributes are hints.
Configuration withAttributes(Configuration configuration, const hipLaunchAttribute* attributes,
                             size_t count) {
  expect(attributes || count == 0);
  for (const hipLaunchAttribute& attribute : std::span(attributes, count))
    if (attribute.id == hipLaunchAttributeCooperative)
      configuration.isCooperative = attribute.value.cooperative != 0;
  return configuration;
}

void submit(const void* function, KernelRef kernel, const Configuration& configuration,
            std::vector<std::byte> arguments) {
  const StreamRef stream = streamFor(configuration.stream, hipErrorInvalidValue);
  runtime::LaunchCommand command =
      commandFor(function, std::move(kernel), configuration, std::move(arguments));
  if (configuration.isCooperative) makeCooperative(command);
  const EventRef start = configuration.start ? eventFor(configuration.start) : nullptr;
  const EventRef stop = configuration.stop ? eventFor(configuration.stop) : nullptr;
  if (start) start->record(*stream);
  stream->submit(std::move(command));
  if (stop) stop->record(*stream);
}

}  // namespace

dim3 workItemsOf(dim3 grid, dim3 block) {
  dim3 items{};
  expect(!__builtin_mul_overflow(grid.x, block.x, &items.x) &&
             !__builtin_mul_overflow(grid.y, block.y, &items.y) &&
             !__builtin_mul_overflow(grid.z, block.z, &items.z),
         hipErrorInvalidConfiguration);
  return items;
}

void launchRegistered(const void* hostFunction, const Configuration& configuration, void** arguments) {
  const KernelRef kernel = anyKernel(hostFunction);
  submit(hostFunction, kernel, configuration, gatherArguments(*kernel, arguments));
}

void launchFromModule(hipFunction_t function, const Configuration& configuration, void** arguments,
                      void** extra) {
  expect(function != nullptr, hipErrorInvalidImage);
  expect(!arguments || !extra);
  const KernelRef kernel = kernelFor(function);
  submit(function, kernel, configuration,
         extra ? copyArguments(*kernel, extra) : gatherArguments(*kernel, arguments));
}

runtime::LaunchCommand launchCommand(const hipKernelNodeParams& params) {
  const auto& [block, extra, function, grid, arguments, sharedBytes] = params;
  expect(function && (!arguments || !extra));
  const KernelRef kernel = anyKernel(function);
  return commandFor(function, kernel, {workItemsOf(grid, block), block, sharedBytes},
                    extra ? copyArguments(*kernel, extra) : gatherArguments(*kernel, arguments));
}

HIP_API hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes, hipStream_t stream) {
  return call([&] { pendingLaunches().push_back({grid, block, sharedBytes, stream}); });
}

HIP_API hipError_t __hipPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes,
                                             hipStream_t* stream) {
  return call([&] {
    const PendingLaunch launch = popPendingLaunch();
    required(grid) = launch.grid;
    required(block) = launch.block;
    required(sharedBytes) = launch.sharedBytes;
    required(stream) = launch.stream;
  });
}

HIP_API hipError_t hipConfigureCall(dim3 grid, dim3 block, size_t sharedBytes, hipStream_t stream) {
  return call([&] { pendingLaunches().push_back({grid, block, sharedBytes, stream}); });
}

HIP_API hipError_t hipSetupArgument(const void* argument, size_t size, size_t offset) {
  return call([&] {
    constexpr size_t kLimit = runtime::Kernel::kMaxArgumentBytes;
    expect(!pendingLaunches().empty(), hipErrorMissingConfiguration);
    expect(argument && size <= kLimit && offset <= kLimit - size);
    std::vector<std::byte>& bytes = pendingLaunches().back().arguments;
    bytes.resize(std::max(bytes.size(), offset + size));
    std::copy_n(static_cast<const std::byte*>(argument), size, bytes.data() + offset);
  });
}

HIP_API hipError_t hipLaunchByPtr(const void* hostFunction) {
  return call([&] {
    auto [grid, block, sharedBytes, stream, arguments] = popPendingLaunch();
    const KernelRef kernel = registeredKernel(hostFunction);
    arguments.resize(kernel->explicitBytes());
    submit(hostFunction, kernel, {workItemsOf(grid, block), block, sharedBytes, stream},
           std::move(arguments));
  });
}

HIP_API hipError_t hipLaunchKernel(const void* hostFunction, dim3 grid, dim3 block, void** arguments,
                                   size_t sharedBytes, hipStream_t stream) {
  return call([&] {
    launchRegistered(hostFunction, {workItemsOf(grid, block), block, sharedBytes, stream}, arguments);
  });
}

HIP_API hipError_t hipLaunchKernel_spt(const void* hostFunction, dim3 grid, dim3 block, void** arguments,
                                       size_t sharedBytes, hipStream_t stream) {
  return call([&] {
    launchRegistered(hostFunction, {workItemsOf(grid, block), block, sharedBytes, perThread(stream)},
                     arguments);
  });
}

// The one flag lets the kernel overlap those before it. It runs in order, but is checked as if it did not.
HIP_API hipError_t hipExtLaunchKernel(const void* hostFunction, dim3 grid, dim3 block, void** arguments,
                                      size_t sharedBytes, hipStream_t stream, hipEvent_t start,
                                      hipEvent_t stop, int flags) {
  return call([&] {
    launchRegistered(
        hostFunction,
        {workItemsOf(grid, block), block, sharedBytes, stream, start, stop, static_cast<uint32_t>(flags)},
        arguments);
  });
}

HIP_API hipError_t hipLaunchKernelExC(const hipLaunchConfig_t* config, const void* hostFunction,
                                      void** arguments) {
  return call([&] {
    const auto& [grid, block, sharedBytes, stream, attributes, count] = required(config);
    launchRegistered(
        hostFunction,
        withAttributes({workItemsOf(grid, block), block, sharedBytes, stream}, attributes, count), arguments);
  });
}

HIP_API hipError_t hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG* config, hipFunction_t function,
                                        void** arguments, void** extra) {
  return call([&] {
    const auto& [gridX, gridY, gridZ, x, y, z, sharedBytes, stream, attributes, count] = required(config);
    const Configuration plain{workItemsOf({gridX, gridY, gridZ}, {x, y, z}), {x, y, z}, sharedBytes, stream};
    launchFromModule(function, withAttributes(plain, attributes, count), arguments, extra);
  });
}

HIP_API hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned gridX, unsigned gridY,
                                         unsigned gridZ, unsigned blockX, unsigned blockY, unsigned blockZ,
                                         unsigned sharedBytes, hipStream_t stream, void** arguments,
                                         void** extra) {
  return call([&] {
    const dim3 block{blockX, blockY, blockZ};
    expect(!since(6) || (gridX <= INT32_MAX && std::max(gridY, gridZ) <= kMaxGridHeight));
    launchFromModule(function, {workItemsOf({gridX, gridY, gridZ}, block), block, sharedBytes, stream},
                     arguments, extra);
  });
}

// These two count their grid in work-items, so its last blocks may be partial.
HIP_API hipError_t hipExtModuleLaunchKernel(hipFunction_t function, uint32_t itemsX, uint32_t itemsY,
                                            uint32_t itemsZ, uint32_t blockX, uint32_t blockY,
                                            uint32_t blockZ, size_t sharedBytes, hipStream_t stream,
                                            void** arguments, void** extra, hipEvent_t start, hipEvent_t stop,
                                            uint32_t flags) {
  return call([&] {
    launchFromModule(
        function,
        {{itemsX, itemsY, itemsZ}, {blockX, blockY, blockZ}, sharedBytes, stream, start, stop, flags},
        arguments, extra);
  });
}

HIP_API hipError_t hipHccModuleLaunchKernel(hipFunction_t function, uint32_t itemsX, uint32_t itemsY,
                                            uint32_t itemsZ, uint32_t blockX, uint32_t blockY,
                                            uint32_t blockZ, size_t sharedBytes, hipStream_t stream,
                                            void** arguments, void** extra, hipEvent_t start,
                                            hipEvent_t stop) {
  return call([&] {
    launchFromModule(function,
                     {{itemsX, itemsY, itemsZ}, {blockX, blockY, blockZ}, sharedBytes, stream, start, stop},
                     arguments, extra);
  });
}

}  // namespace wavetank::hip

// Before HIP 6 they had only C++ names.

HIP_CXX_API hipError_t hipExtModuleLaunchKernel(hipFunction_t function, uint32_t itemsX, uint32_t itemsY,
                                                uint32_t itemsZ, uint32_t blockX, uint32_t blockY,
                                                uint32_t blockZ, size_t sharedBytes, hipStream_t stream,
                                                void** arguments, void** extra, hipEvent_t start,
                                                hipEvent_t stop, uint32_t flags) {
  return wavetank::hip::hipExtModuleLaunchKernel(function, itemsX, itemsY, itemsZ, blockX, blockY, blockZ,
                                                 sharedBytes, stream, arguments, extra, start, stop, flags);
}

HIP_CXX_API hipError_t hipHccModuleLaunchKernel(hipFunction_t function, uint32_t itemsX, uint32_t itemsY,
                                                uint32_t itemsZ, uint32_t blockX, uint32_t blockY,
                                                uint32_t blockZ, size_t sharedBytes, hipStream_t stream,
                                                void** arguments, void** extra, hipEvent_t start,
                                                hipEvent_t stop) {
  return wavetank::hip::hipHccModuleLaunchKernel(function, itemsX, itemsY, itemsZ, blockX, blockY, blockZ,
                                                 sharedBytes, stream, arguments, extra, start, stop);
}
