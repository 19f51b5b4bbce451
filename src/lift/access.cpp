#include "lift/access.h"

#include <string>

namespace wavetank::lift {
namespace {

using enum ir::AtomicOp;

constexpr NamedAtomic kAtomics[] = {
    {"swap swap_x2", Swap},
    {"cmpswap cmpswap_x2", CompareSwap},
    {"add add_x2", Add},
    {"sub sub_x2", Sub},
    {"smin smin_x2", MinS},
    {"umin umin_x2", MinU},
    {"smax smax_x2", MaxS},
    {"umax umax_x2", MaxU},
    {"and and_x2", And},
    {"or or_x2", Or},
    {"xor xor_x2", Xor},
    {"inc inc_x2", Increment},
    {"dec dec_x2", Decrement},
    {"add_f32 add_f64", FAdd},
    {"min_f64", FMin},
    {"max_f64", FMax},
    {"pk_add_f16", PackedHalfAdd},
    {"pk_add_bf16", PackedBfloatAdd},
};

std::vector<ir::Value> valuesOf(std::span<const Expr> words) {
  std::vector<ir::Value> values;
  values.reserve(words.size());
  for (const Expr word : words) values.push_back(word.value);
  return values;
}

}  // namespace

Place wordForEachLane(Wave& wave, const isa::Instruction& in) {
  return {ir::Space::Local, (wave.get(isa::kM0) & 0xffff) + (wave.laneId() << 2), in.offset, wave.exec()};
}

Words readWords(Wave& wave, const isa::Operand& operand, Shape shape) {
  Words words;
  for (uint32_t i = 0; i < shape.words(); ++i) words.push_back(wave.readWord(operand, i));
  if (shape.part == Shape::Part::HighHalf) words[0] = words[0] >> 16;
  return words;
}

void writeWords(Wave& wave, const isa::Operand& operand, Shape shape, const Words& words) {
  const Expr mask = operand.isVector() ? wave.exec() : Expr{};
  for (uint32_t i = 0; i < words.size(); ++i) {
    Expr word = shape.isSigned ? signedField(words[i], 0, 8 * shape.bytes) : words[i];
    if (shape.part != Shape::Part::Whole) {
      // With error correction, a load can only write a whole register.
      const Expr old = wave.conditions().hasSramEcc ? wave.b32(0) : wave.readWord(operand, i);
      word = insertField(old, shape.part == Shape::Part::HighHalf ? 16 : 0, 16, word);
    }
    wave.writeWord(operand, i, word, mask);
  }
}

Words load(Wave& wave, const Place& place, uint32_t bytes) {
  const ir::Value loaded = wave.builder().load(place.access(bytes), place.address.value, place.mask.value);
  Words words;
  for (uint32_t offset = 0; offset < bytes; offset += 4)
    words.push_back(wave.wrap(wave.builder().part(loaded, offset)));
  return words;
}

void store(Wave& wave, const Place& place, uint32_t bytes, std::span<const Expr> words) {
  wave.builder().store(place.access(bytes), place.address.value, place.mask.value, valuesOf(words));
}

Expr atomic(Wave& wave, const Place& place, ir::AtomicOp op, std::span<const Expr> data) {
  const ir::Access access = place.access(data[0].width() / 8, op);
  return wave.wrap(wave.builder().atomic(access, place.address.value, place.mask.value, valuesOf(data)));
}

std::span<const NamedAtomic> namedAtomics() { return kAtomics; }

Words atomicData(Wave& wave, const isa::Instruction& in, ir::AtomicOp op) {
  isa::Operand operand{in.src[0].code, in.opcode->types.dst};
  Words data{wave.read(operand)};
  operand.code += registerCount(operand.type);
  if (op == CompareSwap) data.push_back(wave.read(operand));
  return data;
}

std::string prefixed(std::string_view prefix, std::string_view names) {
  std::string result(prefix);
  for (const char letter : names) {
    result += letter;
    if (letter == ' ') result += prefix;
  }
  return result;
}

BufferDescriptor::BufferDescriptor(Wave& wave, const isa::Operand& operand) {
  for (uint32_t i = 0; i < words.size(); ++i) words[i] = wave.readWord(operand, i);
}

Expr fits(Expr offset, uint32_t bytes, Expr size) {
  return lessUnsigned(offset, maxUnsigned(size, bytes - 1) - (bytes - 1));
}

}  // namespace wavetank::lift
