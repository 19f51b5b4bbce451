// The forms in which a kernel has been translated, each for some of its launches.
#pragma once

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

 private:
  Card& card_;
  const ptx::Options options_;
  ptx::Translation translation_;
  cuda::Module* module_ = nullptr;
  cuda::Function* function_ = nullptr;
  uint32_t mostSharedBytes_ = 0;
  AllocationRef stop_;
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

 private:
  std::mutex mutex_;
  std::deque<Variant> variants_;
};

}  // namespace wavetank::runtime
