#include "report/images.h"

#include <link.h>
#include <pthread.h>
#include <sys/stat.h>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include "isa/elf_file.h"
#include "support/mappings.h"

namespace wavetank::report {
namespace {

struct Images {
  std::mutex mutex;
  std::deque<HostImage> host;
  uint64_t unloads = 0;
  std::map<uint64_t, const HostImage*> loadedByBias;
  std::map<std::shared_ptr<const isa::CodeObject>, DeviceImage> device;
  int64_t newest = 0;
};

// Never destroyed, since calls come from static destructors too.
Images& images() {
  static Images* const all = [] {
    const auto unlock = [] { images().mutex.unlock(); };
    auto* made = new Images;
    pthread_atfork([] { images().mutex.lock(); }, unlock, unlock);
    return made;
  }();
  return *all;
}

// The loader's own name for a file may be empty, or relative to a directory that the program has left.
std::string fileMappedAt(uint64_t address) {
  std::string path;
  visitMappings([&](const Mapping& mapping) {
    if (address >= mapping.start && address < mapping.end) path = mapping.path;
    return address >= mapping.end;
  });
  return path;
}

const HostImage* remember(Images& all, uint64_t address, uint64_t bias) {
  HostImage image{.path = fileMappedAt(address), .bias = bias};
  image.modified = modificationTime(image.path);
  const std::string_view name = std::string_view(image.path).substr(image.path.rfind('/') + 1);
  image.isWavetank = name.starts_with("libwavetank") || name.starts_with("libamdhip64.so") ||
                     name.starts_with("libhiprtc.so") || name.starts_with("libhsa-runtime64.so");
  if (!image.isWavetank) all.newest = std::max(all.newest, image.modified);
  const auto same = std::ranges::find_if(all.host, [&](const HostImage& known) {
    return known.bias == bias && known.modified == image.modified && known.path == image.path;
  });
  return same != all.host.end() ? &*same : &all.host.emplace_back(std::move(image));
}

struct Search {
  std::span<const uint64_t> addresses;
  std::vector<std::optional<uint64_t>> biases;
  uint64_t unloads = 0;
};

int searchObject(dl_phdr_info* object, size_t /*size*/, void* data) {
  Search& search = *static_cast<Search*>(data);
  search.unloads = object->dlpi_subs;
  for (const Elf64_Phdr& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
    for (size_t i = 0; i < search.addresses.size(); ++i) {
      if (search.addresses[i] - 1 - object->dlpi_addr - segment.p_vaddr < segment.p_memsz)
        search.biases[i] = object->dlpi_addr;
    }
  }
  return 0;
}

}  // namespace

std::vector<const HostImage*> hostImagesOf(std::span<const uint64_t> addresses) {
  Search search{addresses, std::vector<std::optional<uint64_t>>(addresses.size())};
  dl_iterate_phdr(searchObject, &search);

  Images& all = images();
  const std::lock_guard lock(all.mutex);
  if (std::exchange(all.unloads, search.unloads) != search.unloads) all.loadedByBias.clear();
  std::vector<const HostImage*> found(addresses.size());
  for (size_t i = 0; i < addresses.size(); ++i) {
    if (!search.biases[i]) continue;
    const HostImage*& image = all.loadedByBias[*search.biases[i]];
    if (!image) image = remember(all, addresses[i] - 1, *search.biases[i]);
    found[i] = image;
  }
  return found;
}

const DeviceImage* deviceImageOf(const std::shared_ptr<const isa::CodeObject>& code) {
  Images& all = images();
  const std::lock_guard lock(all.mutex);
  const auto [entry, isNew] = all.device.try_emplace(code);
  if (isNew) {
    entry->second.functions = code->functions();
    const isa::Bytes file = code->file();
    if (isa::ElfFile(file).findSection(".debug_line")) entry->second.file.assign(file.begin(), file.end());
  }
  return &entry->second;
}

int64_t modificationTime(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec
                                            : 0;
}

int64_t newestImageTime() {
  const std::lock_guard lock(images().mutex);
  return images().newest;
}

}  // namespace wavetank::report
