#include "engine/routines.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "ir/optimize.h"
#include "ir/serialize.h"
#include "support/error.h"

namespace wavetank::engine {
namespace {

// Compiling starts once interpreting has taken about a quarter of the time that it will.
constexpr int64_t kHotSteps = 200'000;
constexpr int64_t kHotStepsEachNode = 2'000;

std::atomic<int> preparingCount = 0;

struct Preparing {
  Preparing() { preparingCount++; }
  Preparing(const Preparing&) = delete;
  Preparing& operator=(const Preparing&) = delete;
  ~Preparing() { preparingCount--; }
};

void warnOnce(const std::string& kernel, const std::string& failure) {
  static std::once_flag warned;
  std::call_once(warned, [&] {
    printMessage(
        fmt::format("warning: cannot compile {}: {}; the interpreter runs it instead", kernel, failure));
  });
}

}  // namespace

bool isPreparingCode() { return preparingCount != 0; }

GroupShape GroupShape::of(const Launch& launch) {
  // Groups at the far edge of the grid may be smaller, so take the powers of two that divide both sizes.
  std::array<uint32_t, 3> factor{};
  for (size_t axis = 0; axis < factor.size(); axis++) {
    factor[axis] =
        1U << std::countr_zero(launch.groupSize[axis] | launch.gridSize[axis] % launch.groupSize[axis]);
  }
  const bool flat = launch.groupSize[1] * launch.groupSize[2] == 1;
  return {.fullWaves = factor[0] * factor[1] * factor[2] >= ir::kWaveSize,
          .flat = flat,
          .rowLanes = flat ? ir::kWaveSize : std::min(factor[0], ir::kWaveSize)};
}

Routines::Routines(std::string name, std::unique_ptr<ir::Program> program, Mode mode, jit::Jit& jit)
    : name_(std::move(name)), program_(std::move(program)), mode_(mode), jit_(jit) {}

template <class Key, class Make>
Routine& Routines::findOrMake(std::map<Key, Slot>& slots, const Key& key, Make make) {
  std::unique_lock lock(mutex_);
  Slot& slot = slots[key];
  lock.unlock();
  const std::lock_guard making(slot.mutex);
  if (!slot.isMade) make(slot.routine);
  slot.isMade = true;
  return slot.routine;
}

Routine& Routines::entry(GroupShape shape) {
  return findOrMake(store_->entries, shape,
                    [&](Routine& routine) { prepare(routine, program_->entry(), shape); });
}

Routine& Routines::at(uint64_t address, const ir::Registers& registers) {
  const ir::FunctionKey key = program_->resolve(address, registers);
  std::atomic<Routine*>& recent = recent_[(key.address / 4 ^ key.address / 2048) % recent_.size()];
  Routine* found = recent.load(std::memory_order_acquire);
  if (found != nullptr && found->key == key) return *found;
  found = &findOrMake(store_->others, key, [&](Routine& routine) {
    routine.key = key;
    prepare(routine, program_->function(key), {});
  });
  recent.store(found, std::memory_order_release);
  return *found;
}

void Routines::prepare(Routine& routine, ir::Function function, GroupShape shape) {
  const Preparing preparing;
  ir::optimize(function, {.fullWaves = shape.fullWaves, .flatGroups = shape.flat},
               [&](ir::Rewriter& rewriter) { program_->instrument(rewriter); });
  for (const ir::Node& node : function.nodes) {
    if (node.op == ir::Op::WriteLaneRegister) routine.written.add(node.imm);
  }
  routine.traps = function.traps;
  routine.synchronizes = std::ranges::any_of(function.nodes, [](const ir::Node& node) {
    return node.op == ir::Op::Atomic ||
           (node.op == ir::Op::Load && (node.access().flags & ir::kCoherent) != 0);
  });
  routine.polls = std::ranges::any_of(function.nodes, [](const ir::Node& node) {
    return node.op == ir::Op::Yield && static_cast<ir::Pause>(node.imm) != ir::Pause::Turn;
  });
  const VectorExtension extension = vectorExtension();
  if (mode_ == Mode::Cpu && extension == VectorExtension::None) {
    throw Error("the cpu engine needs a processor with AVX2; use --engine interp");
  }
  if (mode_ != Mode::Interp && extension != VectorExtension::None) {
    std::string request =
        encode(jit::Request{extension, gainsByPrefetchingLoads(), shape.rowLanes, ir::serialize(function)});
    try {
      routine.compiled = mode_ == Mode::Cpu ? &jit_.compileNow(request) : jit_.find(request);
    } catch (const Error& error) {
      throw Error(fmt::format("the cpu engine cannot compile {}: {}", name_, error.what()));
    }
    if (routine.compiled != nullptr) return;
    routine.request = std::move(request);
    routine.stepsUntilHot = kHotSteps + kHotStepsEachNode * std::ssize(function.nodes);
  }
  routine.bytecode = interp::translate(function);
}

void Routines::charge(Routine& routine, uint64_t steps) {
  if (routine.stepsUntilHot.load(std::memory_order_relaxed) <= 0) return;
  const int64_t before = routine.stepsUntilHot.fetch_sub(static_cast<int64_t>(steps));
  if (before <= 0 || before > static_cast<int64_t>(steps)) return;
  jit_.compileLater(
      std::move(routine.request),
      [&routine, keep = store_, name = name_](const jit::CompiledCode* code, const std::string& failure) {
        routine.compiled = code;
        if (code == nullptr) warnOnce(name, failure);
      });
}

}  // namespace wavetank::engine
