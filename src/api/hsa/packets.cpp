#include "api/hsa/packets.h"

#include <fmt/format.h>

#include <bit>

#include "api/hsa/executable.h"
#include "api/hsa/memory.h"
#include "api/hsa/system.h"
#include "runtime/align.h"
#include "runtime/kernel.h"

namespace wavetank::hsa {
namespace {

using runtime::SignalWait;

template <class... Values>
void demand(bool holds, uint32_t status, fmt::format_string<Values...> why, Values&&... values) {
  if (!holds) throw MalformedPacket(status, fmt::format(why, std::forward<Values>(values)...));
}

check::Scope scopeAt(uint16_t header, int shift) {
  const int scope = (header >> shift) & 3;
  demand(scope <= HSA_FENCE_SCOPE_SYSTEM, HSA_STATUS_ERROR_INVALID_PACKET_FORMAT,
         "{} is no scope for a fence", scope);
  return static_cast<check::Scope>(scope);
}

SignalRef signalIn(hsa_signal_t handle, std::string_view role) {
  if (handle.handle == 0) return nullptr;
  SignalRef signal = global<Signals>().find(handle.handle);
  demand(signal != nullptr, HSA_STATUS_ERROR_INVALID_SIGNAL,
         "its {} signal was never created, or was destroyed", role);
  return signal;
}

// Hardware runs such a packet, with wrong results.
void warnOfMisfit(std::string_view reason) {
  checks().invalidCall("", reason, "ask hsa_executable_symbol_get_info what the kernel needs");
}

void readShape(const hsa_kernel_dispatch_packet_t& packet, runtime::LaunchCommand& launch) {
  launch.dimensions = packet.setup & 3;
  launch.gridSize = {packet.grid_size_x, packet.grid_size_y, packet.grid_size_z};
  launch.groupSize = {packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z};
  demand(launch.dimensions != 0, HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
         "its setup field gives 0 dimensions");
  demand(std::ranges::count(launch.gridSize, 0) + std::ranges::count(launch.groupSize, 0) == 0,
         HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS, "its grid is {} and its workgroup {}, and no size may be 0",
         fmt::join(launch.gridSize, "x"), fmt::join(launch.groupSize, "x"));
  const uint64_t items = uint64_t{launch.groupSize[0]} * launch.groupSize[1] * launch.groupSize[2];
  demand(items <= core().gpu().maxGroupSize, HSA_STATUS_ERROR_INVALID_ARGUMENT,
         "its workgroup has {} work-items, and the limit is {}", items, core().gpu().maxGroupSize);
  demand(packet.group_segment_size <= core().gpu().localBytes, HSA_STATUS_ERROR_INVALID_ALLOCATION,
         "it asks for {} bytes of group memory, and the limit is {}", packet.group_segment_size,
         core().gpu().localBytes);

  const runtime::Kernel& kernel = *launch.kernel;
  const isa::KernelDescriptor& needs = kernel.info().descriptor;
  launch.dynamicLocalBytes =
      std::max(packet.group_segment_size, needs.groupSegmentSize) - needs.groupSegmentSize;
  if (packet.group_segment_size < needs.groupSegmentSize ||
      packet.private_segment_size < needs.privateSegmentSize)
    warnOfMisfit(fmt::format(
        "the packet gives kernel {} {} bytes of group and {} of private memory, and it needs {} and {}",
        kernel.displayName(), packet.group_segment_size, packet.private_segment_size, needs.groupSegmentSize,
        needs.privateSegmentSize));
  if (items > kernel.maxGroupSize())
    warnOfMisfit(
        fmt::format("the packet's workgroup has {} work-items, and kernel {} was built for at most {}", items,
                    kernel.displayName(), kernel.maxGroupSize()));
}

// Programs often leave no room for hidden arguments that the kernel never reads. Those are then zero.
void readArguments(uintptr_t address, runtime::LaunchCommand& launch) {
  const runtime::Kernel& kernel = *launch.kernel;
  runtime::Memory& memory = core().memory();
  const runtime::AllocationRef allocation = memory.find(address);
  size_t bytes = kernel.argumentBytes();
  if (allocation) {
    bytes = std::min(bytes, allocation->base + allocation->size - address);
  } else if (memory.isReserved(address) || !runtime::isAccessible(address, bytes, runtime::Access::Read)) {
    bytes = 0;
  } else if (bytes != 0) {
    checks().pageable(address, "the argument block of kernel " + kernel.displayName());
  }
  if (bytes < kernel.explicitBytes()) {
    checks().strayTransfer({address, {address}, {kernel.explicitBytes()}, runtime::Access::Read});
    demand(bytes != 0, HSA_STATUS_ERROR_MEMORY_FAULT, "its arguments at {:#x} are in no live allocation",
           address);
  }
  // Any address will do for none, since it tells only that the program has laid them out.
  launch.argumentAddress = bytes != 0 ? address : runtime::addressOf(&kernel);
  launch.argumentMemory = isBeneathHip() ? nullptr : allocation;
  launch.arguments.resize(bytes);
  if (allocation && allocation->kind == runtime::MemoryKind::Device && !core().sharesAddresses())
    failUnsupported("kernel arguments in device memory on an NVIDIA card");
  const std::span arguments(runtime::pointerTo(memory.unprotected(address)), bytes);
  undisguiseAll(arguments);
  std::ranges::copy(arguments, launch.arguments.begin());
}

void readDispatch(const hsa_kernel_dispatch_packet_t& packet, const runtime::Device& device,
                  Packet& decoded) {
  runtime::LaunchCommand launch{.kernel = kernelAt(packet.kernel_object, device)};
  demand(launch.kernel != nullptr, HSA_STATUS_ERROR_INVALID_CODE_OBJECT,
         "its kernel object {:#x} is no kernel of a frozen executable on this agent", packet.kernel_object);
  readShape(packet, launch);
  readArguments(runtime::addressOf(packet.kernarg_address), launch);
  decoded.command.call = "a dispatch packet";
  decoded.command.action = std::move(launch);
}

// The two barrier packets have one layout.
void readBarrier(const hsa_barrier_and_packet_t& packet, SignalWait::Needs needs, Packet& decoded) {
  std::vector<runtime::SignalTest> tests;
  for (const hsa_signal_t handle : packet.dep_signal)
    if (const SignalRef signal = signalIn(handle, "dependency"))
      tests.push_back(signal->test(HSA_SIGNAL_CONDITION_EQ, 0));
  const bool isAnd = needs == SignalWait::Needs::All;
  decoded.command.call = isAnd ? "a barrier-AND packet" : "a barrier-OR packet";
  if (!isAnd || !tests.empty()) decoded.command.gate = std::make_shared<SignalWait>(std::move(tests), needs);
  decoded.holdsQueue = true;
}

void readVendorPacket(const hsa_amd_barrier_value_packet_t& packet, Packet& decoded) {
  demand(packet.header.AmdFormat == HSA_AMD_PACKET_TYPE_BARRIER_VALUE, HSA_STATUS_ERROR_INVALID_PACKET_FORMAT,
         "it is a vendor's packet of format {}, and wavetank knows only the barrier on a value",
         packet.header.AmdFormat);
  demand(packet.cond <= HSA_SIGNAL_CONDITION_GTE, HSA_STATUS_ERROR_INVALID_PACKET_FORMAT,
         "{} is no condition", packet.cond);
  decoded.command.call = "a barrier-value packet";
  decoded.holdsQueue = true;
  const SignalRef signal = signalIn(packet.signal, "dependency");
  if (!signal) return;
  runtime::SignalTest test = signal->test(packet.cond, packet.value);
  test.mask = packet.mask;
  decoded.command.gate = std::make_shared<SignalWait>(std::vector{std::move(test)}, SignalWait::Needs::All);
}

}  // namespace

Packet decodePacket(const RawPacket& raw, const runtime::Device& device) {
  const auto barrier = std::bit_cast<hsa_barrier_and_packet_t>(raw);
  const uint16_t header = barrier.header;
  Packet decoded;
  switch (const uint8_t type = header) {
    case HSA_PACKET_TYPE_KERNEL_DISPATCH:
      readDispatch(std::bit_cast<hsa_kernel_dispatch_packet_t>(raw), device, decoded);
      break;
    case HSA_PACKET_TYPE_BARRIER_AND: readBarrier(barrier, SignalWait::Needs::All, decoded); break;
    case HSA_PACKET_TYPE_BARRIER_OR: readBarrier(barrier, SignalWait::Needs::Any, decoded); break;
    case HSA_PACKET_TYPE_VENDOR_SPECIFIC:
      readVendorPacket(std::bit_cast<hsa_amd_barrier_value_packet_t>(raw), decoded);
      break;
    default:
      throw MalformedPacket(HSA_STATUS_ERROR_INVALID_PACKET_FORMAT,
                            fmt::format("a GPU takes no packets of type {}", type));
  }
  decoded.fences = {scopeAt(header, HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE),
                    scopeAt(header, HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE)};
  decoded.completion = signalIn(barrier.completion_signal, "completion");
  decoded.hasBarrierBit = ((header >> HSA_PACKET_HEADER_BARRIER) & 1) != 0;
  return decoded;
}

}  // namespace wavetank::hsa
