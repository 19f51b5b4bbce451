// The device's math library against the host's long double one. The library implements OpenCL's built-in
// functions, so the bounds are those of the OpenCL C specification.

#include <cmath>

#include "instructions/expressions.h"

#define AGAINST(ulps, device, host)                                                            \
  Expression {                                                                                 \
    Expectation{#device, typeOf<T>(),                                                          \
                [] __host__(u64 aBits, u64 bBits, u64) {                                       \
                  [[maybe_unused]] const Exact a = fromBits<T>(aBits), b = fromBits<T>(bBits); \
                  return roundTo(typeOf<T>(), host);                                           \
                },                                                                             \
                Tolerance{ulps}},                                                              \
        [] __device__(T a, [[maybe_unused]] T b, T) -> T { return device; }                    \
  }
#define UNARY(ulps, name) AGAINST(ulps, name(a), name##l(a))
#define BINARY(ulps, name) AGAINST(ulps, name(a, b), name##l(a, b))

namespace wavetank::test {

using Exact = long double;

// The library's own code for expm1, log1p and tgamma drops the sign of a zero result.
template <class T>
void addLibrary(const std::string& name) {
  // Below this the library's tgammaf misses its bound, even when its bitcode is compiled for the host.
  const auto gammaIsAccurate = [] __host__(double a, double) { return sizeof(T) == 8 || !(a < -10); };
  addExpressions<T>(name, UNARY(3, exp), UNARY(3, exp2), UNARY(3, expm1).within({3, 0, true}), UNARY(3, log),
                    UNARY(3, log2), UNARY(3, log10), UNARY(2, log1p).within({2, 0, true}), UNARY(2, cbrt),
                    BINARY(4, hypot));
  addExpressions<T>(name, UNARY(4, sin), UNARY(4, cos), UNARY(5, tan));
  addExpressions<T>(name, UNARY(4, asin), UNARY(4, acos), UNARY(5, atan), BINARY(6, atan2), BINARY(16, pow));
  addExpressions<T>(name, UNARY(4, sinh), UNARY(4, cosh), UNARY(5, tanh), UNARY(4, asinh), UNARY(4, acosh),
                    UNARY(5, atanh));
  addExpressions<T>(name, UNARY(16, erf), UNARY(16, erfc),
                    UNARY(16, tgamma).within({16, 0, true}).where(gammaIsAccurate));
}

void addDoubleExtensions() {
  using T = f64;
  addExpressions<T>("f64", AGAINST(2, rsqrt(a), 1 / sqrtl(a)), UNARY(3, exp10));
}

// The fast functions are single instructions behind a multiplication, which is accurate only near zero.
void addFloatExtensions() {
  using T = f32;
  const auto small = [] __host__(double a, double) { return std::fabs(a) < 3; };
  const auto normal = [] __host__(double a, double) { return a > 0x1p-120; };
  addExpressions<T>("f32", AGAINST(2, rsqrtf(a), 1 / sqrtl(a)), AGAINST(3, exp10f(a), exp10l(a)),
                    AGAINST(6, __expf(a), expl(a)).where(small), AGAINST(3, __logf(a), logl(a)).where(normal),
                    AGAINST(1, __sinf(a), sinl(a)).within({1, 0x1p-20}).where(small),
                    AGAINST(1, __cosf(a), cosl(a)).within({1, 0x1p-20}).where(small));
}

}  // namespace wavetank::test

int main(int argc, char** argv) {
  using namespace wavetank::test;
  addLibrary<f32>("f32");
  addLibrary<f64>("f64");
  addFloatExtensions();
  addDoubleExtensions();
  return runTests(argc, argv);
}
