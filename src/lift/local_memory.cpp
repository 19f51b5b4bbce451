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
    {"pk_add", "f16", PackedHalfAdd},
    {"pk_add", "bf16", PackedBfloatAdd},
    {"min", "f32 f64", FMin},
    {"max", "f32 f64", FMax},
};

// On gfx8, M0 says where LDS ends: beyond that, a read gives 0 and a write is dropped. Compilers set it to
// all ones, and the test then folds away.
class LocalAccess {
 public:
  LocalAccess(Wave& wave, const Instruction& in, uint32_t bytes, int32_t offset)
      : wave_(wave), bytes_(bytes), place_(placeOf(wave, in, offset)), isInRange_(wave.boolean(true)) {
    if (!in.gpu->has(isa::kGfx8)) return;
    const Expr limit = wave.get(isa::kM0);
    isInRange_ = ~lessUnsigned(limit, 0xffff) | fits(place_.address + offset, bytes, limit);
    place_.mask = place_.mask & isInRange_;
  }

  Words load() {
    Words words = lift::load(wave_, place_, bytes_);
    for (Expr& word : words) word = select(isInRange_, word, 0);
    return words;
  }

  void store(const Words& words) { lift::store(wave_, place_, bytes_, words); }
  Expr atomic(ir::AtomicOp op, const Words& data) {
    return select(isInRange_, lift::atomic(wave_, place_, op, data), 0);
  }

 private:
  static Place placeOf(Wave& wave, const Instruction& in, int32_t offset) {
    if (!in.address) return wordForEachLane(wave, in);
    return {ir::Space::Local, wave.read(in.address), offset, wave.exec()};
  }

  Wave& wave_;
  uint32_t bytes_;
  Place place_;
  Expr isInRange_;
};

// The two offsets count elements, or rows of kStride elements.
template <uint32_t kStride>
std::array<LocalAccess, 2> twoAccesses(Wave& wave, const Instruction& in, uint32_t bytes) {
  const auto step = static_cast<int32_t>(bytes * kStride);
  return {{{wave, in, bytes, (in.offset & 255) * step}, {wave, in, bytes, (in.offset >> 8) * step}}};
}

template <uint32_t kStride>
void readTwo(Wave& wave, const Instruction& in) {
  const uint32_t bytes = 2 * registerCount(in.dst.type);
  Words words;
  for (LocalAccess& access : twoAccesses<kStride>(wave, in, bytes)) {
    for (const Expr word : access.load()) words.push_back(word);
  }
  writeWords(wave, in.dst, {2 * bytes}, words);
}

template <uint32_t kStride>
void writeTwo(Wave& wave, const Instruction& in) {
  const Shape shape{4 * registerCount(in.src[0].type)};
  auto accesses = twoAccesses<kStride>(wave, in, shape.bytes);
  for (size_t i = 0; i < 2; ++i) accesses[i].store(readWords(wave, in.src[i], shape));
}

template <uint32_t kStride>
void exchangeTwo(Wave& wave, const Instruction& in) {
  const uint32_t bytes = 4 * registerCount(in.src[0].type);
  auto accesses = twoAccesses<kStride>(wave, in, bytes);
  Words words;
  for (size_t i = 0; i < 2; ++i) {
    const Expr old = accesses[i].atomic(Swap, {wave.read(in.src[i])});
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
  const Expr old = LocalAccess(wave, in, data[0].width() / 8, in.offset).atomic(op, data);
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
      writeWords(wave, in.dst, shape, LocalAccess(wave, in, shape.bytes, in.offset).load());
    });
  }
  for (const NamedShape& named : kWrites) {
    table.add(prefixed("ds_write_", named.names), [shape = named.shape](Wave& wave, const Instruction& in) {
      LocalAccess(wave, in, shape.bytes, in.offset).store(readWords(wave, in.src[0], shape));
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
