// Where OpenCL's printf, and HIP's buffered one, leave their records: each names a format, then the
// arguments.
#pragma once

#include <cstdint>

#include "runtime/memory.h"

namespace wavetank::runtime {

class Kernel;

// Serves one launch.
class PrintfBuffer {
 public:
  static constexpr uint32_t kBytes = 16 << 20;

  explicit PrintfBuffer(const Kernel& kernel);

  uintptr_t address() const { return pages_->base; }

  // Writes the records to standard output, and warns if some may not have fitted.
  void print() const;

 private:
  const Kernel& kernel_;
  AllocationRef pages_;
};

}  // namespace wavetank::runtime
