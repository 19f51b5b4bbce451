// The tags of what LDS or a wave's private memory holds.
#pragma once

#include <memory>
#include <vector>

#include "check/bit_runs.h"
#include "check/kernel/protocol.h"

namespace wavetank::check {

// A tag for each 4-byte word, of which only the first four bytes are used.
class WordTags {
 public:
  // Of a word that nothing has written: the first load to read it becomes the origin.
  static constexpr uint32_t kFresh = 0xfU << tag::kByteShift;

  explicit WordTags(size_t words) : size_(words) {}

  // Makes every word fresh.
  void reset() { rows_.clear(); }

  // A bit for each of the 64 words of a row, set if it is wholly written.
  uint64_t cleanIn(size_t row) const { return row < rows_.size() ? rows_[row].clean : 0; }
  void cleanse(size_t row, uint64_t words) { at(row).clean |= words; }

  bool isClean(size_t word) const { return (cleanIn(word / 64) >> word % 64 & 1U) != 0; }
  bool allClean(size_t first, size_t end) const {
    return everyWord(first, end, [&](size_t row, uint64_t words) { return (words & ~cleanIn(row)) == 0; });
  }
  void cleanseAll(size_t first, size_t end) {
    everyWord(first, end, [&](size_t row, uint64_t words) { return cleanse(row, words), true; });
  }

  uint32_t get(size_t word) const {
    if (word / 64 >= rows_.size()) return kFresh;
    const Row& row = rows_[word / 64];
    return (row.clean >> word % 64 & 1U) != 0    ? 0
           : (row.tagged >> word % 64 & 1U) != 0 ? tags_[word]
                                                 : kFresh;
  }

  void set(size_t word, uint32_t tag) {
    const uint64_t bit = uint64_t{1} << word % 64;
    Row& row = at(word / 64);
    row.clean = tag::matters(tag) ? row.clean & ~bit : row.clean | bit;
    if (!tag::matters(tag)) return;
    if (tags_ == nullptr) tags_ = std::make_unique_for_overwrite<uint32_t[]>(size_);
    row.tagged |= bit;
    tags_[word] = tag;
  }

 private:
  struct Row {
    uint64_t clean = 0;
    uint64_t tagged = 0;
  };

  Row& at(size_t row) {
    if (row >= rows_.size()) rows_.resize(row + 1);
    return rows_[row];
  }

  size_t size_;
  std::vector<Row> rows_;
  std::unique_ptr<uint32_t[]> tags_;
};

}  // namespace wavetank::check
