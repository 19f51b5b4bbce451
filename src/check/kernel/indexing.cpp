#include "check/kernel/indexing.h"

namespace wavetank::check {
namespace {

using ir::Op;
using ir::Value;

constexpr int kDeepest = 6;
constexpr uint64_t kLargestScale = 1 << 16;

std::optional<Indexing> takeApart(ir::Rewriter& g, Value value, int depth) {
  const ir::Node node = g[value];
  if (!node.varying || depth == kDeepest) return std::nullopt;
  switch (node.op) {
    case Op::SExt: return Indexing{g.b64(0), node.args[0], 1};
    // Counted from the middle of its range, it is signed.
    case Op::ZExt: return Indexing{g.b64(1U << 31U), g.op(Op::Add, node.args[0], g.b32(1U << 31U)), 1};
    case Op::Add: {
      const size_t uniform = g[node.args[0]].varying ? 1 : 0;
      if (g[node.args[uniform]].varying) return std::nullopt;
      std::optional<Indexing> found = takeApart(g, node.args[1 - uniform], depth + 1);
      if (found) found->base = g.op(Op::Add, node.args[uniform], found->base);
      return found;
    }
    case Op::Shl:
    case Op::Mul: {
      const std::optional<uint64_t> constant = g.constantOf(node.args[1]);
      if (!constant) return std::nullopt;
      const uint64_t factor = node.op == Op::Mul ? *constant : uint64_t{1} << *constant % 64;
      const std::optional<Indexing> found = takeApart(g, node.args[0], depth + 1);
      if (!found || factor == 0 || factor > kLargestScale / found->scale) return std::nullopt;
      return Indexing{g.op(node.op, found->base, node.args[1]), found->index,
                      static_cast<uint32_t>(found->scale * factor)};
    }
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<Indexing> findIndexing(ir::Rewriter& g, Value address) {
  return g.typeOf(address) == ir::Type::B64 ? takeApart(g, address, 0) : std::nullopt;
}

}  // namespace wavetank::check
