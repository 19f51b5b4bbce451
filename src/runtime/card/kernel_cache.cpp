#include "runtime/card/kernel_cache.h"

#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <future>

#include "cuda/assemble.h"
#include "lift/lift.h"
#include "runtime/align.h"
#include "runtime/card/translation_file.h"
#include "runtime/kernel.h"
#include "runtime/module.h"
#include "runtime/workers.h"
#include "support/busy_line.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/files.h"

namespace wavetank::runtime {
namespace {

int hashIfOwn(dl_phdr_info* object, size_t /*size*/, void* hashes) {
  const std::span segments(object->dlpi_phdr, object->dlpi_phnum);
  const auto holdsThis = [&](const Elf64_Phdr& segment) {
    const uintptr_t offset = reinterpret_cast<uintptr_t>(&hashIfOwn) - object->dlpi_addr - segment.p_vaddr;
    return segment.p_type == PT_LOAD && offset < segment.p_memsz;
  };
  if (std::ranges::none_of(segments, holdsThis)) return 0;
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0) continue;
    const auto* start = reinterpret_cast<const char*>(pointerTo(object->dlpi_addr + segment.p_vaddr));
    *static_cast<std::string*>(hashes) += hashOf({start, segment.p_filesz});
  }
  return 1;
}

// Of the code in memory, since its file may have been replaced.
std::string hashOwnCode() {
  std::string hashes;
  dl_iterate_phdr(hashIfOwn, &hashes);
  return hashes;
}

std::string describe(const ptx::Options& options) {
  // Naming every member makes a new one an error here, and not a stale entry.
  const auto& [entryName, argumentBytes, fixedLocalBytes, privateBytes, shape, trustsAlignment, checked] =
      options;
  return fmt::format("{} {} {} {} {} {} {}", entryName, argumentBytes, fixedLocalBytes, privateBytes,
                     ptx::describe(shape), trustsAlignment, checked);
}

std::atomic<uint32_t> busyThreads = 0;

struct Busy {
  Busy() { ++busyThreads; }
  ~Busy() { --busyThreads; }
};

// The program's thread may have a small stack, or a rounding mode of its own.
template <class Work>
auto onWorker(Work work) {
  const auto task = std::make_shared<std::packaged_task<decltype(work())()>>(std::move(work));
  auto result = task->get_future();
  runOnWorker([task] { (*task)(); });
  return result.get();
}

// The driver hands out machine code only from its linker, which inlines no function. Given PTX to load, it
// optimises the whole module.
bool loadsPtx() { return environmentValue("WAVETANK_LOAD_PTX") == "1"; }

void dump(const Kernel& kernel, const std::string& key, const std::string& text) {
  constexpr size_t kLongestName = 120;
  const std::filesystem::path folder = environmentValue("WAVETANK_DUMP");
  if (folder.empty()) return;
  std::string name = kernel.info().name.substr(0, kLongestName);
  std::ranges::replace(name, '/', '_');
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  replaceFile(folder / fmt::format("{}.{:.8}.ptx", name, key), text);
}

}  // namespace

KernelCache::KernelCache(Card& card, const CacheFolder& folder)
    : card_(card), disk_(folder, CacheFolder::Area::Nvidia) {}

bool KernelCache::isAnyBusy() { return busyThreads != 0; }

ptx::Translation KernelCache::translate(const Kernel& kernel, const ptx::Options& options) const {
  const Busy busy;
  static const auto& ownCode = *new std::string(hashOwnCode());
  const std::string key = hashOf(fmt::format("ptx\n{}\n{}\n{}\n{}", ownCode, kernel.module().hash(),
                                             kernel.info().name, describe(options)));
  if (const std::optional<std::string> kept = disk_.read(key)) return readTranslation(*kept);
  ptx::Translation made = onWorker(
      [&] { return ptx::translate(*lift::makeProgram(kernel.module().object(), kernel.info()), options); });
  disk_.write(key, writeTranslation(made));
  return made;
}

std::string KernelCache::assemble(const Kernel& kernel, const ptx::Translation& translation) const {
  const Busy busy;
  const cuda::Driver& driver = card_.driver();
  std::string text = ptx::moduleHeader() + translation.text;
  const std::string key =
      hashOf(fmt::format("cubin\n{}\n{}\n{}\n{}\n{}", card_.info().name, card_.info().capability,
                         driver.version, driver.file, hashOf(text)));
  dump(kernel, key, text);
  if (loadsPtx()) return text;
  if (std::optional<std::string> kept = disk_.read(key)) return std::move(*kept);
  const BusyLine line("compiling for the card: " + kernel.displayName());
  const std::shared_ptr<void> turn = disk_.takeTurn(key);
  if (std::optional<std::string> kept = disk_.read(key)) return std::move(*kept);
  cuda::Assembled made = onWorker([&] {
    card_.enter();
    return cuda::assemble(driver, text);
  });
  if (made.result != cuda::Result::Success && made.errors.empty()) card_.fail(made.result, made.failedCall);
  if (made.result != cuda::Result::Success)
    throw Error(fmt::format("the NVIDIA driver rejects wavetank's PTX for the kernel {}: {} gives {}\n{}",
                            kernel.displayName(), made.failedCall, driver.nameOf(made.result), made.errors));
  disk_.write(key, made.cubin);
  return std::move(made.cubin);
}

}  // namespace wavetank::runtime
