#include "runtime/call_checks.h"

#include <fmt/core.h>

#include "check/calls/call_findings.h"
#include "check/calls/null_results.h"
#include "check/order/order.h"
#include "report/sink.h"
#include "runtime/runtime.h"
#include "runtime/transfer.h"
#include "support/options.h"

namespace wavetank::runtime {
namespace {

check::Transfer transferOf(std::string_view call, const TransferSide& side) {
  const auto& [pointer, region, extent, access] = side;
  return {call,
          pointer,
          {region.start, extent.width, extent.height, extent.depth, region.rowPitch, region.slicePitch},
          access == Access::Write};
}

}  // namespace

CallChecks::CallChecks(std::string_view call) : call_(call), isOn_(Runtime::get().memory().isChecked()) {}

std::optional<Region> CallChecks::locate(const TransferSide& side) const {
  const Memory& memory = Runtime::get().memory();
  const size_t span = spanOf(side.region, side.extent).value();
  const bool isOurs = side.pointer == 0 || memory.isReserved(side.pointer);
  Region region = side.region;
  region.allocation = memory.find(isOurs ? side.pointer : region.start);
  if (region.allocation && region.allocation->contains(region.start, span)) {
    if (side.access == Access::Write && !mayWrite(region, side.extent)) return std::nullopt;
    checkPieces(side);
    return region;
  }
  if (!isOurs && rowsAreAccessible(region, side.extent, side.access)) return side.region;
  isOurs ? strayTransfer(side) : inaccessible(side);
  return std::nullopt;
}

bool CallChecks::mayWrite(const Region& region, const Extent& extent) const {
  const bool mayBeReadOnly =
      region.allocation->kind == MemoryKind::Registered || region.allocation->isVirtual;
  if (!mayBeReadOnly || rowsAreAccessible(region, extent, Access::Write)) return true;
  inaccessible({region.start, region, extent, Access::Write});
  return false;
}

void CallChecks::strayTransfer(const TransferSide& side) const {
  if (isOn_) check::reportStrayTransfer(transferOf(call_, side));
}

void CallChecks::inaccessible(const TransferSide& side) const {
  if (isOn_)
    check::reportInaccessible(transferOf(call_, side), isAccessible(side.region.start, 1, side.access));
}

void CallChecks::checkPieces(const TransferSide& side) const {
  if (isOn_) check::checkPieces(transferOf(call_, side));
}

void CallChecks::staleNode(const TransferSide& side, report::TraceRef node) const {
  if (isOn_) check::reportStaleNode(transferOf(call_, side), node);
}

void CallChecks::invalidFree(uintptr_t pointer) const {
  if (isOn_) check::reportInvalidFree(call_, pointer);
}

void CallChecks::wrongFree(const Allocation& allocation, std::string_view rightCall) const {
  if (allocation.block) check::reportWrongFree(call_, *allocation.block, rightCall);
}

void CallChecks::invalidCall(std::string_view code, std::string_view reason, std::string_view hint) const {
  if (isOn_) check::reportInvalidCall(call_, code, reason, hint);
}

void CallChecks::nullArgument(std::string_view code) const {
  if (isOn_) check::reportNullArgument(call_, code);
}

void CallChecks::unknownPointer(std::string_view code, uintptr_t pointer) const {
  if (isOn_) check::reportIfFreed(call_, code, pointer);
}

void CallChecks::pageable(uintptr_t pointer, std::string_view what) const {
  if (!isOn_ || Runtime::get().xnack()) return;
  report::emit(report::Kind::InvalidPointer, {{"call", report::hostTrace()}}, [&] {
    return report::Details{
        .message =
            fmt::format("{} at {:#x} is pageable host memory, which a GPU cannot reach", what, pointer),
        .hint = "allocate it from a memory pool or region, or lock it with hsa_amd_memory_lock"};
  });
}

void CallChecks::checkFences() const {
  if (isOn_) check::Order::get().checkFences();
}

void CallChecks::outOfMemory() const {
  if (isOn_) check::noteNullResult(call_, "ran out of room");
}

void CallChecks::zeroSize(bool isRefused) const {
  if (isOn_) check::noteNullResult(call_, "was asked for 0 bytes");
  if (isOn_ && (isRefused || Runtime::get().options().pedantic)) check::reportZeroSize(call_, isRefused);
}

}  // namespace wavetank::runtime
