// Each loop here is the one definition in ir/evaluate.h, which the compiler vectorises three times.
#include "engine/interp/lane_steps.h"

#include <emmintrin.h>

#include <cstring>

#include "engine/memory.h"
#include "ir/evaluate.h"
#include "ir/signature.h"

namespace wavetank::engine::interp {
namespace {

using ir::kWaveSize;
using ir::Op;
using ir::Type;

template <Type type>
using Element = std::conditional_t<type == Type::B64, uint64_t, uint32_t>;

template <Type type>
class Lanes {
 public:
  [[gnu::always_inline]] Lanes(const Context& context, Operand operand)
      : elements_(context.at<Element<type>>(operand)) {}
  [[gnu::always_inline]] Element<type> operator[](uint32_t lane) const { return elements_[lane]; }

 private:
  const Element<type>* elements_;
};

template <>
class Lanes<Type::Bool> {
 public:
  [[gnu::always_inline]] Lanes(const Context& context, Operand operand)
      : low_(context.word(operand)), high_(context.word(operand) >> 32U) {}
  [[gnu::always_inline]] uint32_t operator[](uint32_t lane) const {
    return (lane < 32 ? low_ : high_) >> lane % 32 & 1U;
  }

 private:
  uint32_t low_;
  uint32_t high_;
};

[[gnu::always_inline]] inline uint64_t packBits(const uint32_t* truths) {
  const auto* vectors = reinterpret_cast<const __m128i*>(truths);
  uint64_t bits = 0;
  for (size_t i = 0; i < kWaveSize / 16; i++, vectors += 4) {
    const __m128i bytes =
        _mm_packs_epi16(_mm_packs_epi32(vectors[0], vectors[1]), _mm_packs_epi32(vectors[2], vectors[3]));
    bits |= static_cast<uint64_t>(_mm_movemask_epi8(bytes)) << i * 16;
  }
  return bits;
}

template <Op op, Type sizing>
[[gnu::always_inline]] inline void laneWise(const Step& step, const Context& context) {
  using T = Element<sizing>;
  constexpr Type kResult = ir::resultType(op, sizing);
  const Lanes<ir::operandType(op, 0, sizing)> a(context, step.args[0]);
  const Lanes<ir::operandType(op, 1, sizing)> b(context, step.args[1]);
  const Lanes<ir::operandType(op, 2, sizing)> c(context, step.args[2]);
  constexpr int kCount = ir::signature(op).operands;
  alignas(64) Element<kResult> truths[kWaveSize];
  auto* result = kResult == Type::Bool ? truths : context.at<Element<kResult>>(step.result);
#pragma omp simd
  for (uint32_t lane = 0; lane < kWaveSize; lane++) {
    const Element<kResult> value =
        ir::evaluate<op, T>(a[lane], kCount > 1 ? b[lane] : 0, kCount > 2 ? c[lane] : 0);
    result[lane] = kResult == Type::Bool ? -value : value;
  }
  if constexpr (kResult == Type::Bool) context.word(step.result) = packBits(truths);
}

template <class T>
[[gnu::always_inline]] inline void broadcast(const Step& step, const Context& context) {
  std::fill_n(context.at<T>(step.result), kWaveSize, static_cast<T>(context.word(step.args[0])));
}

template <class T>
[[gnu::always_inline]] inline void copy(const Step& step, const Context& context) {
  T* to = context.at<T>(step.result);
  const T* from = context.at<T>(step.args[0]);
#pragma omp simd
  for (uint32_t lane = 0; lane < kWaveSize; lane++) to[lane] = from[lane];
}

[[gnu::always_inline]] inline void shuffle(const Step& step, const Context& context) {
  uint32_t source[kWaveSize];
  std::memcpy(source, context.at<uint32_t>(step.args[0]), sizeof source);
  const uint32_t* from = context.at<uint32_t>(step.args[1]);
  auto* result = context.at<uint32_t>(step.result);
  for (uint32_t lane = 0; lane < kWaveSize; lane++) result[lane] = source[from[lane] % kWaveSize];
}

// A word at one private address is a row, with the lanes side by side.
template <bool isStore>
[[gnu::always_inline]] inline void privateRow(const Step& step, const Context& context) {
  if (context.word(step.args[1]) == 0) return;
  const auto access = std::bit_cast<ir::Access>(step.imm);
  const uint32_t address = context.word(step.args[0]) + access.offset;
  auto* data = context.at<uint32_t>(step.args[2]);
  context.wave->pc = step.pc;
  if (address % 4 != 0) [[unlikely]] {
    uint64_t addresses[kWaveSize];
    std::fill_n(addresses, kWaveSize, context.word(step.args[0]));
    (isStore ? storeLanes : loadLanes)(context.wave, step.imm, context.word(step.args[1]), addresses, data,
                                       0);
    return;
  }
  const Lanes<Type::Bool> mask(context, step.args[1]);
  auto* row = reinterpret_cast<uint32_t*>(privateWord(*context.wave, address, sizeof(uint32_t)));
#pragma omp simd
  for (uint32_t lane = 0; lane < kWaveSize; lane++) {
    if constexpr (isStore)
      row[lane] ^= (row[lane] ^ data[lane]) & -mask[lane];
    else
      data[lane] = row[lane];
  }
}

struct Baseline {
  template <Handler body>
  static void run(const Step& step, const Context& context) {
    body(step, context);
  }
};
struct Avx2 {
  template <Handler body>
  [[gnu::target("avx2,fma,bmi2,lzcnt,popcnt")]] static void run(const Step& step, const Context& context) {
    body(step, context);
  }
};
struct Avx512 {
  template <Handler body>
  [[gnu::target("avx512f,avx512bw,avx512dq,avx512vl,avx512cd,fma,bmi2,lzcnt,popcnt")]] static void run(
      const Step& step, const Context& context) {
    body(step, context);
  }
};

template <class Target, Op op, Type sizing>
constexpr Handler laneWiseHandler() {
  if constexpr (ir::isLaneWise(op) && ir::operandType(op, ir::sizingOperand(op), sizing) == sizing) {
    return Target::template run<laneWise<op, sizing>>;
  }
  return nullptr;
}

template <class Target>
constexpr LaneSteps kSteps{
    .laneWise = {{
#define OP(name, operands, result, traits) \
  {laneWiseHandler<Target, Op::name, Type::B32>(), laneWiseHandler<Target, Op::name, Type::B64>()},
#include "ir/ops.def"
#undef OP
    }},
    .broadcast = {Target::template run<broadcast<uint32_t>>, Target::template run<broadcast<uint64_t>>},
    .copy = {Target::template run<copy<uint32_t>>, Target::template run<copy<uint64_t>>},
    .shuffle = Target::template run<shuffle>,
    .loadPrivateRow = Target::template run<privateRow<false>>,
    .storePrivateRow = Target::template run<privateRow<true>>,
};

}  // namespace

const LaneSteps& laneSteps(VectorExtension extension) {
  return extension == VectorExtension::Avx512 ? kSteps<Avx512>
         : extension == VectorExtension::None ? kSteps<Baseline>
                                              : kSteps<Avx2>;
}

}  // namespace wavetank::engine::interp
