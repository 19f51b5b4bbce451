// Finds every function that a kernel may run, since the card cannot ask for one more.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "ptx/kernel.h"

namespace wavetank::ptx {

// Where a Jump leads.
struct Exit {
  std::optional<uint64_t> address;  // if it is a constant
  uint64_t variant = 0;
  std::vector<ir::KnownRegister> toVerify;  // what the variant assumes, and the function does not show
};

struct Member {
  ir::FunctionKey key;
  ir::Function function;
  std::map<ir::BlockId, Exit> exits;
};

struct Closure {
  std::deque<Member> members;           // optimised; the kernel's entry comes first
  std::set<uint64_t> computedTargets;   // where a Jump to a computed address may lead
  std::set<uint64_t> computedVariants;  // there is a member for each of those in each of these
  Traits traits;
};

// Throws Error if there are too many.
Closure findClosure(const ir::Program& program, const Options& options);

}  // namespace wavetank::ptx
