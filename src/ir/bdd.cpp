#include "ir/bdd.h"

#include <algorithm>

namespace wavetank::ir {
namespace {

constexpr int kStepLimit = 300;

}  // namespace

size_t Bdds::Hash::operator()(const Triple& triple) const noexcept {
  constexpr uint64_t kOddMixer = 0x9e37'79b9'7f4a'7c15;
  return (triple.first * kOddMixer + static_cast<uint32_t>(triple.high)) * kOddMixer +
         static_cast<uint32_t>(triple.low);
}

Bdd Bdds::variable(uint32_t rank) {
  return node(uint64_t{rank} << 32U | ++variables_, Bdd::True, Bdd::False);
}

Bdd Bdds::node(uint64_t level, Bdd high, Bdd low) {
  if (high == low) return high;
  const auto [entry, isNew] = unique_.try_emplace({level, high, low}, static_cast<Bdd>(nodes_.size()));
  if (isNew) nodes_.push_back(entry->first);
  return entry->second;
}

Bdd Bdds::cofactor(Bdd f, uint64_t top, bool value) const {
  const Triple& entry = nodes_[static_cast<uint32_t>(f)];
  return entry.first != top ? f : value ? entry.high : entry.low;
}

// Meaningless once the steps have run out.
Bdd Bdds::ifThenElse(Bdd f, Bdd g, Bdd h) {
  if (g == f) g = Bdd::True;
  if (h == f) h = Bdd::False;
  if (f == Bdd::True || g == h) return g;
  if (f == Bdd::False) return h;
  if (g == Bdd::True && h == Bdd::False) return f;
  const Triple key{static_cast<uint32_t>(f), g, h};
  if (const auto known = chosen_.find(key); known != chosen_.end()) return known->second;
  if (--stepsLeft_ < 0) return f;
  const uint64_t top = std::max({level(f), level(g), level(h)});
  const Bdd high = ifThenElse(cofactor(f, top, true), cofactor(g, top, true), cofactor(h, top, true));
  const Bdd low = ifThenElse(cofactor(f, top, false), cofactor(g, top, false), cofactor(h, top, false));
  if (stepsLeft_ < 0) return f;
  return chosen_[key] = node(top, high, low);
}

Bdd Bdds::quantify(Bdd f, uint32_t rank, bool exists) {
  const uint64_t top = level(f);
  if (top >> 32U <= rank) return f;
  const Triple key{rank, f, exists ? Bdd::True : Bdd::False};
  if (const auto known = quantified_.find(key); known != quantified_.end()) return known->second;
  if (--stepsLeft_ < 0) return f;
  const Bdd high = quantify(cofactor(f, top, true), rank, exists);
  const Bdd low = quantify(cofactor(f, top, false), rank, exists);
  const Bdd result = exists ? ifThenElse(high, Bdd::True, low) : ifThenElse(high, low, Bdd::False);
  if (stepsLeft_ < 0) return f;
  return quantified_[key] = result;
}

std::optional<Bdd> Bdds::choose(Bdd condition, Bdd ifTrue, Bdd ifFalse) {
  stepsLeft_ = kStepLimit;
  const Bdd result = ifThenElse(condition, ifTrue, ifFalse);
  return stepsLeft_ < 0 ? std::nullopt : std::optional(result);
}

Bdd Bdds::upperBound(Bdd f, uint32_t rank) {
  stepsLeft_ = kStepLimit;
  const Bdd result = quantify(f, rank, true);
  return stepsLeft_ < 0 ? Bdd::True : result;
}

Bdd Bdds::lowerBound(Bdd f, uint32_t rank) {
  stepsLeft_ = kStepLimit;
  const Bdd result = quantify(f, rank, false);
  return stepsLeft_ < 0 ? Bdd::False : result;
}

}  // namespace wavetank::ir
