// What a kernel finds in memory when it starts, wherever it runs.
#pragma once

#include <array>
#include <cstdint>

#include "ir/ir.h"
#include "lift/grid_barrier.h"
#include "runtime/command.h"

namespace wavetank::runtime {

class Device;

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
  std::array<std::byte, 176> tail{};
  uint64_t gridBarrier = 0;  // wavetank's own, in the padding
};
static_assert(offsetof(QueueDescriptor, gridBarrier) == lift::kGridBarrierInQueue);

// If not, the program has a buffer and a thread of its own for that.
bool servesHostcalls(const LaunchCommand& command);

uint32_t localBytesOf(const LaunchCommand& command);

DispatchPacket makePacket(const LaunchCommand& command, uint32_t privateBytes, uintptr_t imageBase,
                          uintptr_t arguments);

struct HiddenInputs {
  Device& device;
  uintptr_t queue = 0;
  uintptr_t printfBuffer = 0;
  bool callsHost = true;  // if not, it is given no buffer for that
};

// Into Kernel::argumentBytes() zeros.
void layOutArguments(const LaunchCommand& command, const HiddenInputs& inputs, std::byte* buffer);

}  // namespace wavetank::runtime
