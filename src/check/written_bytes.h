// Which bytes of an allocation have been written.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace wavetank::check {

// Safe for many threads. A page that is written in one piece costs 8 bytes, and one that is untouched
// costs nothing.
class WrittenBytes {
 public:
  explicit WrittenBytes(size_t size);
  WrittenBytes(const WrittenBytes&) = delete;
  WrittenBytes& operator=(const WrittenBytes&) = delete;
  ~WrittenBytes();

  // Quick, and true once the whole was marked in one piece.
  bool isComplete() const { return complete_.load(std::memory_order_relaxed); }
  bool allWritten(size_t offset, size_t bytes) const;
  // A bit for each of up to 64 bytes, set if it was never written.
  uint64_t unwritten(size_t offset, size_t bytes) const;

  void mark(size_t offset, size_t bytes, bool written);
  // For a copy between allocations, which passes on what is known.
  void copyFrom(size_t offset, const WrittenBytes& source, size_t sourceOffset, size_t bytes);

 private:
  struct Page;

  static Page* writtenPage();
  uint64_t word(size_t number) const;
  void markInPage(size_t offset, size_t bytes, bool written);
  Page& ownPage(size_t number);

  size_t size_;
  std::atomic<bool> complete_ = false;
  std::atomic<Page*>* pages_;  // null for an unwritten one
  std::mutex mutex_;
  std::vector<std::unique_ptr<Page>> owned_;
};

}  // namespace wavetank::check
