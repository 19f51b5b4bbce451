#include "engine/interp/steps.h"

#include <atomic>
#include <cstring>
#include <numeric>

#include "engine/memory.h"
#include "ir/evaluate.h"

namespace wavetank::engine::interp::steps {
namespace {

using ir::kWaveSize;
using ir::Op;

constexpr size_t kRowBytes = sizeof(uint32_t) * kWaveSize;

void evaluate(const Step& step, const Context& context, uint64_t third) {
  const uint64_t value =
      std::bit_cast<ir::Evaluator>(step.imm)(context.word(step.args[0]), context.word(step.args[1]), third);
  const auto type = static_cast<ir::Type>(step.extra);
  context.word(step.result) = type == ir::Type::Bool ? -value : value & ir::allOnes(type);
}

template <Op op>
void mask(const Step& step, const Context& context) {
  const uint64_t a = context.word(step.args[0]);
  if constexpr (op == Op::Any) {
    context.word(step.result) = a != 0 ? UINT64_MAX : 0;
  } else if constexpr (op == Op::Select) {
    context.word(step.result) = (a & context.word(step.args[1])) | (~a & context.word(step.args[2]));
  } else {
    context.word(step.result) = ir::evaluate<op, uint64_t>(a, context.word(step.args[1]), 0);
  }
}

template <Op op>
void moveRegister(const Step& step, const Context& context) {
  ir::Registers& registers = *context.wave->registers;
  if constexpr (op == Op::ReadRegister) context.word(step.result) = registers.uniform[step.imm];
  if constexpr (op == Op::WriteRegister) registers.uniform[step.imm] = context.word(step.args[0]);
  if constexpr (op == Op::ReadLaneRegister)
    std::memcpy(context.at<void>(step.result), registers.varying[step.imm], kRowBytes);
  if constexpr (op == Op::WriteLaneRegister)
    std::memcpy(registers.varying[step.imm], context.at<void>(step.args[0]), kRowBytes);
}

void access(Services::Access service, const Step& step, const Context& context, uint64_t lanes) {
  context.wave->pc = step.pc;
  service(context.wave, step.imm, context.word(step.args[1]) & lanes, context.at<uint64_t>(step.args[0]),
          context.at<void>(step.args[2]), 0);
}

template <class Stored>
using Widened = std::conditional_t<sizeof(Stored) == 8, uint64_t, uint32_t>;

template <class Stored>
struct Parts {
  static Stored read(const std::byte* from) {
    Stored value{};
    std::memcpy(&value, from, sizeof value);
    return value;
  }
  static void takeUniform(const Step& step, const Context& context) {
    context.word(step.result) = read(context.at<std::byte>(step.args[0]) + step.imm);
  }
  static void take(const Step& step, const Context& context) {
    const std::byte* from = context.at<std::byte>(step.args[0]) + step.imm;
    auto* result = context.at<Widened<Stored>>(step.result);
    const size_t stride = step.extra;
    for (size_t lane = 0; lane < kWaveSize; lane++) result[lane] = read(from + lane * stride);
  }
  static void put(const Step& step, const Context& context) {
    std::byte* to = context.at<std::byte>(step.result) + step.imm;
    const auto* value = context.at<Widened<Stored>>(step.args[0]);
    const size_t stride = step.extra;
    for (size_t lane = 0; lane < kWaveSize; lane++)
      std::memcpy(to + lane * stride, &value[lane], sizeof(Stored));
  }
};

template <class Pick>
Handler bySize(uint32_t bytes, Pick pick) {
  return bytes == 1   ? pick(Parts<uint8_t>())
         : bytes == 2 ? pick(Parts<uint16_t>())
         : bytes == 4 ? pick(Parts<uint32_t>())
                      : pick(Parts<uint64_t>());
}

}  // namespace

void uniform(const Step& step, const Context& context) {
  evaluate(step, context, context.word(step.args[2]));
}

void uniformWithCarry(const Step& step, const Context& context) {
  evaluate(step, context, context.word(step.args[2]) & 1U);
}

Handler forMasks(Op op) {
  switch (op) {
    case Op::And: return mask<Op::And>;
    case Op::Or: return mask<Op::Or>;
    case Op::Xor: return mask<Op::Xor>;
    case Op::Not: return mask<Op::Not>;
    case Op::Select: return mask<Op::Select>;
    case Op::Any:
    case Op::AnyActive: return mask<Op::Any>;
    default: return copyWord;
  }
}

void copyWord(const Step& step, const Context& context) {
  context.word(step.result) = context.word(step.args[0]);
}

void input(const Step& step, const Context& context) {
  const auto which = static_cast<ir::Input>(step.imm);
  if (isLocalId(which)) {
    std::memcpy(context.at<void>(step.result), context.wave->localIds->byAxis[axisOf(which)], kRowBytes);
    return;
  }
  const InputPlace place = placeOf(which);
  const auto* from = (place.inWave ? reinterpret_cast<const std::byte*>(context.wave)
                                   : reinterpret_cast<const std::byte*>(context.wave->group)) +
                     place.offset;
  const bool wide = static_cast<ir::Type>(step.extra) == ir::Type::B64;
  context.word(step.result) = wide ? Parts<uint64_t>::read(from) : Parts<uint32_t>::read(from);
}

void laneId(const Step& step, const Context& context) {
  auto* result = context.at<uint32_t>(step.result);
  std::iota(result, result + kWaveSize, 0U);
}

Handler forRegisters(Op op) {
  switch (op) {
    case Op::ReadRegister: return moveRegister<Op::ReadRegister>;
    case Op::WriteRegister: return moveRegister<Op::WriteRegister>;
    case Op::ReadLaneRegister: return moveRegister<Op::ReadLaneRegister>;
    default: return moveRegister<Op::WriteLaneRegister>;
  }
}

void readLane(const Step& step, const Context& context) {
  context.word(step.result) = context.at<uint32_t>(step.args[0])[context.word(step.args[1]) % kWaveSize];
}

void writeLane(const Step& step, const Context& context) {
  auto* result = context.at<uint32_t>(step.result);
  if (step.result != step.args[0]) std::memcpy(result, context.at<void>(step.args[0]), kRowBytes);
  result[context.word(step.args[2]) % kWaveSize] = context.word(step.args[1]);
}

void permute(const Step& step, const Context& context) {
  uint32_t result[kWaveSize] = {};
  for (uint64_t senders = context.word(step.args[2]); senders != 0; senders &= senders - 1) {
    const int lane = std::countr_zero(senders);
    result[context.at<uint32_t>(step.args[1])[lane] % kWaveSize] = context.at<uint32_t>(step.args[0])[lane];
  }
  std::memcpy(context.at<void>(step.result), result, kRowBytes);
}

void load(const Step& step, const Context& context) { access(loadLanes, step, context, UINT64_MAX); }
void store(const Step& step, const Context& context) { access(storeLanes, step, context, UINT64_MAX); }
void atomic(const Step& step, const Context& context) { access(atomicLanes, step, context, UINT64_MAX); }
void loadOnce(const Step& step, const Context& context) { access(loadLanes, step, context, 1); }

Handler takeUniformPart(uint32_t bytes) {
  return bySize(bytes, [](auto parts) -> Handler { return decltype(parts)::takeUniform; });
}
Handler takePart(uint32_t bytes) {
  return bySize(bytes, [](auto parts) -> Handler { return decltype(parts)::take; });
}
Handler putPart(uint32_t bytes) {
  return bySize(bytes, [](auto parts) -> Handler { return decltype(parts)::put; });
}

void observe(const Step& step, const Context& context) {
  if (context.word(step.args[0]) == 0) return;
  auto* lanes = context.at<ir::Lanes>(step.args[2]);
  const auto* operands = context.at<ObservedOperand>(step.args[1]);
  for (uint32_t i = 0; i < step.extra; i++) {
    const ObservedOperand& operand = operands[i];
    lanes[i] = operand.isArray ? ir::Lanes{context.at<void>(operand.place), 0, 0, operand.bytes}
                               : ir::Lanes{nullptr, context.word(operand.place), 0, operand.bytes};
  }
  context.wave->pc = step.pc;
  context.word(step.result) =
      std::bit_cast<uint64_t>(engine::observe(context.wave, step.imm, lanes, step.extra));
}

void answer(const Step& step, const Context& context) {
  const auto* answers = std::bit_cast<const std::byte*>(context.word(step.args[0]));
  context.word(step.result) = 0;
  std::memcpy(context.at<void>(step.result), answers + step.imm, step.extra);
}

void fence(const Step& /*step*/, const Context& /*context*/) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
}
void clock(const Step& step, const Context& context) { context.word(step.result) = readClock(step.imm); }
void interrupt(const Step& /*step*/, const Context& context) { interruptHost(context.wave); }

}  // namespace wavetank::engine::interp::steps
