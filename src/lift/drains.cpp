#include "lift/drains.h"

#include <algorithm>
#include <map>
#include <set>

namespace wavetank::lift {
namespace {

using isa::Encoding;

constexpr uint32_t kNoLoad = 63;  // the highest vmcnt, which waits for nothing

// What a wave may still be waiting for.
struct Pending {
  uint32_t sinceLoad = kNoLoad;  // vector accesses after the last that has a result
  bool lgkm = false;             // an LDS, flat or scalar access

  bool operator==(const Pending&) const = default;
  Pending either(Pending other) const { return {std::min(sinceLoad, other.sinceLoad), lgkm || other.lgkm}; }
};

void issue(Pending& pending, const isa::Instruction& in, bool flatIsGlobal) {
  const Encoding encoding = in.opcode->encoding;
  pending.lgkm |=
      encoding == Encoding::Smem || encoding == Encoding::Ds || (encoding == Encoding::Flat && !flatIsGlobal);
  if (encoding < Encoding::Flat) return;
  if (in.dst || in.lds) {
    pending.sinceLoad = 0;
  } else if (pending.sinceLoad != kNoLoad) {
    pending.sinceLoad++;
  }
}

std::optional<ir::FenceKind> wait(Pending& pending, isa::WaitCounters counts) {
  const uint32_t vmcnt = counts.vm == counts.highestVm ? kNoLoad : counts.vm;
  const bool waitsForLgkm = counts.lgkm == 0;
  // A release waits on both counters, so a wait on one that is idle shows it even behind a load.
  const bool isForLoad = pending.sinceLoad != kNoLoad && (pending.lgkm || !waitsForLgkm);
  if (pending.sinceLoad >= vmcnt) pending.sinceLoad = kNoLoad;
  if (waitsForLgkm) pending.lgkm = false;
  if (vmcnt != 0) return std::nullopt;
  return isForLoad ? ir::FenceKind::DrainForLoad : ir::FenceKind::Drain;
}

}  // namespace

std::unordered_map<uint64_t, ir::FenceKind> findDrains(const Routine& routine, bool isKernelEntry,
                                                       bool flatIsGlobal) {
  std::unordered_map<uint64_t, ir::FenceKind> drains;
  // A caller may leave anything outstanding.
  std::map<uint64_t, Pending> atStart{{routine.start, isKernelEntry ? Pending{} : Pending{0, true}}};
  std::set<uint64_t> work{routine.start};
  const auto reach = [&](uint64_t address, Pending pending) {
    const auto [found, isNew] = atStart.try_emplace(address, pending);
    if (isNew || found->second.either(pending) != found->second) work.insert(address);
    found->second = found->second.either(pending);
  };
  while (!work.empty()) {
    uint64_t pc = work.extract(work.begin()).value();
    const CodeBlock& block = routine.blocks.at(pc);
    Pending pending = atStart.at(pc);
    for (const isa::Instruction& in : block.instructions) {
      issue(pending, in, flatIsGlobal);
      if (in.opcode->name == "s_waitcnt") {
        if (const std::optional<ir::FenceKind> kind = wait(pending, {*in.gpu, in.immediate}))
          drains[pc] = *kind;
      }
      if (in.opcode->has(isa::kBranches)) reach(in.target(pc), pending);
      pc += in.size;
    }
    if (block.next) reach(*block.next, pending);
  }
  return drains;
}

}  // namespace wavetank::lift
