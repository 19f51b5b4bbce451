// The forms in which a kernel has been translated, each for some of its launches.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <span>

#include "ptx/launch_block.h"
#include "ptx/translate.h"
#include "runtime/card/kernel_cache.h"
#include "runtime/memory.h"

namespace wavetank::runtime {

class Variant {
 public:
  Variant(Card& card, ptx::Options options, ptx::Translation translation);
  ~Variant();
  Variant(const Variant&) = delete;
  Variant& operator=(const Variant&) = delete;

  const ptx::Options& options() const { return options_; }
  const ptx::Translation& translation() const { return translation_; }  // without its text, once loaded

  // Does nothing the second time. The rest need it.
  void load(const Kernel& kernel, const KernelCache& cache);
  cuda::Function* function() const { return function_; }
  uint32_t mostSharedBytes() const { return mostSharedBytes_; }  // dynamic ones
  // It is in host memory, since a fault puts all of the card's out of reach.
  const ptx::Stop& stop() const;

  bool wasLaunched() const { return wasLaunched_; }
  void noteLaunch() const { wasLaunched_ = true; }

 private:
  Card& card_;
  const ptx::Options options_;
  ptx::Translation translation_;
  cuda::Module* module_ = nullptr;
  cuda::Function* function_ = nullptr;
  uint32_t mostSharedBytes_ = 0;
  AllocationRef stop_;
  mutable std::atomic<bool> wasLaunched_ = false;
};

// Those of one kernel. Safe to use from many threads.
class Variants {
 public:
  struct Need {
    ptx::Shape shape;
    uint32_t privateBytes = 0;
    std::span<const std::byte> arguments;  // hidden ones included
  };

  // A loaded one, which lasts as long as the kernel. Throws Error.
  const Variant& find(Card& card, const KernelCache& cache, const Kernel& kernel, const Need& need);
  // Whether that would return at once, and has done so for a launch before.
  bool isLoaded(const Need& need);

  std::atomic<bool> isAnticipated = false;

 private:
  ptx::Shape shapeFor(const Need& need) const;
  Variant* known(const ptx::Shape& shape, const Need& need, bool trustsAlignment);

  std::mutex mutex_;
  std::deque<Variant> variants_;
};

}  // namespace wavetank::runtime
