#include "check/calls/call_findings.h"

#include <fmt/core.h>

#include "check/calls/null_results.h"
#include "report/sink.h"

namespace wavetank::check {
namespace {

using report::Kind;

void emit(Kind kind, std::string_view role, std::string_view call, const Block* block, std::string message,
          std::string_view hint) {
  std::vector<report::Place> places{{role, report::hostTrace()}};
  std::vector<std::string> labels{std::string(call)};
  if (block) {
    places.push_back({"freed", block->freedAt});
    places.push_back({"allocated", block->allocatedAt});
    labels.insert(labels.end(), {"", block->describe()});
  }
  report::emit(kind, places, [&] {
    return report::Details{.message = std::move(message), .labels = labels, .hint = std::string(hint)};
  });
}

void emitAboutNull(Kind kind, std::string_view role, std::string_view call, std::string message,
                   std::string_view hint) {
  const NullResult cause = latestNullResult();
  report::emit(kind, {{role, report::hostTrace()}, {"cause", cause.trace}}, [&] {
    return report::Details{
        .message = std::move(message), .labels = {std::string(call), cause.label}, .hint = std::string(hint)};
  });
}

// A stream-ordered free counts from its call, whether or not its turn has come.
bool wasFreed(const Block& block) { return block.isFreed || block.freedAt != nullptr; }

// The allocation that holds the address or lies beside it. Memory that was unregistered is the program's.
BlockRef allocationNear(uintptr_t address) {
  BlockRef block = Heap::get().find(address, 1).block;
  while (block && block->parent) block = block->parent;
  if (block && block->kind == BlockKind::Registered && (block->isFreed || !block->contains(address)))
    return nullptr;
  return block;
}

std::string_view verb(const Transfer& transfer) { return transfer.writes ? "writes" : "reads"; }

std::string_view boundsHint(const Box& box, const Block& block) {
  if (box.height > 1 || box.depth > 1)
    return "widths, pitches and x offsets are in bytes; check them, and the number of rows, against the "
           "allocation";
  if (box.start == block.base && box.width > block.size && box.width % block.size == 0)
    return "the size is a multiple of the allocation's: is sizeof applied twice here, or missing where it "
           "was allocated?";
  return "sizes are in bytes, while adding to a typed pointer moves by elements; check both against the "
         "allocation";
}

void reportAgainst(const Transfer& transfer, const Block& block, uintptr_t start, size_t bytes) {
  const std::string what =
      fmt::format("{} {} {}", transfer.call, verb(transfer), block.describe(start, bytes));
  if (!wasFreed(block))
    return emit(Kind::OutOfBounds, "access", transfer.call, &block, what, boundsHint(transfer.box, block));
  emit(block.contains(transfer.pointer) || block.contains(start) ? Kind::UseAfterFree : Kind::OutOfBounds,
       "access", transfer.call, &block, what + " that was freed",
       "free it after its last use, and look for a copy of the pointer that outlives it");
}

}  // namespace

void reportStrayTransfer(const Transfer& transfer) {
  if (const BlockRef block = allocationNear(transfer.pointer))
    return reportAgainst(transfer, *block, transfer.box.start, transfer.box.span());
  const std::string what = fmt::format("{} {} {} bytes", transfer.call, verb(transfer), transfer.box.span());
  if (transfer.pointer == 0)
    return emitAboutNull(Kind::InvalidPointer, "access", transfer.call, what + " through a null pointer",
                         "check that the allocation was made, and succeeded; one of 0 bytes gives null");
  emit(Kind::InvalidPointer, "access", transfer.call, nullptr,
       fmt::format("{} at {:#x} as device memory, but that is in no allocation", what, transfer.pointer),
       "is it a host pointer, or the address of the variable that holds the device pointer?");
}

void reportInaccessible(const Transfer& transfer, bool startsAccessible) {
  emit(startsAccessible ? Kind::OutOfBounds : Kind::InvalidPointer, "access", transfer.call, nullptr,
       fmt::format("{} {} {} bytes at {:#x}, which {} {} host memory", transfer.call, verb(transfer),
                   transfer.box.span(), transfer.box.start, startsAccessible ? "run off" : "is not",
                   transfer.writes ? "writable" : "readable"),
       startsAccessible ? "check the size, in bytes, against the host buffer"
                        : "check that the pointer is set, and that the destination comes before the source");
}

void checkPieces(const Transfer& transfer) {
  const Box& box = transfer.box;
  const Heap& heap = Heap::get();
  if (heap.find(box.start, box.span()).verdict == Heap::Verdict::Fine) return;
  for (size_t z = 0; z < box.depth; ++z) {
    for (size_t y = 0; y < box.height; ++y) {
      const Heap::Found found = heap.find(box.row(y, z), box.width);
      if (found.verdict != Heap::Verdict::Fine && found.block && found.block->parent)
        return reportAgainst(transfer, *found.block, box.row(y, z), box.width);
    }
  }
}

void reportStaleNode(const Transfer& transfer, report::TraceRef node) {
  const BlockRef block = allocationNear(transfer.pointer);
  std::vector<report::Place> places{{"access", node}, {"launch", report::hostTrace()}};
  if (block) places.insert(places.end(), {{"freed", block->freedAt}, {"allocated", block->allocatedAt}});
  report::emit(Kind::UseAfterFree, places, [&] {
    const std::string bytes = block ? block->describe(transfer.box.start, transfer.box.span()) : "memory";
    return report::Details{
        .message =
            fmt::format("a graph's node from {} {} {} that was freed", transfer.call, verb(transfer), bytes),
        .labels = {std::string(transfer.call), "the graph", "", block ? block->describe() : ""},
        .hint = "a node keeps the address that it was given; keep the memory, or update the node"};
  });
}

void reportInvalidFree(std::string_view call, uintptr_t pointer) {
  const BlockRef block = allocationNear(pointer);
  const auto say = [&](std::string_view what, std::string_view hint) {
    emit(Kind::InvalidFree, "call", call, block.get(), fmt::format("{} is given {}", call, what), hint);
  };
  if (!block)
    return say(fmt::format("{:#x}, which is in no allocation", pointer),
               "memory from malloc or new goes back to free or delete; is the pointer set at all?");
  const std::string whole = block->describeWithArticle();
  if (block->contains(pointer) && wasFreed(*block))
    return say(whole + " that was freed already",
               "give it one owner, or set the pointer to null when freeing");
  if (block->kind == BlockKind::Internal)
    return say("memory that the host did not allocate", "what a kernel's malloc gave, a kernel must free");
  if (!block->name.empty()) return say(whole, "variables are never freed");
  say("a pointer to " + (block->contains(pointer) ? block->describe(pointer, 1) : "memory beside " + whole),
      "free the pointer that the allocation gave, without an offset");
}

void reportWrongFree(std::string_view call, const Block& block, std::string_view rightCall) {
  emit(Kind::InvalidFree, "call", call, &block,
       fmt::format("{} is given {}", call, block.describeWithArticle()),
       fmt::format("release it with {}", rightCall));
}

void reportInvalidCall(std::string_view call, std::string_view code, std::string_view reason,
                       std::string_view hint) {
  emit(Kind::InvalidCall, "call", call, nullptr,
       code.empty() ? std::string(reason) : fmt::format("{} fails with {}: {}", call, code, reason), hint);
}

void reportNullArgument(std::string_view call, std::string_view code) {
  emitAboutNull(Kind::InvalidCall, "call", call,
                fmt::format("{} fails with {}: the pointer is null", call, code),
                "test for null first: only HIP 7 and later accept it");
}

void reportIfFreed(std::string_view call, std::string_view code, uintptr_t pointer) {
  const BlockRef block = allocationNear(pointer);
  if (!block || !block->contains(pointer) || !wasFreed(*block)) return;
  emit(Kind::InvalidCall, "call", call, block.get(),
       fmt::format("{} fails with {}: the pointer is into {} that was freed", call, code,
                   block->describeWithArticle()),
       "look for a copy of the pointer that outlives the free; SYCL's free asks this first");
}

void reportZeroSize(std::string_view call, bool isRefused) {
  emit(Kind::ZeroSizeAllocation, "call", call, nullptr,
       fmt::format("{} is asked for 0 bytes, which {}", call,
                   isRefused ? "AMD's runtime refuses" : "gives a null pointer"),
       "skip the allocation when the count is 0, and whatever would use its pointer");
}

}  // namespace wavetank::check
