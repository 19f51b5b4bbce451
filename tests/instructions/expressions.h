// Runs C++ expressions of a, b and c on the device, and compares them with the host's results.
#pragma once

#include <hip/hip_runtime.h>

#include "common/device.h"
#include "common/suite.h"
#include "common/values.h"

// The same code on both sides. T is the operands' type.
#define BOTH(...) both<T>(#__VA_ARGS__, [](T a, T b, T c) { return (void)a, (void)b, (void)c, __VA_ARGS__; })

namespace wavetank::test {

struct Expectation {
  std::string text;
  Type result;
  std::function<u64(u64 a, u64 b, u64 c)> reference;
  Tolerance tolerance = {};
  std::function<bool(double a, double b)> applies = {};  // for floating-point operands; empty for always
};

template <class Function>
struct Expression {
  Expectation expectation;
  Function function;

  Expression within(Tolerance tolerance) && {
    expectation.tolerance = tolerance;
    return *this;
  }

  Expression where(std::function<bool(double, double)> applies) && {
    expectation.applies = std::move(applies);
    return *this;
  }
};

template <class Function>
Expression(Expectation, Function) -> Expression<Function>;

template <class T, class Function>
Expression<Function> both(const char* text, Function function) {
  const auto reference = [=](u64 a, u64 b, u64 c) {
    return toBits(function(fromBits<T>(a), fromBits<T>(b), fromBits<T>(c)));
  };
  return {{text, typeOf<std::invoke_result_t<Function, T, T, T>>(), reference}, function};
}

// With a case for each group rather than each lane, the compiler chooses scalar instructions.
enum class Cases : u8 { ByLane, ByGroup };

// Recursive, since at -O0 one function with many calls is slow for the JIT to compile.
template <class T, class First, class... Rest>
__device__ u64 applyChosen(int chosen, T a, T b, T c, First first, Rest... rest) {
  if constexpr (sizeof...(Rest) > 0) {
    if (chosen > 0) return applyChosen(chosen - 1, a, b, c, rest...);
  }
  return toBits(first(a, b, c));
}

template <class T, Cases kCases, class... Functions>
__global__ void evaluate(const u64* __restrict__ operands, u64* __restrict__ results, int chosen,
                         Functions... functions) {
  const u32 i = kCases == Cases::ByGroup ? blockIdx.x : blockIdx.x * blockDim.x + threadIdx.x;
  const T a = fromBits<T>(operands[3 * i]);
  const T b = fromBits<T>(operands[3 * i + 1]);
  const T c = fromBits<T>(operands[3 * i + 2]);
  results[i] = applyChosen(chosen, a, b, c, functions...);
}

using Launcher = std::function<void(const u64* operands, u64* results, u32 count)>;

inline void checkExpression(Type type, const Expectation& expectation, const Launcher& launch) {
  constexpr u32 kCases = 3 * kEdgeCases;
  Random random(expectation.text);
  std::vector<u64> operands(3 * kCases);
  for (u32 i = 0; i < operands.size(); ++i) operands[i] = operandValue(type, i / 3, i % 3, random);
  const DeviceArray<u64> deviceOperands(operands);
  const DeviceArray<u64> deviceResults(kCases);
  launch(deviceOperands.data(), deviceResults.data(), kCases);
  const std::vector<u64> results = deviceResults.read();
  for (u32 i = 0; i < kCases; ++i) {
    const u64* in = &operands[3 * i];
    if (expectation.applies && !expectation.applies(toDouble(type, in[0]), toDouble(type, in[1]))) continue;
    const u64 expected = expectation.reference(in[0], in[1], in[2]);
    if (matches(expectation.result, results[i], expected, expectation.tolerance)) continue;
    fail("got " + describe(expectation.result, results[i]) + ", expected " +
         describe(expectation.result, expected) + " for a=" + describe(type, in[0]) +
         " b=" + describe(type, in[1]) + " c=" + describe(type, in[2]));
  }
}

// The expressions share a kernel, so that the JIT has few to compile.
template <class T, Cases kCases = Cases::ByLane, class... Functions>
void addExpressions(const std::string& prefix, const Expression<Functions>&... expressions) {
  const auto launch = [](int chosen, Functions... functions) -> Launcher {
    return [=] __host__(const u64* operands, u64* results, u32 count) {
      const u32 block = kCases == Cases::ByGroup ? 1 : 256;
      evaluate<T, kCases><<<count / block, block>>>(operands, results, chosen, functions...);
    };
  };
  int index = 0;
  for (const Expectation& expectation : {expressions.expectation...}) {
    addTest(prefix + ": " + expectation.text,
            [expectation, launcher = launch(index++, expressions.function...)] {
              checkExpression(typeOf<T>(), expectation, launcher);
            });
  }
}

}  // namespace wavetank::test
