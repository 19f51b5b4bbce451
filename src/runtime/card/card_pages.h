// The memory behind each arena, when kernels run on a card.
#pragma once

#include <atomic>
#include <mutex>

#include "runtime/card/card.h"
#include "runtime/pages.h"

namespace wavetank::runtime {

// The card's own memory, in multiples of kUnit.
class CardPages : public Pages {
 public:
  static constexpr size_t kUnit = size_t{2} << 20;

  explicit CardPages(Card& card) : card_(card) {}

  uintptr_t reserve(size_t size) override;
  void unreserve(AddressRange all) override;
  bool map(AddressRange slab, bool isOneBlock) override;
  void unmap(AddressRange slab, AddressRange around) override;
  void discard(AddressRange /*pages*/) override {}  // the card cannot give up part of a slab

 private:
  Card& card_;
};

// Card memory that is handed out with no call to the driver. A kernel that wants memory waits for the host,
// while another thread may be inside the driver, waiting for that kernel.
class ReadyPages final : public CardPages {
 public:
  using CardPages::CardPages;

  // Takes all of it from the card, if that has room. Until then, memory has run out.
  void prepare();

  uintptr_t reserve(size_t size) override;
  bool map(AddressRange /*slab*/, bool /*isOneBlock*/) override { return isReady_; }
  void unmap(AddressRange /*slab*/, AddressRange /*around*/) override {}

 private:
  AddressRange all_;
  std::mutex mutex_;
  std::atomic<bool> isReady_ = false;
};

// The process's memory, locked in place and mapped into the card at the same address.
class PinnedPages final : public HostPages {
 public:
  explicit PinnedPages(Card& card) : HostPages(false), card_(card) {}

  bool map(AddressRange slab, bool isOneBlock) override;
  void unmap(AddressRange slab, AddressRange around) override;
  void discard(AddressRange /*pages*/) override {}

 private:
  Card& card_;
};

// Does that to memory which exists already. False if too much is locked; throws Error for other refusals.
bool pinFor(Card& card, AddressRange range, unsigned flags = 0);
void unpinFor(Card& card, uintptr_t start);

}  // namespace wavetank::runtime
