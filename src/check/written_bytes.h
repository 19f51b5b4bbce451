// Which bytes of an allocation have been written.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace wavetank::check {

// Safe for many threads. A page that is all written or all unwritten costs 8 bytes, and one that is
// untouched costs nothing.
class WrittenBytes {
 public:
  explicit WrittenBytes(size_t size);
  WrittenBytes(const WrittenBytes&) = delete;
  WrittenBytes& operator=(const WrittenBytes&) = delete;
  ~WrittenBytes();

  bool allWritten(size_t offset, size_t bytes) const;
  // A bit for each of up to 64 bytes, set if it was never written.
  uint64_t unwritten(size_t offset, size_t bytes) const;

  void mark(size_t offset, size_t bytes, bool written);
  // For a copy between allocations, which passes on what is known.
  void copyFrom(size_t offset, const WrittenBytes& source, size_t sourceOffset, size_t bytes);

 private:
  struct Page;

  size_t size_;
  std::atomic<Page*>* pages_;
};

}  // namespace wavetank::check
