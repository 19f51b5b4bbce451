#include "clc/hip/installation.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "clc/recipe.h"
#include "isa/elf_file.h"
#include "support/environment.h"
#include "support/mapped_file.h"
#include "support/text.h"

namespace wavetank::clc::hip {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

Paths pathsIn(const char* variable) {
  std::istringstream list{std::string(environmentValue(variable))};
  Paths paths;
  for (std::string path; std::getline(list, path, ':');) {
    if (!path.empty()) paths.push_back(fs::absolute(path));
  }
  return paths;
}

Paths libraryFolders() {
  Paths folders;
  const auto addRoots = [&](const Paths& roots) {
    for (const fs::path& root : roots)
      folders.insert(folders.end(), {root / "lib", root / "lib/x86_64-linux-gnu"});
  };
  addRoots(pathsIn("ROCM_PATH"));
  std::ranges::copy(pathsIn("LD_LIBRARY_PATH"), std::back_inserter(folders));
  addRoots(pathsIn("CONDA_PREFIX"));
  addRoots({"/opt/rocm", "/usr"});
  return folders;
}

// The library is read, not loaded: it is no part of the program.
std::string headerIn(const fs::path& library) {
  const MappedFile file(library);
  const isa::ElfFile elf(file.bytes());
  const auto dataOf = [&](std::string_view name) {
    const Elf64_Shdr* table = elf.findSection(".dynsym");
    for (const Elf64_Sym& symbol : table ? elf.entries<Elf64_Sym>(*table) : std::vector<Elf64_Sym>()) {
      if (symbol.st_shndx >= elf.sections().size() ||
          elf.stringAt(elf.linkedSection(*table), symbol.st_name) != name)
        continue;
      const Elf64_Shdr& section = elf.sections()[symbol.st_shndx];
      const uint64_t offset = symbol.st_value - section.sh_addr;
      return isa::slice(elf.contents(section), offset, section.sh_size - offset, name);
    }
    throw Error(fmt::format("{} lacks the symbol {}", library.string(), name));
  };
  const auto size = isa::readAt<uint32_t>(dataOf("__hipRTC_header_size"), 0, "the size of hiprtc's header");
  return std::string(isa::asText(isa::slice(dataOf("__hipRTC_header"), 0, size, "hiprtc's header")));
}

fs::path includesBeside(const fs::path& libraryFolder) {
  for (const char* relative : {"../include", "../../include"}) {
    const fs::path folder = (libraryFolder / relative).lexically_normal();
    std::error_code ignored;
    if (exists(folder / "hip", ignored)) return folder == "/usr/include" ? "" : folder;
  }
  return {};
}

int oldestClangFor(std::string_view processor) {
  if (processor == "gfx950" || processor == "gfx9-4-generic") return 20;
  if (processor.ends_with("generic")) return 19;
  return processor.starts_with("gfx94") ? 17 : 15;
}

// That of the ROCm which brought that release of HIP.
int oldestClangFor(int release) { return release >= 7 ? 20 : release == 6 ? 17 : 15; }

// ROCm's own come first, since its header was made for them.
Paths compilers() {
  Paths roots = pathsIn("ROCM_PATH");
  roots.emplace_back("/opt/rocm");
  Paths found;
  for (const fs::path& root : roots) {
    std::error_code ignored;
    if (exists(root / "llvm/bin/clang", ignored)) found.push_back(root / "llvm/bin/clang");
  }
  std::ranges::copy(installedCompilers(), std::back_inserter(found));
  return found;
}

}  // namespace

Prelude findPrelude(int release) {
  std::vector<int> releases = {5, 6, 7};
  std::ranges::stable_sort(releases, {}, [&](int other) { return std::abs(other - release); });
  for (const int other : releases) {
    for (const fs::path& folder : libraryFolders()) {
      const fs::path library = folder / fmt::format("libhiprtc-builtins.so.{}", other);
      std::error_code ignored;
      if (exists(library, ignored)) return {other, headerIn(library), library, includesBeside(folder)};
    }
  }
  throw Error(
      "libhiprtc-builtins, which holds hiprtc's header, was not found: apt install libhiprtc-builtins5, or "
      "set "
      "ROCM_PATH");
}

std::string whatIsLacking(const Toolchain& toolchain, const std::string& gpu) {
  const std::string processor = processorOf(gpu);
  const auto needs = [&](const std::string& what, int release) {
    return fmt::format("{} needs clang {} or later, and {} is clang {}", what, release,
                       toolchain.path.string(), toolchain.major());
  };
  if (toolchain.major() != 0 && toolchain.major() < oldestClangFor(processor))
    return needs(processor, oldestClangFor(processor));
  if (const int release = toolchain.releaseOfLibraries();
      toolchain.major() != 0 && toolchain.major() < release)
    return needs("the bitcode in " + toolchain.libraries.string(), release);
  if (!toolchain.hasLibrary(toolchain.libraryFor(processor)))
    return fmt::format("the device libraries in {} do not know {}", toolchain.libraries.string(),
                       printable(processor));
  return "";
}

Toolchain chooseToolchain(const fs::path& compiler, const Limits& limits, int release,
                          const std::string& gpu) {
  if (!compiler.empty()) return findToolchain(compiler, limits);
  std::string lack;
  for (const fs::path& candidate : compilers()) {
    Toolchain toolchain = findToolchain(candidate, limits);
    lack = toolchain.major() < oldestClangFor(release)
               ? fmt::format("HIP {}'s header needs clang {} or later", release, oldestClangFor(release))
               : whatIsLacking(toolchain, gpu);
    if (lack.empty()) return toolchain;
  }
  if (lack.empty()) return findToolchain({}, limits);  // which says what to install
  throw Error(
      fmt::format("no installed compiler fits: {}; install one with its lld, or pass --compiler", lack));
}

}  // namespace wavetank::clc::hip
