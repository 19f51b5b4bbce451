#include "isa/bundle.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/elf_file.h"
#include "isa/target.h"
#include "support/mapped_file.h"

namespace wavetank::isa {
namespace {

constexpr std::string_view kMagic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view kCompressedMagic = "CCOB";
constexpr uint64_t kMaxEntries = 1024;
constexpr uint64_t kMaxIdLength = 256;

struct EntryHeader {
  uint64_t offset;
  uint64_t size;
  uint64_t idLength;
};

struct Bundle {
  std::vector<BundleEntry> entries;
  uint64_t size = 0;
};

bool startsBundle(Bytes bytes) {
  return asText(bytes).starts_with(kMagic) || asText(bytes).starts_with(kCompressedMagic);
}

// Ids look like "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-". Older ones have a single dash before the GPU.
std::string targetOf(std::string_view id) {
  constexpr std::string_view kSystem = "-amdhsa-";
  if (const size_t system = id.find(kSystem); system != std::string_view::npos) {
    id.remove_prefix(system + kSystem.size());
    if (id.starts_with('-')) id.remove_prefix(1);
  }
  if (id.empty() || !std::ranges::all_of(id, [](unsigned char c) { return c > ' ' && c < 0x7f; })) {
    throwDamaged("a bundle entry does not name its target");
  }
  return std::string(id);
}

Bundle readPlainBundle(Bytes bytes) {
  if (asText(bytes).starts_with(kCompressedMagic)) {
    throw Error("compressed offload bundles are not supported yet; rebuild with --no-offload-compress");
  }
  const auto count = readAt<uint64_t>(bytes, kMagic.size(), "the bundle's header");
  if (count > kMaxEntries)
    throwDamaged(fmt::format("a bundle claims {} entries; the limit is {}", count, kMaxEntries));
  Bundle bundle;
  uint64_t position = kMagic.size() + sizeof(count);
  for (uint64_t i = 0; i < count; ++i) {
    const auto header = readAt<EntryHeader>(bytes, position, "the bundle's table of contents");
    position += sizeof(header);
    if (header.idLength > kMaxIdLength) throwDamaged("the name of a bundle entry is too long");
    const std::string_view id = asText(slice(bytes, position, header.idLength, "the name of a bundle entry"));
    position += header.idLength;
    if (id.starts_with("host-")) continue;
    std::string target = targetOf(id);
    const Bytes code = slice(bytes, header.offset, header.size, "the code object for " + target);
    bundle.entries.push_back({std::move(target), code});
    bundle.size = std::max(bundle.size, header.offset + header.size);
  }
  bundle.size = std::max(bundle.size, position);
  return bundle;
}

// The linker joins the bundles of a program's source files, with zeros between them.
std::vector<std::vector<BundleEntry>> readJoinedBundles(Bytes bytes) {
  std::vector<std::vector<BundleEntry>> bundles;
  while (!bytes.empty()) {
    if (!startsBundle(bytes)) throwDamaged("something other than a bundle lies among the bundles");
    Bundle bundle = readPlainBundle(bytes);
    bundles.push_back(std::move(bundle.entries));
    bytes = bytes.subspan(std::min(asText(bytes).find_first_not_of('\0', bundle.size), bytes.size()));
  }
  return bundles;
}

// Without a section table, bundles are known by their magic at the start of a page.
std::vector<std::vector<BundleEntry>> scanForBundles(Bytes file) {
  constexpr size_t kAlignment = 4096;
  std::vector<std::vector<BundleEntry>> bundles;
  for (size_t offset = 0; offset < file.size(); offset += kAlignment) {
    if (!asText(file.subspan(offset)).starts_with(kMagic)) continue;
    Bundle bundle = readPlainBundle(file.subspan(offset));
    bundles.push_back(std::move(bundle.entries));
    offset += (bundle.size - 1) / kAlignment * kAlignment;
  }
  return bundles;
}

}  // namespace

std::vector<BundleEntry> readBundle(Bytes bytes) {
  if (startsBundle(bytes)) return readPlainBundle(bytes).entries;
  if (!ElfFile::hasMagic(bytes)) throw Error("neither an offload bundle nor a code object");
  const ElfFile elf(bytes);
  if (elf.header().e_machine != EM_AMDGPU) {
    throw Error("not an AMD GPU code object: the ELF file is for another machine");
  }
  return {{targetName(elf.header()), bytes.first(elf.extent())}};
}

std::vector<BundleEntry> readBundle(const void* start) {
  return readBundle(Bytes(static_cast<const std::byte*>(start), readableLength(start)));
}

const BundleEntry* selectEntry(std::span<const BundleEntry> entries, std::string_view gpu, bool xnack) {
  const BundleEntry* eitherSetting = nullptr;
  for (const BundleEntry& entry : entries) {
    if (entry.gpu() != gpu) continue;
    if (entry.target.find(xnack ? ":xnack+" : ":xnack-") != std::string::npos) return &entry;
    if (eitherSetting == nullptr && entry.target.find(":xnack") == std::string::npos) eitherSetting = &entry;
  }
  return eitherSetting;
}

std::vector<std::vector<BundleEntry>> findBundles(Bytes file) {
  if (startsBundle(file)) return readJoinedBundles(file);
  if (!ElfFile::hasMagic(file))
    throw Error("not a program, a shared library, an offload bundle or a code object");
  const ElfFile elf(file);
  if (elf.header().e_machine == EM_AMDGPU) return {readBundle(file)};
  if (elf.sections().empty()) return scanForBundles(file);
  const Elf64_Shdr* section = elf.findSection(".hip_fatbin");
  if (section == nullptr) return {};
  return readJoinedBundles(elf.contents(*section));
}

}  // namespace wavetank::isa
