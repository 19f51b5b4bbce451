#include "check/waves/knowledge.h"

#include <algorithm>
#include <utility>

namespace wavetank::check::waves {
namespace {

// Leaves room for each thread to count once more. Publications that share the last stamp pass for each other.
constexpr uint32_t kLastStamp = Knowledge::kEverything - (1U << 16);

uint64_t mixed(uint64_t bits) {
  bits = (bits ^ bits >> 31U) * 0x9e37'79b9'7f4a'7c15;
  return (bits ^ bits >> 29U) + 1;
}

}  // namespace

void Publication::widen(const Publication& other) {
  barrier = std::max(barrier, other.barrier);
  writtenBack = std::max(writtenBack, other.writtenBack);
  if (other.wave != wave) {
    barrier = std::max(barrier, std::max(other.time, other.time + 1));
    return;
  }
  time = std::max(time, other.time);
  drained = std::max(drained, other.drained);
}

void Knowledge::add(const Publication& publication) {
  if (publication.stamp <= stamp) return;
  for (Publication& entry : std::span(exact.data(), count)) {
    if (entry.group != publication.group || entry.wave != publication.wave) continue;
    entry.widen(publication);
    entry.stamp = std::max(entry.stamp, publication.stamp);
    return;
  }
  if (count < exact.size()) {
    exact[count++] = publication;
    return;
  }
  Publication& oldest = *std::ranges::min_element(exact, {}, &Publication::stamp);
  stamp = std::max(stamp, std::min(oldest.stamp, publication.stamp));
  if (oldest.stamp < publication.stamp) oldest = publication;
}

void Knowledge::join(const Knowledge& other) {
  stamp = std::max(stamp, other.stamp);
  for (const Publication& publication : other.entries()) add(publication);
}

Exchange::Tables& Exchange::tables() {
  if (Tables* tables = tables_.load(std::memory_order_acquire)) return *tables;
  const std::lock_guard lock(lock_);
  if (tables_ == nullptr) tables_ = borrowed_.take();
  return *tables_;
}

void Exchange::enter(Publication& publication) {
  History& history = tables().histories[publication.group % kSlots];
  const std::lock_guard lock(history.lock);
  publication.stamp = lastStamp() < kLastStamp ? ++lastStamp_ : lastStamp();
  auto& entries = history.entries;
  if (history.generation != generation_) {
    history.generation = generation_;
    history.firstForgotten = Knowledge::kEverything;
    history.count = 0;
  } else if (entries[0].group != publication.group) {
    history.firstForgotten = std::min(history.firstForgotten, entries[0].stamp);
    history.count = 0;
  } else if (history.count == entries.size()) {
    entries[0].widen(entries[1]);
    std::shift_left(entries.begin() + 1, entries.end(), 1);
    history.count--;
  }
  entries[history.count++] = publication;
}

void Exchange::Releaser::to(uintptr_t address) {
  Word& word = exchange_.tables().words[address / 4 % kSlots];
  const std::lock_guard lock(word.lock);
  if (word.generation != exchange_.generation_) {
    word.generation = exchange_.generation_;
    word.past = 0;
    word.knowledge.clear();
  }
  if (std::exchange(lastPast_, word.past) == word.past) {
    word.knowledge = joined_;
  } else {
    word.knowledge.join(released_);
    joined_ = word.knowledge;
  }
  word.past = mixed(mixed(word.past) + id_);
}

void Exchange::Acquirer::from(uintptr_t address) {
  Word& word = exchange_.tables().words[address / 4 % kSlots];
  const std::lock_guard lock(word.lock);
  if (word.generation == exchange_.generation_ && std::exchange(lastPast_, word.past) != word.past)
    gained_.join(word.knowledge);
}

bool Exchange::knows(const Knowledge& knowledge, const Actor& actor, uint32_t askingGroup) {
  for (const Publication& publication : knowledge.entries()) {
    if (publication.covers(actor, askingGroup)) return true;
  }
  return knowledge.stamp == Knowledge::kEverything ||
         (knowledge.stamp != 0 && wasPublished(actor, askingGroup, knowledge.stamp));
}

bool Exchange::wasPublished(const Actor& actor, uint32_t askingGroup, uint32_t upToStamp) {
  History& history = tables().histories[actor.group % kSlots];
  const std::lock_guard lock(history.lock);
  if (history.generation != generation_) return false;
  if (history.firstForgotten != Knowledge::kEverything && history.firstForgotten <= upToStamp) return true;
  return std::ranges::any_of(std::span(history.entries.data(), history.count), [&](const Publication& entry) {
    return entry.stamp <= upToStamp && entry.covers(actor, askingGroup);
  });
}

}  // namespace wavetank::check::waves
