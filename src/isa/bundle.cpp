#include "isa/bundle.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/compression.h"
#include "isa/elf_file.h"
#include "isa/target.h"
#include "support/mapped_file.h"

namespace wavetank::isa {
namespace {

constexpr std::string_view kMagic = "__CLANG_OFFLOAD_BUNDLE__";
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

// Ids look like "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-". Older ones have a single dash before the GPU.
std::string targetOf(std::string_view id) {
  constexpr std::string_view kSystem = "-amdhsa-";
  if (const size_t system = id.find(kSystem); system != std::string_view::npos) {
    id.remove_prefix(system + kSystem.size());
    for (const std::string_view environment : {"unknown-", "-"}) {
      if (id.starts_with(environment)) id.remove_prefix(environment.size());
    }
  }
  if (id.empty() || !std::ranges::all_of(id, [](unsigned char c) { return c > ' ' && c < 0x7f; })) {
    throwDamaged("a bundle entry does not name its target");
  }
  return std::string(id);
}

enum class Part : uint8_t { Targets, Code };

Bundle readPlainBundle(Bytes bytes, Part part = Part::Code) {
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
    const Bytes code = part == Part::Code
                           ? slice(bytes, header.offset, header.size, "the code object for " + target)
                           : Bytes();
    bundle.entries.push_back({std::move(target), code});
    bundle.size = std::max(bundle.size, header.offset + header.size);
  }
  bundle.size = std::max(bundle.size, position);
  return bundle;
}

Bundle readAnyBundle(Bytes bytes, SpareRoom& spare, Part part = Part::Code) {
  if (!asText(bytes).starts_with(kCompressedMagic)) return readPlainBundle(bytes, part);
  // Room for over a thousand entries with the usual ids.
  constexpr uint64_t kTableBytes = 100 << 10;
  const Unpacked unpacked = unpackBundle(bytes, spare, part == Part::Code ? UINT64_MAX : kTableBytes);
  if (!asText(unpacked.bytes).starts_with(kMagic)) throwDamaged("a compressed bundle holds something else");
  Bundle bundle = readPlainBundle(unpacked.bytes, part);
  for (BundleEntry& entry : bundle.entries) entry.owner = unpacked.owner;
  bundle.size = unpacked.packedSize;
  return bundle;
}

// The linker joins the bundles of a program's source files, with zeros between them.
std::vector<std::vector<BundleEntry>> readJoinedBundles(Bytes bytes) {
  std::vector<std::vector<BundleEntry>> bundles;
  SpareRoom spare;
  while (!bytes.empty()) {
    if (!startsBundle(bytes)) throwDamaged("something other than a bundle lies among the bundles");
    Bundle bundle = readAnyBundle(bytes, spare);
    bundles.push_back(std::move(bundle.entries));
    bytes = bytes.subspan(std::min(asText(bytes).find_first_not_of('\0', bundle.size), bytes.size()));
  }
  return bundles;
}

// Without a section table, bundles are known by their magic at the start of a page.
std::vector<std::vector<BundleEntry>> scanForBundles(Bytes file) {
  constexpr size_t kAlignment = 4096;
  std::vector<std::vector<BundleEntry>> bundles;
  SpareRoom spare;
  for (size_t offset = 0; offset < file.size(); offset += kAlignment) {
    if (!startsBundle(file.subspan(offset))) continue;
    Bundle bundle = readAnyBundle(file.subspan(offset), spare);
    bundles.push_back(std::move(bundle.entries));
    offset += (bundle.size - 1) / kAlignment * kAlignment;
  }
  return bundles;
}

Bytes mappedFrom(const void* start) { return {static_cast<const std::byte*>(start), readableLength(start)}; }

// The higher the better; 0 if the code cannot run there.
int fitOf(const BundleEntry& entry, std::string_view gpu, bool xnack) {
  const auto wants = [&](std::string_view feature) {
    return entry.target.find(feature) != std::string::npos;
  };
  if (!runsOn(entry.gpu(), gpu) || wants(xnack ? ":xnack-" : ":xnack+")) return 0;
  return 1 + (wants(":sramecc-") ? 0 : 8) + (entry.gpu() == gpu ? 4 : 0) + (wants(":xnack") ? 2 : 0) +
         (wants(":sramecc+") ? 1 : 0);
}

}  // namespace

bool startsBundle(Bytes bytes) {
  return asText(bytes).starts_with(kMagic) || asText(bytes).starts_with(kCompressedMagic);
}

std::vector<BundleEntry> readBundle(Bytes bytes) {
  if (SpareRoom spare; startsBundle(bytes)) return readAnyBundle(bytes, spare).entries;
  if (!ElfFile::hasMagic(bytes)) throw Error("neither an offload bundle nor a code object");
  const ElfFile elf(bytes);
  if (elf.header().e_machine != EM_AMDGPU) {
    throw Error("not an AMD GPU code object: the ELF file is for another machine");
  }
  return {{targetName(elf.header()), bytes.first(elf.extent())}};
}

std::vector<BundleEntry> readBundle(const void* start) { return readBundle(mappedFrom(start)); }

std::vector<BundleEntry> readTargets(const void* start) {
  const Bytes bytes = mappedFrom(start);
  SpareRoom spare;
  return startsBundle(bytes) ? readAnyBundle(bytes, spare, Part::Targets).entries : readBundle(bytes);
}

const BundleEntry* selectEntry(std::span<const BundleEntry> entries, std::string_view gpu, bool xnack) {
  const auto fit = [&](const BundleEntry& entry) { return fitOf(entry, gpu, xnack); };
  const auto best = std::ranges::max_element(entries, {}, fit);
  return best != entries.end() && fit(*best) > 0 ? &*best : nullptr;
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
