#include "check/kernel/sites.h"

namespace wavetank::check {
namespace {

// Recursion could otherwise make a site of every path through it.
constexpr uint32_t kDeepestKept = 14;
constexpr uint64_t kCallBytes = 4;

}  // namespace

void Sites::call(uint32_t wave, uint32_t pc) {
  uint32_t& current = current_[wave];
  if (current == 0) deeper_[wave].clear();
  if (calls_[current].depth == kDeepestKept) {
    deeper_[wave].push_back(pc);
    return;
  }
  const auto [entry, isNew] = callNumbers_.try_emplace(uint64_t{current} << 32U | pc, calls_.size());
  if (isNew) calls_.push_back({current, pc, calls_[current].depth + 1});
  current = entry->second;
}

// A jump to just after the last call is its return.
void Sites::jump(uint32_t wave, uint64_t target) {
  const uint64_t from = target - info_.imageBase - kCallBytes;
  uint32_t& current = current_[wave];
  if (current != 0 && !deeper_[wave].empty()) {
    if (deeper_[wave].back() == from) deeper_[wave].pop_back();
  } else if (calls_[current].pc == from) {
    current = calls_[current].caller;
  }
}

Site& Sites::find(uint64_t key) {
  Site& site = sites_[key];
  if (site.trace != nullptr) return site;
  std::vector<uint64_t> offsets{static_cast<uint32_t>(key)};
  for (uint32_t call = key >> 32U; call != 0; call = calls_[call].caller) offsets.push_back(calls_[call].pc);

  site.trace = report::deviceTrace(info_.code, offsets);
  return site;
}

const RunSites& Sites::findRun(uint32_t wave, RunKey key) {
  RunSites& run = runs_[key];
  if (!run.families.empty()) return run;
  for (const LoadRun::Family& table : loadRunOf(key.first).families) {
    RunSites::Family& family =
        run.families.emplace_back(RunSites::Family{table, table.loads[0].question, {}, {}});
    for (int16_t last = family.question.offset; const LoadRun::Load& load : table.loads) {
      Site& site = at(wave, load.pc);
      const uint32_t distance = load.question.offset - family.question.offset;
      const uint32_t step = load.question.offset - std::exchange(last, load.question.offset);
      family.loads.push_back({site, load.question, step, load.number, load.rows});
      family.echoes.loads.push_back({distance, load.question.bytes, site.trace});
      family.echoes.reach = std::max(family.echoes.reach, distance + load.question.bytes);
    }
  }
  return run;
}

}  // namespace wavetank::check
