#include "engine/slots.h"

#include <algorithm>
#include <array>
#include <bit>

namespace wavetank::engine {
namespace {

using ir::BlockId;
using ir::Value;

constexpr uint32_t kNoSlot = UINT32_MAX;

// In SSA form, taking the definitions in dominance order and the first free slot for each is optimal.
class Assigner {
 public:
  Assigner(const ir::Function& function, const SlotNeeds& needs)
      : f_(function),
        needs_(needs),
        liveIn_(function.blocks.size()),
        liveOut_(function.blocks.size()),
        phiUser_(function.nodes.size(), ir::kNoValue),
        slotOf_(function.nodes.size(), kNoSlot),
        lastUse_(function.nodes.size()) {}

  Slots run() {
    findLiveness();
    for (uint32_t block = 0; block < f_.blocks.size(); block++) assign(block);
    slots_.offsets.resize(f_.nodes.size());
    for (uint32_t i = 0; i < f_.nodes.size(); i++) {
      if (slotOf_[i] != kNoSlot) slots_.offsets[i] = poolOf(Value{i}).offsets[slotOf_[i]];
    }
    return std::move(slots_);
  }

 private:
  // The slots of one size.
  struct Pool {
    std::vector<uint32_t> offsets;
    std::vector<bool> taken;
  };
  struct Use {
    uint32_t block;
    bool atEnd;
  };

  bool needsSlot(Value value) const { return needs_.bytes[index(value)] != 0; }
  Pool& poolOf(Value value) { return pools_.at(std::countr_zero(needs_.bytes[index(value)])); }

  void findLiveness() {
    std::vector<std::vector<Use>> uses(f_.nodes.size());
    std::vector<uint32_t> home(f_.nodes.size());
    for (uint32_t block = 0; block < f_.blocks.size(); block++) {
      for (const Value phi : needs_.phis[block]) {
        home[index(phi)] = block;
        for (size_t i = 0; i < f_[phi].args.size(); i++) {
          uses[index(f_[phi].args[i])].push_back({index(f_.blocks[block].predecessors[i]), true});
          phiUser_[index(f_[phi].args[i])] = phi;
        }
      }
      for (const SlotNeeds::Step& step : needs_.steps[block]) {
        for (const Value value : step.uses) uses[index(value)].push_back({block, false});
        for (const Value value : step.results) home[index(value)] = block;
      }
    }
    for (uint32_t i = 0; i < f_.nodes.size(); i++) {
      if (needsSlot(Value{i})) spread(Value{i}, home[i], uses[i]);
    }
  }

  void spread(Value value, uint32_t home, std::vector<Use>& work) {
    const auto add = [&](std::vector<Value>& live) {
      const bool isNew = live.empty() || live.back() != value;
      if (isNew) live.push_back(value);
      return isNew;
    };
    while (!work.empty()) {
      const Use use = work.back();
      work.pop_back();
      if (use.atEnd) add(liveOut_[use.block]);
      if (use.block == home || !add(liveIn_[use.block])) continue;
      for (const BlockId predecessor : f_.blocks[use.block].predecessors)
        work.push_back({index(predecessor), true});
    }
  }

  void assign(uint32_t block) {
    const auto& steps = needs_.steps[block];
    const uint32_t start = clock_;
    for (const SlotNeeds::Step& step : steps) {
      clock_++;
      for (const Value value : step.uses) lastUse_[index(value)] = clock_;
    }
    clock_++;
    for (const Value value : liveOut_[block]) lastUse_[index(value)] = clock_;

    for (Pool& pool : pools_) pool.taken.assign(pool.offsets.size(), false);
    for (const Value value : liveIn_[block]) poolOf(value).taken[slotOf_[index(value)]] = true;
    for (const Value phi : needs_.phis[block]) place(phi);
    uint32_t now = start;
    const auto releaseDead = [&](const std::vector<Value>& values) {
      for (const Value value : values) {
        if (needsSlot(value) && lastUse_[index(value)] <= now)
          poolOf(value).taken[slotOf_[index(value)]] = false;
      }
    };
    for (const SlotNeeds::Step& step : steps) {
      now++;
      releaseDead(step.uses);
      for (const Value value : step.results) place(value);
      releaseDead(step.results);
    }
  }

  void place(Value value) {
    if (!needsSlot(value)) return;
    Pool& pool = poolOf(value);
    uint32_t slot = preferredSlot(value);
    if (slot == kNoSlot) slot = std::find(pool.taken.begin(), pool.taken.end(), false) - pool.taken.begin();
    if (slot == pool.taken.size()) {
      pool.offsets.push_back(slots_.reserve(needs_.bytes[index(value)]));
      pool.taken.push_back(false);
    }
    pool.taken[slot] = true;
    slotOf_[index(value)] = slot;
  }

  uint32_t preferredSlot(Value value) {
    std::vector<Value> relatives;
    if (const Value phi = phiUser_[index(value)]; phi != ir::kNoValue) {
      relatives = f_[phi].args;
      relatives.insert(relatives.begin(), phi);
    }
    if (f_[value].op == ir::Op::Phi)
      relatives.insert(relatives.end(), f_[value].args.begin(), f_[value].args.end());
    for (const Value relative : relatives) {
      const uint32_t slot = slotOf_[index(relative)];
      if (slot == kNoSlot || needs_.bytes[index(relative)] != needs_.bytes[index(value)]) continue;
      if (!poolOf(value).taken[slot]) return slot;
    }
    return kNoSlot;
  }

  const ir::Function& f_;
  const SlotNeeds& needs_;
  std::vector<std::vector<Value>> liveIn_;  // by block, without its phis
  std::vector<std::vector<Value>> liveOut_;
  std::vector<Value> phiUser_;
  std::vector<uint32_t> slotOf_;
  std::vector<uint32_t> lastUse_;  // on `clock_`, which counts the steps of all blocks so far
  uint32_t clock_ = 0;
  std::array<Pool, 10> pools_;  // by the logarithm of the size
  Slots slots_;
};

}  // namespace

uint32_t Slots::reserve(uint32_t bytes) {
  const uint32_t alignment = std::min(std::bit_ceil(bytes), 64U);
  const uint32_t offset = (frameBytes + alignment - 1) & -alignment;
  frameBytes = offset + bytes;
  return offset;
}

Slots assignSlots(const ir::Function& function, const SlotNeeds& needs) {
  return Assigner(function, needs).run();
}

}  // namespace wavetank::engine
