#include "runtime/timeline_labels.h"

#include <fmt/format.h>

#include "report/views.h"
#include "runtime/kernel.h"

namespace wavetank::runtime {
namespace {

std::string placeOf(const Region& region) {
  if (!region.allocation) return "host";
  switch (region.allocation->kind) {
    case MemoryKind::Device: return fmt::format("GPU {}", region.allocation->device);
    case MemoryKind::Managed: return "managed";
    case MemoryKind::Pinned:
    case MemoryKind::Registered: break;
  }
  return "pinned host";
}

std::string sizeArguments(const Extent& extent) {
  std::string text = fmt::format(R"(,"bytes":{})", extent.width * extent.height * extent.depth);
  if (extent.height * extent.depth > 1)
    text += fmt::format(R"(,"extent":"{} x {} x {}")", extent.width, extent.height, extent.depth);
  return text;
}

struct LabelOf {
  SliceLabel operator()(const LaunchCommand& launch) const {
    std::array<uint64_t, 3> groups{};
    for (size_t axis = 0; axis < groups.size(); ++axis) {
      const uint64_t size = std::max<uint32_t>(launch.groupSize[axis], 1);
      groups[axis] = (launch.gridSize[axis] + size - 1) / size;
    }
    return {"kernel", launch.kernel->displayName(),
            fmt::format(R"(,"grid":"{}","block":"{}","dynamic LDS bytes":{})", fmt::join(groups, " x "),
                        fmt::join(launch.groupSize, " x "), launch.dynamicLocalBytes)};
  }
  SliceLabel operator()(const CopyCommand& copy) const {
    return {"copy", fmt::format("copy {} to {}", placeOf(copy.from), placeOf(copy.to)),
            sizeArguments(copy.extent)};
  }
  SliceLabel operator()(const FillCommand& fill) const {
    return {"fill", "fill " + placeOf(fill.to),
            sizeArguments(fill.extent) + fmt::format(R"(,"pattern":"{:#x}")", fill.pattern)};
  }
  SliceLabel operator()(const HostCommand& /*host*/) const { return {"callback", "callback"}; }
  SliceLabel operator()(const AllocateCommand& allocate) const {
    return {"memory", "allocate", sizeArguments({allocate.allocation->size})};
  }
  SliceLabel operator()(const ReleaseCommand& release) const {
    return {"memory", "free", sizeArguments({release.allocation->size})};
  }
  SliceLabel operator()(const WriteValueCommand& write) const {
    return {"sync", "write value", fmt::format(R"(,"value":{})", write.value)};
  }
  SliceLabel operator()(const WaitValueCommand& wait) const {
    return {"sync", "wait for value", fmt::format(R"(,"value":{})", wait.value)};
  }
  // Markers, and whatever else only orders other commands.
  SliceLabel operator()(const auto& /*command*/) const { return {"sync", "marker"}; }
};

}  // namespace

SliceLabel labelOf(const Command& command) {
  SliceLabel label = std::visit(LabelOf{}, command.action);
  if (label.name == "marker" && *command.call != '\0') label.name = command.call;
  return label;
}

std::string quotedName(std::string_view name) {
  constexpr size_t kLongest = 2000;
  return report::jsonString(
      fmt::format("{}{}", name.substr(0, kLongest), name.size() > kLongest ? "..." : ""));
}

}  // namespace wavetank::runtime
