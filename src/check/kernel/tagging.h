// Adds to a function the tags that follow unwritten bytes from their loads to where they are used.
#pragma once

#include <functional>
#include <vector>

#include "check/kernel/tag_joiner.h"
#include "ir/rewriter.h"

namespace wavetank::check {

// Tags are pure nodes, so those that nothing asks for cost nothing.
class Tagging {
 public:
  // The tag for a value at some word of what a load or atomic gives, or kNoValue if that is always written.
  using Source = std::function<ir::Value(ir::Value access, uint32_t word, ir::Type type)>;

  Tagging(ir::Rewriter& rewriter, const Source& source);

  // Whether the value never depends on unwritten bytes.
  bool isClean(ir::Value value) const { return kinds_[index(value)] == Kind::Clean; }
  ir::Value tagOf(ir::Value value);     // exact, of a B32 or B64
  ir::Value originOf(ir::Value value);  // a tag that is good only for its origin; of any type
  ir::Value doubtOf(ir::Value value);   // a Bool: the lanes in which the value depends on unwritten bytes
  // The same for a mask, without the pardon that it gets once a branch has been judged by it.
  ir::Value ownDoubtOf(ir::Value mask) const { return doubts_[index(mask)]; }

 private:
  // In rising order of what they can describe.
  enum class Kind : uint8_t {
    Clean,
    Computed,  // if the tag matters, all the bytes are computed from unwritten ones, whatever it says
    Exact,
  };

  void findKinds(const std::vector<ir::Value>& live);
  Kind kindOf(ir::Value value) const;
  bool isBytewise(ir::Value value) const;
  void addTag(ir::Value value);
  void addDoubt(ir::Value mask);
  void completePhi(ir::Value phi);
  ir::Value exactTag(ir::Value value);
  ir::Value bytewiseTag(ir::Value value);
  ir::Value tagAs(ir::Value value, Kind kind) { return kind == Kind::Exact ? tagOf(value) : originOf(value); }
  ir::Value tagOfMask(ir::Value mask);
  ir::Value largestTag(ir::Value user);
  ir::Value joined(ir::Value a, ir::Value b);
  ir::Value moved(ir::Value tag, int bytes, uint32_t kept);
  ir::Value keeping(ir::Value tag, uint32_t kept);

  ir::Rewriter& g_;
  const Source& source_;
  TagJoiner joiner_;
  std::vector<Kind> kinds_;
  std::vector<bool> isJudged_;
  std::vector<ir::Value> tags_;
  std::vector<ir::Value> doubts_;  // of Bools
};

}  // namespace wavetank::check
