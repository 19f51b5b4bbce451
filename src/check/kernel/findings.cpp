#include "check/kernel/findings.h"

#include <fmt/core.h>

#include "check/calls/null_results.h"

namespace wavetank::check {
namespace {

using report::Details;
using report::Kind;

std::string_view verbOf(Operation operation) {
  return operation == Operation::Load    ? "reads"
         : operation == Operation::Store ? "writes"
                                         : "atomically updates";
}

std::string countBytes(uint64_t bytes) { return fmt::format("{} byte{}", bytes, bytes == 1 ? "" : "s"); }

Details detailsOf(const Culprit& culprit, std::string message, std::string hint) {
  return {.message = std::move(message),
          .labels = {culprit.launch.kernel, "the kernel's launch"},
          .kernel = culprit.launch.kernel,
          .workItem = culprit.workItem,
          .hint = std::move(hint)};
}

std::string describeOwn(const LaunchInfo& launch, ir::Space space) {
  if (space == ir::Space::Local)
    return fmt::format("the block's {} of LDS (shared memory)", countBytes(launch.localBytes));
  return fmt::format("the thread's {} of private memory", countBytes(launch.privateBytes));
}

Details describeUnknown(const Culprit& culprit, const BadAccess& access) {
  const bool isNull = isNearNull(access.address);
  return detailsOf(
      culprit,
      fmt::format("a kernel {} {} at {:#x}, {}", verbOf(access.operation), countBytes(access.bytes),
                  access.address,
                  isNull ? "through a null pointer" : "which is not memory that the GPU can reach"),
      isNull
          ? "check that the allocation succeeded, and that its size was not 0"
          : "kernels cannot use the host's ordinary memory, which a captured `this` or reference points to; "
            "copy the data, or allocate it as pinned or managed");
}

}  // namespace

void reportRefused(const Culprit& culprit, const BadAccess& access, const Heap::Found& found) {
  const Block* block = found.block.get();
  const bool isFreed = found.verdict == Heap::Verdict::Freed;
  const Kind kind = block == nullptr ? Kind::InvalidPointer
                    : isFreed        ? Kind::UseAfterFree
                                     : Kind::OutOfBounds;
  const NullResult cause = block == nullptr && isNearNull(access.address) ? latestNullResult() : NullResult{};
  const auto describe = [&] {
    if (block == nullptr) {
      Details details = describeUnknown(culprit, access);
      details.labels.push_back(cause.label);
      return details;
    }
    return detailsOf(
        culprit,
        fmt::format("a kernel {} {}{}", verbOf(access.operation),
                    block->describe(access.address, access.bytes), isFreed ? " that was freed" : ""),
        isFreed ? "free the memory only after the work that uses it, and update every copy of the pointer"
                : "check the index against the allocation's size, also in the threads of the last block");
  };
  report::emit(kind,
               {{"access", culprit.site},
                {"launch", culprit.launch.launchedAt},
                {"cause", cause.trace},
                {"freed", isFreed ? block->freedAt.load() : nullptr},
                {"allocated", block != nullptr ? block->allocatedAt : nullptr}},
               describe, culprit.lanes);
}

void reportForeign(const Culprit& culprit, const BadAccess& access, const Block& block, uint32_t device) {
  const auto describe = [&] {
    return detailsOf(
        culprit,
        fmt::format("a kernel on GPU {} {} {}, without peer access", device, verbOf(access.operation),
                    block.describe(access.address, access.bytes)),
        fmt::format("check which device was current at the allocation and at the launch; or call "
                    "hipDeviceEnablePeerAccess({}, 0) on GPU {} first",
                    block.root().device.value_or(0), device));
  };
  report::emit(
      Kind::InvalidPointer,
      {{"access", culprit.site}, {"launch", culprit.launch.launchedAt}, {"allocated", block.allocatedAt}},
      describe, culprit.lanes);
}

void reportOutside(const Culprit& culprit, const BadAccess& access) {
  const auto describe = [&] {
    return detailsOf(
        culprit,
        fmt::format("a kernel {} {} at offset {} of {}", verbOf(access.operation), countBytes(access.bytes),
                    static_cast<int32_t>(access.address), describeOwn(culprit.launch, access.space)),
        access.space != ir::Space::Local ? "check the indices of local arrays, and the depth of any recursion"
        : culprit.launch.isOpenCl
            ? "check the index against the __local array, or the size in bytes that clSetKernelArg was given"
            : "check the index against the __shared__ array and the launch's dynamic size; a wave has 64 "
              "lanes");
  };
  report::emit(Kind::OutOfBounds, {{"access", culprit.site}, {"launch", culprit.launch.launchedAt}}, describe,
               culprit.lanes);
}

void reportUninitialized(const Culprit& culprit, Use use, report::TraceRef origin,
                         const UnwrittenLoad* load) {
  static constexpr auto kUses = std::to_array<std::string_view>(
      {"they decide a branch", "they decide which lanes run", "they decide an address",
       "a value computed from them is stored in global memory", "they take part in an atomic operation"});
  const bool isGlobal = load != nullptr && load->space == ir::Space::Global;
  const BlockRef block = isGlobal ? Heap::get().find(load->address, 1).block : nullptr;
  const auto describe = [&] {
    std::string bytes = "memory";
    if (block != nullptr) bytes = block->describe(load->address, load->bytes);
    if (load != nullptr && !isGlobal) {
      bytes = fmt::format("{} at offset {} of {}", countBytes(load->bytes), load->address,
                          describeOwn(culprit.launch, load->space));
    }
    const std::string_view effect = kUses.at(static_cast<size_t>(use));
    Details details =
        detailsOf(culprit, fmt::format("a kernel reads {}, which nothing has written, and {}", bytes, effect),
                  load == nullptr || isGlobal
                      ? "new device memory is not zero; fill it or copy to it first"
                      : "shared memory and local variables start with any contents; set them first");
    details.labels.emplace_back(effect);
    if (load != nullptr) details.workItem = load->workItem;
    return details;
  };
  report::emit(Kind::UninitializedRead,
               {{"access", origin != nullptr ? origin : culprit.site},
                {"launch", culprit.launch.launchedAt},
                {"use", origin != nullptr ? culprit.site : nullptr},
                {"allocated", block != nullptr ? block->allocatedAt : nullptr}},
               describe, culprit.lanes);
}

}  // namespace wavetank::check
