// An AMDGPU ELF code object: its kernels, variables, loadable image and source lines.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wavetank::isa {

using Bytes = std::span<const std::byte>;

// The 64 bytes at `<kernel>.kd`, as in "Kernel Descriptor" of LLVM's AMDGPUUsage.
struct KernelDescriptor {
  uint32_t groupSegmentSize;
  uint32_t privateSegmentSize;
  uint32_t kernargSize;
  uint32_t reserved0;
  int64_t entryOffset;
  uint32_t reserved1[5];
  uint32_t rsrc3;
  uint32_t rsrc1;
  uint32_t rsrc2;
  uint16_t properties;
  uint16_t kernargPreload;
  uint32_t reserved2;
};
static_assert(sizeof(KernelDescriptor) == 64);

struct KernelArgument {
  std::string kind;  // the metadata's .value_kind, such as "by_value" or "hidden_hostcall_buffer"
  uint32_t offset = 0;
  uint32_t size = 0;

  // As the source declares it, where the compiler has recorded that. The texts lie in the file.
  std::string_view name{};
  std::string_view typeName{};
  std::string_view addressSpace{};  // "global", "constant" or "local"
  uint32_t pointeeAlignment = 1;    // of a pointer to local memory
  bool isConst = false;
  bool isRestrict = false;
  bool isVolatile = false;
};

// Addresses here and below are ELF virtual addresses: offsets into the loaded image.
struct Kernel {
  std::string name;
  uint64_t descriptorAddress = 0;
  uint64_t entryAddress = 0;
  KernelDescriptor descriptor{};
  std::vector<KernelArgument> arguments;
  uint32_t kernargSize = 0;
  uint32_t maxGroupSize = 0;
  uint32_t sgprCount = 0;
  uint32_t vgprCount = 0;
  uint32_t agprCount = 0;
  bool usesDynamicStack = false;

  // OpenCL C's attributes. A size that is not given is all zeros.
  std::array<uint32_t, 3> requiredGroupSize{};
  std::array<uint32_t, 3> groupSizeHint{};
  std::string_view vectorTypeHint{};
};

struct Symbol {
  std::string name;
  uint64_t address = 0;
  uint64_t size = 0;
};

struct SourceLine {
  std::string file;
  uint32_t line = 0;
};

// Borrows the file's bytes, which must outlive it. Safe to use from many threads. Anything that finds
// the file truncated or damaged throws Error.
class CodeObject {
 public:
  explicit CodeObject(Bytes file);
  ~CodeObject();

  // The length of the ELF file that starts at `start`, for APIs that pass only a pointer.
  static size_t measure(const void* start);

  Bytes file() const;
  std::string_view gpu() const;  // "gfx90a"
  int version() const;           // 4 or 5

  // The metadata is parsed on first use.
  const std::vector<Kernel>& kernels() const;
  const Kernel* findKernel(std::string_view name) const;
  // The entries of `amdhsa.printf`, as they are written.
  const std::vector<std::string_view>& printfFormats() const;

  std::optional<Symbol> findVariable(std::string_view name) const;
  const std::vector<Symbol>& variables() const;
  const std::vector<Symbol>& functions() const;  // kernels too, sorted by address

  // The machine code from `address` to the end of its segment; empty if there is no code there.
  Bytes codeAt(uint64_t address) const;

  // Copies the segments into `imageSize()` zeroed bytes, and relocates them for `base`, or else for their own
  // address.
  uint64_t imageSize() const;
  void load(std::span<std::byte> image, std::optional<uint64_t> base = std::nullopt) const;

  // Empty without debug information, or if that is damaged.
  std::optional<SourceLine> lineAt(uint64_t address) const;

 private:
  struct Contents;
  std::unique_ptr<Contents> contents_;
};

}  // namespace wavetank::isa
