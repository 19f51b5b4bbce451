// The registers of one function's values, and the emitters that fill them.
#pragma once

#include <set>
#include <tuple>
#include <vector>

#include "ptx/facts.h"
#include "ptx/kernel.h"
#include "ptx/paths.h"

namespace wavetank::ptx {

// A thread's lane t is its half 0, and lane t + 32 its half 1.
class Values {
 public:
  Values(Kernel& kernel, const ir::Function& function, const Facts& facts);

  Kernel& kernel;
  Writer& writer;
  const ir::Function& function;
  const Facts& facts;

  // The private addresses that this block has tested already: (address, mask, half).
  std::set<std::tuple<ir::Value, ir::Value, uint32_t>> testedAddresses;

  // Set inside a region, where one half runs at a time.
  const Knowledge* knowledge = nullptr;
  uint32_t regionHalf = 0;

  // The halves for which a node is to be written here.
  std::span<const uint32_t> halvesOf(ir::Value value) const;

  const Operand& home(ir::Value value, uint32_t half);
  // The same, or a constant.
  Operand read(ir::Value value, uint32_t half);
  Operand readAsFloat(ir::Value value, uint32_t half);
  Operand readInRegister(ir::Value value, uint32_t half);
  Operand laneId(uint32_t half);

 private:
  std::vector<std::array<Operand, 2>> homes_;
};

// arithmetic.cpp: any operation for which ir::isLaneWise holds.
void writeArithmetic(Values& values, ir::Value value, uint32_t half);
// transfers.cpp: a Load fills the homes of its Parts. In a loop that may be waiting, `mayPoll` keeps the
// driver from reading only once.
void writeLoad(Values& values, ir::Value load, std::span<const ir::Value> parts, bool mayPoll);
void writeStore(Values& values, ir::Value store);
// atomics.cpp
void writeAtomic(Values& values, ir::Value atomic);
// inputs.cpp
void writeInput(Values& values, ir::Value value, uint32_t half);
void writeExitOfEmptyWaves(Kernel& kernel);
// lanes.cpp: from Ballot to Permute, for all halves.
void writeCrossLane(Values& values, ir::Value value);

}  // namespace wavetank::ptx
