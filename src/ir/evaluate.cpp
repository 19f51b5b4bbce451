#include "ir/evaluate.h"

namespace wavetank::ir {
namespace {

template <Op op, class T>
constexpr Evaluator evaluator() {
  if constexpr (isLaneWise(op)) {
    return [](uint64_t a, uint64_t b, uint64_t c) { return evaluate<op, T>(T(a), T(b), T(c)); };
  }
  return nullptr;
}

}  // namespace

Evaluator evaluatorFor(Op op, bool wide) {
  static constexpr Evaluator kEvaluators[][2] = {
#define OP(name, operands, result, traits) {evaluator<Op::name, uint32_t>(), evaluator<Op::name, uint64_t>()},
#include "ir/ops.def"
#undef OP
  };
  return kEvaluators[static_cast<size_t>(op)][wide ? 1 : 0];
}

}  // namespace wavetank::ir
