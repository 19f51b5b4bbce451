#include "check/kernel/contents.h"

#include <cstring>

namespace wavetank::check {
namespace {

using ir::Space;

constexpr uint32_t kFirstByte = 1U << tag::kByteShift;

// The tag of a word, or of a B64, that has `more` at that byte.
uint32_t withBytes(uint32_t tag, uint32_t more, uint32_t byte) {
  if (!tag::matters(more)) return tag;
  const uint32_t source = tag::matters(tag) && (tag & ~tag::kBytes) > (more & ~tag::kBytes) ? tag : more;
  return (tag & tag::kBytes) | (more & tag::kBytes) << byte | (source & ~tag::kBytes);
}

// The tag of one byte of a value, as if it were the first.
uint32_t byteOf(uint32_t tag, uint32_t byte) { return (tag >> byte & kFirstByte) | (tag & ~tag::kBytes); }

// The pieces of a pool have no record of their own.
Block* recordOf(Block* block) {
  while (block->written == nullptr && block->parent != nullptr) block = block->parent.get();
  return block->written != nullptr ? block : nullptr;
}

}  // namespace

// One lane's view of the tags of one memory, a byte at a time.
class Contents::LaneMemory {
 public:
  LaneMemory(Contents& contents, const Piece& piece, uint32_t lane)
      : block_(piece.space == Space::Global ? recordOf(piece.block) : nullptr),
        words_(piece.space == Space::Private ? contents.private_[piece.wave] : contents.local_),
        step_(piece.space == Space::Private ? ir::kWaveSize : 1),
        column_(piece.space == Space::Private ? lane : 0) {}

  uint32_t get(uint64_t address) const {
    if (block_ == nullptr) return byteOf(words_.get(wordAt(address)), address % 4);
    // A widened scalar load may run past the end.
    return block_->contains(address) && block_->written->unwritten(address - block_->base, 1) != 0
               ? kFirstByte
               : 0;
  }

  void set(uint64_t address, uint32_t tag) {
    if (block_ != nullptr) {
      // What was computed from unwritten bytes is reported at the store, and need not be again.
      block_->written->mark(address - block_->base, 1, !tag::matters(tag) || (tag & tag::kComputed) != 0);
      return;
    }
    const uint32_t others = words_.get(wordAt(address)) & ~(kFirstByte << address % 4);
    words_.set(wordAt(address), withBytes(others, tag, address % 4));
  }

 private:
  size_t wordAt(uint64_t address) const { return address / 4 * step_ + column_; }

  Block* block_;
  WordTags& words_;
  size_t step_;
  size_t column_;
};

Contents::Contents(const LaunchInfo& info, ir::Answers& answers)
    : info_(info), answers_(answers), local_(info.localBytes / 4 + 1) {
  const uint32_t items = info.groupSize[0] * info.groupSize[1] * info.groupSize[2];
  for (uint32_t first = 0; first < items && info.privateBytes != 0; first += ir::kWaveSize) {
    private_.emplace_back((size_t{info.privateBytes} / 4 + 1) * ir::kWaveSize);
  }
}

void Contents::begin(std::array<uint32_t, 3> group) {
  group_ = group;
  hasGivenTags_ = false;
  local_.reset();
  for (WordTags& words : private_) words.reset();
}

void Contents::clearTags() {
  std::memset(answers_.lanes, 0, sizeof answers_.lanes[0] * dirtyRows_);
  dirtyRows_ = 0;
}

void Contents::clearTagsOfRun() {
  if (std::exchange(hasTagsInRun_, false))
    std::memset(answers_.lanes[kFirstRowOfRun], 0, sizeof answers_.lanes[0] * kRowsOfRun);
}

void Contents::moveTags(std::span<const LoadRun::Row> rows) {
  for (const LoadRun::Row row : rows) std::ranges::copy(answers_.lanes[row.own], answers_.lanes[row.inRun]);
  hasTagsInRun_ = true;
  clearTags();
}

// False if unsure.
bool Contents::isClean(const Piece& piece) const {
  const Spread& spread = piece.spread;
  if (piece.space == Space::Global) {
    const Block* record = recordOf(piece.block);
    return record == nullptr || record->written->isComplete() ||
           spread.everyRun([&](uint64_t start, uint64_t end) {
             return record->written->allWritten(start - record->base,
                                                std::min(end, record->base + record->size) - start);
           });
  }
  if (piece.space == Space::Local) {
    const auto allClean = [&](uint64_t start, uint64_t end) { return isLocalClean(start, end); };
    if (allClean(spread.start, spread.end)) return true;
    if (!spread.hasManyRuns() || spread.bytes > 4) return spread.everyRun(allClean);
    bool isEachClean = true;
    spread.forEachAddress([&](uint64_t address) {
      isEachClean &= local_.isClean(address / 4) && address % 4 + spread.bytes <= 4;
    });
    return isEachClean;
  }
  const auto doubtfulIn = [&](uint64_t start, uint64_t end) {
    uint64_t doubtful = 0;
    for (uint64_t row = start / 4; row < (end + 3) / 4; row++) doubtful |= ~private_[piece.wave].cleanIn(row);
    return doubtful;
  };
  const bool isShort = spread.end - spread.start <= 4 * ir::kWaveSize;
  uint64_t left = spread.lanes & (isShort ? doubtfulIn(spread.start, spread.end) : UINT64_MAX);
  for (; left != 0 && !spread.isUniform(); left &= left - 1) {
    const uint64_t start = spread.at(std::countr_zero(left));
    if ((doubtfulIn(start, start + spread.bytes) & left & -left) != 0) break;
  }
  return left == 0;
}

void Contents::load(const Piece& piece) {
  if (isClean(piece)) [[likely]]
    return;
  const uint32_t origin = piece.site->id <= tag::kOrigin ? piece.site->id : 0;
  uint64_t first = 0;
  forEachLane(piece.spread.lanes,
              [&](uint32_t lane) { first |= uint64_t{loadLane(piece, lane, origin)} << lane; });
  if (first == 0) return;
  const uint32_t lane = std::countr_zero(first);
  lastOrigin_[piece.wave] = origin;
  loads_[origin] = {piece.space, piece.spread.at(lane), piece.spread.bytes,
                    info_.workItem(group_, piece.wave, lane)};
}

void Contents::shareTags(uint32_t lane) {
  for (uint32_t row = 0; row < dirtyRows_; row++) answers_.lanes[row][0] = answers_.lanes[row][lane];
}

// Returns whether it is the first load of some unwritten bytes.
bool Contents::loadLane(const Piece& piece, uint32_t lane, uint32_t origin) {
  const LaneMemory memory(*this, piece, lane);
  const uint64_t address = piece.spread.at(lane);
  const uint32_t bytes = piece.spread.bytes;
  bool isFirst = false;
  uint32_t above = 0;
  for (uint32_t word = (bytes + 3) / 4; word-- > 0;) {
    uint32_t tag = 0;
    for (uint32_t byte = 0; byte < 4 && word * 4 + byte < bytes; byte++)
      tag = withBytes(tag, memory.get(address + word * 4 + byte), byte);
    if (tag::matters(tag) && (tag & tag::kOrigin) == 0) {
      tag |= origin;
      isFirst = true;
    }
    if (tag::matters(tag | above)) {
      answers_.lanes[rowOfTags(word, false)][lane] = tag;
      answers_.lanes[rowOfTags(word, true)][lane] = withBytes(tag, above, 4);
      hasGivenTags_ = true;
      dirtyRows_ = std::max<uint32_t>(dirtyRows_, rowOfTags(word, true) + 1);
    }
    above = tag;
  }
  return isFirst;
}

// Marks the bytes as written, if that can be done without going lane by lane.
bool Contents::cleanseAtOnce(const Piece& piece) {
  const Spread& spread = piece.spread;
  if (piece.space == Space::Global) {
    Block* record = recordOf(piece.block);
    return record == nullptr || record->written->isComplete() ||
           spread.everyRun([&](uint64_t start, uint64_t end) {
             return record->written->mark(start - record->base, end - start, true), true;
           });
  }
  if (piece.space == Space::Local) {
    return spread.everyRun([&](uint64_t start, uint64_t end) {
      local_.cleanseAll((start + 3) / 4, end / 4);
      return (start | end) % 4 == 0;
    });
  }
  const auto cleanse = [&](uint64_t start, uint64_t lanes) {
    const uint64_t end = start + spread.bytes;
    for (uint64_t row = (start + 3) / 4; row < end / 4; row++) private_[piece.wave].cleanse(row, lanes);
    return (start | end) % 4 == 0;
  };
  if (spread.isUniform()) return cleanse(spread.start, spread.lanes);
  bool areWholeWords = true;
  forEachLane(spread.lanes,
              [&](uint32_t lane) { areWholeWords &= cleanse(spread.at(lane), uint64_t{1} << lane); });
  return areWholeWords;
}

void Contents::store(const Piece& piece) {
  uint64_t doubtful = 0;
  for (size_t i = 0; hasGivenTags_ && i < piece.tags.size(); i++)
    doubtful |= lanesThatMatter(piece.tags[i], piece.spread.lanes);
  const bool done = cleanseAtOnce(piece) || isClean(piece);
  if (done && doubtful == 0) [[likely]]
    return;
  for (size_t i = 0; i < piece.tags.size() && piece.space == Space::Global; i++) {
    const uint32_t stored = lowBits(std::min<uint64_t>(piece.data[i].bytes, piece.spread.bytes))
                            << tag::kByteShift;
    uint64_t computed = 0;
    forEachLane(doubtful, [&](uint32_t lane) {
      const uint64_t tag = piece.tags[i][lane];
      if ((tag & stored) != 0 && (tag & tag::kComputed) != 0) computed |= uint64_t{1} << lane;
    });
    if (computed != 0)
      reportUse(Use::Store, piece.wave, piece.site, computed, piece.tags[i][std::countr_zero(computed)]);
  }
  if (piece.space == Space::Global && recordOf(piece.block) == nullptr) return;
  // Where lanes share an address the highest wins, so a clean lane may have to come again.
  const uint64_t lanes = done && piece.space == Space::Private ? doubtful : piece.spread.lanes;
  forEachLane(lanes, [&](uint32_t lane) { storeLane(piece, lane, (doubtful >> lane & 1U) != 0); });
}

void Contents::storeLane(const Piece& piece, uint32_t lane, bool hasTags) {
  LaneMemory memory(*this, piece, lane);
  uint64_t address = piece.spread.at(lane);
  for (size_t i = 0; i < piece.data.size(); i++) {
    const uint32_t tag = hasTags ? piece.tags[i][lane] : 0;
    for (uint32_t byte = 0; byte < std::min<uint64_t>(piece.data[i].bytes, piece.spread.bytes); byte++)
      memory.set(address++, byteOf(tag, byte));
  }
}

void Contents::atomic(const Piece& piece, ir::AtomicOp op) {
  load(piece);
  if (op == ir::AtomicOp::Swap) return store(piece);
  const ir::Lanes old{answers_.lanes[rowOfTags(0, piece.spread.bytes == 8)], 0, 0, 4};
  if (!hasGivenTags_) [[likely]]
    return;
  for (size_t i = 0; i <= piece.tags.size(); i++) {
    const ir::Lanes& tags = i == 0 ? old : piece.tags[i - 1];
    const uint64_t doubtful = lanesThatMatter(tags, piece.spread.lanes);
    if (doubtful == 0) continue;
    if (piece.space == Space::Global) {
      reportUse(Use::Atomic, piece.wave, piece.site, doubtful, tags[std::countr_zero(doubtful)]);
      cleanseAtOnce(piece);
      clearTags();
      return;
    }
    // A total that nobody goes on to read does no harm.
    forEachLane(doubtful, [&](uint32_t lane) {
      LaneMemory memory(*this, piece, lane);
      const uint32_t tag = kFirstByte | tag::kComputed | (tags[lane] & tag::kOrigin);
      for (uint32_t byte = 0; byte < piece.spread.bytes; byte++)
        memory.set(piece.spread.at(lane) + byte, tag);
    });
  }
}

void Contents::reportUse(Use use, uint32_t wave, report::TraceRef site, uint64_t lanes, uint32_t tag) const {
  // Masks that pass through a phi lose their origin.
  const uint32_t origin = (tag & tag::kOrigin) != 0 ? tag & tag::kOrigin : lastOrigin_[wave];
  const auto load = loads_.find(origin);
  const Culprit culprit{info_, site, info_.workItem(group_, wave, std::countr_zero(lanes)),
                        static_cast<uint64_t>(std::popcount(lanes))};
  reportUninitialized(culprit, use, load != loads_.end() ? report::traceById(origin) : nullptr,
                      load != loads_.end() ? &load->second : nullptr);
}

}  // namespace wavetank::check
