#include "check/mpi/buffers.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "check/calls/call_findings.h"
#include "check/calls/written.h"
#include "check/ranges.h"
#include "report/sink.h"

namespace wavetank::check::mpi {
namespace {

using Shape = Buffer::Shape;

constexpr size_t kMostRanges = size_t{1} << 22;

// In elements.
struct Piece {
  int64_t first = 0;
  int64_t count = 0;
};

class BufferUse {
 public:
  BufferUse(const Call& call, const Buffer& buffer, const Arguments& arguments, Library& library)
      : call_(call),
        buffer_(buffer),
        arguments_(arguments),
        library_(library),
        pointer_(arguments[buffer.pointer]) {}

  void addTo(Footprint& footprint) {
    // MPI_BOTTOM is null, and its datatype holds the addresses.
    if (pointer_ != 0 && !Heap::get().find(pointer_, 1).block) return;
    if (buffer_.peer != kNone && library_.isNobody(number(buffer_.peer))) return;
    if (buffer_.shape == Shape::Unknown) return giveUp();
    if (call_.communicator != kNone) {
      const std::optional<Library::Group> group = library_.groupOf(arguments_[call_.communicator]);
      if (!group) return giveUp();
      group_ = *group;
      const bool isRoot = group_.rank == number(call_.communicator - 1);
      if (buffer_.who == (isRoot ? Buffer::Who::Others : Buffer::Who::Root)) return;
    }
    const std::optional<Ranges> ranges = findRanges();
    if (!ranges) return giveUp();
    addRanges(*ranges, footprint);
  }

 private:
  int number(int position) const { return static_cast<int>(arguments_[position]); }
  std::span<const int> byRank(int position) const {
    return {reinterpret_cast<const int*>(arguments_[position]), static_cast<size_t>(group_.size)};
  }

  std::vector<Piece> pieces() const {
    const int64_t count = number(buffer_.count);
    if (buffer_.shape == Shape::Once) return {{0, count}};
    if (buffer_.shape == Shape::ForEachRank) return {{0, count * group_.size}};
    // With MPI_IN_PLACE, the arrays need not be there.
    if (arguments_[buffer_.count] == 0) return {};
    const std::span<const int> counts = byRank(buffer_.count);
    if (buffer_.shape == Shape::OwnCount) return {{0, counts[group_.rank]}};
    if (buffer_.shape == Shape::AllCounts)
      return {{0, std::accumulate(counts.begin(), counts.end(), int64_t{0})}};
    std::vector<Piece> all;
    all.reserve(counts.size());
    for (int rank = 0; rank < group_.size; rank++)
      all.push_back({byRank(buffer_.count + 1)[rank], counts[rank]});
    return all;
  }

  std::optional<Ranges> findRanges() {
    std::vector<Piece> all = pieces();
    std::erase_if(all, [](const Piece& piece) { return piece.count <= 0; });
    if (all.empty()) return Ranges{};
    const std::optional<Layout> layout = library_.layoutOf(arguments_[buffer_.datatype]);
    if (!layout) return std::nullopt;
    Ranges ranges;
    const auto& parts = layout->ranges;
    const bool isDense =
        parts.size() == 1 && static_cast<int64_t>(parts[0].end - parts[0].start) == layout->extent;
    for (const auto [first, count] : all) {
      Word element = pointer_ + first * layout->extent;
      if (isDense) {
        ranges.push_back({element + parts[0].start, element + parts[0].start + count * layout->extent});
        continue;
      }
      if (ranges.size() + count * parts.size() > kMostRanges) return std::nullopt;
      for (int64_t i = 0; i < count && !parts.empty(); i++, element += layout->extent) {
        for (const Range part : parts) ranges.push_back({element + part.start, element + part.end});
      }
    }
    return united(std::move(ranges));
  }

  void addRanges(const Ranges& ranges, Footprint& footprint) const {
    const size_t others = footprint.size();
    Heap::Found found;
    for (const Range range : ranges) {
      const size_t bytes = range.end - range.start;
      if (found.verdict != Heap::Verdict::Fine || range.start < found.start || range.end > found.end)
        found = Heap::get().find(range.start, bytes);
      if (!found.block || found.block->kind == BlockKind::Internal) continue;
      if (found.verdict != Heap::Verdict::Fine) {
        // What lies round registered memory is the program's own.
        if (found.block->root().kind == BlockKind::Registered) continue;
        const Transfer transfer{
            call_.name, pointer_ != 0 ? pointer_ : range.start, {range.start, bytes}, buffer_.isWritten};
        return found.block->parent ? checkPieces(transfer) : reportStrayTransfer(transfer);
      }
      if (footprint.size() == others || footprint.back().block != found.block)
        footprint.push_back({.block = found.block, .writes = buffer_.isWritten, .ranges = {}});
      footprint.back().ranges.append(range);
    }
  }

  void giveUp() const {
    const Heap::Found found = Heap::get().find(pointer_, 1);
    if (found.verdict != Heap::Verdict::Fine) return;
    report::noteReducedCoverage(fmt::format("host-race: some buffers of {} were not checked", call_.name));
    if (buffer_.isWritten) WrittenTracker().fill(pointer_, found.block->base + found.block->size - pointer_);
  }

  const Call& call_;
  const Buffer& buffer_;
  const Arguments& arguments_;
  Library& library_;
  Word pointer_;
  Library::Group group_;
};

}  // namespace

Footprint footprintOf(const Call& call, const Arguments& arguments, Library& library) {
  Footprint footprint;
  for (const Buffer& buffer : call.buffers) BufferUse(call, buffer, arguments, library).addTo(footprint);
  return footprint;
}

void useUnprotectedPages(const Call& call, Arguments& arguments) {
  const Arguments given = arguments;
  for (const Buffer& buffer : call.buffers) {
    const BlockRef block = Heap::get().find(given[buffer.pointer], 1).block;
    if (block) arguments[buffer.pointer] = given[buffer.pointer] + block->root().aliasOffset;
  }
}

}  // namespace wavetank::check::mpi
