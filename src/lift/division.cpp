// The helpers around a division by Newton's method. v_div_scale moves the operands away from the ends of
// the range, v_div_fmas takes the last step and undoes that, and v_div_fixup deals with special values.
// When all three work on one division, its result is the IEEE quotient, and is lifted as that.

#include <cmath>
#include <limits>

#include "lift/alu.h"
#include "lift/float_math.h"

namespace wavetank::lift {
namespace {

using Step = Wave::DivisionStep;

int scalingPower(Expr x) { return x.isWide() ? 128 : 64; }
Expr notANumber(Expr like) { return like.withNumber(std::numeric_limits<double>::quiet_NaN()); }
Expr smallestNormal(Expr like) { return twoToThe(1 - FloatFormat(like).bias(), like); }

// v_div_fixup takes only the size of the quotient from the other steps.
Expr withoutSign(Expr x) {
  while (x.graph->is(x.value, Op::FNeg) || x.graph->is(x.value, Op::FAbs)) x.value = x.graph->arg(x.value, 0);
  return x;
}

Step stepOf(Alu& x) { return {withoutSign(x.rawSource(2)), withoutSign(x.rawSource(1))}; }

// Under a mode that is not yet known, flushing is a select between a value and its flushed self.
ir::Value withoutSignOrFlush(const ir::Graph& graph, ir::Value value) {
  if (graph.is(value, Op::FNeg) || graph.is(value, Op::FlushDenormal)) return graph.arg(value, 0);
  if (!graph.is(value, Op::Select)) return value;
  for (const size_t side : {1, 2}) {
    const ir::Value kept = graph.arg(value, side);
    const ir::Value other = graph.arg(value, 3 - side);
    if (graph.is(other, Op::FlushDenormal) && graph.arg(other, 0) == kept) return kept;
  }
  return value;
}

// The nearest step that `value` was computed from, looking through that many multiply-adds.
const Step* findStep(Wave& wave, ir::Value value, int depth) {
  if (const auto found = wave.divisionSteps.find(value); found != wave.divisionSteps.end())
    return &found->second;
  const ir::Value plain = withoutSignOrFlush(wave.builder(), value);
  if (plain != value) return findStep(wave, plain, depth);
  const ir::Node& node = wave.builder()[value];
  if (depth == 0 || node.op != Op::Fma) return nullptr;
  for (const ir::Value operand : node.args) {
    if (const Step* step = findStep(wave, operand, depth - 1)) return step;
  }
  return nullptr;
}

// Scales `a`, which is the denominator `b` or the numerator `c`. The flag says that the quotient changes.
Expr scale(Alu& x) {
  const FloatFormat format(x.a);
  const Expr up = fmul(x.a, twoToThe(scalingPower(x.a), x.a));
  const Expr down = fmul(x.a, twoToThe(-scalingPower(x.a), x.a));
  const Expr isDenominator = equal(x.a, x.b);

  const Expr quotientIsHuge = ~lessSigned(exponentField(x.c) - exponentField(x.b), x.a.isWide() ? 768 : 96);
  const Expr quotientIsTiny = fless(fabs(apply(Op::FDiv, x.c, x.b)), smallestNormal(x.a));
  const Expr denominatorIsHuge = fless(twoToThe(format.bias() - 1, x.a), fabs(x.b));
  const Expr eitherIsTiny =
      equal(exponentField(x.b), 0) | lessSigned(exponentField(x.c), x.a.isWide() ? 54 : 24);

  const Expr both = select(denominatorIsHuge, down, select(eitherIsTiny, up, x.a));
  const Expr enlarged =
      select(denominatorIsHuge, select(isDenominator, down, x.a), select(isDenominator, x.a, up));
  const Expr scaled =
      select(quotientIsHuge, select(isDenominator, up, x.a), select(quotientIsTiny, enlarged, both));
  const Expr hasZero = isZero(x.b) | isZero(x.c);
  x.flag = (quotientIsHuge | quotientIsTiny) & ~hasZero;

  const Expr result = select(hasZero, notANumber(x.a), scaled);
  x.wave.divisionSteps[result.value] = stepOf(x);
  return result;
}

// (a * b + c) / 2^power, rounded once. Scaling the rounded sum goes wrong only if that lies exactly between
// two denormals; then the sum's own error says which way to go.
Expr fmaScaledDown(Expr a, Expr b, Expr c, int power) {
  const FloatFormat format(a);
  const Expr sum = fma(a, b, c);
  const Expr error = fma(a, b, fsub(c, sum));
  const Expr scaled = fmul(sum, twoToThe(-power, a));
  const Expr lost = fsub(sum, fmul(scaled, twoToThe(power, a)));
  const Expr isTie = fequal(fabs(lost), twoToThe(power - format.bias() - format.fractionBits, a));
  const Expr wentWrongWay = isTie & ~isZero(error) & ~isNegative(error ^ lost);
  return select(wentWrongWay, fadd(scaled, withSignOf(a.withBits(1), lost)), scaled);
}

// `c` is the quotient so far, so its size tells which way it was scaled.
Expr fmaAndUnscale(Alu& x) {
  const int power = scalingPower(x.a);
  const Expr sum = fma(x.a, x.b, x.c);
  const Expr unscaled = select(fless(fabs(x.c), x.c.withNumber(1)), fmaScaledDown(x.a, x.b, x.c, power),
                               fmul(sum, twoToThe(power, sum)));
  const Expr result = select(x.wave.readMask({isa::kVcc, isa::OperandType::Mask}), unscaled, sum);
  if (const Step* step = findStep(x.wave, x.a.value, 1)) {
    x.wave.divisionSteps[result.value] = {step->numerator, step->denominator, true};
  }
  return result;
}

bool endsDivision(Alu& x) {
  const Step own = stepOf(x);
  const Step* step = findStep(x.wave, x.a.value, 0);
  return step != nullptr && step->isQuotient && step->numerator.isSameAs(own.numerator) &&
         step->denominator.isSameAs(own.denominator);
}

// Corrects the quotient `a` of the numerator `c` and the denominator `b`.
Expr fixUp(Alu& x) {
  if (endsDivision(x)) return apply(Op::FDiv, x.c, x.b);
  const FloatFormat format(x.a);
  const Expr isInvalid =
      apply(Op::FUnordered, x.b, x.c) | (isZero(x.b) & isZero(x.c)) | (isInfinite(x.b) & isInfinite(x.c));
  const Expr underflows =
      lessSigned(exponentField(x.c) - exponentField(x.b), -format.bias() - format.fractionBits);
  const Expr overflows = equal(exponentField(x.a), format.specialExponent());
  Expr size = select(overflows, infinity(x.a), fabs(x.a));
  size = select(isInfinite(x.b) | isZero(x.c) | underflows, 0, size);
  size = select(isZero(x.b) | isInfinite(x.c), infinity(x.a), size);
  return select(isInvalid, notANumber(x.a), withSignOf(size, x.b ^ x.c));
}

}  // namespace

void addDivision(SemanticsTable& table) {
  addAlu(table, "v_div_scale_f32 v_div_scale_f64", scale);
  // Compilers turn flushing back on before this step, though the remainder may be denormal.
  addAlu(table, "v_div_fmas_f32 v_div_fmas_f64", fmaAndUnscale, kKeepsDenormalInputs);
  addAlu(table, "v_div_fixup_f16 v_div_fixup_legacy_f16 v_div_fixup_f32 v_div_fixup_f64", fixUp);
}

}  // namespace wavetank::lift
