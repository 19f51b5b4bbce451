// Makes PTX of kernels, and machine code of PTX, and keeps both on disk.
#pragma once

#include <string>

#include "ptx/translate.h"
#include "runtime/card/card.h"
#include "support/disk_cache.h"

namespace wavetank::runtime {

class Kernel;

// Safe to use from many threads. Both steps throw Error.
class KernelCache {
 public:
  KernelCache(Card& card, const CacheFolder& folder);

  // Keyed by the code object, the kernel, the options and wavetank's own code.
  ptx::Translation translate(const Kernel& kernel, const ptx::Options& options) const;
  // Keyed by the text, the card and the driver. If WAVETANK_DUMP names a folder, the text is left there.
  // With WAVETANK_LOAD_PTX=1 it gives the text itself, which the driver can load too.
  std::string assemble(const Kernel& kernel, const ptx::Translation& translation) const;

  static bool isAnyBusy();

 private:
  Card& card_;
  DiskCache disk_;
};

}  // namespace wavetank::runtime
