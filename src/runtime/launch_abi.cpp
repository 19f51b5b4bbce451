#include "runtime/launch_abi.h"

#include <algorithm>
#include <cstring>

#include "runtime/align.h"
#include "runtime/device.h"
#include "runtime/hostcall.h"
#include "runtime/kernel.h"
#include "runtime/runtime.h"

namespace wavetank::runtime {
namespace {

uint64_t hiddenValue(const HiddenArgument& argument, const LaunchCommand& command,
                     const HiddenInputs& inputs) {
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
    case Kind::HostcallBuffer: return inputs.callsHost ? inputs.device.hostcalls().bufferAddress() : 0;
    case Kind::PrintfBuffer: return inputs.printfBuffer;
    case Kind::Heap: return inputs.device.heap();
    case Kind::GridSync: return command.gridSync ? command.gridSync->base : 0;
    case Kind::Queue: return inputs.queue;
    case Kind::LocalAperture: return ir::kLocalAperture;
    case Kind::PrivateAperture: break;
  }
  return ir::kPrivateAperture;
}

}  // namespace

// To the checker, the program's own buffer would be full of races. A card cannot share it with the host.
bool servesHostcalls(const LaunchCommand& command) {
  return command.argumentAddress == 0 || Runtime::get().memory().isChecked() ||
         !Runtime::get().sharesAddresses();
}

uint32_t localBytesOf(const LaunchCommand& command) {
  return command.kernel->info().descriptor.groupSegmentSize + command.dynamicLocalBytes;
}

DispatchPacket makePacket(const LaunchCommand& command, uint32_t privateBytes, uintptr_t imageBase,
                          uintptr_t arguments) {
  DispatchPacket packet{.dimensions = command.dimensions};
  std::ranges::copy(command.groupSize, packet.groupSize.begin());
  packet.gridSize = command.gridSize;
  packet.privateBytes = privateBytes;
  packet.localBytes = localBytesOf(command);
  packet.kernelObject = imageBase + command.kernel->info().descriptorAddress;
  packet.arguments = arguments;
  return packet;
}

void layOutArguments(const LaunchCommand& command, const HiddenInputs& inputs, std::byte* buffer) {
  const bool isLaidOut = command.argumentAddress != 0;
  const bool isReadAgain = isLaidOut && Runtime::get().sharesAddresses();
  if (isReadAgain) {
    const uintptr_t source = Runtime::get().memory().unprotected(command.argumentAddress);
    std::memcpy(buffer, pointerTo(source), command.arguments.size());
  } else {
    std::ranges::copy(command.arguments, buffer);
  }
  for (const HiddenArgument& argument : command.kernel->hiddenArguments()) {
    if (isLaidOut && (argument.kind != HiddenArgument::Kind::HostcallBuffer || !servesHostcalls(command)))
      continue;
    const uint64_t value = hiddenValue(argument, command, inputs);
    std::memcpy(buffer + argument.place.offset, &value, std::min<size_t>(argument.place.size, sizeof value));
  }
}

}  // namespace wavetank::runtime
