#include "runtime/storage.h"

#include <atomic>

#include "runtime/align.h"
#include "runtime/host_memory.h"
#include "support/global.h"

namespace wavetank::runtime {
namespace {

template <class Integer>
std::atomic_ref<Integer> atomicAt(uintptr_t address) {
  return std::atomic_ref(*reinterpret_cast<Integer*>(pointerTo(address)));
}

}  // namespace

Storage& Storage::ofProcess() { return global<Storage>(); }

// A slab and its gap are two mappings. Device memory may take a quarter of the system's limit, and host
// memory a sixteenth, or twice that with its alias.
Arena::Settings Storage::deviceArena() { return {.maxSlabs = maxMappings() / 8}; }

Arena::Settings Storage::hostArena(bool aliased) {
  return {.maxSlabs = maxMappings() / 32, .aliased = aliased};
}

void Storage::initialize(AddressRange range, const Filler& fill) {
  fill({pointerTo(range.start), range.size});
}

uint64_t Storage::loadWord(AddressRange word) {
  return word.size == 4 ? atomicAt<uint32_t>(word.start) : atomicAt<uint64_t>(word.start).load();
}

void Storage::storeWord(AddressRange word, uint64_t value) {
  if (word.size == 4) {
    atomicAt<uint32_t>(word.start) = static_cast<uint32_t>(value);
  } else {
    atomicAt<uint64_t>(word.start) = value;
  }
}

}  // namespace wavetank::runtime
