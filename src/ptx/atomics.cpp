// Atomics: the card's own where it has them, and otherwise a loop round a compare-and-swap.
#include <fmt/format.h>

#include "ptx/places.h"
#include "support/error.h"

namespace wavetank::ptx {
namespace {

using ir::AtomicOp;
using ir::Space;
using ir::Type;
using ir::Value;

// Less the width; empty if there is none.
std::string_view nativeStem(AtomicOp op, Type type) {
  switch (op) {
    case AtomicOp::Swap: return "exch.b";
    case AtomicOp::CompareSwap: return "cas.b";
    case AtomicOp::Add:
    case AtomicOp::Sub: return "add.u";
    case AtomicOp::MinS: return "min.s";
    case AtomicOp::MaxS: return "max.s";
    case AtomicOp::MinU: return "min.u";
    case AtomicOp::MaxU: return "max.u";
    case AtomicOp::And: return "and.b";
    case AtomicOp::Or: return "or.b";
    case AtomicOp::Xor: return "xor.b";
    case AtomicOp::Increment: return type == Type::B32 ? "inc.u" : "";
    case AtomicOp::Decrement: return type == Type::B32 ? "dec.u" : "";
    case AtomicOp::FAdd: return "add.f";
    default: return "";
  }
}

class Atomic {
 public:
  Atomic(Values& values, Value value, uint32_t half)
      : values_(values),
        w_(values.writer),
        value_(value),
        node_(values.function[value]),
        access_(node_.access()),
        type_(access_.bytes == 8 ? Type::B64 : Type::B32),
        place_(values, value, half, {0, access_.bytes}, true),
        old_(values.home(value, half)),
        a_(values.readInRegister(node_.args[2], half)),
        b_(node_.args.size() > 3 ? values.readInRegister(node_.args[3], half) : "") {}

  void write() {
    testAlignment();
    w_.move(type_, old_, "0");
    if (access_.space == Space::Private) return unshared(place_.mask());
    w_.asideIf(w_.both(place_.mask(), place_.isFlatPrivate()), [this] { unshared(kTrue); });
    const Operand mask = w_.both(place_.mask(), w_.negate(place_.isFlatPrivate()));
    if (const std::string_view stem = nativeStem(access_.atomic, type_); !stem.empty())
      return native(mask, stem);
    w_.asideIf(mask, [this] { loop(); });
  }

 private:
  Operand address() { return place_.at(0, access_.bytes); }
  Operand make(std::string_view stem, Operands sources) {
    return w_.make(type_, sized(stem, type_), sources);
  }
  Operand test(std::string_view stem, Operands sources) { return w_.test(sized(stem, type_), sources); }

  std::string instruction(std::string_view verb, std::string_view stem) const {
    const char* scope = access_.space == Space::Local ? "cta" : "sys";
    return fmt::format("{}.relaxed.{}{}.{}", verb, scope, place_.space(), sized(stem, type_));
  }

  void testAlignment() {
    if (values_.facts.alignment(node_).allows(0, access_.bytes))
      return values_.facts.rely(node_.args[0], access_.bytes, values_.kernel.alignedWords());
    const Operand isOdd = w_.both(place_.mask(), w_.negate(place_.isMultipleOf(access_.bytes, 0)));
    values_.kernel.stopIf(isOdd, {StopSite::Kind::MisalignedAtomic, node_.pc, {}}, place_.flatAddress(0));
  }

  void native(const Operand& mask, std::string_view stem) {
    const AtomicOp op = access_.atomic;
    if (op == AtomicOp::CompareSwap)
      return w_.opIf(mask, instruction("atom", stem), {old_, address(), b_, a_});
    const Operand data = op == AtomicOp::Sub ? make("neg.s", {a_}) : a_;
    if (op == AtomicOp::Swap || values_.facts.isUsed(value_))
      return w_.opIf(mask, instruction("atom", stem), {old_, address(), data});
    w_.opIf(mask, instruction("red", stem), {address(), data});
  }

  void loop() {
    w_.op(sized(fmt::format("ld.volatile{}.b", place_.space()), type_), {old_, address()});
    const std::string again = w_.freshLabel();
    w_.place(again);
    const Operand expected = make("mov.b", {old_});
    w_.op(instruction("atom", "cas.b"), {old_, address(), expected, combined()});
    w_.opIf(test("setp.ne.b", {old_, expected}), "bra", {again});
  }

  // The card has no atomics for a thread's own memory, which needs none.
  void unshared(const Operand& mask) {
    w_.opIf(mask, sized(fmt::format("ld{}.b", place_.space()), type_), {old_, address()});
    w_.opIf(mask, sized(fmt::format("st{}.b", place_.space()), type_), {address(), combined()});
  }

  // Of the high halves, into a high half. Cards before sm_80 have no such type.
  Operand addBfloats(const Operand& a, const Operand& b) {
    const Operand sum =
        make("add.rn.f", {make("and.b", {a, "0xffff0000"}), make("and.b", {b, "0xffff0000"})});
    const Operand nudge = make("add.u", {make("bfe.u", {sum, "16", "1"}), "0x7fff"});
    return make("selp.b", {sum, make("add.u", {sum, nudge}), test("setp.nan.f", {sum, sum})});
  }

  Operand combined() {
    switch (access_.atomic) {
      case AtomicOp::Swap: return a_;
      case AtomicOp::CompareSwap: return make("selp.b", {a_, old_, test("setp.eq.b", {old_, b_})});
      case AtomicOp::Sub: return make("sub.s", {old_, a_});
      case AtomicOp::ReverseSub: return make("sub.s", {a_, old_});
      case AtomicOp::MaskOr: return make("or.b", {make("and.b", {old_, make("not.b", {a_})}), b_});
      case AtomicOp::Increment:
        return make("selp.b", {"0", make("add.s", {old_, "1"}), test("setp.ge.u", {old_, a_})});
      case AtomicOp::Decrement: return make("min.u", {make("sub.s", {old_, "1"}), a_});
      case AtomicOp::FMin: return make("min.f", {old_, a_});
      case AtomicOp::FMax: return make("max.f", {old_, a_});
      case AtomicOp::FCompareSwap: return make("selp.b", {a_, old_, test("setp.eq.f", {old_, b_})});
      case AtomicOp::PackedHalfAdd: return w_.b32("add.rn.f16x2", {old_, a_});
      case AtomicOp::PackedBfloatAdd: {
        const Operand low = addBfloats(make("shl.b", {old_, "16"}), make("shl.b", {a_, "16"}));
        return make("prmt.b", {low, addBfloats(old_, a_), "0x7632"});
      }
      case AtomicOp::None: internalError("an atomic with no operation");
      default: return make(nativeStem(access_.atomic, type_), {old_, a_});
    }
  }

  Values& values_;
  Writer& w_;
  Value value_;
  const ir::Node& node_;
  ir::Access access_;
  Type type_;
  Place place_;
  Operand old_;
  Operand a_;
  Operand b_;
};

}  // namespace

void writeAtomic(Values& values, Value atomic) {
  for (const uint32_t half : values.halvesOf(atomic)) Atomic(values, atomic, half).write();
}

}  // namespace wavetank::ptx
