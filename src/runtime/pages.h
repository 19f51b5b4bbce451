// Where an arena's addresses, and the memory behind them, come from.
#pragma once

#include <cstddef>
#include <cstdint>

namespace wavetank::runtime {

struct AddressRange {
  uintptr_t start = 0;
  size_t size = 0;

  uintptr_t end() const { return start + size; }
};

// For one arena, which makes one call at a time.
class Pages {
 public:
  virtual ~Pages() = default;

  // 0 if that many addresses are refused.
  virtual uintptr_t reserve(size_t size) = 0;
  virtual void unreserve(AddressRange all) = 0;

  // False if memory has run out.
  virtual bool map(AddressRange slab, bool isOneBlock) = 0;
  // No other slab lies in `around`.
  virtual void unmap(AddressRange slab, AddressRange around) = 0;
  // Whole pages of a slab, which will not be used again.
  virtual void discard(AddressRange pages) = 0;
};

// The process's own. They start as zeros, and are committed on first touch.
class HostPages : public Pages {
 public:
  // If aliased, each page is mapped a second time, as far on as the reservation is long.
  explicit HostPages(bool aliased) : aliased_(aliased) {}

  uintptr_t reserve(size_t size) override;
  void unreserve(AddressRange all) override;
  bool map(AddressRange slab, bool isOneBlock) override;
  void unmap(AddressRange slab, AddressRange around) override;
  void discard(AddressRange pages) override;

 private:
  const bool aliased_;
  size_t aliasOffset_ = 0;
};

}  // namespace wavetank::runtime
