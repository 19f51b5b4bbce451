// Memory accesses and clocks of the scalar unit. They happen once for the wave, whatever exec is.

#include "lift/access.h"
#include "lift/semantics.h"

namespace wavetank::lift {
namespace {

using isa::Instruction;

constexpr uint32_t kShaderMegahertz = 1700;
constexpr uint32_t kWallClockMegahertz = 100;

// LLVM may split an aligned address into parts that are not, so it is their sum that is rounded down.
Place plainPlaceOf(Wave& wave, const Instruction& in, int32_t firstByte, uint8_t flags) {
  const Expr base = wave.read(in.base);
  if (!in.scalarOffset && in.offset % 4 == 0)
    return {ir::Space::Global, base, in.offset + firstByte, wave.boolean(true), flags};
  const Expr variable = in.scalarOffset ? wave.read(in.scalarOffset) : wave.b32(0);
  const Expr address = (base + zeroExtend(variable) + (in.offset & 3)) & ~uint64_t{3};
  return {ir::Space::Global, address, (in.offset & ~3) + firstByte, wave.boolean(true), flags};
}

Place placeOf(Wave& wave, const Instruction& in, uint32_t firstByte, uint32_t bytes) {
  const auto flags = static_cast<uint8_t>(ir::kScalar | (in.glc ? ir::kCoherent : 0));
  if (!in.opcode->has(isa::kBuffer)) return plainPlaceOf(wave, in, static_cast<int32_t>(firstByte), flags);
  // The low two bits of an offset are ignored.
  const Expr variable = in.scalarOffset ? wave.read(in.scalarOffset) & ~3 : wave.b32(0);
  const auto offset = static_cast<int32_t>((in.offset & ~3) + firstByte);
  const BufferDescriptor buffer(wave, in.base);
  const Expr size = buffer.records() * maxUnsigned(buffer.stride(), 1);
  return {ir::Space::Global, buffer.base() + zeroExtend(variable), offset,
          fits(variable + offset, bytes, size), flags};
}

Shape shapeOf(const isa::Operand& operand) { return {4 * registerCount(operand.type)}; }

void loadWords(Wave& wave, const Instruction& in) {
  const Shape shape = shapeOf(in.dst);
  writeWords(wave, in.dst, shape, load(wave, placeOf(wave, in, 0, shape.bytes), shape.bytes));
}

// Each word is checked against the buffer's size, and is 0 outside it.
void loadFromBuffer(Wave& wave, const Instruction& in) {
  const Shape shape = shapeOf(in.dst);
  Words words;
  for (uint32_t offset = 0; offset < shape.bytes; offset += 4) {
    const Place place = placeOf(wave, in, offset, 4);
    words.push_back(select(place.mask, load(wave, place, 4)[0], 0));
  }
  writeWords(wave, in.dst, shape, words);
}

void storeWords(Wave& wave, const Instruction& in) {
  const Words words = readWords(wave, in.src[0], shapeOf(in.src[0]));
  for (uint32_t i = 0; i < words.size(); ++i) store(wave, placeOf(wave, in, 4 * i, 4), 4, {&words[i], 1});
}

// The IR's atomics are by lanes, so lane 0 stands in for the wave.
void update(Wave& wave, const Instruction& in, ir::AtomicOp op) {
  const Words data = atomicData(wave, in, op);
  Place place = placeOf(wave, in, 0, data[0].width() / 8);
  const Expr isInRange = place.mask;
  place.mask = isInRange & equal(wave.laneId(), 0);
  const Expr old = atomic(wave, place, op, data);
  if (!in.dst) return;
  const auto fromLaneZero = [&](Expr word) { return select(isInRange, apply(Op::ReadLane, word, 0), 0); };
  wave.write(in.dst,
             old.isWide() ? pack(fromLaneZero(low(old)), fromLaneZero(high(old))) : fromLaneZero(old));
}

template <uint32_t kMegahertz>
void readClock(Wave& wave, const Instruction& in) {
  wave.write(in.dst, wave.wrap(wave.builder().clock(kMegahertz)));
}

}  // namespace

void addScalarMemory(SemanticsTable& table) {
  constexpr std::string_view kSizes = "dword dwordx2 dwordx4 dwordx8 dwordx16";
  table.add(prefixed("s_load_", kSizes), loadWords);
  table.add(prefixed("s_buffer_load_", kSizes), loadFromBuffer);
  table.add(prefixed("s_store_", kSizes), storeWords);
  table.add(prefixed("s_buffer_store_", kSizes), storeWords);
  for (const NamedAtomic& named : namedAtomics()) {
    const auto action = [op = named.op](Wave& wave, const Instruction& in) { update(wave, in, op); };
    table.add(prefixed("s_atomic_", named.names), action);
    table.add(prefixed("s_buffer_atomic_", named.names), action);
  }
  table.add("s_memtime", readClock<kShaderMegahertz>);
  table.add("s_memrealtime", readClock<kWallClockMegahertz>);
}

}  // namespace wavetank::lift
