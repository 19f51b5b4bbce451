#include "runtime/card/launcher.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <thread>

#include "runtime/align.h"
#include "runtime/findings.h"
#include "runtime/kernel.h"
#include "runtime/launch_abi.h"
#include "runtime/module.h"
#include "runtime/runtime.h"
#include "runtime/workers.h"

namespace wavetank::runtime {
namespace {

using ptx::LaunchBlock;

uint32_t privateBytes(const isa::Kernel& kernel, const Device& device) {
  const uint32_t fixed = kernel.descriptor.privateSegmentSize;
  if (!kernel.usesDynamicStack) return fixed;
  return std::min(std::max({fixed, ptx::kDynamicStackBytes, device.stackBytes()}),
                  device.model().maxPrivateBytes);
}

Variants::Need needOf(const LaunchCommand& command, const Device& device) {
  return {ptx::shapeOf(command.gridSize, command.groupSize), privateBytes(command.kernel->info(), device),
          command.arguments};
}

bool has(const Kernel& kernel, HiddenArgument::Kind kind) {
  return std::ranges::find(kernel.hiddenArguments(), kind, &HiddenArgument::kind) !=
         kernel.hiddenArguments().end();
}

void expectArgumentsFit(const Kernel& kernel) {
  constexpr uint32_t kMost = ptx::kMaxParameterBytes - sizeof(LaunchBlock);
  if (kernel.argumentBytes() > kMost)
    stopUnsupported(fmt::format("the kernel {} has {} bytes of arguments, and an NVIDIA card takes {}",
                                kernel.displayName(), kernel.argumentBytes(), kMost));
}

void expectLocalBytesFit(const LaunchCommand& command, const Variant& variant, const Card& card) {
  if (ptx::sharedBytesFor(localBytesOf(command)) > variant.mostSharedBytes())
    stopUnsupported(fmt::format("the kernel {} needs {} bytes of LDS, and {} has {} for a block",
                                command.kernel->displayName(), localBytesOf(command), card.info().name,
                                variant.mostSharedBytes()));
}

check::LaunchInfo describe(const LaunchCommand& command, const Launched& launched, const LaunchBlock& block) {
  return {.kernel = command.kernel->displayName(),
          .code = {command.kernel, &command.kernel->module().object()},
          .launchedAt = launched.trace,
          .gridSize = command.gridSize,
          .groupSize = command.groupSize,
          .localBytes = block.localBytes,
          .privateBytes = launched.variant->options().privateBytes,
          .imageBase = block.imageBase,
          .isHopeless = {},
          .moved = {}};
}

}  // namespace

const Allocation& Launcher::queueDescriptor() {
  std::call_once(queueDescriptorMade_, [this] {
    static constexpr QueueDescriptor kDescriptor;
    queueDescriptor_ = Runtime::get().memory().allocateUnlisted(sizeof kDescriptor, Memory::Use::Image);
    if (!queueDescriptor_) throw Error("no memory is left on the card for launching kernels");
    storage_.initialize({queueDescriptor_->base, sizeof kDescriptor},
                        [](std::span<std::byte> to) { std::memcpy(to.data(), &kDescriptor, to.size()); });
  });
  return *queueDescriptor_;
}

bool Launcher::isLoaded(const LaunchCommand& command, const Device& device) {
  return command.kernel->kept<Variants>().isLoaded(needOf(command, device));
}

void Launcher::anticipate(const LaunchCommand& command, const Device& device) {
  constexpr uint32_t kMostAtOnce = 16;
  auto& variants = command.kernel->kept<Variants>();
  if (isLoaded(command, device) || loading_ >= kMostAtOnce || variants.isAnticipated.exchange(true)) return;
  ++loading_;
  lastAnticipated_ = std::chrono::steady_clock::now();
  runOnWorker([this, command, &device, &variants] {
    try {
      variants.find(card_, cache_, *command.kernel, needOf(command, device));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the launch itself will meet it
    }
    variants.isAnticipated = false;
    --loading_;
  });
}

// Kernels that work together are launched together. The limit is for a load that a running kernel holds up.
void Launcher::letOthersLoad() const {
  using namespace std::chrono_literals;
  const auto now = std::chrono::steady_clock::now;
  for (const auto limit = now() + 120s;
       now() < limit && (loading_ != 0 || now() < lastAnticipated_.load() + 20ms);)
    std::this_thread::sleep_for(1ms);
}

Launched Launcher::prepare(const LaunchCommand& command, uint64_t number, report::TraceRef trace,
                           Lane& lane) {
  Kernel& kernel = *command.kernel;
  expectArgumentsFit(kernel);
  const Allocation& queue = queueDescriptor();
  if (has(kernel, HiddenArgument::Kind::Heap)) storage_.prepareInternalArena();

  // Most kernels that could call the host never do, and its buffer is large, so at first they go without.
  lane.parameter.assign(sizeof(LaunchBlock) + kernel.argumentBytes(), std::byte{0});
  const std::span arguments = std::span(lane.parameter).subspan(sizeof(LaunchBlock));
  const auto printed = kernel.usesPrintfBuffer() ? std::make_shared<PrintfBuffer>(kernel) : nullptr;
  HiddenInputs inputs{lane.device, queue.base, printed ? printed->address() : 0, false};
  layOutArguments(command, inputs, arguments.data());
  const uint32_t stackBytes = privateBytes(kernel.info(), lane.device);
  const Variant& variant = kernel.kept<Variants>().find(
      card_, cache_, kernel, {ptx::shapeOf(command.gridSize, command.groupSize), stackBytes, arguments});
  expectLocalBytesFit(command, variant, card_);
  if (!variant.wasLaunched()) {
    if (variant.translation().mayWait) letOthersLoad();
    variant.noteLaunch();
  }
  Launched launched{.kernel = command.kernel,
                    .variant = &variant,
                    .printed = printed,
                    .trace = trace,
                    .bounds = lane.bounds};
  if (variant.translation().callsHost) {
    storage_.prepareInternalArena();
    inputs.callsHost = true;
    layOutArguments(command, inputs, arguments.data());
    launched.polling = poller_.poll(lane.device.hostcalls());
  }

  LaunchBlock block{
      .imageBase = kernel.module().imageBase(lane.device.index()),
      .queue = queue.base,
      .dispatchId = number,
      .stop = addressOf(&variant.stop()),
      .localBytes = localBytesOf(command),
      .gridSize = command.gridSize,
      .groupSize = command.groupSize,
      .reciprocal = {ptx::reciprocalOf(command.groupSize[0]), ptx::reciprocalOf(command.groupSize[1])}};
  // The arguments have no address that the host could know.
  block.dispatchPacket =
      std::bit_cast<decltype(block.dispatchPacket)>(makePacket(command, stackBytes, block.imageBase, 0));
  if (lane.bounds)
    lane.bounds->begin(describe(command, launched, block), variant.translation(),
                       {queue.base, queue.base + queue.size}, block);
  std::memcpy(lane.parameter.data(), &block, sizeof block);
  lane.parameter.resize(std::max<size_t>(lane.parameter.size(), variant.translation().parameterBytes));
  return launched;
}

void Launcher::start(const LaunchCommand& command, const Variant& variant, Lane& lane) {
  const auto [width, height, depth] = command.groupSize;
  const auto threads =
      static_cast<uint32_t>(divideUp(width * height * depth, ir::kWaveSize)) * ptx::kWarpSize;
  const uint32_t sharedBytes = ptx::sharedBytesFor(localBytesOf(command));
  std::array<uint64_t, 3> groups{};
  for (size_t axis = 0; axis < groups.size(); ++axis)
    groups[axis] = divideUp(command.gridSize[axis], command.groupSize[axis]);

  const auto startFrom = [&](std::array<uint64_t, 3> origin) {
    std::array<uint32_t, 3> first{};
    std::array<uint32_t, 3> count{};
    for (size_t axis = 0; axis < first.size(); ++axis) {
      first[axis] = origin[axis];
      count[axis] = std::min<uint64_t>(groups[axis] - origin[axis], cuda::kMaxGrid[axis]);
    }
    std::memcpy(&lane.parameter[offsetof(LaunchBlock, firstGroup)], first.data(), sizeof first);
    void* parameter = lane.parameter.data();
    if (!card_.callUnless(cuda::Result::OutOfMemory, &cuda::Driver::cuLaunchKernel, variant.function(),
                          count[0], count[1], count[2], threads, 1, 1, sharedBytes, lane.stream, &parameter,
                          nullptr))
      throw Error(
          fmt::format("cuLaunchKernel finds no room on the card for the kernel {}, with {} bytes of private "
                      "memory for each thread",
                      command.kernel->displayName(), variant.options().privateBytes));
  };
  for (uint64_t z = 0; z < groups[2]; z += cuda::kMaxGrid[2])
    for (uint64_t y = 0; y < groups[1]; y += cuda::kMaxGrid[1])
      for (uint64_t x = 0; x < groups[0]; x += cuda::kMaxGrid[0]) startFrom({x, y, z});
}

}  // namespace wavetank::runtime
