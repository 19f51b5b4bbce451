// FLAT, GLOBAL, SCRATCH and MUBUF accesses. They differ only in how they find their addresses.

#include <algorithm>

#include "lift/access.h"
#include "lift/semantics.h"

namespace wavetank::lift {
namespace {

using enum Shape::Part;
using isa::Instruction;

struct NamedShape {
  std::string_view name;
  Shape shape;
};

constexpr NamedShape kLoads[] = {
    {"ubyte", {1}},
    {"sbyte", {1, true}},
    {"ushort", {2}},
    {"sshort", {2, true}},
    {"dword", {4}},
    {"dwordx2", {8}},
    {"dwordx3", {12}},
    {"dwordx4", {16}},
    {"ubyte_d16", {1, false, LowHalf}},
    {"ubyte_d16_hi", {1, false, HighHalf}},
    {"sbyte_d16", {1, true, LowHalf}},
    {"sbyte_d16_hi", {1, true, HighHalf}},
    {"short_d16", {2, false, LowHalf}},
    {"short_d16_hi", {2, false, HighHalf}},
};

constexpr NamedShape kStores[] = {
    {"byte", {1}},
    {"short", {2}},
    {"dword", {4}},
    {"dwordx2", {8}},
    {"dwordx3", {12}},
    {"dwordx4", {16}},
    {"byte_d16_hi", {1, false, HighHalf}},
    {"short_d16_hi", {2, false, HighHalf}},
};

// On an atomic, glc asks for the old value instead. gfx942 gives every atomic load and store a scope.
// One that reaches only its own group is both coherent and unscoped.
uint8_t flagsOf(const Instruction& in) {
  const bool isCoherent = (in.glc && !in.opcode->has(isa::kAtomic)) || in.scc;
  const bool isNarrow = in.gpu->has(isa::kCdna3) && !in.scc && !in.opcode->has(isa::kAtomic);
  return (isNarrow ? ir::kUnscoped : 0) | (isCoherent ? ir::kCoherent : 0) | (in.slc ? ir::kNonTemporal : 0);
}

Place flatPlace(Wave& wave, const Instruction& in) {
  if (in.opcode->encoding == isa::Encoding::Scratch) {
    const auto part = [&](const isa::Operand& operand) { return operand ? wave.read(operand) : wave.b32(0); };
    return {ir::Space::Private, part(in.base) + part(in.address), in.offset, wave.exec(), flagsOf(in)};
  }
  Place place{ir::Space::Global, wave.read(in.address), in.offset, wave.exec(), flagsOf(in)};
  if (in.base) place.address = wave.read(in.base) + zeroExtend(place.address);
  if (in.opcode->encoding == isa::Encoding::Flat && !wave.conditions().flatIsGlobal)
    place.space = ir::Space::Flat;
  return place;
}

// A descriptor is private memory's or a real buffer's. Which, is often known only once the optimiser has
// folded the phis, so there is an access for each, and one of their masks turns out false.
class BufferAccess {
 public:
  BufferAccess(Wave& wave, const Instruction& in)
      : wave_(wave),
        in_(in),
        buffer_(wave, in.base),
        isScratch_(buffer_.isScratch()),
        index_(in.idxen ? wave.readWord(in.address, 0) : wave.b32(0)),
        offset_(in.offen ? wave.readWord(in.address, in.idxen ? 1 : 0) : wave.b32(0)),
        scalarOffset_(wave.read(in.scalarOffset)) {}

  Words load(Shape shape) {
    Words words(shape.words(), wave_.b32(0));
    const uint32_t piece = std::min(shape.bytes, 4U);
    for (uint32_t i = 0; i < words.size() && mayBeReal(); ++i) {
      const auto [place, isInRange] = realPlace(4 * i, piece);
      words[i] = select(isInRange, lift::load(wave_, place, piece)[0], 0);
    }
    if (!mayBeScratch()) return words;
    const Words fromScratch = lift::load(wave_, scratchPlace(), shape.bytes);
    for (uint32_t i = 0; i < words.size(); ++i) words[i] = select(isScratch_, fromScratch[i], words[i]);
    return words;
  }

  void store(Shape shape, const Words& words) {
    const uint32_t piece = std::min(shape.bytes, 4U);
    for (uint32_t i = 0; i < words.size() && mayBeReal(); ++i) {
      lift::store(wave_, realPlace(4 * i, piece).place, piece, {&words[i], 1});
    }
    if (mayBeScratch()) lift::store(wave_, scratchPlace(), shape.bytes, words);
  }

  Expr atomic(ir::AtomicOp op, const Words& data) {
    const auto [place, isInRange] = realPlace(0, data[0].width() / 8);
    const Expr old = select(isInRange, lift::atomic(wave_, place, op, data), 0);
    return mayBeScratch() ? select(isScratch_, lift::atomic(wave_, scratchPlace(), op, data), old) : old;
  }

  Place place(uint32_t firstByte, uint32_t bytes) { return realPlace(firstByte, bytes).place; }

 private:
  struct CheckedPlace {
    Place place;
    Expr isInRange;
  };

  bool mayBeScratch() const { return isScratch_.constant() != 0; }
  bool mayBeReal() const { return isScratch_.constant() != 1; }

  // The base and the scalar offset count the bytes of a whole wave, in rows of a word for each lane.
  Place scratchPlace() {
    const Expr address =
        (((buffer_.words[0] + scalarOffset_) >> std::countr_zero(ir::kWaveSize)) & ~3) + offset_;
    return {ir::Space::Private, address, in_.offset, wave_.exec() & isScratch_, flagsOf(in_)};
  }

  // The scalar offset is not swizzled, and is checked only in a buffer of bytes, as in gem5; rocBLAS counts
  // on that. Swizzling interleaves records word by word.
  CheckedPlace realPlace(uint32_t firstByte, uint32_t bytes) {
    // An offset of -1 switches a lane off, so its later words must not wrap round into the range.
    const Expr start = offset_ + in_.offset;
    const Expr offset = start + firstByte;
    const Expr index = index_ + select(buffer_.addsLane(), wave_.laneId(), 0);
    const Expr stride = buffer_.stride();
    // gfx8 counts a buffer's size in bytes even when it is indexed.
    const bool isGfx8 = in_.gpu->has(isa::kGfx8);
    const Expr countsRecords =
        isSet(stride) & (in_.idxen && !isGfx8 ? wave_.boolean(true) : buffer_.isSwizzled());
    const Expr bytesLeft = maxUnsigned(buffer_.records(), scalarOffset_) - scalarOffset_;
    const Expr isInRange =
        select(countsRecords, lessUnsigned(index, buffer_.records()),
               fits(isGfx8 ? index * stride + start : start, firstByte + bytes, bytesLeft));

    const Expr shift = buffer_.indexStrideLog2();
    const Expr inGroup = index - (index >> shift << shift);
    const Expr swizzled =
        (((index >> shift) * stride + (offset & ~3)) << shift) + (inGroup << 2) + (offset & 3);
    const Expr position = select(buffer_.isSwizzled(), swizzled, index * stride + offset);
    const Expr address = buffer_.base() + zeroExtend(scalarOffset_) + zeroExtend(position);
    return {{ir::Space::Global, address, 0, wave_.exec() & ~isScratch_ & isInRange, flagsOf(in_)}, isInRange};
  }

  Wave& wave_;
  const Instruction& in_;
  BufferDescriptor buffer_;
  Expr isScratch_;
  Expr index_;
  Expr offset_;
  Expr scalarOffset_;
};

bool isBuffer(const Instruction& in) { return in.opcode->encoding == isa::Encoding::Mubuf; }

void loadRegisters(Wave& wave, const Instruction& in, Shape shape) {
  const Words words =
      isBuffer(in) ? BufferAccess(wave, in).load(shape) : load(wave, flatPlace(wave, in), shape.bytes);
  if (!in.lds) return writeWords(wave, in.dst, shape, words);
  const Expr word = shape.isSigned ? signedField(words[0], 0, 8 * shape.bytes) : words[0];
  store(wave, wordForEachLane(wave, in), 4, {&word, 1});
}

void storeRegisters(Wave& wave, const Instruction& in, Shape shape) {
  const Words words = readWords(wave, in.src[0], shape);
  if (isBuffer(in)) return BufferAccess(wave, in).store(shape, words);
  store(wave, flatPlace(wave, in), shape.bytes, words);
}

void update(Wave& wave, const Instruction& in, ir::AtomicOp op) {
  const Words data = atomicData(wave, in, op);
  const Expr old =
      isBuffer(in) ? BufferAccess(wave, in).atomic(op, data) : atomic(wave, flatPlace(wave, in), op, data);
  if (in.dst) wave.write(in.dst, old);
}

}  // namespace

Place placeInBuffer(Wave& wave, const Instruction& in, uint32_t firstByte, uint32_t bytes) {
  return BufferAccess(wave, in).place(firstByte, bytes);
}

void addVectorMemory(SemanticsTable& table) {
  for (const std::string prefix : {"flat_", "global_", "scratch_", "buffer_"}) {
    for (const NamedShape& named : kLoads) {
      const auto action = [shape = named.shape](Wave& wave, const Instruction& in) {
        loadRegisters(wave, in, shape);
      };
      for (const char* infix : {"load_", "load_lds_"})
        table.add(prefixed(prefix + infix, named.name), action);
    }
    for (const NamedShape& named : kStores) {
      table.add(
          prefixed(prefix + "store_", named.name),
          [shape = named.shape](Wave& wave, const Instruction& in) { storeRegisters(wave, in, shape); });
    }
    for (const NamedAtomic& named : namedAtomics()) {
      table.add(prefixed(prefix + "atomic_", named.names),
                [op = named.op](Wave& wave, const Instruction& in) { update(wave, in, op); });
    }
  }
  table.add("buffer_wbinvl1 buffer_wbinvl1_vol buffer_invl2 buffer_inv s_dcache_inv s_dcache_inv_vol",
            [](Wave& wave, const Instruction&) { wave.builder().fence(ir::FenceKind::Invalidate); });
  table.add("buffer_wbl2 s_dcache_wb s_dcache_wb_vol",
            [](Wave& wave, const Instruction&) { wave.builder().fence(ir::FenceKind::WriteBack); });
}

}  // namespace wavetank::lift
