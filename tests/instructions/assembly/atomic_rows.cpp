// Atomic instructions.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "instructions/assembly/addressing.h"

namespace wavetank::test {
namespace {

// The new value, from the old one and the instruction's data operands in the order in which they are written.
using Update = std::function<u64(u64 old, u64 a, u64 b)>;

struct Atomic {
  std::string name;       // after "atomic_", or empty
  std::string localName;  // after "ds_", with "%" where "_rtn" goes, or empty
  Type type;
  Update update;
  bool commutes = true;  // so lanes may share an address, in whatever order they go
  int operands = 1;
  bool packed = false;
};

std::vector<Atomic> integerAtomics(Type type) {
  const int width = widthOf(type);
  const auto name = [=](const std::string& stem) { return width == 64 ? stem + "_x2" : stem; };
  const auto local = [=](const char* stem) { return stem + std::to_string(width); };
  const auto less = [=](u64 a, u64 b) { return signExtend(a, width) < signExtend(b, width); };
  return {
      {name("add"), local("add%_u"), type, [](u64 m, u64 a, u64) { return m + a; }},
      {name("sub"), local("sub%_u"), type, [](u64 m, u64 a, u64) { return m - a; }},
      {name("and"), local("and%_b"), type, [](u64 m, u64 a, u64) { return m & a; }},
      {name("or"), local("or%_b"), type, [](u64 m, u64 a, u64) { return m | a; }},
      {name("xor"), local("xor%_b"), type, [](u64 m, u64 a, u64) { return m ^ a; }},
      {name("umin"), local("min%_u"), type, [](u64 m, u64 a, u64) { return std::min(m, a); }},
      {name("umax"), local("max%_u"), type, [](u64 m, u64 a, u64) { return std::max(m, a); }},
      {name("smin"), local("min%_i"), type, [=](u64 m, u64 a, u64) { return std::min(m, a, less); }},
      {name("smax"), local("max%_i"), type, [=](u64 m, u64 a, u64) { return std::max(m, a, less); }},
      {name("inc"), local("inc%_u"), type, [](u64 m, u64 a, u64) { return m >= a ? 0 : m + 1; }, false},
      {name("dec"), local("dec%_u"), type, [](u64 m, u64 a, u64) { return m == 0 || m > a ? a : m - 1; },
       false},
      {name("swap"), local("wrxchg_rtn_b"), type, [](u64, u64 a, u64) { return a; }, false},
      {name("cmpswap"), "", type, [](u64 m, u64 a, u64 b) { return m == b ? a : m; }, false, 2},
      {"", local("cmpst%_b"), type, [](u64 m, u64 a, u64 b) { return m == a ? b : m; }, false, 2},
      {"", local("mskor%_b"), type, [](u64 m, u64 a, u64 b) { return (m & ~a) | b; }, false, 2},
      {"", local("rsub%_u"), type, [](u64 m, u64 a, u64) { return a - m; }, false},
  };
}

std::vector<Atomic> floatAtomics(Type type) {
  const std::string suffix = type == Type::F64 ? "_f64" : "_f32";
  const auto onlyDouble = [=](const char* stem) { return type == Type::F64 ? stem + suffix : ""; };
  const auto value = [=](u64 bits) { return toDouble(type, bits); };
  return {
      {"add" + suffix, "add%" + suffix, type,
       [=](u64 m, u64 a, u64) { return roundTo(type, value(m) + value(a)); }},
      {onlyDouble("min"), "min%" + suffix, type,
       [=](u64 m, u64 a, u64) { return value(a) < value(m) ? a : m; }},
      {onlyDouble("max"), "max%" + suffix, type,
       [=](u64 m, u64 a, u64) { return value(a) > value(m) ? a : m; }},
      {"", "cmpst%" + suffix, type, [=](u64 m, u64 a, u64 b) { return value(m) == value(a) ? b : m; }, false,
       2},
  };
}

Atomic packedHalfAddition() {
  const auto add = [](u64 m, u64 a) {
    return roundTo(Type::F16, toDouble(Type::F16, m) + toDouble(Type::F16, a));
  };
  return {
      "pk_add_f16", "", Type::F32, [=](u64 m, u64 a, u64) { return add(m, a) | add(m >> 16, a >> 16) << 16; },
      false,        1,  true};
}

// The operands' bits are those of small halves, which are bfloat16s of very different sizes.
Atomic packedBfloatAddition() {
  const auto add = [](u64 m, u64 a) -> u64 {
    int exponent = 0;
    const double fraction = std::frexp(double{fromBits<f32>(m << 16)} + fromBits<f32>(a << 16), &exponent);
    return toBits<f32>(std::ldexp(std::nearbyint(fraction * 256), exponent - 8)) >> 16;
  };
  Atomic atomic = packedHalfAddition();
  atomic.name = "pk_add_bf16";
  atomic.update = [=](u64 m, u64 a, u64) { return add(m, a) | add(m >> 16, a >> 16) << 16; };
  return atomic;
}

// Floats are small, so that their sums are exact in any order.
u64 sampleOperand(const Atomic& atomic, Random& random) {
  const auto small = [&](Type type) { return roundTo(type, random.below(512) - 255.5); };
  if (!atomic.packed) return isFloat(atomic.type) ? small(atomic.type) : sampleValue(atomic.type, random);
  const u64 low = small(Type::F16);
  return low | small(Type::F16) << 16;
}

// The data is in v8 and up. A buffer atomic returns there too.
Row atomicRow(const Addressing& addressing, const Atomic& atomic, const std::string& name, bool returns) {
  const int width = widthOf(atomic.type);
  const bool isLocal = addressing.prefix == "ds_";
  const int second = isLocal ? 12 : 8 + width / 32;
  const int result = addressing.prefix == "buffer_" ? 8 : 0;
  std::string data = registerName('v', 8, isLocal ? width : width * atomic.operands);
  if (isLocal && atomic.operands == 2) data += ", " + registerName('v', second, width);

  Row row{addressing.text(name, returns ? registerName('v', 0, width) : "", data,
                          returns && !isLocal ? " glc" : "")};
  row.usesMemory = true;
  row.waves = 40;
  row.prepare = [=](Case c) {
    chooseAddresses(c, addressing, width / 8, width / 8,
                    atomic.commutes && !returns ? Sharing::Often : Sharing::Never);
    forActiveLanes(c.wave, [&](int lane) {
      const u64 old = sampleOperand(atomic, c.random);
      if (u8* bytes = addressing.locate(c.wave, c.memory, lane)) std::memcpy(bytes, &old, width / 8);
      for (const int number : {8, second}) {
        writeVector(c.wave, number, lane, width, c.random.oneIn(3) ? old : sampleOperand(atomic, c.random));
      }
    });
  };
  row.reference = [=](const Wave& in, Outcome out) {
    forActiveLanes(in, [&](int lane) {
      u64 old = 0;
      if (u8* bytes = addressing.locate(in, out.memory, lane)) {
        std::memcpy(&old, bytes, width / 8);
        const u64 updated =
            atomic.update(old, readVector(in, 8, lane, width), readVector(in, second, lane, width));
        std::memcpy(bytes, &updated, width / 8);
      }
      if (returns) writeVector(out.wave, result, lane, width, old);
    });
  };
  return row;
}

void addLocalRows(Rows& rows, const Atomic& atomic) {
  const size_t mark = atomic.localName.find('%');
  const auto spelled = [&](const char* text) { return std::string(atomic.localName).replace(mark, 1, text); };
  const bool hasBoth = mark != std::string::npos;
  rows.push_back(atomicRow(localAddressing(), atomic, hasBoth ? spelled("_rtn") : atomic.localName, true));
  if (hasBoth) rows.push_back(atomicRow(localAddressing(), atomic, spelled(""), false));
}

void addGlobalRows(Rows& rows, const Atomic& atomic) {
  const std::string name = "atomic_" + atomic.name;
  const bool returns = Random(name).oneIn(2);
  rows.push_back(atomicRow(globalAddressings()[0], atomic, name, true));
  rows.push_back(atomicRow(globalAddressings()[1], atomic, name, false));
  rows.push_back(atomicRow(bufferAddressings()[1], atomic, name, !returns));
  if (atomic.type == Type::F32) return;
  const u32 windows = isFloat(atomic.type) ? 1 << kGlobal : 1 << kGlobal | 1 << kLocal;
  rows.push_back(atomicRow(flatAddressings(windows)[0], atomic, name, returns));
}

}  // namespace

void addAtomicRows(Rows& rows) {
  for (const auto& family : {integerAtomics(Type::I32),
                             integerAtomics(Type::I64),
                             floatAtomics(Type::F32),
                             floatAtomics(Type::F64),
                             {packedHalfAddition()}}) {
    for (const Atomic& atomic : family) {
      if (!atomic.name.empty()) addGlobalRows(rows, atomic);
      if (!atomic.localName.empty()) addLocalRows(rows, atomic);
    }
  }
}

void addGfx942AtomicRows(Rows& rows) {
  for (Atomic atomic : {packedHalfAddition(), packedBfloatAddition()}) {
    atomic.localName = std::string(atomic.name).insert(atomic.name.rfind('_'), "%");
    addLocalRows(rows, atomic);
    rows.push_back(atomicRow(globalAddressings()[0], atomic, "atomic_" + atomic.name, false));
  }
  rows.push_back(atomicRow(flatAddressings(1 << kGlobal | 1 << kLocal)[0], floatAtomics(Type::F32)[0],
                           "atomic_add_f32", false));
}

}  // namespace wavetank::test
