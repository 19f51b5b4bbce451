#include "runtime/card/bounds.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "check/kernel/apertures.h"
#include "check/kernel/findings.h"
#include "runtime/align.h"
#include "runtime/runtime.h"
#include "support/error.h"

namespace wavetank::runtime {
namespace {

void ensureRoom(AllocationRef& buffer, size_t bytes, Memory::Use use) {
  if (buffer && buffer->size >= bytes) return;
  buffer = Runtime::get().memory().allocateUnlisted(std::bit_ceil(std::max(bytes, kPageSize)), use);
  if (!buffer) throw Error("no memory is left for the checks of a kernel");
}

std::span<ptx::Miss> missesIn(const Allocation& buffer, const ptx::Translation& translation) {
  return {reinterpret_cast<ptx::Miss*>(pointerTo(buffer.base)), translation.accesses.size()};
}

// The innermost first.
std::vector<uint64_t> stackOf(const ptx::AccessSite& site, const ptx::Miss& miss) {
  std::vector<uint64_t> offsets{site.pc};
  for (uint32_t up = 1; up <= std::min(miss.depth, ptx::Miss::kMostCallers); ++up)
    offsets.push_back(miss.callers[(miss.depth - up) % ptx::Miss::kMostCallers]);
  return offsets;
}

check::Operation operationOf(ir::Op op) {
  if (op == ir::Op::Load) return check::Operation::Load;
  return op == ir::Op::Store ? check::Operation::Store : check::Operation::Atomic;
}

}  // namespace

void Bounds::begin(check::LaunchInfo launch, const ptx::Translation& translation, ptx::Range alsoAllowed,
                   ptx::LaunchBlock& block) {
  ensureRoom(misses_, translation.accesses.size() * sizeof(ptx::Miss), Memory::Use::HostBuffer);
  std::ranges::fill(missesIn(*misses_, translation), ptx::Miss{});
  const uint64_t generation = check::Heap::get().generation();
  if (std::exchange(generation_, generation) != generation) uploadRanges(alsoAllowed);
  block.ranges = ranges_->base;
  block.rangeCount = rangeCount_;
  block.misses = misses_->base;
  launch_ = std::move(launch);
  translation_ = &translation;
}

void Bounds::uploadRanges(ptx::Range alsoAllowed) {
  Memory& memory = Runtime::get().memory();
  // A kernel may allocate anywhere in this arena while it runs.
  const Arena& internal = *memory.internalArena();
  std::vector<ptx::Range> ranges{alsoAllowed, {internal.base(), internal.base() + internal.size()}};
  for (const auto& [start, end] : check::Heap::get().fineRanges())
    if (!internal.contains(start)) ranges.push_back({start, end});
  std::ranges::sort(ranges, {}, &ptx::Range::start);

  const size_t bytes = std::span(ranges).size_bytes();
  ensureRoom(ranges_, bytes, Memory::Use::Image);
  memory.storage().initialize({ranges_->base, bytes},
                              [&](std::span<std::byte> to) { std::memcpy(to.data(), ranges.data(), bytes); });
  rangeCount_ = static_cast<uint32_t>(ranges.size());
}

void Bounds::finish() {
  const ptx::Translation* translation = translation_.exchange(nullptr);
  if (!translation) return;
  const std::span<const ptx::Miss> misses = missesIn(*misses_, *translation);
  for (size_t site = 0; site < misses.size(); ++site)
    if (misses[site].count != 0) report(translation->accesses[site], misses[site]);
}

void Bounds::report(const ptx::AccessSite& site, const ptx::Miss& miss) const {
  const check::Culprit culprit{
      launch_, report::deviceTrace(launch_.code, stackOf(site, miss)),
      launch_.workItem(miss.group, miss.item / ir::kWaveSize, miss.item % ir::kWaveSize), miss.count};
  const check::Operation operation = operationOf(site.op);
  for (const ir::Space space : {ir::Space::Local, ir::Space::Private}) {
    if (check::isMeantFor(space, miss.address))
      return check::reportOutside(culprit,
                                  {operation, space, static_cast<uint32_t>(miss.address), site.bytes});
  }
  const check::Heap::Found found = check::Heap::get().find(miss.address, site.bytes);
  if (found.verdict != check::Heap::Verdict::Fine)
    return check::reportRefused(culprit, {operation, ir::Space::Global, miss.address, site.bytes}, found);
  report::noteReducedCoverage(
      "the kernel " + launch_.kernel +
      " was refused memory that was allocated after its launch, so its results may be wrong");
}

}  // namespace wavetank::runtime
