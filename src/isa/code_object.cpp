#include "isa/code_object.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "isa/elf_file.h"
#include "isa/metadata.h"
#include "isa/relocate.h"
#include "isa/source_lines.h"
#include "isa/target.h"
#include "support/mapped_file.h"

namespace wavetank::isa {
namespace {

constexpr uint8_t kHsaOsAbi = 64;  // ELFOSABI_AMDGPU_HSA
constexpr size_t kMaxSegments = 64;
constexpr size_t kMaxSections = 4096;
constexpr uint64_t kMaxImageSize = uint64_t{16} << 30;
// Symbols may share a name's bytes, so a small damaged file could claim gigabytes of names.
constexpr size_t kMaxNameBytesPerFileByte = 8;
constexpr std::string_view kDescriptorSuffix = ".kd";

// A value made on first use. Unlike std::call_once, it can throw under ThreadSanitizer.
template <typename T>
class Lazy {
 public:
  template <typename Make>
  const T& get(const Make& make) {
    const std::scoped_lock lock(mutex_);
    if (!value_) value_ = make();
    return *value_;
  }

 private:
  std::mutex mutex_;
  std::optional<T> value_;
};

struct Symbols {
  std::vector<Symbol> functions;
  std::vector<Symbol> variables;
  std::unordered_map<std::string_view, size_t> variableIndex;
  std::unordered_map<std::string_view, uint64_t> descriptors;
};

struct Kernels {
  std::vector<Kernel> all;
  std::unordered_map<std::string_view, size_t> index;
  std::vector<std::string_view> printfFormats;
};

void checkHeader(const ElfFile& elf) {
  const Elf64_Ehdr& header = elf.header();
  if (header.e_machine != EM_AMDGPU)
    throw Error("not an AMD GPU code object: the ELF file is for another machine");
  if (header.e_ident[EI_OSABI] != kHsaOsAbi)
    throw Error("the code object was not built for amdgcn-amd-amdhsa");
  if (const int version = codeObjectVersion(header); version < 4 || version > 6) {
    throw Error(fmt::format(
        "code object version {} is not supported; rebuild with -mcode-object-version=4, 5 or 6", version));
  }
  if (header.e_type != ET_DYN) throw Error("the code object is not linked; link it with `ld.lld -shared`");
  if (elf.segments().size() > kMaxSegments || elf.sections().size() > kMaxSections) {
    throwDamaged(fmt::format("a code object may have at most {} segments and {} sections", kMaxSegments,
                             kMaxSections));
  }
  if (elf.sections().empty()) throwDamaged("the code object has no section table");
  elf.extent();
}

std::vector<Elf64_Phdr> loadableSegments(const ElfFile& elf) {
  std::vector<Elf64_Phdr> loadable;
  uint64_t end = 0;
  for (const Elf64_Phdr& segment : elf.segments()) {
    if (segment.p_type != PT_LOAD) continue;
    if (segment.p_vaddr > kMaxImageSize || segment.p_memsz > kMaxImageSize - segment.p_vaddr) {
      throwDamaged(fmt::format("a segment ends past the limit of {} GiB", kMaxImageSize >> 30));
    }
    if (segment.p_vaddr < end) throwDamaged("segments overlap");
    if (segment.p_filesz > segment.p_memsz) throwDamaged("a segment is larger in the file than in memory");
    end = segment.p_vaddr + segment.p_memsz;
    loadable.push_back(segment);
  }
  if (end == 0) throwDamaged("the code object has no loadable segment");
  return loadable;
}

}  // namespace

struct CodeObject::Contents {
  ElfFile elf;
  std::string gpu;
  std::vector<Elf64_Phdr> loadable;
  Lazy<Symbols> lazySymbols;
  Lazy<Kernels> lazyKernels;

  explicit Contents(Bytes file) : elf(file), gpu(gpuName(elf.header())) {
    checkHeader(elf);
    loadable = loadableSegments(elf);
  }

  uint64_t imageSize() const { return loadable.back().p_vaddr + loadable.back().p_memsz; }

  // From `address` to the end of its segment's bytes in the file, if that segment has all of `flags`.
  Bytes bytesAt(uint64_t address, uint32_t flags) const {
    for (const Elf64_Phdr& segment : loadable) {
      if ((segment.p_flags & flags) == flags && address - segment.p_vaddr < segment.p_filesz) {
        return elf.contents(segment).subspan(address - segment.p_vaddr);
      }
    }
    return {};
  }

  const Symbols& symbols() {
    return lazySymbols.get([this] { return readSymbols(); });
  }
  const Kernels& kernels() {
    return lazyKernels.get([this] { return readKernels(); });
  }

  Symbols readSymbols() const;
  Kernels readKernels();
};

Symbols CodeObject::Contents::readSymbols() const {
  // The full table holds all of the dynamic one, but may have been stripped.
  auto table = std::ranges::find(elf.sections(), Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
  if (table == elf.sections().end())
    table = std::ranges::find(elf.sections(), Elf64_Word{SHT_DYNSYM}, &Elf64_Shdr::sh_type);
  if (table == elf.sections().end()) throwDamaged("the code object has no symbol table");

  Symbols result;
  size_t nameBytes = 0;
  for (const Elf64_Sym& symbol : elf.entries<Elf64_Sym>(*table)) {
    const int type = ELF64_ST_TYPE(symbol.st_info);
    const bool isInImage = symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < SHN_LORESERVE;
    if (!isInImage || (type != STT_FUNC && type != STT_OBJECT)) continue;
    const std::string_view name = elf.stringAt(elf.linkedSection(*table), symbol.st_name);
    nameBytes += name.size();
    if (nameBytes > kMaxNameBytesPerFileByte * elf.bytes().size())
      throwDamaged("the symbols' names are too long");
    if (symbol.st_value > imageSize() || symbol.st_size > imageSize() - symbol.st_value) {
      throwDamaged(fmt::format("symbol {} is out of bounds", name));
    }
    if (type == STT_FUNC) {
      result.functions.push_back({std::string(name), symbol.st_value, symbol.st_size});
    } else if (name.ends_with(kDescriptorSuffix)) {
      result.descriptors[name] = symbol.st_value;
    } else {
      // Global symbols come last, so they win over local ones of the same name.
      result.variableIndex[name] = result.variables.size();
      result.variables.push_back({std::string(name), symbol.st_value, symbol.st_size});
    }
  }
  std::ranges::stable_sort(result.functions, {}, &Symbol::address);
  // Hand-written assembly often gives no sizes. Such a function ends where the next begins.
  for (Symbol& function : result.functions) {
    if (function.size != 0) continue;
    const auto next = std::ranges::upper_bound(result.functions, function.address, {}, &Symbol::address);
    const uint64_t room = next != result.functions.end() ? next->address - function.address : UINT64_MAX;
    function.size = std::min<uint64_t>(room, bytesAt(function.address, PF_X).size());
  }
  return result;
}

Kernels CodeObject::Contents::readKernels() {
  const auto& descriptors = symbols().descriptors;
  Kernels result;
  Metadata metadata = readMetadata(elf);
  result.printfFormats = std::move(metadata.printfFormats);
  for (auto& [kernel, symbol] : metadata.kernels) {
    const auto found = descriptors.find(symbol);
    if (found == descriptors.end()) throwDamaged(fmt::format("kernel {} has no descriptor", kernel.name));
    kernel.descriptorAddress = found->second;
    kernel.descriptor = readAt<KernelDescriptor>(bytesAt(found->second, PF_R), 0, "a kernel descriptor");
    kernel.entryAddress = kernel.descriptorAddress + kernel.descriptor.entryOffset;
    if (kernel.entryAddress % 4 != 0 || bytesAt(kernel.entryAddress, PF_X).empty()) {
      throwDamaged(fmt::format("kernel {} starts outside the code", kernel.name));
    }
    result.all.push_back(std::move(kernel));
  }
  for (size_t i = 0; i < result.all.size(); ++i) result.index.emplace(result.all[i].name, i);
  return result;
}

CodeObject::CodeObject(Bytes file) : contents_(std::make_unique<Contents>(file)) {}

CodeObject::~CodeObject() = default;

size_t CodeObject::measure(const void* start) {
  return ElfFile({static_cast<const std::byte*>(start), readableLength(start)}).extent();
}

std::string_view CodeObject::gpu() const { return contents_->gpu; }

int CodeObject::version() const { return codeObjectVersion(contents_->elf.header()); }

const std::vector<Kernel>& CodeObject::kernels() const { return contents_->kernels().all; }

const Kernel* CodeObject::findKernel(std::string_view name) const {
  const Kernels& kernels = contents_->kernels();
  const auto found = kernels.index.find(name);
  return found != kernels.index.end() ? &kernels.all[found->second] : nullptr;
}

const std::vector<std::string_view>& CodeObject::printfFormats() const {
  return contents_->kernels().printfFormats;
}

std::optional<Symbol> CodeObject::findVariable(std::string_view name) const {
  const Symbols& symbols = contents_->symbols();
  const auto found = symbols.variableIndex.find(name);
  if (found == symbols.variableIndex.end()) return std::nullopt;
  return symbols.variables[found->second];
}

const std::vector<Symbol>& CodeObject::variables() const { return contents_->symbols().variables; }

const std::vector<Symbol>& CodeObject::functions() const { return contents_->symbols().functions; }

Bytes CodeObject::codeAt(uint64_t address) const { return contents_->bytesAt(address, PF_X); }

uint64_t CodeObject::imageSize() const { return contents_->imageSize(); }

void CodeObject::load(std::span<std::byte> image, std::optional<uint64_t> base) const {
  require(image.size() >= imageSize(), "the image is too small for its code object");
  for (const Elf64_Phdr& segment : contents_->loadable) {
    std::ranges::copy(contents_->elf.contents(segment), image.data() + segment.p_vaddr);
  }
  relocate(contents_->elf, image.first(imageSize()), base.value_or(reinterpret_cast<uint64_t>(image.data())));
}

Bytes CodeObject::file() const { return contents_->elf.bytes(); }

std::optional<SourceLine> CodeObject::lineAt(uint64_t address) const {
  if (codeAt(address).empty()) return std::nullopt;
  return findSourceLine(contents_->elf.bytes(), address);
}

}  // namespace wavetank::isa
