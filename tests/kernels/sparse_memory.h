// Memory in which only the pages that a kernel should touch are mapped, so that any stray access faults.
#pragma once

#include <sys/mman.h>

#include <set>

#include "kernels/harness.h"

namespace wavetank::test {

class SparseMemory {
 public:
  enum class Flush : u8 { AtEnd, AtStart };  // which of the outermost bytes touches an unmapped page

  // `offsets` are in bytes from base(), and not empty.
  SparseMemory(const std::vector<i64>& offsets, i64 size, Flush flush) {
    const auto [lowest, highest] = std::minmax_element(offsets.begin(), offsets.end());
    const i64 extent = *highest + size - *lowest;
    bytes_ = (extent / kPage + 3) * kPage;
    reserved_ = static_cast<u8*>(
        mmap(nullptr, bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    require(reserved_ != MAP_FAILED, "mmap");
    const i64 shift = (flush == Flush::AtStart ? kPage : bytes_ - kPage - extent) - *lowest;
    base_ = reinterpret_cast<u8*>(reinterpret_cast<uintptr_t>(reserved_) + shift);
    for (const i64 offset : offsets) {
      for (const i64 byte : {offset, offset + size - 1})
        pages_.insert(reserved_ + (shift + byte) / kPage * kPage);
    }
    for (u8* page : pages_) {
      require(mprotect(page, kPage, PROT_READ | PROT_WRITE) == 0, "mprotect");
      HIP_CHECK(hipHostRegister(page, kPage, hipHostRegisterMapped));
    }
  }
  SparseMemory(const SparseMemory&) = delete;
  SparseMemory& operator=(const SparseMemory&) = delete;

  ~SparseMemory() {
    for (u8* page : pages_) HIP_CHECK(hipHostUnregister(page));
    munmap(reserved_, bytes_);
  }

  // Host and device addresses are the same.
  u8* base() const { return base_; }

  size_t countNonzeroBytes() const {
    size_t count = 0;
    for (const u8* page : pages_) count += kPage - std::count(page, page + kPage, 0);
    return count;
  }

 private:
  static constexpr i64 kPage = 4096;

  static void require(bool succeeded, const char* call) {
    if (succeeded) return;
    std::perror(call);
    std::exit(EXIT_FAILURE);
  }

  u8* reserved_ = nullptr;
  u8* base_ = nullptr;
  i64 bytes_ = 0;
  std::set<u8*> pages_;
};

}  // namespace wavetank::test
