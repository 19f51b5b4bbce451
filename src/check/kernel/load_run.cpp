#include "check/kernel/load_run.h"

#include <bit>
#include <mutex>
#include <string_view>
#include <unordered_map>

#include "support/global.h"

namespace wavetank::check {
namespace {

struct Runs {
  struct Entry {
    std::vector<uint64_t> spelling;
    LoadRun run;
  };
  std::mutex mutex;
  std::unordered_map<uint64_t, Entry> byImm;
};

std::vector<uint64_t> spell(const LoadRun& run) {
  std::vector<uint64_t> words;
  for (const LoadRun::Family& family : run.families) {
    words.insert(words.end(), {family.address, family.mask, family.index, family.scale, family.loads.size()});
    for (const LoadRun::Load& load : family.loads) {
      words.insert(words.end(),
                   {load.pc, std::bit_cast<uint64_t>(load.question), load.number, load.rows.size()});
      for (const LoadRun::Row row : load.rows) words.insert(words.end(), {row.own, row.inRun});
    }
  }
  return words;
}

}  // namespace

uint64_t enterLoadRun(LoadRun run) {
  std::vector<uint64_t> spelling = spell(run);
  uint64_t id = std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(spelling.data()), spelling.size() * sizeof(uint64_t)});
  const std::lock_guard lock(global<Runs>().mutex);
  for (;; id++) {
    const uint64_t imm = id << 8U | static_cast<uint8_t>(Event::LoadRun);
    const auto [entry, isNew] = global<Runs>().byImm.try_emplace(imm);
    if (isNew) {
      entry->second = {std::move(spelling), std::move(run)};
      return imm;
    }
    if (entry->second.spelling == spelling) return imm;
  }
}

const LoadRun& loadRunOf(uint64_t imm) {
  const std::lock_guard lock(global<Runs>().mutex);
  return global<Runs>().byImm.at(imm).run;
}

}  // namespace wavetank::check
