#include "report/stacks.h"

#include <algorithm>
#include <fstream>

#include "isa/elf_file.h"
#include "isa/source_lines.h"
#include "report/excerpts.h"
#include "report/images.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/mapped_file.h"
#include "support/text.h"

namespace wavetank::report {
namespace {

bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

bool isSystemModule(std::string_view path) {
  return startsWithAny(path, {"/usr/lib/", "/usr/lib64/", "/lib/", "/lib64/", "/opt/rocm"});
}

// Without debug information, only its name tells that a function came from a header.
bool isLibraryFunction(std::string_view name) {
  return startsWithAny(
      name, {"std::", "__", "hipMalloc", "hipHostMalloc", "hipMemcpy", "hipLaunch", "hip_impl::", "atomic",
             "rocprim::", "thrust::", "hipcub::", "Kokkos::", "RAJA::"});
}

// Runtimes that users build for themselves, anywhere and often with debug information.
bool isInFramework(const Frame& frame) {
  const std::string_view library = std::string_view(frame.module).substr(frame.module.rfind('/') + 1);
  return startsWithAny(frame.function, {"hipsycl::", "acpp::", "ompi_", "MPIR_", "PMPI_"}) ||
         startsWithAny(library, {"libacpp-", "librt-backend-", "libhipSYCL-", "libmpi"});
}

// The compiler makes one for each kernel, at the kernel's own line, to pack the arguments of a launch.
bool isLaunchStub(const Frame& frame) { return frame.function.find("__device_stub__") != std::string::npos; }

bool isStartUp(const Frame& frame) {
  // Before glibc 2.34 the files are named by its version.
  const std::string_view library = std::string_view(frame.module).substr(frame.module.rfind('/') + 1);
  const bool inLibc = startsWithAny(library, {"libc.so", "libc-2.", "libpthread-2.", "ld-linux", "ld-2."});
  return inLibc || frame.function == "_start";
}

std::string readableName(const std::string& symbol) { return validUtf8(withoutSignature(demangle(symbol))); }

std::vector<isa::Symbol> functionsIn(const isa::ElfFile& elf) {
  std::vector<isa::Symbol> functions;
  const Elf64_Shdr* table = elf.findSection(".symtab");
  if (!table) table = elf.findSection(".dynsym");
  if (!table) return functions;
  for (const Elf64_Sym& symbol : elf.entries<Elf64_Sym>(*table)) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0) continue;
    functions.push_back({std::string(elf.stringAt(elf.linkedSection(*table), symbol.st_name)),
                         symbol.st_value, symbol.st_size});
  }
  std::ranges::stable_sort(functions, {}, &isa::Symbol::address);
  return functions;
}

// The file itself, or the one that `objcopy --add-gnu-debuglink` named.
std::filesystem::path debugFileOf(const std::filesystem::path& path) {
  const MappedFile file(path);
  const isa::ElfFile elf(file.bytes());
  const Elf64_Shdr* link = elf.findSection(".gnu_debuglink");
  if (!link || elf.findSection(".debug_line")) return path;
  for (const char* folder : {"", ".debug"}) {
    std::filesystem::path other = path.parent_path() / folder / elf.stringAt(*link, 0);
    if (modificationTime(other) != 0) return other;
  }
  return path;
}

// Empty if the source is missing, or was edited after the build.
std::string hashOfLine(const Frame& frame) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(frame.file, ignored) ||
      modificationTime(frame.file) > newestImageTime())
    return "";
  std::ifstream source(frame.file);
  std::string text;
  for (uint32_t line = 0; line < frame.line; ++line) {
    if (!std::getline(source, text)) return "";
  }
  return hashOfLineText(text);
}

std::string resolved(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path real = weakly_canonical(path, error);
  return error ? path.lexically_normal() : real;
}

}  // namespace

// A framework's wait, such as a SYCL queue's, is one that its user asked for.
bool isInInstalledLibrary(const Frame& frame) {
  const std::string_view library = std::string_view(frame.module).substr(frame.module.rfind('/') + 1);
  return !isInFramework(frame) &&
         (isSystemModule(frame.module) || startsWithAny(library, {"libroc", "libhip"}) ||
          startsWithAny(frame.function, {"rocprim::", "thrust::", "hipcub::"}));
}

class Symbolizer::Module {
 public:
  explicit Module(const DeviceImage& image) : name_("GPU code"), functions_(image.functions) {
    if (!image.file.empty()) lines_.emplace(isa::Bytes(image.file));
  }

  explicit Module(const HostImage* image) : name_(image ? validUtf8(image->path) : "") {
    if (!image || modificationTime(image->path) != image->modified) return;
    try {
      const std::filesystem::path path = debugFileOf(image->path);
      const MappedFile file(path);
      const isa::ElfFile elf(file.bytes());
      functions_ = functionsIn(elf);
      if (elf.findSection(".debug_line")) lines_.emplace(path);
    } catch (const Error&) {
      return;  // its frames are then a file name and an offset
    }
  }

  // Names the instruction at `address`. An offset is shown as that of `shown`, as a debugger would.
  std::vector<Frame> framesAt(uint64_t address, uint64_t shown) {
    const auto next = std::ranges::upper_bound(functions_, address, {}, &isa::Symbol::address);
    const isa::Symbol* symbol = next != functions_.begin() ? &*std::prev(next) : nullptr;
    if (symbol && symbol->size != 0 && address - symbol->address >= symbol->size) symbol = nullptr;

    std::vector<Frame> frames;
    for (const isa::SourceFrame& frame : lines_ ? lines_->framesAt(address) : std::vector<isa::SourceFrame>())
      frames.push_back({readableName(frame.function), validUtf8(frame.file), frame.line, true});
    if (frames.empty()) frames.push_back({.module = name_, .offset = shown - (symbol ? symbol->address : 0)});
    frames.back().inlined = false;
    // With -gline-tables-only, only the symbol has the whole name.
    if (symbol) frames.back().function = readableName(symbol->name);
    return frames;
  }

 private:
  std::string name_;
  std::vector<isa::Symbol> functions_;
  std::optional<isa::SourceLines> lines_;
};

Symbolizer::Symbolizer(const std::vector<std::filesystem::path>& sourceRoots) {
  for (const std::filesystem::path& root : sourceRoots)
    roots_.push_back(std::filesystem::path(resolved(root)) / "");
}

Symbolizer::~Symbolizer() = default;

Symbolizer::Module& Symbolizer::moduleOf(const Trace& trace, size_t index) {
  std::unique_ptr<Module>& module =
      trace.deviceImage ? modules_[trace.deviceImage] : modules_[trace.hostImages[index]];
  if (!module) {
    module = trace.deviceImage ? std::make_unique<Module>(*trace.deviceImage)
                               : std::make_unique<Module>(trace.hostImages[index]);
  }
  return *module;
}

std::vector<Frame> Symbolizer::stackOf(const Trace& trace) {
  std::vector<Frame> stack;
  for (size_t i = 0; i < trace.addresses.size(); ++i) {
    const bool onHost = trace.deviceImage == nullptr;
    const uint64_t address =
        trace.addresses[i] - (onHost && trace.hostImages[i] ? trace.hostImages[i]->bias : 0);
    // A return address may already be on the line after its call.
    const std::vector<Frame> frames = moduleOf(trace, i).framesAt(onHost ? address - 1 : address, address);
    stack.insert(stack.end(), frames.begin(), frames.end());
  }
  while (stack.size() > 1 && isStartUp(stack.back())) stack.pop_back();
  if (!std::ranges::all_of(stack, isLaunchStub)) std::erase_if(stack, isLaunchStub);
  return stack;
}

// How sure it is that a frame is the user's own code.
int Symbolizer::ownership(const Frame& frame) const {
  if (frame.line == 0)
    return isSystemModule(frame.module) || isInFramework(frame) || isLibraryFunction(frame.function) ? 0 : 1;
  if (!roots_.empty()) {
    const std::string file = resolved(frame.file);
    const auto holds = [&](const std::string& root) { return file.starts_with(root); };
    if (std::ranges::any_of(roots_, holds)) return 3;
  }
  return isa::isSystemSource(frame.file) || isInFramework(frame) ? 0 : 2;
}

Location Symbolizer::locate(const Trace& trace) {
  Location location{.stack = stackOf(trace)};
  location.frame =
      *std::ranges::max_element(location.stack, {}, [&](const Frame& frame) { return ownership(frame); });
  location.lineHash = hashOfLine(location.frame);
  return location;
}

}  // namespace wavetank::report
