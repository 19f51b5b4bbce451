#include "ptx/places.h"

#include <algorithm>

#include "ptx/library.h"

namespace wavetank::ptx {

using ir::Node;
using ir::Op;
using ir::Space;
using ir::Type;
using ir::Value;

Place::Place(Values& values, Value access, uint32_t half, Extent extent, bool isAligned)
    : values_(values),
      w_(values.writer),
      node_(values.function[access]),
      access_(node_.access()),
      half_(half),
      extent_(extent),
      mask_(values.read(node_.args[1], half)),
      offset_(access_.offset) {
  if (values.kernel.options().checked) askPermission();
  switch (access_.space) {
    case Space::Global: inGlobal(); break;
    case Space::Local: inLocal(isAligned); break;
    case Space::Private: inPrivate(); break;
    case Space::Flat: inFlat(); break;
  }
}

Operand Place::plus(const Operand& base, Type type, int64_t step) {
  return step == 0 ? base : w_.make(type, sized("add.s", type), {base, std::to_string(step)});
}

Operand Place::at(uint32_t offset, uint32_t bytes) {
  if (!clamps_) return memory(base_, offset_ + offset);
  const Operand last = w_.b32("sub.s32", {w_.b32("mov.u32", {"%dynamic_smem_size"}), number(bytes)});
  const Operand inside = w_.b32("min.u32", {plus(address(), Type::B32, offset_ + offset), last});
  return memory(w_.b32("add.s32", {inside, w_.b32("mov.u32", {kLocalMemory})}));
}

Operand Place::genericAddress(uint32_t offset) {
  if (access_.space == Space::Local)
    return w_.b64("cvta.shared.u64", {w_.b64("cvt.u64.u32", {plus(base_, Type::B32, offset_ + offset)})});
  const Operand whole = plus(base_, Type::B64, offset_ + offset);
  return access_.space == Space::Private ? w_.b64("cvta.local.u64", {whole}) : whole;
}

Operand Place::isMultipleOf(uint32_t alignment, uint32_t offset) {
  const bool isWide = values_.function[node_.args[0]].type == Type::B64;
  const Operand low =
      w_.b32("and.b32", {isWide ? w_.unpack(address())[0] : address(), number(alignment - 1)});
  return w_.test("setp.eq.b32", {low, number(-(access_.offset + offset) % alignment)});
}

Operand Place::flatAddress(uint32_t offset) {
  const int64_t step = int64_t{access_.offset} + offset;
  if (access_.space == Space::Global || access_.space == Space::Flat) return plus(address(), Type::B64, step);
  const uint32_t aperture = access_.space == Space::Local ? ir::kLocalAperture : ir::kPrivateAperture;
  return w_.pack(plus(address(), Type::B32, step), w_.b32("mov.b32", {number(aperture)}));
}

bool Place::isKnownToEndBy(uint32_t size) const {
  const Bits& bits = values_.facts.bits(node_.args[0]);
  const auto least = static_cast<int64_t>(bits.ones);
  const auto most = static_cast<int64_t>(bits.most);
  return least + offset_ + extent_.first >= 0 && most + offset_ + extent_.end <= size;
}

// Compilers round a scalar load up to a power of two, and widen a small one to a word.
void Place::askPermission() {
  Kernel& kernel = values_.kernel;
  if (access_.space == Space::Local && isKnownToEndBy(kernel.options().fixedLocalBytes)) return;
  if (access_.space == Space::Private && isKnownToEndBy(kernel.privateBytes())) return;
  const uint32_t bytes = extent_.end - extent_.first;
  const uint32_t needed = (access_.flags & ir::kScalar) != 0 && bytes >= 4 ? bytes - 3 : bytes;
  const uint32_t site = kernel.addAccess({node_.op, node_.pc, bytes});
  const Operand calls = kernel.traits().hasCalls ? w_.b64("cvta.local.u64", {kCallStack}) : "0";
  const Operand permitted = w_.b32("mov.b32", {"0"});
  w_.callIf(mask_, permitted, kPermitFunction,
            {kernel.parameterAddress(), number(kernel.parameterBytes()), flatAddress(extent_.first),
             number(needed), number(kernel.privateBytes()), number(site), number(half_), calls});
  mask_ = w_.test("setp.ne.b32", {permitted, "0"});
}

void Place::inGlobal() {
  const bool mayBeParameter =
      values_.kernel.traits().parameterEscapes || values_.facts.mayPointToParameter(node_.args[0]);
  space_ = node_.op == Op::Load && mayBeParameter ? "" : ".global";
  base_ = address();
}

// AMD's hardware ignores a stray access to LDS, and compilers count on that when they load too early.
void Place::inLocal(bool isAligned) {
  space_ = ".shared";
  base_ = w_.b32("add.s32", {address(), w_.b32("mov.u32", {kLocalMemory})});
  const Options& options = values_.kernel.options();
  const bool isInside = isKnownToEndBy(options.fixedLocalBytes);
  if (node_.op == Op::Load && isAligned && !options.checked) {
    mask_ = kTrue;
    clamps_ = !isInside;
  } else if (!isInside && !options.checked) {
    const Operand size = w_.b32("mov.u32", {"%dynamic_smem_size"});
    const Operand last = plus(size, Type::B32, -int64_t{extent_.end - extent_.first});
    mask_ =
        w_.both(mask_, w_.test("setp.le.u32", {plus(address(), Type::B32, offset_ + extent_.first), last}));
  }
}

void Place::inPrivate() {
  space_ = ".local";
  Kernel& kernel = values_.kernel;
  if (!kernel.options().checked && !isKnownToEndBy(kernel.privateBytes())) testPrivate();
  base_ = w_.b64("add.s64", {kernel.privateBase(half_), w_.b64("cvt.s64.s32", {address()})});
}

// One test serves all of a block's accesses to a stack frame.
void Place::testPrivate() {
  if (!values_.testedAddresses.emplace(node_.args[0], node_.args[1], half_).second) return;
  int64_t first = offset_ + extent_.first;
  int64_t end = offset_ + extent_.end;
  for (const Value value : values_.function[node_.block].body) {
    const Node& other = values_.function[value];
    if (!isAccess(other.op) || other.access().space != Space::Private) continue;
    if (other.args[0] != node_.args[0] || other.args[1] != node_.args[1]) continue;
    first = std::min<int64_t>(first, other.access().offset);
    end = std::max<int64_t>(end, int64_t{other.access().offset} + other.access().bytes);
  }
  const int64_t last = values_.kernel.privateBytes() - (end - first);
  const Operand start = plus(address(), Type::B32, first);
  const Operand isOutside = last < 0 ? kTrue : w_.test("setp.gt.u32", {start, number(last)});
  values_.kernel.stopIf(w_.both(mask_, isOutside), {StopSite::Kind::PrivateMemory, node_.pc, {}},
                        w_.b64("cvt.u64.u32", {plus(address(), Type::B32, end - 1)}));
}

void Place::inFlat() {
  Kernel& kernel = values_.kernel;
  const auto [low, high] = w_.unpack(address());
  const Operand isLocal = w_.test("setp.eq.b32", {high, number(ir::kLocalAperture)});
  isFlatPrivate_ = w_.test("setp.eq.b32", {high, number(ir::kPrivateAperture)});
  const Operand start = w_.b64("cvt.u64.u32", {plus(low, Type::B32, offset_ + extent_.first)});
  if (!kernel.options().checked) {
    const Operand end = plus(start, Type::B64, extent_.end - extent_.first);
    const Operand overflows =
        w_.test("setp.gt.and.u64", {end, number(kernel.privateBytes()), isFlatPrivate_});
    kernel.stopIf(w_.both(mask_, overflows), {StopSite::Kind::PrivateMemory, node_.pc, {}}, start);
    const Operand size = w_.b64("cvt.u64.u32", {w_.b32("mov.u32", {"%dynamic_smem_size"})});
    mask_ = w_.both(mask_, w_.negate(w_.test("setp.gt.and.u64", {end, size, isLocal})));
  }
  const Operand window = w_.b64("selp.b64", {w_.b64("cvta.shared.u64", {kLocalMemory}),
                                             w_.b64("cvta.local.u64", {kernel.privateBase(half_)}), isLocal});
  base_ = w_.b64("selp.b64",
                 {w_.b64("add.s64", {window, start}), plus(address(), Type::B64, offset_ + extent_.first),
                  w_.test("or.pred", {isLocal, isFlatPrivate_})});
  offset_ = -int64_t{extent_.first};
}

}  // namespace wavetank::ptx
