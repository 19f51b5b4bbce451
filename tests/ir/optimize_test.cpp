// What the engines' speed and progress rest on. That results stay the same is tested by running kernels.
#include "ir/optimize.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "ir/builder.h"
#include "ir/print.h"
#include "ir/serialize.h"
#include "support/error.h"

namespace wavetank::ir {
namespace {

// Writes IR as the lifter does, with a mask and registers that merge under it.
class Optimizer : public testing::Test {
 protected:
  enum Variable : uint32_t { kExec, kDone, kV0, kV1 };

  Optimizer() {
    b.set(kExec, b.op(Op::LaneMask, b.input(Input::LiveLanes)));
    b.set(kV0, b.readLaneRegister(0));
    b.set(kV1, b.readLaneRegister(1));
  }

  Value exec() { return b.get(kExec, Type::Bool); }
  Value read(Variable reg) { return b.op(Op::Active, b.get(reg, Type::B32), exec()); }
  void write(Variable reg, Value value) {
    b.set(reg, b.op(Op::Select, exec(), value, b.get(reg, Type::B32)));
  }
  Value load(Value address, uint8_t flags = 0) {
    return b.part(b.load({.space = Space::Local, .flags = flags}, address, exec()), 0);
  }
  void store(Value value) { b.store({.space = Space::Local}, b.laneId(), exec(), {&value, 1}); }

  // Each lane leaves when `body` gives true for it.
  void divergentLoop(const std::function<Value()>& body) {
    const BlockId head = b.addBlock();
    const BlockId after = b.addBlock();
    b.set(kDone, b.boolean(false));
    b.goTo(head);
    b.enter(head);
    const Value leaves = body();
    const Value done = b.op(Op::Or, b.op(Op::And, exec(), leaves), b.get(kDone, Type::Bool));
    b.set(kDone, done);
    b.set(kExec, b.op(Op::And, exec(), b.op(Op::Not, done)));
    b.branch(b.op(Op::AnyActive, exec()), head, after);
    b.enter(after);
    b.set(kExec, b.op(Op::Or, exec(), b.get(kDone, Type::Bool)));
  }

  void finish(const Assumptions& assumptions = {}) {
    b.end();
    b.finish();
    optimize(function, assumptions);
  }

  int count(Op op) const { return static_cast<int>(std::ranges::count(function.nodes, op, &Node::op)); }
  const Node& only(Op op) const {
    EXPECT_EQ(count(op), 1) << print(function);
    const auto found = std::ranges::find(function.nodes, op, &Node::op);
    return found != function.nodes.end() ? *found : function.nodes.front();
  }

  Function function;
  Builder b{function};
};

TEST_F(Optimizer, KeepsOnlyTheMergeThatAReaderCanSee) {
  write(kV0, load(b.laneId()));
  const Value outer = exec();
  b.set(kExec, b.op(Op::And, outer, b.op(Op::LtS, read(kV0), b.b32(7))));
  write(kV0, b.op(Op::Add, read(kV0), b.b32(1)));
  b.set(kExec, b.op(Op::Or, exec(), outer));
  store(read(kV0));
  finish();
  EXPECT_EQ(function[only(Op::Select).args[2]].op, Op::Part);
  EXPECT_EQ(count(Op::ReadLaneRegister), 0);
}

TEST_F(Optimizer, KnowsThatEveryLaneIsBackAfterADivergentLoop) {
  write(kV0, b.laneId());
  divergentLoop([&] {
    write(kV0, b.op(Op::LShr, read(kV0), b.b32(1)));
    return b.op(Op::Eq, read(kV0), b.b32(0));
  });
  store(read(kV0));
  finish({.fullWaves = true});
  EXPECT_EQ(function[only(Op::Store).args[1]].op, Op::Const) << print(function);
  EXPECT_EQ(count(Op::Yield), 0);
}

TEST_F(Optimizer, DropsAChoiceThatOnlyInactiveLanesWouldSee) {
  const Value inner = b.op(Op::And, exec(), b.op(Op::LtS, read(kV0), b.b32(7)));
  const Value chosen = b.op(Op::Select, inner, b.laneId(), b.readLaneRegister(1));
  b.set(kExec, inner);
  store(b.op(Op::Add, chosen, b.b32(1)));
  finish();
  EXPECT_EQ(count(Op::Select), 0) << print(function);
  EXPECT_EQ(function[only(Op::Add).args[0]].op, Op::LaneId);
}

TEST_F(Optimizer, CarriesEqualValuesRoundALoopOnce) {
  write(kV0, b.laneId());
  write(kV1, b.laneId());
  divergentLoop([&] {
    for (const Variable reg : {kV0, kV1}) write(reg, b.op(Op::LShr, read(reg), b.b32(1)));
    store(read(kV1));
    return b.op(Op::Eq, read(kV0), b.b32(0));
  });
  finish({.fullWaves = true});
  EXPECT_EQ(count(Op::LShr), 1) << print(function);
}

TEST_F(Optimizer, MakesACounterUniformAndSplitsAPointer) {
  const auto advance = [&](Value step) {
    const Value carry = b.op(Op::Carry, read(kV0), step, b.boolean(false));
    write(kV0, b.op(Op::Add, read(kV0), step));
    write(kV1, b.op(Op::AddWithCarry, read(kV1), b.b32(0), carry));
  };
  divergentLoop([&] {
    const Value loaded = b.part(b.load({}, b.op(Op::Pack, read(kV0), read(kV1)), exec()), 0);
    advance(b.b32(256));
    return b.op(Op::Eq, loaded, b.b32(0));
  });
  finish();
  EXPECT_EQ(count(Op::Carry), 0) << print(function);
  for (const Node& node : function.nodes) {
    EXPECT_FALSE(node.op == Op::Phi && node.type != Type::Bool && node.varying) << print(function);
  }
}

TEST_F(Optimizer, YieldsInALoopThatPolls) {
  divergentLoop([&] { return b.op(Op::Eq, load(b.b32(0), kCoherent), b.b32(1)); });
  finish();
  EXPECT_EQ(static_cast<Pause>(only(Op::Yield).imm), Pause::Poll);
}

TEST_F(Optimizer, YieldsInALoopThatWaitsOnAPlainLoad) {
  divergentLoop([&] { return b.op(Op::Eq, load(b.b32(0)), b.b32(1)); });
  finish();
  EXPECT_EQ(static_cast<Pause>(only(Op::Yield).imm), Pause::Turn);
}

TEST_F(Optimizer, EndsWhenALoopPutsAScalarBackInItsRegister) {
  divergentLoop([&] {
    b.set(kV0, b.op(Op::ReadLane, b.get(kV0, Type::B32), b.b32(3)));
    return b.op(Op::LtU, b.get(kV0, Type::B32), b.laneId());
  });
  finish();
  EXPECT_EQ(function[only(Op::ReadLane).args[0]].op, Op::ReadLaneRegister);
}

TEST_F(Optimizer, SurvivesSerializingAndRefusesAnyPrefix) {
  divergentLoop([&] { return b.op(Op::Eq, load(read(kV0)), b.b32(1)); });
  finish();
  const std::string bytes = serialize(function);
  EXPECT_EQ(print(deserialize(bytes)), print(function));
  for (size_t size = 0; size < bytes.size(); size++) EXPECT_THROW(deserialize(bytes.substr(0, size)), Error);
}

}  // namespace
}  // namespace wavetank::ir
