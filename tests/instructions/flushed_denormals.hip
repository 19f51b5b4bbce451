// Built with -fgpu-flush-denormals-to-zero: floats are flushed on the way in and out, and doubles are not.

#include <cmath>

#include "instructions/expressions.h"

namespace wavetank::test {

template <class Function>
Expression<Function> flushing(Expression<Function> expression) {
  Expectation& expectation = expression.expectation;
  expectation.reference = [exact = expectation.reference, result = expectation.result] __host__(u64 a, u64 b,
                                                                                                u64 c) {
    const u64 bits =
        exact(flushDenormal(Type::F32, a), flushDenormal(Type::F32, b), flushDenormal(Type::F32, c));
    return result == Type::F32 ? flushDenormal(result, bits) : bits;
  };
  return expression;
}

// Whether such a result is flushed depends on whether it is rounded first, which our sources do not say.
bool roundsToLeastNormal(double exact) {
  return std::fabs(exact) < 0x1p-126 && std::fabs(static_cast<f32>(exact)) == 0x1p-126F;
}

void addFloats() {
  using T = f32;
  const auto product = [] __host__(double a, double b) { return !roundsToLeastNormal(a * b); };
  const auto quotient = [] __host__(double a, double b) { return !roundsToLeastNormal(a / b); };
  addExpressions<T>("f32", flushing(BOTH(a + b)), flushing(BOTH(a - b)), flushing(BOTH(a * b)).where(product),
                    flushing(BOTH(std::fma(a, b, c))).where(product), flushing(BOTH(a / b)).where(quotient),
                    flushing(BOTH(std::sqrt(a))).within({1}), flushing(BOTH(a < b)), flushing(BOTH(a == b)),
                    flushing(BOTH(f64(a))), flushing(BOTH(std::floor(a))), flushing(BOTH(std::ceil(a))),
                    BOTH(-a), BOTH(std::fabs(a)));
}

template <class T>
void addUnaffected(const std::string& name) {
  addExpressions<T>(name, BOTH(T(a + b)), BOTH(T(a * b)), BOTH(a < b));
}

// The compiler's integer division goes through floats, and through v_mad_f32 only in this mode.
template <class T>
void addDivisions(const std::string& name) {
  addExpressions<T>(name, BOTH(T(b > 0 ? a / b : 0)), BOTH(T(b > 0 ? a % b : 0)));
}

}  // namespace wavetank::test

int main(int argc, char** argv) {
  using namespace wavetank::test;
  addFloats();
  addUnaffected<f16>("f16");
  addUnaffected<f64>("f64");
  addDivisions<i16>("i16");
  addDivisions<u32>("u32");
  addDivisions<i64>("i64");
  return runTests(argc, argv);
}
