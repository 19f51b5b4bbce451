// Where a wave is in its launch. A group at the grid's edge may be smaller than the others, and then packs
// its work-items into waves by its own size.
#include <fmt/format.h>

#include "ptx/launch_block.h"
#include "ptx/values.h"
#include "support/error.h"

namespace wavetank::ptx {
namespace {

using ir::Input;
using ir::Type;

class Geometry {
 public:
  explicit Geometry(Kernel& kernel) : kernel_(kernel), w_(kernel.writer()), shape_(kernel.options().shape) {}

  Operand groupId(size_t axis) {
    const Operand block = w_.b32("mov.u32", {fmt::format("%ctaid.{}", "xyz"[axis])});
    return w_.b32("add.s32", {block, element(offsetof(LaunchBlock, firstGroup), axis)});
  }

  Operand wave() { return w_.b32("shr.u32", {w_.b32("mov.u32", {"%tid.x"}), "5"}); }
  Operand firstItem() { return w_.b32("shl.b32", {wave(), "6"}); }

  Operand items() {
    Operand count = size(0);
    for (size_t axis = 1; axis < 3 && !shape_.flatGroups; axis++)
      count = w_.b32("mul.lo.s32", {count, size(axis)});
    return count;
  }

  Operand waveCount() { return w_.b32("shr.u32", {w_.b32("add.s32", {items(), "63"}), "6"}); }

  // A shift by 64 or more gives 0.
  Operand liveLanes() {
    const Operand left = w_.b32("sub.s32", {items(), firstItem()});
    return w_.b64("not.b64", {w_.b64("shl.b64", {number(UINT64_MAX), left})});
  }

  Operand localId(size_t axis, const Operand& lane) {
    Operand rest = w_.b32("add.s32", {firstItem(), lane});
    for (size_t i = 0; i < axis; i++) rest = quotient(rest, i);
    // Lanes past the last work-item must keep within the shape too.
    if (axis == 2) return w_.b32("min.u32", {rest, number(shape_.maxSize[2] - 1)});
    const Operand rows = quotient(rest, axis);
    return w_.b32("sub.s32", {rest, w_.b32("mul.lo.s32", {rows, size(axis)})});
  }

 private:
  Operand element(size_t array, size_t axis) { return kernel_.field(Type::B32, array + 4 * axis); }

  Operand size(size_t axis) {
    Operand whole = element(offsetof(LaunchBlock, groupSize), axis);
    if (shape_.wholeGroups) return whole;
    const Operand before = w_.b32("mul.lo.s32", {groupId(axis), whole});
    return w_.b32("min.u32",
                  {whole, w_.b32("sub.s32", {element(offsetof(LaunchBlock, gridSize), axis), before})});
  }

  Operand quotient(const Operand& id, size_t axis) {
    if (!shape_.wholeGroups) return w_.b32("div.u32", {id, size(axis)});
    const Operand scaled = w_.b32("mul.lo.s32", {id, element(offsetof(LaunchBlock, reciprocal), axis)});
    return w_.b32("shr.u32", {scaled, number(kReciprocalBits)});
  }

  Kernel& kernel_;
  Writer& w_;
  const Shape& shape_;
};

Operand inputValue(Values& values, Input input, uint32_t half) {
  Kernel& kernel = values.kernel;
  Geometry geometry(kernel);
  const auto axisFrom = [input](Input first) {
    return static_cast<size_t>(input) - static_cast<size_t>(first);
  };
  switch (input) {
    case Input::GroupIdX:
    case Input::GroupIdY:
    case Input::GroupIdZ: return geometry.groupId(axisFrom(Input::GroupIdX));
    case Input::WaveInGroup: return geometry.wave();
    case Input::WavesInGroup: return geometry.waveCount();
    case Input::LocalIdX:
    case Input::LocalIdY:
    case Input::LocalIdZ: return geometry.localId(axisFrom(Input::LocalIdX), values.laneId(half));
    case Input::LiveLanes: return geometry.liveLanes();
    case Input::Arguments:
      return values.writer.b64("add.s64", {kernel.parameterAddress(), number(sizeof(LaunchBlock))});
    case Input::DispatchPacket: return kernel.parameterAddress();
    case Input::Queue: return kernel.field(Type::B64, offsetof(LaunchBlock, queue));
    case Input::DispatchId: return kernel.field(Type::B64, offsetof(LaunchBlock, dispatchId));
    case Input::ImageBase: return kernel.field(Type::B64, offsetof(LaunchBlock, imageBase));
  }
  internalError("an unknown input");
}

}  // namespace

void writeInput(Values& values, ir::Value value, uint32_t half) {
  const ir::Node& node = values.function[value];
  const Operand source = inputValue(values, static_cast<Input>(node.imm), half);
  values.writer.move(node.type, values.home(value, half), source);
}

void writeExitOfEmptyWaves(Kernel& kernel) {
  if (kernel.options().shape.wholeGroups) return;
  Geometry geometry(kernel);
  const Operand first = geometry.firstItem();
  kernel.writer().opIf(kernel.writer().test("setp.ge.u32", {first, geometry.items()}), "ret");
}

}  // namespace wavetank::ptx
