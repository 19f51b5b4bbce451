#include "runtime/gpu_choice.h"

#include <algorithm>
#include <mutex>
#include <vector>

#include "isa/bundle.h"
#include "support/error.h"

namespace wavetank::runtime {
namespace {

struct LinkedBundles {
  std::mutex mutex;
  std::vector<const void*> starts;
};

// Never destroyed: bundles are removed while the program exits.
LinkedBundles& linkedBundles() {
  static auto* const kBundles = new LinkedBundles;
  return *kBundles;
}

// A damaged bundle is reported when it is used.
std::vector<isa::BundleEntry> entriesOf(const void* bundle) {
  try {
    return isa::readTargets(bundle);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

void addLinkedBundle(const void* bundle) {
  const std::lock_guard lock(linkedBundles().mutex);
  linkedBundles().starts.push_back(bundle);
}

void removeLinkedBundle(const void* bundle) {
  const std::lock_guard lock(linkedBundles().mutex);
  std::erase(linkedBundles().starts, bundle);
}

const GpuModel& chooseGpu(std::string_view target, bool xnack) {
  if (!target.empty()) return findGpu(target);
  const std::span<const GpuModel> gpus = gpuModels();
  std::vector<size_t> served(gpus.size());
  const std::lock_guard lock(linkedBundles().mutex);
  for (const void* bundle : linkedBundles().starts) {
    const std::vector<isa::BundleEntry> entries = entriesOf(bundle);
    for (size_t i = 0; i < gpus.size(); ++i) {
      if (isa::selectEntry(entries, gpus[i].target, xnack) != nullptr) ++served[i];
    }
  }
  return gpus[std::ranges::max_element(served) - served.begin()];
}

}  // namespace wavetank::runtime
