// Device memory on a card, and host memory that the card can reach.
#pragma once

#include "runtime/card/card_pages.h"
#include "runtime/storage.h"

namespace wavetank::runtime {

class CardStorage final : public Storage {
 public:
  explicit CardStorage(Card& card);

  // Comes before a kernel that may ask the host for memory.
  void prepareInternalArena() { internalPages_->prepare(); }

  Arena::Settings deviceArena() override;
  Arena::Settings hostArena(bool aliased) override;
  std::optional<Arena::Settings> internalArena() override;
  std::shared_ptr<void> pin(AddressRange range) override;
  uint64_t freeBytes() override;
  bool reclaim(bool isAnyInUse) override;
  void initialize(AddressRange range, const Filler& fill) override;
  uint64_t loadWord(AddressRange word) override;
  void storeWord(AddressRange word, uint64_t value) override;

 private:
  void upload(AddressRange range, const void* from);

  Card& card_;
  cuda::Stream* const stream_;  // no queue's, so that nothing here waits for a kernel
  const std::shared_ptr<ReadyPages> internalPages_;
};

}  // namespace wavetank::runtime
