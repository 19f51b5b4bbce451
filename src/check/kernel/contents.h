// Follows unwritten bytes through memory, for one group: gives loads their tags, and keeps those of stores.
#pragma once

#include <unordered_map>

#include "check/kernel/findings.h"
#include "check/kernel/load_run.h"
#include "check/kernel/spread.h"
#include "check/kernel/word_tags.h"

namespace wavetank::check {

class Contents {
 public:
  // Some lanes of an access, all in bounds in one memory.
  struct Piece {
    const Spread& spread;
    ir::Space space;
    Block* block;  // in global memory
    uint32_t wave;
    report::TraceRef site;
    std::span<const ir::Lanes> data;
    std::span<const ir::Lanes> tags;  // one for each of `data`, or none
  };

  Contents(const LaunchInfo& info, ir::Answers& answers);

  void begin(std::array<uint32_t, 3> group);

  bool hasTags() const { return dirtyRows_ != 0; }  // in the last access's own rows
  void clearTags();
  void clearTagsOfRun();
  bool isLocalClean(uint64_t start, uint64_t end) const { return local_.allClean(start / 4, (end + 3) / 4); }
  // Quick. If true, an access to the block can neither give a tag nor change one.
  bool mayIgnore(Operation operation, const Block& block) const {
    return (operation == Operation::Load || !hasGivenTags_) && block.written != nullptr &&
           block.written->isComplete();
  }
  void load(const Piece& piece);
  void moveTags(std::span<const LoadRun::Row> rows);  // to those of the run
  void shareTags(uint32_t lane);                      // with lane 0, which is not active
  void store(const Piece& piece);
  void atomic(const Piece& piece, ir::AtomicOp op);

  void reportUse(Use use, uint32_t wave, report::TraceRef site, uint64_t lanes, uint32_t tag) const;

 private:
  class LaneMemory;

  bool isClean(const Piece& piece) const;
  bool cleanseAtOnce(const Piece& piece);
  bool loadLane(const Piece& piece, uint32_t lane, uint32_t origin);
  void storeLane(const Piece& piece, uint32_t lane, bool hasTags);

  const LaunchInfo& info_;
  ir::Answers& answers_;
  uint32_t dirtyRows_ = 0;
  bool hasTagsInRun_ = false;
  bool hasGivenTags_ = false;  // to this group; until then, no tag that it holds matters
  std::array<uint32_t, 3> group_{};
  WordTags local_;
  std::vector<WordTags> private_;                      // by wave; a row is one word of every lane
  std::unordered_map<uint32_t, UnwrittenLoad> loads_;  // the latest of each origin
  std::array<uint32_t, 16> lastOrigin_{};              // by wave
};

}  // namespace wavetank::check
