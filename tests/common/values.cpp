#include "common/values.h"

#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <vector>

namespace wavetank::test {
namespace {

int fractionWidth(Type type) { return type == Type::F16 ? 10 : type == Type::F32 ? 23 : 52; }
u64 signBit(Type type) { return u64{1} << (widthOf(type) - 1); }
u64 infinity(Type type) { return (signBit(type) - 1) & ~lowBits(fractionWidth(type)); }
u64 magnitude(Type type, u64 bits) { return bits & (signBit(type) - 1); }
bool isNan(Type type, u64 bits) { return magnitude(type, bits) > infinity(type); }
u64 quietBit(Type type) { return u64{1} << (fractionWidth(type) - 1); }

std::vector<u64> integerEdges(Type type) {
  std::vector<u64> edges = {0,  1,  2,  3,  7,  8,  15,   16,   23,   24,    31,
                            32, 33, 63, 64, 65, 10, 0x7f, 0x80, 0xff, 0x100, 0x5555555555555555};
  for (const int width : {16, 24, 32, 64}) {
    if (width > widthOf(type)) break;
    edges.insert(edges.end(), {lowBits(width - 1), lowBits(width - 1) + 1, lowBits(width)});
  }
  edges.insert(edges.end(), {signBit(type) + 1, ~u64{1}, ~u64{31}, ~u64{127}, u64{1} << (widthOf(type) / 2),
                             ~lowBits(widthOf(type) / 2), 0x0020000000000001, 0x8000008001000001});
  for (u64& edge : edges) edge &= lowBits(widthOf(type));
  return edges;
}

std::vector<u64> floatEdges(Type type) {
  const u64 leastNormal = u64{1} << fractionWidth(type);
  const u64 one = roundTo(type, 1);
  std::vector<u64> edges = {0,       1,   leastNormal - 1,    leastNormal,
                            one - 1, one, infinity(type) - 1, infinity(type)};
  const double whole = std::ldexp(1, fractionWidth(type));
  for (const double value : {0.5, 1.5, 2.5, whole - 0.5, type == Type::F16 ? 32768.0 : 0x1p31}) {
    edges.push_back(roundTo(type, value));
  }
  for (size_t i = 0, count = edges.size(); i < count; ++i) edges.push_back(edges[i] | signBit(type));
  edges.insert(edges.end(), {infinity(type) | quietBit(type), lowBits(widthOf(type)), one + 1,
                             leastNormal / 2, roundTo(type, 0.5) - 1, infinity(type) - leastNormal});
  for (const double value : {2.0, 3.0, 0.1, 255.0, 256.0, 65520.0, 0x1p32, 0x1p63, 0x1p-25, whole + 1}) {
    edges.push_back(roundTo(type, value));
  }
  return edges;
}

const std::vector<u64>& edgesOf(Type type) {
  static const std::vector<u64> kEdges[] = {{0, 1},
                                            integerEdges(Type::I8),
                                            integerEdges(Type::I16),
                                            integerEdges(Type::I32),
                                            integerEdges(Type::I64),
                                            floatEdges(Type::F16),
                                            floatEdges(Type::F32),
                                            floatEdges(Type::F64)};
  return kEdges[static_cast<int>(type)];
}

u64 randomFloat(Type type, Random& random) {
  const u64 bits = random.next() & lowBits(widthOf(type));
  const double unit = static_cast<double>(static_cast<i64>(random.next())) * 0x1p-63;
  switch (random.below(8)) {
    case 0: return bits & (signBit(type) | lowBits(fractionWidth(type) + 2));
    case 1: return roundTo(type, std::round(unit * 600) / 4);
    case 2: return roundTo(type, unit);
    case 3:
    case 4: return roundTo(type, unit * 12);
    case 5: return roundTo(type, std::ldexp(unit, static_cast<int>(random.below(widthOf(type))) - 8));
    default: return isNan(type, bits) ? bits | quietBit(type) : bits;
  }
}

u64 randomInteger(Type type, Random& random) {
  const u64 bits = random.next() & lowBits(widthOf(type));
  const u64 shorter = bits >> random.below(widthOf(type));
  switch (random.below(4)) {
    case 0: return shorter;
    case 1: return shorter ^ lowBits(widthOf(type));
    default: return bits;
  }
}

}  // namespace

double toDouble(Type type, u64 bits) {
  if (type == Type::F16) return fromBits<f16>(bits);
  return type == Type::F32 ? fromBits<f32>(bits) : fromBits<f64>(bits);
}

u64 roundTo(Type type, long double value) {
  if (type == Type::F16) return toBits(static_cast<f16>(value));
  return type == Type::F32 ? toBits(static_cast<f32>(value)) : toBits(static_cast<f64>(value));
}

bool isDenormal(Type type, u64 bits) { return (bits & infinity(type)) == 0 && magnitude(type, bits) != 0; }

u64 flushDenormal(Type type, u64 bits) { return isDenormal(type, bits) ? bits & signBit(type) : bits; }

u64 sampleValue(Type type, Random& random) {
  if (random.oneIn(4)) return random.pick(edgesOf(type));
  return isFloat(type) ? randomFloat(type, random) : randomInteger(type, random);
}

u64 operandValue(Type type, u32 caseIndex, int operand, Random& random) {
  constexpr u32 kMostEdges = 45;
  static_assert(kMostEdges * kMostEdges <= kEdgeCases);
  const u32 edge = operand == 0 ? caseIndex % kMostEdges : caseIndex / kMostEdges;
  const std::vector<u64>& edges = edgesOf(type);
  return caseIndex < kEdgeCases && operand < 2 && edge < edges.size() ? edges[edge]
                                                                      : sampleValue(type, random);
}

bool matches(Type type, u64 got, u64 expected, Tolerance tolerance) {
  if (got == expected) return true;
  if (!isFloat(type) || (got | expected) > lowBits(widthOf(type))) return false;
  if (isNan(type, got) || isNan(type, expected)) return isNan(type, got) && isNan(type, expected);
  const u64 a = magnitude(type, got);
  const u64 b = magnitude(type, expected);
  if (a == 0 && b == 0) return tolerance.eitherZero || tolerance.absolute > 0;
  const u64 distance = (got ^ expected) & signBit(type) ? a + b : a > b ? a - b : b - a;
  return distance <= tolerance.ulps ||
         std::fabs(toDouble(type, got) - toDouble(type, expected)) < tolerance.absolute;
}

std::string hex(u64 bits) {
  char text[24];
  std::snprintf(text, sizeof text, "0x%" PRIx64, bits);
  return text;
}

std::string describe(Type type, u64 bits) {
  if (!isFloat(type)) return hex(bits);
  char text[40];
  std::snprintf(text, sizeof text, " (%.*g)", type == Type::F64 ? 17 : 9, toDouble(type, bits));
  return hex(bits) + text;
}

}  // namespace wavetank::test
