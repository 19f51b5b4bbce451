#include "runtime/gpu_choice.h"

#include <link.h>

#include <algorithm>
#include <mutex>
#include <vector>

#include "isa/bundle.h"
#include "isa/elf_file.h"
#include "support/error.h"
#include "support/global.h"
#include "support/mapped_file.h"
#include "support/options.h"

namespace wavetank::runtime {
namespace {

struct LinkedBundles {
  std::mutex mutex;
  std::vector<const void*> starts;
};

// A damaged bundle is reported when it is used.
std::vector<isa::BundleEntry> entriesOf(const void* bundle) {
  try {
    return isa::readTargets(bundle);
  } catch (const Error&) {
    return {};
  }
}

// Where the wrappers of a loaded file lie. Only its section headers tell, and those are not loaded.
std::span<const BundleWrapper> wrappersOf(const dl_phdr_info& object) {
  try {
    const MappedFile file(*object.dlpi_name != 0 ? object.dlpi_name : "/proc/self/exe");
    const isa::ElfFile elf(file.bytes());
    const Elf64_Shdr* section = elf.findSection(".hipFatBinSegment");
    if (!section) return {};
    const auto holdsIt = [&](const Elf64_Phdr& segment) {
      return segment.p_type == PT_LOAD && section->sh_addr >= segment.p_vaddr &&
             section->sh_addr + section->sh_size <= segment.p_vaddr + segment.p_memsz;
    };
    if (std::none_of(object.dlpi_phdr, object.dlpi_phdr + object.dlpi_phnum, holdsIt)) return {};
    return {reinterpret_cast<const BundleWrapper*>(object.dlpi_addr + section->sh_addr),
            section->sh_size / sizeof(BundleWrapper)};
  } catch (const Error&) {
    return {};  // such as the kernel's own library, which has no file
  }
}

std::vector<const void*> bundlesOfLoadedFiles() {
  std::vector<const void*> bundles;
  const auto visit = [](dl_phdr_info* object, size_t /*size*/, void* found) {
    for (const BundleWrapper& wrapper : wrappersOf(*object))
      if (wrapper.isSound()) static_cast<std::vector<const void*>*>(found)->push_back(wrapper.bundle);
    return 0;
  };
  dl_iterate_phdr(visit, &bundles);
  return bundles;
}

}  // namespace

void addLinkedBundle(const void* bundle) {
  const std::lock_guard lock(global<LinkedBundles>().mutex);
  global<LinkedBundles>().starts.push_back(bundle);
}

void removeLinkedBundle(const void* bundle) {
  const std::lock_guard lock(global<LinkedBundles>().mutex);
  std::erase(global<LinkedBundles>().starts, bundle);
}

const GpuModel& chooseGpu(const Options& options) {
  if (!options.gpu.empty()) return findGpu(options.gpu);
  // They have been registered with AMD's library instead.
  if (options.layer == Layer::Hsa) std::ranges::for_each(bundlesOfLoadedFiles(), addLinkedBundle);
  const std::span<const GpuModel> gpus = gpuModels();
  std::vector<size_t> served(gpus.size());
  const std::lock_guard lock(global<LinkedBundles>().mutex);
  for (const void* bundle : global<LinkedBundles>().starts) {
    const std::vector<isa::BundleEntry> entries = entriesOf(bundle);
    for (size_t i = 0; i < gpus.size(); ++i) {
      if (isa::selectEntry(entries, gpus[i].target, options.xnack) != nullptr) ++served[i];
    }
  }
  return gpus[std::ranges::max_element(served) - served.begin()];
}

}  // namespace wavetank::runtime
