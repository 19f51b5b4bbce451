#include "runtime/card/card_storage.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <vector>

#include "runtime/align.h"
#include "runtime/host_memory.h"
#include "runtime/queue.h"
#include "runtime/runtime.h"
#include "support/error.h"

namespace wavetank::runtime {
namespace {

using cuda::Driver;

constexpr size_t kMiB = size_t{1} << 20;

// Every byte of a slab is committed, and stays so while one block is left, so slabs are small.
Arena::Settings withSmallSlabs(Arena::Settings settings) {
  settings.largeBlock = kMiB;
  settings.sharedSlab = 4 * kMiB;
  settings.crowdedSlab = 64 * kMiB;
  return settings;
}

}  // namespace

CardStorage::CardStorage(Card& card)
    : card_(card), stream_(card.makeStream()), internalPages_(std::make_shared<ReadyPages>(card)) {}

Arena::Settings CardStorage::deviceArena() {
  return withSmallSlabs({.bytes = size_t{1} << 40,
                         .maxSlabs = SIZE_MAX,
                         .pages = std::make_shared<CardPages>(card_),
                         .slabUnit = CardPages::kUnit});
}

Arena::Settings CardStorage::hostArena(bool /*aliased*/) {
  Arena::Settings settings = withSmallSlabs(Storage::hostArena(false));
  settings.pages = std::make_shared<PinnedPages>(card_);
  return settings;
}

std::optional<Arena::Settings> CardStorage::internalArena() {
  const size_t bytes = std::clamp<size_t>(card_.info().memoryBytes / 32, 64 * kMiB, 1024 * kMiB);
  return withSmallSlabs({.bytes = bytes, .pages = internalPages_});
}

std::shared_ptr<void> CardStorage::pin(AddressRange range) {
  const bool isWritable = isAccessible(range.start, range.size, Access::Write);
  if (!pinFor(card_, range, isWritable ? 0 : cuda::kRegisterReadOnly))
    throw Error(fmt::format("the NVIDIA driver cannot pin {} bytes: too much memory is locked", range.size));
  return {pointerTo(range.start), [this](void* start) { unpinFor(card_, addressOf(start)); }};
}

uint64_t CardStorage::freeBytes() {
  size_t free = 0;
  size_t total = 0;
  card_.call(&Driver::cuMemGetInfo, &free, &total);
  return free;
}

bool CardStorage::reclaim(bool isAnyInUse) {
  if (!isAnyInUse || Queue::runningHere()) return false;
  // The work that holds it may be waiting for this very thread.
  constexpr std::chrono::seconds kPatience{10};
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  Runtime& runtime = Runtime::get();
  for (uint32_t device = 0; device < runtime.deviceCount(); ++device)
    for (const Point& end : runtime.device(device).unfinishedWork())
      end.queue->waitUntil(end.count, deadline);
  return true;
}

void CardStorage::initialize(AddressRange range, const Filler& fill) {
  std::vector<std::byte> bytes(range.size);
  fill(bytes);
  upload(range, bytes.data());
}

uint64_t CardStorage::loadWord(AddressRange word) {
  uint64_t value = 0;
  card_.call(&Driver::cuMemcpyDtoHAsync, &value, word.start, word.size, stream_);
  card_.call(&Driver::cuStreamSynchronize, stream_);
  return value;
}

void CardStorage::storeWord(AddressRange word, uint64_t value) { upload(word, &value); }

void CardStorage::upload(AddressRange range, const void* from) {
  card_.call(&Driver::cuMemcpyHtoDAsync, range.start, from, range.size, stream_);
  card_.call(&Driver::cuStreamSynchronize, stream_);
}

}  // namespace wavetank::runtime
