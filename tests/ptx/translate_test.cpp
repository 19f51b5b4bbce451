// What a translation promises its caller. Its results are tested on a card, by the `.nvidia` tests.
#include "ptx/translate.h"

#include <gmock/gmock.h>

#include "ptx/closure.h"
#include "ptx/sketch.h"
#include "support/error.h"

namespace wavetank::ptx {
namespace {

using ir::Op;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

void copyVectors(ir::Builder& b) {
  const ir::Value from = test::elementOf(b, test::pointerArgument(b, 0), 16);
  const ir::Value to = test::elementOf(b, test::pointerArgument(b, 8), 4);
  const ir::Value load = b.load({.bytes = 16}, from, b.boolean(true));
  test::storeWord(b, {}, to, b.op(Op::Xor, b.part(load, 0), b.part(load, 12)));
  b.end();
}

TEST(Translate, ServesOnlyArgumentsAsAlignedAsItAssumed) {
  const Translation trusting =
      translate(test::Sketch(copyVectors), {.argumentBytes = 16, .trustsAlignment = true});
  const auto serves = [&](uint64_t from, uint64_t to) {
    return trusting.serves(std::as_bytes(std::span<const uint64_t>(std::array{from, to})));
  };
  EXPECT_THAT(trusting.text, HasSubstr("ld.global.v4"));
  EXPECT_THAT(trusting.text, Not(HasSubstr("call")));
  EXPECT_TRUE(serves(0x1010, 0x2004));
  EXPECT_FALSE(serves(0x1008, 0x2000));
  EXPECT_FALSE(serves(0x1000, 0x2002));

  const Translation wary = translate(test::Sketch(copyVectors), {.argumentBytes = 16});
  EXPECT_TRUE(wary.alignedWords.empty());
  EXPECT_THAT(wary.text, HasSubstr("$load"));
}

TEST(Translate, RefusesArgumentsThatDoNotFit) {
  EXPECT_THAT([] { translate(test::Sketch(copyVectors), {.argumentBytes = 40'000}); },
              testing::ThrowsMessage<Error>(HasSubstr("40000 bytes")));
}

Translation translateStore(ir::Space space, const Options& options) {
  return translate(test::Sketch([&](ir::Builder& b) {
                     b.setPc(12);
                     test::storeWord(b, {.space = space}, b.op(Op::Shl, b.laneId(), b.b32(2)), b.laneId());
                     b.end();
                   }),
                   options);
}

TEST(Translate, TestsOnlyTheAccessesThatMayStray) {
  EXPECT_TRUE(translateStore(ir::Space::Private, {.privateBytes = 256}).stops.empty());
  const Translation overflowing = translateStore(ir::Space::Private, {.privateBytes = 240});
  ASSERT_EQ(overflowing.stops.size(), 2) << "one for each half of the wave";
  EXPECT_EQ(overflowing.stops[0].kind, StopSite::Kind::PrivateMemory);
  EXPECT_EQ(overflowing.stops[0].pc, 12);

  EXPECT_TRUE(translateStore(ir::Space::Local, {.fixedLocalBytes = 256, .checked = true}).accesses.empty());
  const Translation straying = translateStore(ir::Space::Local, {.fixedLocalBytes = 255, .checked = true});
  ASSERT_FALSE(straying.accesses.empty());
  EXPECT_EQ(straying.accesses[0].op, Op::Store);
  EXPECT_EQ(straying.accesses[0].pc, 12);
}

// Lanes count down from their id, each leaving at its own time.
std::string divergentLoop(bool storesInside) {
  const test::Sketch sketch([&](ir::Builder& b) {
    enum : uint8_t { kCount, kMask };
    const ir::Value out = test::elementOf(b, test::pointerArgument(b, 0), 4);
    const ir::BlockId loop = b.addBlock();
    const ir::BlockId after = b.addBlock();
    b.set(kCount, b.laneId());
    b.set(kMask, b.boolean(true));
    b.goTo(loop);
    b.enter(loop);
    const ir::Value count = b.get(kCount, ir::Type::B32);
    const ir::Value mask = b.get(kMask, ir::Type::Bool);
    if (storesInside) b.store({}, out, mask, {&count, 1});
    b.set(kCount, b.op(Op::Select, mask, b.op(Op::Sub, count, b.b32(7)), count));
    b.set(kMask, b.op(Op::And, mask, b.op(Op::LtS, b.b32(7), count)));
    b.branch(b.op(Op::AnyActive, b.get(kMask, ir::Type::Bool)), loop, after);
    b.enter(after);
    test::storeWord(b, {}, out, b.get(kCount, ir::Type::B32));
    b.end();
  });
  return translate(sketch, {.argumentBytes = 8}).text;
}

TEST(Translate, LanesRunALoopAloneUnlessTheyCouldSeeEachOther) {
  EXPECT_THAT(divergentLoop(false), Not(HasSubstr("vote")));
  EXPECT_THAT(divergentLoop(true), HasSubstr("vote"));
}

TEST(Closure, HoldsReturnAddressesAndOnlyThePointersThatMayBeCalled) {
  constexpr uint64_t kCallee = 0x100, kAfterCall = 0x200, kVirtual = 0x300, kUnused = 0x400;
  const auto inImage = [](ir::Builder& b, uint64_t address) {
    return b.op(Op::Add, b.input(ir::Input::ImageBase), b.b64(address));
  };
  const auto addressesWhenCalleeEndsWith = [&](ir::JumpKind kind) {
    test::Sketch sketch([&](ir::Builder& b) {
      b.writeRegister(0, b.op(Op::Lo, inImage(b, kAfterCall)));
      b.writeRegister(1, b.op(Op::Hi, inImage(b, kAfterCall)));
      // As compilers do it: a distance is added to the halves of a nearby address.
      const ir::Value low = b.op(Op::Lo, inImage(b, 4));
      const ir::Value carry = b.op(Op::Carry, low, b.b32(kCallee - 4), b.boolean(false));
      const ir::Value high = b.op(Op::AddWithCarry, b.op(Op::Hi, inImage(b, 4)), b.b32(0), carry);
      b.jump(b.op(Op::Pack, b.op(Op::Add, low, b.b32(kCallee - 4)), high), ir::JumpKind::Call);
    });
    for (const uint64_t address : {kAfterCall, kVirtual, kUnused})
      sketch.functions[address] = &ir::Builder::end;
    sketch.functions[kCallee] = [&](ir::Builder& b) {
      b.jump(b.op(Op::Pack, b.readRegister(0), b.readRegister(1)), kind);
    };
    sketch.pointedTo = {kVirtual};
    std::set<uint64_t> addresses;
    for (const Member& member : findClosure(sketch, {}).members) addresses.insert(member.key.address);
    return addresses;
  };
  EXPECT_THAT(addressesWhenCalleeEndsWith(ir::JumpKind::Other), ElementsAre(0, kCallee, kAfterCall));
  EXPECT_THAT(addressesWhenCalleeEndsWith(ir::JumpKind::Call), ElementsAre(0, kCallee, kAfterCall, kVirtual));
}

}  // namespace
}  // namespace wavetank::ptx
