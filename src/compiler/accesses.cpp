#include "compiler/accesses.h"

#include "compiler/transfers.h"
#include "engine/memory.h"

namespace wavetank::compiler {
namespace {

using ir::Space;
using llvm::Value;
using Odds = Alternatives::Odds;
using Results = Alternatives::Results;

constexpr uint64_t kAddressBytes = sizeof(uint64_t) * 16;
constexpr uint64_t kDataBytes = uint64_t{64} * 16;
static_assert(ir::kPrivateAperture > ir::kLocalAperture);

// The operation of an atomic that needs neither a lock nor a service: only this thread runs the group.
std::optional<ir::Op> plainUpdateOf(ir::Access access) {
  if (access.space != Space::Local) return std::nullopt;
  switch (access.atomic) {
    case ir::AtomicOp::Add: return ir::Op::Add;
    case ir::AtomicOp::Sub: return ir::Op::Sub;
    case ir::AtomicOp::MinS: return ir::Op::MinS;
    case ir::AtomicOp::MaxS: return ir::Op::MaxS;
    case ir::AtomicOp::MinU: return ir::Op::MinU;
    case ir::AtomicOp::MaxU: return ir::Op::MaxU;
    case ir::AtomicOp::And: return ir::Op::And;
    case ir::AtomicOp::Or: return ir::Op::Or;
    case ir::AtomicOp::Xor: return ir::Op::Xor;
    default: return std::nullopt;
  }
}

}  // namespace

// One access, for one chunk.
class Accesses::Site {
 public:
  Site(Accesses& owner, ir::Value access, const Chunk* chunk)
      : owner_(owner),
        values_(owner.values_),
        b_(values_.builder()),
        plan_(values_.plan()),
        value_(access),
        node_(plan_.function[access]),
        access_(node_.access()),
        address_(plan_.addresses.at(access)),
        chunk_(chunk),
        transfers_(values_, access, chunk),
        ways_(b_) {}

  Results emit() {
    if (node_.op == ir::Op::Atomic) {
      if (const auto op = plainUpdateOf(access_))
        ways_.when(transfers_.allActive(), Odds::Even, [&] { return updateEachLane(*op); });
      return ways_.otherwise([&] { return viaService(); });
    }
    if (access_.space == Space::Private) {
      if (access_.bytes >= 4) addPrivateWays();
      return ways_.otherwise([&] { return viaService(); });
    }
    if (access_.space != Space::Local && (chunk_ == nullptr || !chunk_->follows)) notePc();
    addUpRegularTerms();
    if (plan_[value_].form != Form::Vector) return single(base_);
    if (address_.mayBeVariable) addVariableWay();
    if (irregular_.empty())
      addRegularWays();
    else if (address_.mayBeRegular)
      addTestedWays();
    if (!ways_.isSettled() && !expectsPattern_ && transfers_.canScatter()) addScatter();
    return ways_.otherwise([&] { return viaService(); });
  }

 private:
  // A fault's handler finds the instruction here.
  void notePc() { b_.CreateStore(b_.getInt32(node_.pc), values_.waveField(offsetof(engine::Wave, pc))); }

  Value* extend(Value* value, bool isSigned) {
    return b_.CreateIntCast(value, value->getType()->getWithNewBitWidth(64), isSigned);
  }

  Value* scaled(Value* value, const Address::Term& term) {
    Value* wide = extend(value, term.isSigned);
    return b_.CreateMul(wide, llvm::ConstantInt::get(wide->getType(), term.scale));
  }

  // An inactive first lane may be just below its aperture.
  Value* apertureOf(Value* address) {
    return b_.CreateLShr(b_.CreateAdd(address, b_.getInt64(1U << 31U)), 32);
  }

  Value* pointerTo(Value* address) {
    if (access_.space == Space::Flat) {
      Value* local = b_.CreatePtrAdd(values_.readGroup(b_.getPtrTy(), offsetof(engine::Group, local)),
                                     b_.CreateTrunc(address, b_.getInt32Ty()));
      return b_.CreateSelect(b_.CreateICmpEQ(apertureOf(address), b_.getInt64(ir::kLocalAperture)), local,
                             b_.CreateIntToPtr(address, b_.getPtrTy()));
    }
    if (access_.space != Space::Local)
      return b_.CreateIntToPtr(address, address->getType()->getWithNewType(b_.getPtrTy()));
    return b_.CreatePtrAdd(values_.readGroup(b_.getPtrTy(), offsetof(engine::Group, local)), address);
  }

  // Whether a 32-bit index that rises by `stride` keeps doing so once it is extended.
  Value* staysInRange(Value* first, int64_t stride, bool isSigned, uint32_t lanes) {
    // Local memory is too small for such an index to be in it.
    if (stride == 0 || first->getType()->isIntegerTy(64) || access_.space == Space::Local)
      return b_.getTrue();
    const int64_t rise = stride * (lanes - 1);
    if (std::abs(rise) > UINT32_MAX) return b_.getFalse();
    // Wrapping arithmetic gives the signed limits from the unsigned ones.
    const uint32_t least = isSigned ? 1U << 31U : 0;
    const auto fits = rise > 0 ? llvm::CmpInst::ICMP_ULE : llvm::CmpInst::ICMP_UGE;
    return b_.CreateICmp(isSigned ? llvm::CmpInst::getSignedPredicate(fits) : fits, first,
                         b_.getInt32(static_cast<uint32_t>(least - rise - (rise > 0 ? 1 : 0))));
  }

  // Whether lanes share the memory, so that `pointerTo` serves.
  Value* isShared(Value* address) {
    if (access_.space != Space::Flat) return b_.getTrue();
    return b_.CreateICmpULE(apertureOf(address), b_.getInt64(ir::kLocalAperture));
  }

  void addUpRegularTerms() {
    const bool anyVector = llvm::any_of(
        address_.terms, [&](const Address::Term& term) { return plan_[term.value].form == Form::Vector; });
    base_ = b_.getInt64(0);
    inRange_ = b_.getTrue();
    uint64_t waveStride = 0;
    for (const Address::Term& term : address_.terms) {
      const ValuePlan& plan = plan_[term.value];
      if (plan.form == Form::Vector || (anyVector && plan.stride != 0)) {
        irregular_.push_back(term);
        continue;
      }
      // One that is regular across the wave is tested and extended once for all its chunks.
      const bool isForWave = chunk_ == nullptr || plan.form == Form::Scalar;
      Value* first = isForWave ? values_.scalar(term.value) : values_.first(term.value, *chunk_);
      base_ = b_.CreateAdd(base_, scaled(first, term));
      stride_ += static_cast<int64_t>(term.scale * plan.stride);
      if (isForWave) waveStride += term.scale * plan.stride;
      inRange_ = b_.CreateAnd(
          inRange_, staysInRange(first, plan.stride, term.isSigned, isForWave ? ir::kWaveSize : plan_.lanes));
    }
    if (address_.detour) {
      base_ = b_.CreateAdd(base_, values_.scalar(address_.detour->offset));
      inRange_ = b_.CreateAnd(inRange_, b_.CreateIsNull(values_.scalar(address_.detour->spared)));
    }
    Value* rise =
        chunk_ != nullptr ? b_.CreateMul(chunk_->firstLane, b_.getInt64(waveStride)) : b_.getInt64(0);
    base_ = b_.CreateAdd(base_, b_.CreateAdd(rise, b_.getInt64(address_.offset)));
  }

  Value* sumOf(llvm::ArrayRef<Address::Term> terms) {
    Value* sum = llvm::Constant::getNullValue(values_.vectorType(b_.getInt64Ty()));
    for (const Address::Term& term : terms)
      sum = b_.CreateAdd(sum, scaled(values_.vector(term.value, *chunk_), term));
    return sum;
  }

  Value* withDetour(Value* addresses) {
    if (!address_.detour) return addresses;
    Value* lanes = b_.CreateLShr(values_.scalar(address_.detour->spared), chunk_->firstLane);
    Value* shifted =
        b_.CreateLShr(b_.CreateVectorSplat(plan_.lanes, lanes), values_.laneNumbers(b_.getInt64Ty(), 1));
    Value* offset = b_.CreateVectorSplat(plan_.lanes, values_.scalar(address_.detour->offset));
    return b_.CreateAdd(addresses,
                        b_.CreateAnd(offset, b_.CreateNeg(b_.CreateAnd(b_.CreateNot(shifted), 1))));
  }

  Results single(Value* address) { return transfers_.single(pointerTo(address), values_.waveField(0)); }

  Results singleForAll(Value* address) {
    Results parts = single(address);
    for (Value*& part : parts) part = b_.CreateVectorSplat(plan_.lanes, part);
    return parts;
  }

  void prefetch(Value* pointer, int64_t stride) {
    constexpr int64_t kLine = 64;
    constexpr int64_t kStreamAhead = 2048;
    constexpr int64_t kLanesAhead = 2 * ir::kWaveSize;
    const bool isStream = address_.prefetch == Prefetch::Stream;
    const int64_t ahead = isStream ? kStreamAhead : stride * kLanesAhead;
    const int64_t length = stride * plan_.lanes;
    const auto* firstLane = llvm::dyn_cast<llvm::ConstantInt>(chunk_->firstLane);
    if (length < kLine && firstLane != nullptr && firstLane->getSExtValue() * stride % kLine >= length)
      return;
    // For reading, as data. A whole loop's lines may not fit the first-level cache.
    for (int64_t done = 0; done < length; done += kLine) {
      b_.CreateIntrinsic(llvm::Intrinsic::prefetch, b_.getPtrTy(),
                         {values_.offsetBy(pointer, ahead + done), b_.getInt32(0),
                          b_.getInt32(isStream ? 3 : 2), b_.getInt32(1)});
    }
  }

  Results strided(Value* address, int64_t stride) {
    Value* pointer = pointerTo(address);
    if (address_.prefetch != Prefetch::None) prefetch(pointer, stride);
    return transfers_.strided(pointer, stride);
  }

  void addRegularWays() {
    Value* regular = b_.CreateAnd(inRange_, isShared(base_));
    if (stride_ == 0) {
      expectsPattern_ = true;
      ways_.when(regular, Odds::Sure, [&] { return singleForAll(base_); });
    } else if (Value* possible = transfers_.conditionForStride(stride_)) {
      expectsPattern_ = llvm::isa<llvm::Constant>(possible);
      ways_.when(b_.CreateAnd(regular, possible), expectsPattern_ ? Odds::Sure : Odds::Even,
                 [&] { return strided(base_, stride_); });
    }
  }

  // Indices such as `id % width` are regular for most widths, though nothing here can show it.
  void addTestedWays() {
    const bool isOneIndex =
        irregular_.size() == 1 && irregular_[0].scale != 0 && access_.bytes % irregular_[0].scale == 0;
    const Address::Term term = isOneIndex ? irregular_[0] : Address::Term{ir::kNoValue, 1, true};
    Value* indices = isOneIndex ? values_.vector(term.value, *chunk_) : sumOf(irregular_);
    Value* first = b_.CreateExtractElement(indices, uint64_t{0});
    Value* rises = b_.CreateSub(indices, b_.CreateVectorSplat(plan_.lanes, first));
    Value* start = b_.CreateAdd(base_, scaled(first, term));
    const auto risesBy = [&](int64_t step) {
      Value* regular =
          transfers_.holdsWhereActive(b_.CreateICmpEQ(rises, values_.laneNumbers(first->getType(), step)));
      regular = b_.CreateAnd(regular, staysInRange(first, step, term.isSigned, plan_.lanes));
      return b_.CreateAnd(b_.CreateAnd(regular, inRange_), isShared(start));
    };
    Value* dense = risesBy(static_cast<int64_t>(access_.bytes / term.scale));
    ways_.when(b_.CreateAnd(dense, transfers_.conditionForStride(access_.bytes)), Odds::Even,
               [&] { return strided(start, access_.bytes); });
    if (node_.op == ir::Op::Load && !ways_.isSettled()) {
      ways_.when(risesBy(0), Odds::Even, [&] { return singleForAll(start); });
    }
  }

  void addScatter() {
    // Flat accesses are mostly those of unoptimised code, to private memory, where short code is worth more.
    if (access_.space == Space::Flat) return;
    Value* base = pointerTo(base_);
    if (irregular_.empty()) {
      const bool isShort = std::abs(stride_ / 2) < INT32_MAX / 2 / ir::kWaveSize;
      ways_.when(inRange_, Odds::Sure, [&] {
        return transfers_.scattered(
            b_.CreatePtrAdd(base, values_.laneNumbers(b_.getIntNTy(isShort ? 32 : 64), stride_)));
      });
      return;
    }
    ways_.when(inRange_, Odds::Sure, [&] {
      // The instruction can extend and scale one index by itself.
      const Address::Term& term = irregular_[0];
      if (irregular_.size() > 1 || term.scale > 8 || !std::has_single_bit(term.scale)) {
        return transfers_.scattered(b_.CreatePtrAdd(base, sumOf(irregular_)));
      }
      Value* indices = values_.vector(term.value, *chunk_);
      if (!term.isSigned) {
        // It takes indices as signed, so count from the middle of their range.
        indices = b_.CreateXor(indices, 1U << 31U);
        base = values_.offsetBy(base, term.scale << 31U);
      }
      return transfers_.scattered(b_.CreateGEP(b_.getIntNTy(term.scale * 8), base, indices));
    });
  }

  // A flat access to one private address in every lane, as unoptimised code makes for each use of a variable.
  void addVariableWay() {
    if (stride_ != 0) return;
    Value* address = base_;
    Value* isEven = llvm::ConstantInt::getTrue(values_.vectorType(b_.getInt1Ty()));
    for (const Address::Term& term : irregular_) {
      Value* lanes = values_.vector(term.value, *chunk_);
      Value* first = b_.CreateExtractElement(lanes, uint64_t{0});
      isEven = b_.CreateAnd(b_.CreateICmpEQ(lanes, b_.CreateVectorSplat(plan_.lanes, first)), isEven);
      address = b_.CreateAdd(address, scaled(first, term));
    }
    addPrivateWay(b_.CreateSub(address, b_.getInt64(uint64_t{ir::kPrivateAperture} << 32U)),
                  b_.CreateAnd(inRange_, transfers_.holdsWhereActive(isEven)));
  }

  void addPrivateWays() {
    const ir::Value address = node_.args[0];
    const bool isEven = plan_[address].form != Form::Vector && plan_[address].stride == 0;
    Value* offset = isEven ? values_.first(address, *chunk_) : values_.vector(address, *chunk_);
    offset = b_.CreateAdd(offset,
                          llvm::ConstantInt::get(offset->getType(), static_cast<uint32_t>(access_.offset)));
    addPrivateWay(offset, b_.getTrue());
  }

  // `offset` is a scalar if all lanes have the same.
  void addPrivateWay(Value* offset, Value* condition) {
    const bool isEven = !offset->getType()->isVectorTy();
    // Rotating puts any misalignment in the top bits, so that one comparison tests both.
    Value* word = b_.CreateIntrinsic(llvm::Intrinsic::fshr, offset->getType(),
                                     {offset, offset, llvm::ConstantInt::get(offset->getType(), 2)});
    Value* words =
        b_.CreateLShr(values_.readGroup(b_.getInt32Ty(), offsetof(engine::Group, privateBytes)), 2);
    Value* limit = b_.CreateZExt(
        b_.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, words, b_.getInt32(access_.bytes / 4 - 1)),
        offset->getType()->getScalarType());
    Value* fits = b_.CreateICmpULT(word, isEven ? limit : b_.CreateVectorSplat(plan_.lanes, limit));
    ways_.when(b_.CreateAnd(condition, isEven ? fits : transfers_.holdsWhereActive(fits)), Odds::Sure, [&] {
      Value* memory = values_.readWave(b_.getPtrTy(), offsetof(engine::Wave, privateMemory));
      Value* column = b_.CreateGEP(b_.getInt32Ty(), memory, chunk_->firstLane);
      Value* row = b_.CreateShl(word, std::countr_zero(ir::kWaveSize));
      if (isEven) return transfers_.privateRows(b_.CreateGEP(b_.getInt32Ty(), column, row));
      return transfers_.privateScattered(
          b_.CreateGEP(b_.getInt32Ty(), column, b_.CreateOr(row, values_.laneNumbers(b_.getInt32Ty(), 1))));
    });
  }

  Results updateEachLane(ir::Op op) {
    Value* offsets = values_.vector(node_.args[0], *chunk_);
    offsets = b_.CreateAdd(offsets,
                           llvm::ConstantInt::get(offsets->getType(), static_cast<uint32_t>(access_.offset)));
    Value* data = values_.vector(node_.args[2], *chunk_);
    Value* results = llvm::PoisonValue::get(data->getType());
    for (uint64_t lane = 0; lane < plan_.lanes; lane++) {
      Value* word = pointerTo(b_.CreateExtractElement(offsets, lane));
      Value* old = b_.CreateAlignedLoad(data->getType()->getScalarType(), word, llvm::Align());
      b_.CreateAlignedStore(emitLaneWise(b_, op, {old, b_.CreateExtractElement(data, lane)}), word,
                            llvm::Align());
      results = b_.CreateInsertElement(results, old, lane);
    }
    return {results};
  }

  Results viaService() {
    if (owner_.scratch_ == nullptr) owner_.scratch_ = values_.temporary(kAddressBytes + kDataBytes);
    Value* data = values_.offsetBy(owner_.scratch_, kAddressBytes);
    Value* offset = b_.CreateVectorSplat(plan_.lanes, b_.getInt64(address_.offset - access_.offset));
    b_.CreateAlignedStore(withDetour(b_.CreateAdd(sumOf(address_.terms), offset)), owner_.scratch_,
                          llvm::Align(64));
    if (node_.op == ir::Op::Store) transfers_.packInto(data);
    for (size_t i = 2; node_.op == ir::Op::Atomic && i < node_.args.size(); i++) {
      b_.CreateAlignedStore(values_.vector(node_.args[i], *chunk_),
                            values_.offsetBy(data, (i - 2) * engine::kSecondOperandOffset), llvm::Align(64));
    }
    notePc();
    const size_t service = node_.op == ir::Op::Load    ? offsetof(engine::Services, load)
                           : node_.op == ir::Op::Store ? offsetof(engine::Services, store)
                                                       : offsetof(engine::Services, atomic);
    Value* mask = b_.CreateZExt(values_.bits(node_.args[1], *chunk_), b_.getInt64Ty());
    Value* firstLane = b_.CreateTrunc(chunk_->firstLane, b_.getInt32Ty());
    Alternatives active(b_);
    active.when(b_.CreateIsNotNull(mask), Odds::Even, [&] {
      values_.callService(
          service, b_.getVoidTy(),
          {values_.waveField(0), b_.getInt64(node_.imm), mask, owner_.scratch_, data, firstLane});
      return Results();
    });
    active.otherwise([] { return Results(); });
    if (node_.op == ir::Op::Atomic)
      return {b_.CreateAlignedLoad(values_.heldType(value_), data, llvm::Align(64))};
    return node_.op == ir::Op::Load ? transfers_.unpackFrom(data) : Results();
  }

  Accesses& owner_;
  Values& values_;
  Builder& b_;
  const Plan& plan_;
  ir::Value value_;
  const ir::Node& node_;
  ir::Access access_;
  const Address& address_;
  const Chunk* chunk_;
  Transfers transfers_;
  Alternatives ways_;

  Value* base_ = nullptr;     // the regular terms and the offset, in the first lane
  int64_t stride_ = 0;        // of those terms
  Value* inRange_ = nullptr;  // whether that stride holds
  llvm::SmallVector<Address::Term> irregular_;
  bool expectsPattern_ = false;  // if so, the rest is too rare to deserve code of its own
};

Results Accesses::emit(ir::Value access, const Chunk* chunk) { return Site(*this, access, chunk).emit(); }

}  // namespace wavetank::compiler
