// What `inspect` finds in a file, apart from how it is shown.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "isa/code_object.h"

namespace wavetank::cli {

struct Target {
  std::string name;  // "gfx90a:xnack-"
  std::string gpu;
  bool supported = false;
  std::vector<isa::Bytes> objects;                  // one from each bundle
  std::vector<std::shared_ptr<const void>> owners;  // of those that were compressed
};

struct KernelSummary {
  std::string name;
  uint32_t sgprs = 0;
  uint32_t vgprs = 0;
  uint32_t agprs = 0;
  uint32_t ldsBytes = 0;
  uint32_t scratchBytes = 0;
  std::vector<std::string> unsupported;  // known only for a supported target
};

// The preferred GPU first, and unsupported ones last.
std::vector<Target> findTargets(isa::Bytes file);

// The kernels whose names match `filter`.
std::vector<KernelSummary> summarize(const Target& target, std::string_view filter);

// Whether the symbol holds `filter`, before or after demangling.
bool matches(const std::string& symbol, std::string_view filter);

}  // namespace wavetank::cli
