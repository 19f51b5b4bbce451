#include "check/calls/leaks.h"

#include <fmt/core.h>

#include "report/sink.h"

namespace wavetank::check {
namespace {

struct Leak {
  const Block* first = nullptr;
  uint64_t count = 0;
  uint64_t bytes = 0;
};

// Managed memory is device memory too. Variables have no stack, and registered memory is the program's.
bool isLeak(const Block& block) {
  return block.allocatedAt && !block.freedAt && block.kind != BlockKind::Registered;
}

report::Details describe(const Leak& leak) {
  const std::string first = leak.first->describeWithArticle();
  return {.message = leak.count == 1 ? first + " is never freed"
                                     : fmt::format("{} allocations of {} bytes in all are never freed; the "
                                                   "first is {}",
                                                   leak.count, leak.bytes, first),
          .hint = "free it on every path, or let an object own it; `--checks -leak` turns this check off"};
}

}  // namespace

void reportLeaks(std::span<const BlockRef> live) {
  std::map<uint32_t, Leak> leaks;
  for (const BlockRef& block : live) {
    if (!isLeak(*block)) continue;
    Leak& leak = leaks[block->allocatedAt->id];
    if (!leak.first || block->id < leak.first->id) leak.first = block.get();
    ++leak.count;
    leak.bytes += block->size;
  }
  for (const auto& entry : leaks) {
    const Leak& leak = entry.second;
    report::emit(
        report::Kind::Leak, {{"allocated", leak.first->allocatedAt}}, [&] { return describe(leak); },
        leak.count);
  }
}

}  // namespace wavetank::check
