// DS instructions: accesses to the group's local data share.

#include "lift/access.h"
#include "lift/semantics.h"

namespace wavetank::lift {
namespace {

using enum Shape::Part;
using enum ir::AtomicOp;
using isa::Instruction;

struct NamedShape {
  std::string_view names;
  Shape shape;
};

constexpr NamedShape kReads[] = {
    {"u8", {1}},
    {"i8", {1, true}},
    {"u16", {2}},
    {"i16", {2, true}},
    {"b32 addtid_b32", {4}},
    {"b64", {8}},
    {"b96", {12}},
    {"b128", {16}},
    {"u8_d16", {1, false, LowHalf}},
    {"u8_d16_hi", {1, false, HighHalf}},
    {"i8_d16", {1, true, LowHalf}},
    {"i8_d16_hi", {1, true, HighHalf}},
    {"u16_d16", {2, false, LowHalf}},
    {"u16_d16_hi", {2, false, HighHalf}},
};

constexpr NamedShape kWrites[] = {
    {"b8", {1}},
    {"b16", {2}},
    {"b32 addtid_b32", {4}},
    {"b64", {8}},
    {"b96", {12}},
    {"b128", {16}},
    {"b8_d16_hi", {1, false, HighHalf}},
    {"b16_d16_hi", {2, false, HighHalf}},
};

// Each is ds_<name>_<type> and ds_<name>_rtn_<type>.
struct LocalAtomic {
  std::string_view name;
  std::string_view types;
  ir::AtomicOp op;
};

constexpr LocalAtomic kAtomics[] = {
    {"add", "u32 u64", Add},
    {"sub", "u32 u64", Sub},
    {"rsub", "u32 u64", ReverseSub},
    {"inc", "u32 u64", Increment},
    {"dec", "u32 u64", Decrement},
    {"min", "i32 i64", MinS},
    {"max", "i32 i64", MaxS},
    {"min", "u32 u64", MinU},
    {"max", "u32 u64", MaxU},
    {"and", "b32 b64", And},
    {"or", "b32 b64", Or},
    {"xor", "b32 b64", Xor},
    {"mskor", "b32 b64", MaskOr},
    {"wrxchg", "b32 b64", Swap},
    {"cmpst", "b32 b64", CompareSwap},
    {"cmpst", "f32 f64", FCompareSwap},
    {"add", "f32 f64", FAdd},
    {"min", "f32 f64", FMin},
    {"max", "f32 f64", FMax},
};

Place placeOf(Wave& wave, const Instruction& in) {
  if (!in.address) return wordForEachLane(wave, in);
  return {ir::Space::Local, wave.read(in.address), in.offset, wave.exec()};
}

// The two offsets count elements, or rows of kStride elements.
template <uint32_t kStride>
std::array<Place, 2> twoPlaces(Wave& wave, const Instruction& in, uint32_t bytes) {
  std::array<Place, 2> places{placeOf(wave, in), placeOf(wave, in)};
  places[0].offset = static_cast<int32_t>((in.offset & 255) * bytes * kStride);
  places[1].offset = static_cast<int32_t>((in.offset >> 8) * bytes * kStride);
  return places;
}

template <uint32_t kStride>
void readTwo(Wave& wave, const Instruction& in) {
  const uint32_t bytes = 2 * registerCount(in.dst.type);
  Words words;
  for (const Place& place : twoPlaces<kStride>(wave, in, bytes)) {
    for (const Expr word : load(wave, place, bytes)) words.push_back(word);
  }
  writeWords(wave, in.dst, {2 * bytes}, words);
}

template <uint32_t kStride>
void writeTwo(Wave& wave, const Instruction& in) {
  const Shape shape{4 * registerCount(in.src[0].type)};
  const auto places = twoPlaces<kStride>(wave, in, shape.bytes);
  for (size_t i = 0; i < 2; ++i) store(wave, places[i], shape.bytes, readWords(wave, in.src[i], shape));
}

template <uint32_t kStride>
void exchangeTwo(Wave& wave, const Instruction& in) {
  const uint32_t bytes = 4 * registerCount(in.src[0].type);
  const auto places = twoPlaces<kStride>(wave, in, bytes);
  Words words;
  for (size_t i = 0; i < 2; ++i) {
    const Expr old = atomic(wave, places[i], Swap, Words{wave.read(in.src[i])});
    words.push_back(low(old));
    if (old.isWide()) words.push_back(high(old));
  }
  writeWords(wave, in.dst, {2 * bytes}, words);
}

void update(Wave& wave, const Instruction& in, ir::AtomicOp op) {
  Words data{wave.read(in.src[0])};
  if (in.src[1]) data.push_back(wave.read(in.src[1]));
  // Unlike the other encodings, DS names the expected value first.
  if (op == CompareSwap || op == FCompareSwap) std::swap(data[0], data[1]);
  const Expr old = atomic(wave, placeOf(wave, in), op, data);
  if (in.dst) wave.write(in.dst, old);
}

// Moves a counter by the number of active lanes, and tells them all where it stood.
template <ir::AtomicOp kOp>
void count(Wave& wave, const Instruction& in) {
  const Place place{ir::Space::Local, wave.get(isa::kM0) & 0xffff, in.offset, equal(wave.laneId(), 0)};
  const Expr old = atomic(wave, place, kOp, Words{low(apply(Op::PopCount, wave.execBits()))});
  wave.write(in.dst, apply(Op::ReadLane, old, 0));
}

}  // namespace

void addLocalMemory(SemanticsTable& table) {
  for (const NamedShape& named : kReads) {
    table.add(prefixed("ds_read_", named.names), [shape = named.shape](Wave& wave, const Instruction& in) {
      writeWords(wave, in.dst, shape, load(wave, placeOf(wave, in), shape.bytes));
    });
  }
  for (const NamedShape& named : kWrites) {
    table.add(prefixed("ds_write_", named.names), [shape = named.shape](Wave& wave, const Instruction& in) {
      const Place place = placeOf(wave, in);
      store(wave, place, shape.bytes, readWords(wave, in.src[0], shape));
    });
  }
  for (const LocalAtomic& named : kAtomics) {
    const auto action = [op = named.op](Wave& wave, const Instruction& in) { update(wave, in, op); };
    for (const char* infix : {"_", "_rtn_"})
      table.add(prefixed("ds_" + std::string(named.name) + infix, named.types), action);
  }
  table.add("ds_read2_b32 ds_read2_b64", readTwo<1>);
  table.add("ds_read2st64_b32 ds_read2st64_b64", readTwo<64>);
  table.add("ds_write2_b32 ds_write2_b64", writeTwo<1>);
  table.add("ds_write2st64_b32 ds_write2st64_b64", writeTwo<64>);
  table.add("ds_wrxchg2_rtn_b32 ds_wrxchg2_rtn_b64", exchangeTwo<1>);
  table.add("ds_wrxchg2st64_rtn_b32 ds_wrxchg2st64_rtn_b64", exchangeTwo<64>);
  table.add("ds_append", count<Add>);
  table.add("ds_consume", count<Sub>);
}

}  // namespace wavetank::lift
