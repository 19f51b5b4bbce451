#include "compiler/transfers.h"

#include <llvm/Analysis/VectorUtils.h>

#include <map>

#include "engine/wave.h"

namespace wavetank::compiler {
namespace {

using llvm::Value;

// Only the hardware's own alignment is promised, and x86 needs none.
constexpr llvm::Align kUnaligned;
constexpr uint32_t kPrivateRow = sizeof(uint32_t) * ir::kWaveSize;

bool isAllOnes(const Value* value) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(value);
  return constant != nullptr && constant->isAllOnesValue();
}

}  // namespace

Transfers::Transfers(Values& values, ir::Value access, const Chunk* chunk)
    : values_(values),
      b_(values.builder()),
      plan_(values.plan()),
      node_(plan_.function[access]),
      chunk_(chunk),
      bytes_(node_.access().bytes) {
  const auto sizeOf = [&](ir::Value value) {
    return std::min(bytes_, bitWidth(plan_.function[value].type) / 8);
  };
  for (const ir::Value part : plan_.partsOf(access)) {
    pieces_.push_back({part, static_cast<uint32_t>(plan_.function[part].imm), sizeOf(part)});
  }
  uint32_t offset = 0;
  for (size_t i = 2; i < node_.args.size(); offset += pieces_.back().bytes, i++) {
    pieces_.push_back({node_.args[i], offset, sizeOf(node_.args[i])});
  }
}

Value* Transfers::mask() const { return values_.vector(node_.args[1], *chunk_); }

Value* Transfers::allActive() const {
  Value* bits = values_.bits(node_.args[1], *chunk_);
  return b_.CreateICmpEQ(bits, llvm::Constant::getAllOnesValue(bits->getType()));
}

Value* Transfers::anyActive() const {
  return chunk_ != nullptr ? b_.CreateIsNotNull(values_.bits(node_.args[1], *chunk_))
                           : values_.scalar(node_.args[1]);
}

Value* Transfers::holdsWhereActive(Value* truths) const {
  Value* falsehoods = b_.CreateNot(truths);
  return b_.CreateIsNull(b_.CreateBitCast(b_.CreateAnd(falsehoods, mask()), b_.getIntNTy(plan_.lanes)));
}

Value* Transfers::widened(Value* loaded) const {
  return bytes_ < 4 ? b_.CreateZExt(loaded, loaded->getType()->getWithNewBitWidth(32)) : loaded;
}

Value* Transfers::data(const Piece& piece) const {
  return b_.CreateTrunc(values_.vector(piece.value, *chunk_), values_.vectorType(memoryType(piece)));
}

// Four bytes of what a store writes.
Value* Transfers::word(uint32_t offset) const {
  const Piece& piece =
      *llvm::find_if(pieces_, [&](const Piece& each) { return offset < each.offset + each.bytes; });
  return piece.bytes == 8 ? emitLaneWise(b_, offset == piece.offset ? ir::Op::Lo : ir::Op::Hi, data(piece))
                          : data(piece);
}

Transfers::Results Transfers::fromWords(llvm::function_ref<Value*(uint32_t)> wordAt) const {
  Results parts;
  for (const Piece& piece : pieces_) {
    Value* low = wordAt(piece.offset);
    parts.push_back(piece.bytes == 8 ? emitLaneWise(b_, ir::Op::Pack, {low, wordAt(piece.offset + 4)}) : low);
  }
  return parts;
}

Transfers::Results Transfers::single(Value* pointer, Value* harmless) {
  if (!isLoad()) {
    Alternatives active(b_);
    active.when(anyActive(), Alternatives::Odds::Even, [&] { return singleStore(pointer), Results(); });
    return active.otherwise([] { return Results(); });
  }
  if (!isOwnMemory()) pointer = b_.CreateSelect(anyActive(), pointer, harmless);
  // Another thread may be writing a flag and its value as one.
  const bool staysWhole = bytes_ == 8 && (node_.access().flags & ir::kCoherent) != 0;
  Value* whole = staysWhole ? b_.CreateAlignedLoad(b_.getInt64Ty(), pointer, kUnaligned, true) : nullptr;
  Results parts;
  for (const Piece& piece : pieces_) {
    parts.push_back(staysWhole
                        ? b_.CreateTrunc(b_.CreateLShr(whole, uint64_t{piece.offset} * 8), memoryType(piece))
                        : widened(b_.CreateAlignedLoad(memoryType(piece),
                                                       values_.offsetBy(pointer, piece.offset), kUnaligned)));
  }
  return parts;
}

void Transfers::singleStore(Value* pointer) {
  Value* bits = b_.CreateZExt(values_.bits(node_.args[1], *chunk_), b_.getInt32Ty());
  Value* winner =
      b_.CreateXor(b_.CreateIntrinsic(llvm::Intrinsic::ctlz, b_.getInt32Ty(), {bits, b_.getTrue()}), 31);
  Results scalars;
  for (const Piece& piece : pieces_) {
    const bool isEven = plan_[piece.value].form != Form::Vector && plan_[piece.value].stride == 0;
    scalars.push_back(isEven ? b_.CreateTrunc(values_.first(piece.value, *chunk_), memoryType(piece))
                             : b_.CreateExtractElement(data(piece), winner));
  }
  if (bytes_ == 8 && scalars.size() == 2) {
    b_.CreateAlignedStore(emitLaneWise(b_, ir::Op::Pack, scalars), pointer, kUnaligned, true);
    return;
  }
  for (size_t i = 0; i < scalars.size(); i++)
    b_.CreateAlignedStore(scalars[i], values_.offsetBy(pointer, pieces_[i].offset), kUnaligned);
}

Value* Transfers::conditionForStride(int64_t stride) const {
  constexpr int64_t kLongestStride = 32;
  const int64_t element = std::min(bytes_, 4U);
  const bool isDense = stride == bytes_;
  if (!isDense && !(isLoad() && stride > 0 && stride % element == 0 &&
                    stride <= std::min(kLongestStride, 4 * int64_t{bytes_}))) {
    return nullptr;
  }
  if (isLoad() && isOwnMemory()) return b_.getTrue();
  const bool isOneVector = llvm::all_of(pieces_, [&](const Piece& piece) { return piece.bytes == stride; });
  const bool canMask = bytes_ >= 4 || plan_.hasMaskRegisters || isOwnMemory();
  return isOneVector && canMask ? b_.getTrue() : allActive();
}

Transfers::Results Transfers::strided(Value* pointer, int64_t stride) {
  const bool isOneVector = llvm::all_of(pieces_, [&](const Piece& piece) { return piece.bytes == stride; });
  const bool isMasked =
      isOneVector && (bytes_ >= 4 || plan_.hasMaskRegisters || isOwnMemory()) && !isAllOnes(mask());
  if (!isLoad()) {
    if (isMasked)
      maskedStore(data(pieces_[0]), pointer, isOwnMemory());
    else
      packInto(pointer);
    return {};
  }
  if (!isMasked || isOwnMemory()) return stridedLoad(pointer, stride);
  Results parts;
  for (const Piece& piece : pieces_) {
    llvm::Type* type = values_.vectorType(memoryType(piece));
    parts.push_back(widened(b_.CreateMaskedLoad(type, values_.offsetBy(pointer, piece.offset), kUnaligned,
                                                mask(), llvm::Constant::getNullValue(type))));
  }
  return parts;
}

// Reads nothing before the first lane's bytes or after the last lane's.
Transfers::Results Transfers::stridedLoad(Value* pointer, int64_t stride) {
  const auto fitsPairs = [&](const Piece& piece) { return piece.bytes == 8 && piece.offset % 8 == 0; };
  const uint32_t element =
      stride % 8 == 0 && bytes_ % 8 == 0 && llvm::all_of(pieces_, fitsPairs) ? 8 : std::min(bytes_, 4U);
  const auto step = static_cast<uint32_t>(stride / element);
  const uint32_t count = step * (plan_.lanes - 1) + bytes_ / element;
  llvm::Type* type = values_.vectorType(b_.getIntNTy(element * 8));

  // Whole vectors, of which the last may overlap the one before.
  std::map<uint32_t, Value*> vectors;
  const auto elementsFrom = [&](uint32_t first) {
    const uint32_t end = first + step * (plan_.lanes - 1) + 1;
    llvm::SmallVector<Value*> sources;
    llvm::SmallVector<int> picks;
    for (uint32_t next = step == 1 ? first : first / plan_.lanes * plan_.lanes; next < end;
         next += plan_.lanes) {
      const uint32_t start = std::min(next, count - plan_.lanes);
      Value*& vector = vectors[start];
      if (vector == nullptr)
        vector = b_.CreateAlignedLoad(type, values_.offsetBy(pointer, uint64_t{start} * element), kUnaligned);
      for (uint32_t at = first + step * picks.size(); at < std::min(end, start + plan_.lanes); at += step) {
        picks.push_back(static_cast<int>(sources.size() * plan_.lanes + at - start));
      }
      sources.push_back(vector);
    }
    return b_.CreateShuffleVector(sources.size() == 1 ? sources[0] : llvm::concatenateVectors(b_, sources),
                                  picks);
  };
  if (element == 4) return fromWords([&](uint32_t offset) { return elementsFrom(offset / 4); });
  Results parts;
  for (const Piece& piece : pieces_) parts.push_back(widened(elementsFrom(piece.offset / element)));
  return parts;
}

void Transfers::packInto(Value* buffer) {
  Results columns;
  if (llvm::all_of(pieces_, [&](const Piece& piece) { return piece.bytes == pieces_[0].bytes; })) {
    for (const Piece& piece : pieces_) columns.push_back(data(piece));
  } else {
    for (uint32_t offset = 0; offset < bytes_; offset += 4) columns.push_back(word(offset));
  }
  Value* packed = columns.size() == 1
                      ? columns[0]
                      : b_.CreateShuffleVector(llvm::concatenateVectors(b_, columns),
                                               llvm::createInterleaveMask(plan_.lanes, columns.size()));
  b_.CreateAlignedStore(packed, buffer, kUnaligned);
}

// AVX2's masked store is slow on some processors, so it is the last resort.
void Transfers::maskedStore(Value* vector, Value* pointer, bool mayRewrite) {
  const auto plainly = [&](Value* stored) {
    return b_.CreateAlignedStore(stored, pointer, kUnaligned), Results();
  };
  if (!plan_.hasMaskRegisters && mayRewrite) {
    Value* old = b_.CreateAlignedLoad(vector->getType(), pointer, kUnaligned);
    plainly(b_.CreateSelect(mask(), vector, old));
    return;
  }
  Alternatives ways(b_);
  if (!plan_.hasMaskRegisters || isAllOnes(mask())) {
    ways.when(allActive(), Alternatives::Odds::Even, [&] { return plainly(vector); });
    ways.when(b_.CreateNot(anyActive()), Alternatives::Odds::Even, [] { return Results(); });
  }
  ways.otherwise([&] { return b_.CreateMaskedStore(vector, pointer, kUnaligned, mask()), Results(); });
}

bool Transfers::canScatter() const {
  // Pieces of a wide store would go out of lane order, which matters only if lanes overlap.
  return isLoad() ? bytes_ >= 4 || isOwnMemory() : bytes_ >= 4;
}

// AVX2 has no such instruction, and LLVM would test each lane. Those that are off write to a spare word.
void Transfers::scatter(Value* vector, Value* pointers) {
  if (plan_.hasMaskRegisters) {
    b_.CreateMaskedScatter(vector, pointers, kUnaligned, mask());
    return;
  }
  Value* spare = b_.CreateVectorSplat(plan_.lanes, values_.waveField(offsetof(engine::Wave, detail)));
  b_.CreateMaskedScatter(vector, b_.CreateSelect(mask(), pointers, spare), kUnaligned);
}

// In units of 8 bytes where it can: that is quicker, and keeps a flag and its value together.
Transfers::Results Transfers::scattered(Value* pointers) {
  const auto unitAt = [&](uint32_t offset) { return offset / 8 * 8 + 8 <= bytes_ ? 8U : 4U; };
  if (!isLoad()) {
    for (uint32_t offset = 0; offset < bytes_; offset += 8) {
      const auto* whole = llvm::find_if(
          pieces_, [&](const Piece& piece) { return piece.offset == offset && piece.bytes == 8; });
      Value* unit = whole != pieces_.end() ? data(*whole) : word(offset);
      if (whole == pieces_.end() && unitAt(offset) == 8)
        unit = emitLaneWise(b_, ir::Op::Pack, {unit, word(offset + 4)});
      scatter(unit, values_.offsetBy(pointers, offset));
    }
    return {};
  }
  std::map<uint32_t, Value*> units;
  const auto unit = [&](uint32_t offset) {
    Value*& gathered = units[offset / 8];
    llvm::Type* type = values_.vectorType(b_.getIntNTy(unitAt(offset) * 8));
    if (gathered == nullptr) {
      gathered = b_.CreateMaskedGather(type, values_.offsetBy(pointers, uint64_t{offset} / 8 * 8), kUnaligned,
                                       mask(), llvm::Constant::getNullValue(type));
    }
    return gathered;
  };
  Results parts = fromWords([&](uint32_t offset) {
    return unitAt(offset) == 4 ? unit(offset)
                               : emitLaneWise(b_, offset % 8 == 0 ? ir::Op::Lo : ir::Op::Hi, unit(offset));
  });
  for (size_t i = 0; i < parts.size(); i++) {
    if (pieces_[i].bytes == 8 && pieces_[i].offset % 8 == 0) parts[i] = unit(pieces_[i].offset);
    if (bytes_ < 4) parts[i] = b_.CreateAnd(parts[i], (1U << bytes_ * 8) - 1);
  }
  return parts;
}

Transfers::Results Transfers::privateRows(Value* row) {
  const auto at = [&](uint32_t offset) { return values_.offsetBy(row, uint64_t{offset} / 4 * kPrivateRow); };
  if (isLoad())
    return fromWords(
        [&](uint32_t offset) { return b_.CreateLoad(values_.vectorType(b_.getInt32Ty()), at(offset)); });
  for (uint32_t offset = 0; offset < bytes_; offset += 4) {
    Value* stored = word(offset);
    maskedStore(stored, at(offset), true);
  }
  return {};
}

Transfers::Results Transfers::privateScattered(Value* pointers) {
  const auto at = [&](uint32_t offset) {
    return values_.offsetBy(pointers, uint64_t{offset} / 4 * kPrivateRow);
  };
  llvm::Type* type = values_.vectorType(b_.getInt32Ty());
  if (isLoad()) {
    return fromWords([&](uint32_t offset) {
      return b_.CreateMaskedGather(type, at(offset), kUnaligned, mask(), llvm::Constant::getNullValue(type));
    });
  }
  for (uint32_t offset = 0; offset < bytes_; offset += 4) scatter(word(offset), at(offset));
  return {};
}

}  // namespace wavetank::compiler
