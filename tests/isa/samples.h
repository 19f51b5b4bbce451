// The builds of sample.hip.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <string>
#include <vector>

#include "isa/bundle.h"
#include "support/helpers.h"
#include "support/mapped_file.h"

namespace wavetank::isa {

using Buffer = std::vector<std::byte>;

// "program", "v3", "v4" or "v5". The last three are bundles.
inline Buffer sampleFile(const std::string& build) {
  const MappedFile file(SAMPLES "/sample-" + build);
  return {file.bytes().begin(), file.bytes().end()};
}

inline Buffer sampleObject(const std::string& build) {
  const Buffer file = sampleFile(build);
  const Bytes code = findBundles(file).at(0).at(0).code;
  return {code.begin(), code.end()};
}

// A copy that ends at an unreadable page, so that reading a byte too many crashes the test.
class GuardedCopy {
 public:
  explicit GuardedCopy(Bytes bytes) : size_(bytes.size()), room_((size_ / kPage + 1) * kPage) {
    pages_ =
        static_cast<std::byte*>(mmap(nullptr, room_ + kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(pages_, room_, PROT_READ | PROT_WRITE);
    std::ranges::copy(bytes, pages_ + room_ - size_);
  }
  GuardedCopy(const GuardedCopy&) = delete;
  GuardedCopy& operator=(const GuardedCopy&) = delete;
  ~GuardedCopy() { munmap(pages_, room_ + kPage); }

  Bytes bytes() const { return {pages_ + room_ - size_, size_}; }

 private:
  static constexpr size_t kPage = 4096;
  size_t size_;
  size_t room_;
  std::byte* pages_ = nullptr;
};

}  // namespace wavetank::isa
