// The places in a kernel that have been reached, each with the calls that led there.
#pragma once

#include <array>
#include <unordered_map>

#include "check/kernel/byte_set.h"
#include "check/kernel/load_run.h"

namespace wavetank::check {

struct Site {
  // What the site did to one block.
  struct Log {
    Touch touch;  // without its ranges
    ByteSet bytes;
  };

  bool holds(uintptr_t first, uintptr_t last) const { return first >= start && first < last && last <= end; }

  report::TraceRef trace = nullptr;

  // The last answer of the Heap, with the log for that block if it has one.
  uintptr_t start = 0;
  uintptr_t end = 0;
  uint64_t heapVersion = 0;
  BlockRef block;
  uintptr_t detour = 0;  // its aliasOffset
  Log* log = nullptr;
  std::unordered_map<const Block*, Log> logs;
};

// A LoadRun with its sites. It repeats the table's fields, since each pointer that is followed costs time.
struct RunSites {
  struct Load {
    Site& site;
    Question question;
    uint32_t step;  // from the load before
    uint32_t number;
    std::span<const LoadRun::Row> rows;
  };
  struct Family : LoadRun::Operands {
    Question question;  // of the first load
    std::vector<Load> loads;
    Echoes echoes;
  };
  using Families = std::span<const Family>;

  std::vector<Family> families;
};

// For one thread.
class Sites {
 public:
  explicit Sites(const LaunchInfo& info) : info_(info) {}

  void resetCalls() { current_.fill(0); }
  void call(uint32_t wave, uint32_t pc);
  void jump(uint32_t wave, uint64_t target);
  bool areInOneCall(uint32_t wave, uint32_t other) const { return current_[wave] == current_[other]; }

  Site& at(uint32_t wave, uint32_t pc) {
    const uint64_t key = uint64_t{current_[wave]} << 32U | pc;
    auto& [recentKey, recent] = recent_[(pc / 4 + current_[wave] * 37) % recent_.size()];
    if (recentKey != key || recent == nullptr) [[unlikely]] {
      recentKey = key;
      recent = &find(key);
    }
    return *recent;
  }

  RunSites::Families ofRun(uint32_t wave, uint64_t imm) {
    const RunKey key{imm, current_[wave]};
    auto& [recentKey, recent] = recentRuns_[((imm >> 8U) + current_[wave]) % recentRuns_.size()];
    if (recentKey != key) [[unlikely]] {
      recentKey = key;
      recent = findRun(wave, key).families;
    }
    return recent;
  }

  std::unordered_map<uint64_t, Site>& all() { return sites_; }

 private:
  struct Call {
    uint32_t caller = 0;
    uint32_t pc = 0;
    uint32_t depth = 0;
  };

  using RunKey = std::pair<uint64_t, uint32_t>;  // the imm and the call

  Site& find(uint64_t key);
  const RunSites& findRun(uint32_t wave, RunKey key);

  const LaunchInfo& info_;
  std::vector<Call> calls_{Call{}};  // a tree, whose root is the kernel
  std::unordered_map<uint64_t, uint32_t> callNumbers_;
  std::array<uint32_t, 16> current_{};            // by wave
  std::array<std::vector<uint32_t>, 16> deeper_;  // calls past the depth that the tree keeps
  std::unordered_map<uint64_t, Site> sites_;
  std::array<std::pair<uint64_t, Site*>, 256> recent_{};
  std::map<RunKey, RunSites> runs_;
  std::array<std::pair<RunKey, RunSites::Families>, 64> recentRuns_{};
};

}  // namespace wavetank::check
