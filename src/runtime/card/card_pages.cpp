#include "runtime/card/card_pages.h"

#include <fmt/core.h>

#include "runtime/align.h"
#include "support/error.h"

namespace wavetank::runtime {

using cuda::Driver;
using cuda::Result;

// Giving memory back ignores failures, which are usual at exit and in a forked child. The next wait finds any
// that a kernel caused.

uintptr_t CardPages::reserve(size_t size) {
  cuda::Address start = 0;
  const Result result = card_.attempt(&Driver::cuMemAddressReserve, &start, size, kUnit, 0, 0);
  if (result == Result::OutOfMemory || result == Result::InvalidValue) return 0;
  if (result != Result::Success) card_.fail(result, "cuMemAddressReserve");
  return start;
}

void CardPages::unreserve(AddressRange all) { card_.attempt(&Driver::cuMemAddressFree, all.start, all.size); }

bool CardPages::map(AddressRange slab, bool /*isOneBlock*/) {
  const cuda::Location location{.device = card_.info().device};
  const cuda::AllocationProperties properties{.location = location};
  uint64_t handle = 0;
  if (!card_.callUnless(Result::OutOfMemory, &Driver::cuMemCreate, &handle, slab.size, &properties, 0))
    return false;
  const bool isMapped =
      card_.callUnless(Result::OutOfMemory, &Driver::cuMemMap, slab.start, slab.size, 0, handle, 0);
  card_.call(&Driver::cuMemRelease, handle);  // a mapping keeps the memory
  if (!isMapped) return false;
  const cuda::AccessRights rights{.location = location};
  if (card_.callUnless(Result::OutOfMemory, &Driver::cuMemSetAccess, slab.start, slab.size, &rights, 1))
    return true;
  CardPages::unmap(slab, slab);
  return false;
}

void CardPages::unmap(AddressRange slab, AddressRange /*around*/) {
  card_.attempt(&Driver::cuMemUnmap, slab.start, slab.size);
}

uintptr_t ReadyPages::reserve(size_t size) {
  all_ = {CardPages::reserve(size), size};
  return all_.start;
}

void ReadyPages::prepare() {
  if (isReady_) return;
  const std::lock_guard lock(mutex_);
  if (!isReady_) isReady_ = CardPages::map(all_, true);
}

bool PinnedPages::map(AddressRange slab, bool isOneBlock) {
  if (!HostPages::map(slab, isOneBlock)) return false;
  if (pinFor(card_, slab)) return true;
  HostPages::unmap(slab, slab);
  return false;
}

void PinnedPages::unmap(AddressRange slab, AddressRange around) {
  unpinFor(card_, slab.start);
  HostPages::unmap(slab, around);
}

bool pinFor(Card& card, AddressRange range, unsigned flags) {
  void* const start = pointerTo(range.start);
  const Result result =
      card.attempt(&Driver::cuMemHostRegister, start, range.size, flags | cuda::kRegisterDeviceMap);
  if (result == Result::OutOfMemory) return false;
  if (result == Result::InvalidValue || result == Result::AlreadyRegistered ||
      result == Result::NotSupported || result == Result::OperatingSystem)
    throw Error(fmt::format("the NVIDIA driver cannot pin {} bytes at {:#x}: cuMemHostRegister gives {}",
                            range.size, range.start, card.driver().nameOf(result)));
  if (result != Result::Success) card.fail(result, "cuMemHostRegister");

  cuda::Address onCard = 0;
  card.call(&Driver::cuMemHostGetDevicePointer, &onCard, start, 0);
  if (onCard != range.start)
    fatal(fmt::format("the NVIDIA card cannot serve: {} sees pinned memory at another address than the host",
                      card.info().name));
  return true;
}

void unpinFor(Card& card, uintptr_t start) { card.attempt(&Driver::cuMemHostUnregister, pointerTo(start)); }

}  // namespace wavetank::runtime
