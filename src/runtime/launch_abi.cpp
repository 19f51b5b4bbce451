#include "runtime/launch_abi.h"

#include <algorithm>
#include <cstring>

#include "runtime/device.h"
#include "runtime/hostcall.h"
#include "runtime/kernel.h"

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
    case Kind::Queue: return inputs.queue;
    case Kind::LocalAperture: return ir::kLocalAperture;
    case Kind::PrivateAperture: break;
  }
  return ir::kPrivateAperture;
}

}  // namespace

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
  std::ranges::copy(command.arguments, buffer);
  for (const HiddenArgument& argument : command.kernel->hiddenArguments()) {
    const uint64_t value = hiddenValue(argument, command, inputs);
    std::memcpy(buffer + argument.place.offset, &value, std::min<size_t>(argument.place.size, sizeof value));
  }
}

}  // namespace wavetank::runtime
