// Joins a kernel's functions into one body: a Jump is a branch, through a search if its address is computed.
#pragma once

#include <map>

#include "ptx/closure.h"
#include "ptx/values.h"

namespace wavetank::ptx {

class Links {
 public:
  Links(Kernel& kernel, const Closure& closure);

  const std::string& labelOf(ir::FunctionKey key);
  void writeJump(Values& values, const ir::Node& jump, const Exit& exit);
  // After all the functions.
  void writeSearches();

 private:
  void followCallStack(const ir::Node& jump, const Exit& exit);
  void search(uint64_t variant, std::span<const uint64_t> addresses, const std::string& notFound);

  Kernel& kernel_;
  Writer& w_;
  const Closure& closure_;
  Operand target_;  // an offset into the image
  std::map<ir::FunctionKey, std::string> labels_;
  std::map<uint64_t, std::string> searches_;  // by variant
};

}  // namespace wavetank::ptx
