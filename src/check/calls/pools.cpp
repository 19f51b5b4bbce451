#include "check/calls/pools.h"

#include <fmt/core.h>

#include <algorithm>

#include "check/heap.h"
#include "report/sink.h"

namespace wavetank::check {
namespace {

using report::Kind;

void complain(Kind kind, const Block& block, const std::string& message, std::string_view hint) {
  report::emit(kind,
               {{"call", report::hostTrace()}, {"freed", block.freedAt}, {"allocated", block.allocatedAt}},
               [&] { return report::Details{.message = message, .hint = std::string(hint)}; });
}

// The innermost live pool that holds the address, and what of its own holds it.
struct Position {
  BlockRef pool;
  BlockRef piece;
};

Position positionOf(uintptr_t address) {
  const std::vector<BlockRef> blocks = Heap::get().blocksAt(address);
  for (size_t depth = blocks.size(); depth-- > 0;)
    if (blocks[depth]->isPool && !blocks[depth]->isFreed)
      return {blocks[depth], depth + 1 < blocks.size() ? blocks[depth + 1] : nullptr};
  return {};
}

BlockInfo pieceOf(const Block& outer, uintptr_t base, size_t size) {
  return {.base = base,
          .size = size,
          .kind = outer.kind,
          .allocatedAt = report::hostTrace(),
          .aliasOffset = outer.aliasOffset};
}

// What the pieces knew is lost, so their bytes must count as written.
void dissolve(Block& pool) {
  const Block& outer = *pool.parent;
  if (outer.written) outer.written->mark(pool.base - outer.base, pool.size, true);
  Heap::get().forget(pool);
}

}  // namespace

void declarePool(uintptr_t base, size_t size) {
  const std::vector<BlockRef> blocks = Heap::get().blocksAt(base);
  if (size == 0 || blocks.empty()) return;
  const Block& outer = *blocks.back();
  if (outer.isFreed && outer.kind == BlockKind::Registered && !outer.parent) return;
  BlockInfo pool = pieceOf(outer, base, size);
  pool.isPool = true;
  if (outer.isFreed || outer.isPool || !outer.contains(base, size) || !Heap::get().add(std::move(pool)))
    complain(Kind::InvalidCall, outer,
             fmt::format("wavetank_pool_declare is given {}", outer.describe(base, size)),
             "a pool lies inside one live allocation or block, and overlaps no other pool");
}

void retirePool(uintptr_t base) {
  const BlockRef pool = positionOf(base).pool;
  if (!pool) return;
  if (pool->base == base) return dissolve(*pool);
  complain(Kind::InvalidFree, *pool, "wavetank_pool_retire is given a pointer to " + pool->describe(base, 1),
           "pass the address that the pool was declared with");
}

void declarePoolBlock(uintptr_t base, size_t size) {
  const auto [pool, piece] = positionOf(base);
  if (size == 0 || !pool) return;
  if (!pool->contains(base, size))
    return complain(Kind::OutOfBounds, *pool, "the allocator hands out " + pool->describe(base, size),
                    "check its test for a full pool");
  BlockInfo block = pieceOf(*pool, base, size);
  block.startsWritten = pool->kind != BlockKind::Device && pool->kind != BlockKind::Variable;
  if ((piece && !piece->isFreed) || !Heap::get().add(std::move(block)))
    complain(Kind::InvalidCall, piece && !piece->isFreed ? *piece : *pool,
             fmt::format("the allocator hands out {}, some of which are in a live block",
                         pool->describe(base, size)),
             "retire a block before its bytes are handed out again");
}

void retirePoolBlock(uintptr_t base) {
  auto [pool, piece] = positionOf(base);
  if (!pool) return;
  // A block that was made a pool may be retired with all that is in it.
  if (!piece && pool->parent->parent && pool->parent->base == base) piece = pool->parent;
  if (piece && piece->base == base && !piece->isFreed) return Heap::get().retire(*piece, report::hostTrace());
  const Block& block = piece ? *piece : *pool;
  complain(Kind::InvalidFree, block,
           block.isFreed && block.base == base
               ? fmt::format("{} is retired twice", block.describeWithArticle())
               : fmt::format("the allocator takes back {}, where no block starts", block.describe(base, 1)),
           "give each block back once, by the pointer that the allocator gave");
}

bool isInPool(uintptr_t address) { return positionOf(address).pool != nullptr; }

void abandonPool(uintptr_t address) {
  if (const BlockRef pool = positionOf(address).pool) dissolve(*pool);
}

}  // namespace wavetank::check
