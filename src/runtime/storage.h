// Where device memory is, and how the host reaches it. By itself, it is the process's own memory.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "runtime/arena.h"

namespace wavetank::runtime {

// Safe to use from many threads.
class Storage {
 public:
  using Filler = std::function<void(std::span<std::byte> zeros)>;

  static Storage& ofProcess();
  virtual ~Storage() = default;

  virtual Arena::Settings deviceArena();
  virtual Arena::Settings hostArena(bool aliased);
  // For the device memory that kernels and the runtime allocate, if it is kept apart from the program's.
  virtual std::optional<Arena::Settings> internalArena() { return std::nullopt; }

  // Lets kernels reach some of the program's own memory while the result lasts. Throws Error.
  virtual std::shared_ptr<void> pin(AddressRange /*range*/) { return nullptr; }

  virtual uint64_t freeBytes() { return UINT64_MAX; }
  // Memory has run out. Waits for what is on its way back, and says whether there was any. `isAnyInUse`
  // tells whether queued commands hold some that was freed.
  virtual bool reclaim(bool /*isAnyInUse*/) { return false; }

  // These are for device memory. `initialize` comes before any other use, and a word has 4 or 8 bytes.
  virtual void initialize(AddressRange range, const Filler& fill);
  virtual uint64_t loadWord(AddressRange word);
  virtual void storeWord(AddressRange word, uint64_t value);
};

}  // namespace wavetank::runtime
