#include "runtime/ordering.h"

#include "check/order/conflict.h"
#include "report/sink.h"
#include "runtime/backend.h"
#include "runtime/execute.h"
#include "runtime/kernel.h"
#include "runtime/runtime.h"
#include "runtime/sharing.h"
#include "runtime/transfer.h"
#include "support/options.h"

namespace wavetank::runtime {
namespace {

using check::WorkKind;

constexpr size_t kLargestFlag = 8;

struct KindOf {
  WorkKind operator()(const MarkerCommand& /*command*/) const { return WorkKind::Marker; }
  WorkKind operator()(const LaunchCommand& /*command*/) const { return WorkKind::Kernel; }
  WorkKind operator()(const CopyCommand& /*command*/) const { return WorkKind::Copy; }
  WorkKind operator()(const FillCommand& /*command*/) const { return WorkKind::Fill; }
  WorkKind operator()(const HostCommand& /*command*/) const { return WorkKind::Callback; }
  WorkKind operator()(const AllocateCommand& /*command*/) const { return WorkKind::Allocate; }
  WorkKind operator()(const ReleaseCommand& /*command*/) const { return WorkKind::Release; }
  WorkKind operator()(const WriteValueCommand& /*command*/) const { return WorkKind::WriteValue; }
  WorkKind operator()(const WaitValueCommand& /*command*/) const { return WorkKind::WaitValue; }
};

// The innermost live block that holds all the bytes, or else the allocation's own. Null for pageable memory.
check::BlockRef blockOf(const AllocationRef& allocation, uintptr_t start, size_t bytes) {
  if (!allocation) return nullptr;
  if (allocation->block && allocation->block->isFreed) return allocation->block;
  const check::Heap::Found found = check::Heap::get().find(start, bytes);
  const check::BlockRef& block =
      found.verdict == check::Heap::Verdict::Fine ? found.block : allocation->block;
  return block && block->kind != check::BlockKind::Internal ? block : nullptr;
}

void addRegion(check::Footprint& footprint, const Region& region, const Extent& extent, bool writes) {
  const size_t span = spanOf(region, extent).value_or(0);
  check::Touch touch;
  touch.block = blockOf(region.allocation, region.start, span);
  if (!touch.block) return;
  touch.writes = writes;
  touch.mayBeFlag = writes && span <= kLargestFlag;
  const bool isDense = span == extent.width * extent.height * extent.depth;
  if (isDense) touch.ranges.append({region.start, region.start + span});
  for (size_t z = 0; z < extent.depth && !isDense; ++z) {
    for (size_t y = 0; y < extent.height; ++y) {
      const uintptr_t row = region.start + y * region.rowPitch + z * region.slicePitch;
      touch.ranges.append({row, row + extent.width});
    }
  }
  footprint.push_back(std::move(touch));
}

void addWord(check::Footprint& footprint, const Word& word, bool writes) {
  check::Touch touch;
  touch.block = blockOf(word.allocation, word.address, word.bytes);
  if (!touch.block) return;
  touch.isSync = true;
  touch.writes = touch.publishes = touch.isBlind = writes;
  touch.polls = !writes;
  touch.ranges.append({word.address, word.address + word.bytes});
  footprint.push_back(std::move(touch));
}

// Kernels order other commands through flags, so without their footprints no conflict can be trusted.
const check::Footprint& judged(const check::Footprint& footprint) {
  static const auto* const none = new check::Footprint;
  return Runtime::get().backend().traits().givesFootprints ? footprint : *none;
}

bool reportFreed(const check::WorkRef& work, const check::Footprint& footprint) {
  bool any = false;
  for (const check::Touch& touch : footprint) {
    if (!touch.block->isFreed || touch.block->parent) continue;
    check::emitUseOfFreed(work, touch);
    any = true;
  }
  return any;
}

[[noreturn]] void stopAtEndlessWait(const check::Work& work, const check::Touch& word) {
  report::emit(
      report::Kind::Deadlock, {{"access", work.origin.trace}, {"allocated", word.block->allocatedAt}}, [&] {
        const check::Range range = word.ranges.list().front();
        return report::Details{
            .message = work.describe() + " waits on " +
                       word.block->describe(range.start, range.end - range.start) +
                       ", and nothing that could change them can run",
            .hint = "queue the write on a stream that does not wait for this one, before the host waits"};
      });
  report::endRun();
}

void waitForValue(const WaitValueCommand& wait, const check::WorkRef& work, const check::Footprint& word) {
  // Another process may write to registered memory.
  const bool mayGiveUp = !word.empty() && word.front().block->root().kind != check::BlockKind::Registered;
  const std::optional<uint64_t> found = awaitValue(wait, mayGiveUp);
  if (!found) stopAtEndlessWait(*work, word.front());
  order().finishWaitValue(work, judged(word), *found, [&](uint64_t value) { return satisfies(wait, value); });
}

void markWritten(const check::Footprint& word) {
  for (const check::Touch& touch : word) {
    const check::Range range = touch.ranges.list().front();
    if (touch.block->written)
      touch.block->written->mark(range.start - touch.block->base, range.end - range.start, true);
  }
}

}  // namespace

bool isChecked() { return Runtime::get().options().check; }

bool isPedantic() { return Runtime::get().options().pedantic; }

check::Order& order() { return check::Order::get(); }

check::WorkInfo infoOf(const Command& command) {
  check::WorkInfo info{.kind = std::visit(KindOf{}, command.action), .origin = {command.call, command.trace}};
  if (const auto* launch = std::get_if<LaunchCommand>(&command.action)) {
    info.kernel = launch->kernel->displayName();
    info.isAnyOrder = launch->anyOrder;
  }
  if (const auto* copy = std::get_if<CopyCommand>(&command.action))
    info.hasUnseenEffects = !copy->from.allocation || !copy->to.allocation;
  if (const auto* fill = std::get_if<FillCommand>(&command.action))
    info.hasUnseenEffects = !fill->to.allocation;
  // Another process may be told that it is over.
  info.hasUnseenEffects |= Runtime::get().options().advise && isAnyMemoryShared();
  if (command.gate) info.kind = WorkKind::Gate;
  if (command.fences) info.fences = *command.fences;
  return info;
}

check::Footprint footprintOf(const Command& command) {
  check::Footprint footprint;
  if (const auto* copy = std::get_if<CopyCommand>(&command.action)) {
    addRegion(footprint, copy->from, copy->extent, false);
    addRegion(footprint, copy->to, copy->extent, true);
  } else if (const auto* fill = std::get_if<FillCommand>(&command.action)) {
    addRegion(footprint, fill->to, fill->extent, true);
  } else if (const auto* write = std::get_if<WriteValueCommand>(&command.action)) {
    addWord(footprint, write->word, true);
  } else if (const auto* wait = std::get_if<WaitValueCommand>(&command.action)) {
    addWord(footprint, wait->word, false);
  } else if (const auto* launch = std::get_if<LaunchCommand>(&command.action);
             launch && launch->argumentMemory) {
    const size_t bytes = std::min<size_t>(launch->kernel->explicitBytes(), launch->arguments.size());
    if (bytes != 0)
      addRegion(footprint, {launch->argumentAddress, bytes, bytes, launch->argumentMemory}, {bytes}, false);
  }
  return footprint;
}

void executeChecked(const Command& command, const check::WorkRef& work, Executor& executor, uint64_t number) {
  order().start(work);
  const check::Footprint known = footprintOf(command);
  if (reportFreed(work, known)) return order().finish(work, {});

  switch (work->kind) {
    case WorkKind::Kernel: {
      check::Footprint touched = executor.execute(command, number);
      std::ranges::copy(judged(known), std::back_inserter(touched));
      return order().finish(work, touched);
    }
    case WorkKind::Allocate:
      return order().finishAllocate(work, std::get<AllocateCommand>(command.action).allocation->block);
    case WorkKind::Release: {
      const Allocation& allocation = *std::get<ReleaseCommand>(command.action).allocation;
      // In this order, a use that starts meanwhile on another queue is found by one or the other.
      Runtime::get().memory().retire(allocation);
      return order().finishRelease(work, allocation.block);
    }
    case WorkKind::WaitValue: return waitForValue(std::get<WaitValueCommand>(command.action), work, known);
    case WorkKind::WriteValue:
      // Whoever sees the value must find its writer on record.
      markWritten(known);
      order().finishWriteValue(work, judged(known), std::get<WriteValueCommand>(command.action).value);
      executor.execute(command, number);
      return;
    default: executor.execute(command, number); return order().finish(work, judged(known));
  }
}

}  // namespace wavetank::runtime
