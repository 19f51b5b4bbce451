// Finds the addresses that machine code refers to, without lifting it.
#pragma once

#include <set>
#include <vector>

#include "isa/code_object.h"
#include "lift/routine.h"

namespace wavetank::lift {

struct References {
  std::set<uint64_t> computed;  // from the code's own address: of functions and of data
  std::set<uint64_t> called;
  std::set<uint64_t> givenToLanes;
  bool callsUnknownAddress = false;
};

References findReferences(const Routine& routine);

// Those that are not kernels.
std::set<uint64_t> callableFunctions(const isa::CodeObject& object);

// Those of them that data points to, or whose address some code computes for more than a call.
std::vector<uint64_t> findPointedToFunctions(const isa::CodeObject& object);

}  // namespace wavetank::lift
