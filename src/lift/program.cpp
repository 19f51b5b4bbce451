// The descriptor's bits and the order of the first registers are those of "Kernel Descriptor" and "Initial
// Kernel Execution State" in LLVM's AMDGPUUsage.

#include "lift/program.h"

#include <algorithm>
#include <utility>

#include "lift/lift.h"
#include "lift/wave.h"

namespace wavetank::lift {
namespace {

using ir::Input;

// A FunctionKey's variant is MODE, and this bit if s[0:3] is the scratch descriptor.
constexpr uint64_t kHasScratchDescriptor = uint64_t{1} << 32;

constexpr uint32_t kMaxUserRegisters = 16;

uint32_t bits(uint32_t word, uint32_t offset, uint32_t width = 1) {
  return (word >> offset) & ((1U << width) - 1);
}

uint32_t initialMode(const isa::KernelDescriptor& descriptor) {
  const uint32_t rsrc1 = descriptor.rsrc1;
  return bits(rsrc1, 12, 8) | (bits(rsrc1, 21) << (8 + kDx10ClampFlag)) |
         (bits(rsrc1, 23) << (8 + kIeeeFlag));
}

// gfx8 reaches global memory through flat instructions too. Only the queue and some hidden arguments tell it
// where the apertures are, so a kernel that is given none of them has no other flat addresses.
bool knowsApertures(const isa::Gpu& gpu, const isa::Kernel& kernel) {
  const auto tellsOfThem = [](const isa::KernelArgument& argument) {
    return argument.kind == "hidden_queue_ptr" || argument.kind == "hidden_shared_base" ||
           argument.kind == "hidden_private_base";
  };
  return gpu.has(isa::kGfx9) || bits(kernel.descriptor.properties, 2) != 0 ||
         std::ranges::any_of(kernel.arguments, tellsOfThem);
}

class KernelEntry {
 public:
  KernelEntry(ir::Builder& builder, const isa::Gpu& gpu, const isa::KernelDescriptor& descriptor)
      : builder_(builder), descriptor_(descriptor), start_{true, initialMode(descriptor), {}} {
    addUserRegisters();
    addSystemRegisters();
    addWorkItemIds(gpu);
    start_.known[isa::kExec] = apply(Op::LaneMask, input(Input::LiveLanes));
  }

  Start take() { return std::move(start_); }

 private:
  Expr input(Input which) { return {&builder_, builder_.input(which)}; }
  Expr b32(uint32_t word) { return {&builder_, builder_.b32(word)}; }

  void addIf(uint32_t enabled, Expr value) {
    if (enabled == 0) return;
    start_.known[next_++] = low(value);
    if (value.isWide()) start_.known[next_++] = high(value);
  }

  void addUserRegisters() {
    const uint32_t properties = descriptor_.properties;
    for (const uint32_t word : kScratchDescriptor) addIf(bits(properties, 0), b32(word));
    addIf(bits(properties, 1), input(Input::DispatchPacket));
    addIf(bits(properties, 2), input(Input::Queue));
    addIf(bits(properties, 3), input(Input::Arguments));
    addIf(bits(properties, 4), input(Input::DispatchId));
    addIf(bits(properties, 5), zeroExtend(b32(0)));  // where flat scratch starts
    addIf(bits(properties, 6), b32(descriptor_.privateSegmentSize));
    addPreloadedArguments();
  }

  void addPreloadedArguments() {
    const uint32_t first = bits(descriptor_.kernargPreload, 7, 9);
    for (uint32_t i = 0; i < bits(descriptor_.kernargPreload, 0, 7) && next_ < kMaxUserRegisters; ++i) {
      const ir::Access access{.flags = ir::kScalar, .offset = static_cast<int32_t>(4 * (first + i))};
      const ir::Value loaded = builder_.load(access, input(Input::Arguments).value, builder_.boolean(true));
      start_.known[next_++] = {&builder_, builder_.part(loaded, 0)};
    }
  }

  void addSystemRegisters() {
    const uint32_t rsrc2 = descriptor_.rsrc2;
    next_ = std::max(next_, bits(rsrc2, 1, 5));
    addIf(bits(rsrc2, 7), input(Input::GroupIdX));
    addIf(bits(rsrc2, 8), input(Input::GroupIdY));
    addIf(bits(rsrc2, 9), input(Input::GroupIdZ));
    addIf(bits(rsrc2, 10),
          select(equal(input(Input::WaveInGroup), 0), 1U << 31, 0) | input(Input::WavesInGroup));
    addIf(bits(rsrc2, 0), b32(0));  // the wave's offset in scratch
  }

  void addWorkItemIds(const isa::Gpu& gpu) {
    constexpr std::array kIds{Input::LocalIdX, Input::LocalIdY, Input::LocalIdZ};
    Expr& packed = start_.known[isa::kFirstVgpr] = input(kIds[0]);
    for (uint32_t i = 1; i <= std::min(bits(descriptor_.rsrc2, 11, 2), 2U); ++i) {
      if (gpu.has(isa::kCdna2)) {
        packed = packed | (input(kIds[i]) << (10 * i));
      } else {
        start_.known[isa::kFirstVgpr + i] = input(kIds[i]);
      }
    }
  }

  ir::Builder& builder_;
  const isa::KernelDescriptor& descriptor_;
  Start start_;
  uint32_t next_ = 0;
};

class Program final : public ir::Program {
 public:
  Program(Code code, const isa::Kernel& kernel)
      : code_(std::move(code)),
        conditions_{code_.hasSramEcc, !knowsApertures(*code_.gpu, kernel)},
        entryAddress_(firstInstruction(kernel)),
        descriptor_(kernel.descriptor) {}

  ir::Function entry() const override {
    ir::Function function;
    ir::Builder builder(function);
    builder.setPc(static_cast<uint32_t>(entryAddress_));
    if (const std::string_view setting = unsupportedSetting(descriptor_); !setting.empty()) {
      builder.trap({ir::Trap::Kind::Unsupported, std::string(setting)});
      builder.finish();
    } else {
      lift(builder, entryAddress_, KernelEntry(builder, *code_.gpu, descriptor_).take());
    }
    return function;
  }

  ir::FunctionKey resolve(uint64_t address, const ir::Registers& registers) const override {
    uint64_t variant = 0;
    for (const ModeField& field : kModeFields) variant |= registers.uniform[field.variable] << field.offset;
    if (std::equal(kScratchDescriptor.begin(), kScratchDescriptor.end(), registers.uniform))
      variant |= kHasScratchDescriptor;
    return {address, variant};
  }

  ir::Function function(ir::FunctionKey key) const override {
    ir::Function function;
    ir::Builder builder(function);
    builder.setPc(static_cast<uint32_t>(key.address));
    Start start{false, static_cast<uint32_t>(key.variant), {}};
    if ((key.variant & kHasScratchDescriptor) != 0) {
      for (uint32_t i = 0; i < kScratchDescriptor.size(); ++i)
        start.known[i] = {&builder, builder.b32(kScratchDescriptor[i])};
    }
    lift(builder, key.address, std::move(start));
    return function;
  }

  std::vector<ir::KnownRegister> assumedBy(uint64_t variant) const override {
    std::vector<ir::KnownRegister> known;
    known.reserve(kModeFields.size() + kScratchDescriptor.size());
    for (const auto& [variable, offset, width] : kModeFields)
      known.push_back({variable, bits(static_cast<uint32_t>(variant), offset, width)});
    for (uint32_t i = 0; i < kScratchDescriptor.size() && (variant & kHasScratchDescriptor) != 0; ++i)
      known.push_back({i, kScratchDescriptor[i]});
    return known;
  }

  bool isCode(uint64_t address) const override { return address % 4 == 0 && !code_.at(address).empty(); }

  std::vector<uint64_t> pointedToFunctions() const override {
    return code_.pointedToFunctions ? code_.pointedToFunctions() : std::vector<uint64_t>{};
  }

 private:
  void lift(ir::Builder& builder, uint64_t address, Start start) const {
    const Routine routine = start.isKernelEntry ? discover(code_, address, Reach::OneFunction)
                                                : discoverUpToCalls(code_, address);
    Wave(builder, routine, conditions_, std::move(start)).run();
  }

  Code code_;
  Conditions conditions_;
  uint64_t entryAddress_;
  isa::KernelDescriptor descriptor_;
};

}  // namespace

uint64_t firstInstruction(const isa::Kernel& kernel) {
  return kernel.entryAddress + (bits(kernel.descriptor.kernargPreload, 0, 7) != 0 ? 256 : 0);
}

std::string_view unsupportedSetting(const isa::KernelDescriptor& descriptor) {
  return (initialMode(descriptor) & kRoundingBits) != 0 ? "a directed rounding mode" : "";
}

std::vector<std::string_view> supportedGpus() {
  std::vector<std::string_view> names;
  for (const isa::Gpu& gpu : isa::knownGpus()) names.push_back(gpu.name());
  return names;
}

std::unique_ptr<ir::Program> makeProgram(Code code, const isa::Kernel& kernel) {
  return std::make_unique<Program>(std::move(code), kernel);
}

std::unique_ptr<ir::Program> makeProgram(const isa::CodeObject& object, const isa::Kernel& kernel) {
  return makeProgram(codeOf(object), kernel);
}

}  // namespace wavetank::lift
