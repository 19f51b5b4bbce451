#include "check/host/snapshot.h"

#include <sys/uio.h>
#include <unistd.h>

#include <cstring>

namespace wavetank::check {
namespace {

constexpr size_t kMostChanges = 256;

// Programs free registered memory without unregistering it, so a plain read might fault.
std::vector<std::byte> readSafely(Range range) {
  std::vector<std::byte> bytes(range.end - range.start);
  const iovec to{bytes.data(), bytes.size()};
  const iovec from{reinterpret_cast<void*>(range.start), bytes.size()};
  bytes.resize(std::max<ssize_t>(process_vm_readv(getpid(), &to, 1, &from, 1, 0), 0));
  return bytes;
}

}  // namespace

Snapshot::Snapshot(Range range) : start_(range.start), bytes_(readSafely(range)) {}

void Snapshot::findChanges(const Ranges& ranges, Ranges& changes) const {
  if (!overlaps(ranges, {start_, start_ + size()})) return;
  const std::vector<std::byte> now = readSafely({start_, start_ + size()});
  if (now.empty() || std::memcmp(now.data(), bytes_.data(), now.size()) == 0) return;
  for (const Range range : ranges) {
    const uintptr_t end = std::min(range.end, start_ + now.size());
    for (uintptr_t address = std::max(range.start, start_); address < end; ++address) {
      if (now[address - start_] == bytes_[address - start_]) continue;
      if (!changes.empty() && changes.back().end == address) {
        ++changes.back().end;
        continue;
      }
      if (changes.size() == kMostChanges) return;
      changes.push_back({address, address + 1});
    }
  }
}

}  // namespace wavetank::check
