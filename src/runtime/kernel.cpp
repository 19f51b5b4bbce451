#include "runtime/kernel.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "check/kernel/instrument.h"
#include "engine/engine.h"
#include "lift/lift.h"
#include "runtime/module.h"
#include "runtime/runtime.h"
#include "support/demangle.h"

namespace wavetank::runtime {
namespace {

using Kind = HiddenArgument::Kind;

struct HiddenName {
  std::string_view name;
  Kind kind;
  uint8_t axis = 0;
};

// From "Code Object V5 Metadata" in LLVM's AMDGPUUsage.
constexpr std::array<HiddenName, 21> kHiddenNames{{
    {"hidden_block_count_x", Kind::BlockCount, 0},
    {"hidden_block_count_y", Kind::BlockCount, 1},
    {"hidden_block_count_z", Kind::BlockCount, 2},
    {"hidden_group_size_x", Kind::GroupSize, 0},
    {"hidden_group_size_y", Kind::GroupSize, 1},
    {"hidden_group_size_z", Kind::GroupSize, 2},
    {"hidden_remainder_x", Kind::Remainder, 0},
    {"hidden_remainder_y", Kind::Remainder, 1},
    {"hidden_remainder_z", Kind::Remainder, 2},
    {"hidden_global_offset_x", Kind::GridOffset, 0},
    {"hidden_global_offset_y", Kind::GridOffset, 1},
    {"hidden_global_offset_z", Kind::GridOffset, 2},
    {"hidden_grid_dims", Kind::GridDimensions},
    {"hidden_dynamic_lds_size", Kind::DynamicLocalBytes},
    {"hidden_hostcall_buffer", Kind::HostcallBuffer},
    {"hidden_printf_buffer", Kind::PrintfBuffer},
    {"hidden_heap_v1", Kind::Heap},
    {"hidden_multigrid_sync_arg", Kind::GridSync},
    {"hidden_queue_ptr", Kind::Queue},
    {"hidden_shared_base", Kind::LocalAperture},
    {"hidden_private_base", Kind::PrivateAperture},
}};

}  // namespace

Kernel::Kernel(Module& module, const isa::Kernel& info) : module_(module), info_(info) {
  uint64_t totalBytes = std::max(info.kernargSize, info.descriptor.kernargSize);
  for (const isa::KernelArgument& argument : info.arguments) {
    const Parameter place{argument.offset, argument.size};
    totalBytes = std::max(totalBytes, uint64_t{place.offset} + place.size);
    if (!argument.kind.starts_with("hidden_")) {
      parameters_.push_back(place);
      explicitBytes_ = std::max(explicitBytes_, place.offset + place.size);
    }
    const auto* known = std::ranges::find(kHiddenNames, argument.kind, &HiddenName::name);
    if (known != kHiddenNames.end()) hidden_.push_back({known->kind, known->axis, place});
    usesPrintfBuffer_ |= argument.kind == "hidden_printf_buffer";
  }
  if (totalBytes > kMaxArgumentBytes)
    throw Error(fmt::format("the kernel {} claims {} bytes of arguments, and the limit is {}", displayName(),
                            totalBytes, kMaxArgumentBytes));
  argumentBytes_ = static_cast<uint32_t>(totalBytes);

  const GpuModel& gpu = Runtime::get().gpu();
  maxGroupSize_ = info.maxGroupSize == 0 ? gpu.maxGroupSize : std::min(info.maxGroupSize, gpu.maxGroupSize);
  if (info.descriptor.privateSegmentSize > gpu.maxPrivateBytes)
    throw Error(fmt::format("the kernel {} claims {} bytes of private memory, and the limit is {}",
                            displayName(), info.descriptor.privateSegmentSize, gpu.maxPrivateBytes));
}

Kernel::~Kernel() = default;

const std::string& Kernel::displayName() const {
  std::call_once(demangled_, [this] { displayName_ = demangle(info_.name); });
  return displayName_;
}

engine::Kernel& Kernel::executable() {
  std::call_once(loaded_, [this] {
    std::unique_ptr<ir::Program> program = lift::makeProgram(module_.object(), info_);
    if (Runtime::get().memory().isChecked()) program = check::instrumented(std::move(program));
    executable_ = Runtime::get().engine().load(displayName(), std::move(program));
  });
  return *executable_;
}

}  // namespace wavetank::runtime
