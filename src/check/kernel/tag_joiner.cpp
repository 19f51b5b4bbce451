#include "check/kernel/tag_joiner.h"

#include <algorithm>

namespace wavetank::check {

using ir::Value;

Value TagJoiner::join(Value joined, Value tag, bool isUniform) {
  const Parts a = partsOf(joined, false);
  const Parts b = partsOf(tag, isUniform);
  const Parts both{larger(a.uniform, b.uniform), larger(a.varying, b.varying)};
  const Value result = g_.op(ir::Op::MaxU, both.uniform, both.varying);
  parts_.try_emplace(result, both);
  return result;
}

TagJoiner::Parts TagJoiner::partsOf(Value tag, bool isUniform) {
  if (const auto found = parts_.find(tag); found != parts_.end()) return found->second;
  return isUniform ? Parts{tag, g_.b32(0)} : Parts{g_.b32(0), tag};
}

const std::vector<Value>& TagJoiner::sourcesOf(Value part) {
  return sources_.try_emplace(part, g_.isConstant(part, 0) ? 0 : 1, part).first->second;
}

Value TagJoiner::larger(Value a, Value b) {
  constexpr size_t kMostSources = 64;  // past this, a result counts as a source itself
  std::vector<Value> sources;
  std::ranges::set_union(sourcesOf(a), sourcesOf(b), std::back_inserter(sources));
  if (sources.size() == sourcesOf(a).size()) return a;
  if (sources.size() == sourcesOf(b).size()) return b;
  const Value result = g_.op(ir::Op::MaxU, a, b);
  if (sources.size() <= kMostSources) sources_.try_emplace(result, std::move(sources));
  return result;
}

}  // namespace wavetank::check
