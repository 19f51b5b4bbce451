// Card memory, pinned memory, copies and fills.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "card/mock/mock.h"

namespace wavetank::cuda {
namespace {

using mock::accept;
using mock::cardBytes;
using mock::pinnedBytes;
using mock::serve;

constexpr size_t kGranule = size_t{2} << 20;

struct Span {
  size_t size = 0;
  std::byte* contents = nullptr;
  bool isAccessible = false;
};
using Spans = std::map<Address, Span>;

struct State {
  Spans onCard;
  Spans pinned;
  size_t usedBytes = 0;
};

State& state() {
  static auto* const made = new State;
  return *made;
}

size_t totalBytes() { return mock::setting("MOCK_CUDA_MEMORY_MIB", 4096) << 20; }

std::byte* reserve(size_t bytes, int protection) {
  void* start = mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start == MAP_FAILED ? nullptr : static_cast<std::byte*>(start);
}

Address addressOf(const void* pointer) { return reinterpret_cast<Address>(pointer); }

std::byte* bytesIn(const Spans& spans, Address start, size_t bytes) {
  const auto next = spans.upper_bound(start);
  if (next == spans.begin()) return nullptr;
  const auto& [base, span] = *std::prev(next);
  return span.isAccessible && start - base + bytes <= span.size ? span.contents + (start - base) : nullptr;
}

Result copy(const Copy2D& box, Stream& stream) {
  const auto locate = [&](const Copy2D::Side& side) -> std::byte* {
    if (box.height > 1 && side.pitch < box.width) return nullptr;
    if (side.type == MemoryType::Host) return static_cast<std::byte*>(side.host);
    return cardBytes(side.device, (box.height - 1) * side.pitch + box.width);
  };
  if (!locate(box.to) || !locate(box.from)) return Result::InvalidValue;
  stream.pending.emplace_back([box, to = locate(box.to), from = locate(box.from)] {
    for (size_t y = 0; y < box.height; ++y)
      std::memcpy(to + y * box.to.pitch, from + y * box.from.pitch, box.width);
  });
  for (const Copy2D::Side& side : {box.to, box.from})
    if (side.type == MemoryType::Host && !pinnedBytes(addressOf(side.host), 1)) stream.runTo(stream.end());
  return Result::Success;
}

Result copyRow(std::string_view call, Copy2D::Side to, Copy2D::Side from, size_t bytes, Stream* stream) {
  return serve(call, [&] { return copy({.from = from, .to = to, .width = bytes, .height = 1}, *stream); });
}

Copy2D::Side onCard(Address start) { return {.type = MemoryType::Device, .device = start}; }
Copy2D::Side onHost(const void* start) {
  return {.type = MemoryType::Host, .host = const_cast<void*>(start)};
}

template <class Element>
Result fill(Address to, size_t pitch, Element value, size_t count, size_t rows, Stream* stream) {
  return serve("cuMemset", [&] {
    std::byte* start = cardBytes(to, (rows - 1) * pitch + count * sizeof value);
    if (!start || (to | pitch) % sizeof value != 0) return Result::InvalidValue;
    stream->pending.emplace_back([=] {
      for (size_t y = 0; y < rows; ++y)
        std::fill_n(reinterpret_cast<Element*>(start + y * pitch), count, value);
    });
    return Result::Success;
  });
}

}  // namespace

std::byte* mock::cardBytes(Address start, size_t bytes) { return bytesIn(state().onCard, start, bytes); }
std::byte* mock::pinnedBytes(Address start, size_t bytes) { return bytesIn(state().pinned, start, bytes); }

Result cuDeviceTotalMem_v2(size_t* bytes, int /*device*/) {
  *bytes = totalBytes();
  return Result::Success;
}

Result cuMemGetInfo_v2(size_t* free, size_t* total) {
  return accept("cuMemGetInfo", [&] {
    *total = totalBytes();
    *free = *total - state().usedBytes;
  });
}

Result cuMemAddressReserve(Address* start, size_t bytes, size_t alignment, Address /*wanted*/,
                           uint64_t /*flags*/) {
  return serve("cuMemAddressReserve", [&] {
    *start = (addressOf(reserve(bytes + alignment, PROT_NONE)) + alignment - 1) / alignment * alignment;
    return *start != 0 ? Result::Success : Result::OutOfMemory;
  });
}

Result cuMemAddressFree(Address start, size_t bytes) {
  return accept("cuMemAddressFree", [&] { munmap(reinterpret_cast<void*>(start), bytes); });
}

// A handle is only its size, and memory counts as used while it is mapped.
Result cuMemCreate(uint64_t* handle, size_t bytes, const AllocationProperties* /*properties*/,
                   uint64_t /*flags*/) {
  return serve("cuMemCreate", [&] {
    *handle = bytes;
    if (bytes % kGranule != 0) return Result::InvalidValue;
    return bytes > totalBytes() - state().usedBytes ? Result::OutOfMemory : Result::Success;
  });
}

Result cuMemRelease(uint64_t /*handle*/) {
  return accept("cuMemRelease", [] {});
}

Result cuMemMap(Address start, size_t bytes, size_t offset, uint64_t handle, uint64_t /*flags*/) {
  return serve("cuMemMap", [&] {
    if (start % kGranule != 0 || offset != 0 || bytes != handle || state().onCard.contains(start))
      return Result::InvalidValue;
    state().onCard[start] = {bytes, reserve(bytes, PROT_READ | PROT_WRITE)};
    std::memset(state().onCard[start].contents, 0xcd, kGranule);  // new memory is not zeros
    state().usedBytes += bytes;
    return Result::Success;
  });
}

Result cuMemSetAccess(Address start, size_t bytes, const AccessRights* /*rights*/, size_t /*count*/) {
  return serve("cuMemSetAccess", [&] {
    const auto span = state().onCard.find(start);
    if (span == state().onCard.end() || span->second.size != bytes) return Result::InvalidValue;
    span->second.isAccessible = true;
    return Result::Success;
  });
}

// It does not wait, so a copy that is still pending will crash.
Result cuMemUnmap(Address start, size_t bytes) {
  return serve("cuMemUnmap", [&] {
    const auto span = state().onCard.find(start);
    if (span == state().onCard.end() || span->second.size != bytes) return Result::InvalidValue;
    mprotect(span->second.contents, bytes, PROT_NONE);
    madvise(span->second.contents, bytes, MADV_DONTNEED);
    state().usedBytes -= bytes;
    state().onCard.erase(span);
    return Result::Success;
  });
}

Result cuMemHostRegister_v2(void* start, size_t bytes, unsigned /*flags*/) {
  return serve("cuMemHostRegister", [&] {
    if (pinnedBytes(addressOf(start), 1)) return Result::AlreadyRegistered;
    if (bytes > totalBytes()) return Result::OutOfMemory;
    state().pinned[addressOf(start)] = {bytes, static_cast<std::byte*>(start), true};
    return Result::Success;
  });
}

Result cuMemHostUnregister(void* start) {
  return serve("cuMemHostUnregister", [&] {
    return state().pinned.erase(addressOf(start)) != 0 ? Result::Success : Result::InvalidValue;
  });
}

Result cuMemHostGetDevicePointer_v2(Address* onCard, void* onHost, unsigned /*flags*/) {
  return serve("cuMemHostGetDevicePointer", [&] {
    *onCard = addressOf(pinnedBytes(addressOf(onHost), 1));
    return *onCard != 0 ? Result::Success : Result::InvalidValue;
  });
}

Result cuMemcpyHtoDAsync_v2(Address to, const void* from, size_t bytes, Stream* stream) {
  return copyRow("cuMemcpyHtoDAsync", onCard(to), onHost(from), bytes, stream);
}

Result cuMemcpyDtoHAsync_v2(void* to, Address from, size_t bytes, Stream* stream) {
  return copyRow("cuMemcpyDtoHAsync", onHost(to), onCard(from), bytes, stream);
}

Result cuMemcpyDtoDAsync_v2(Address to, Address from, size_t bytes, Stream* stream) {
  return copyRow("cuMemcpyDtoDAsync", onCard(to), onCard(from), bytes, stream);
}

// The real one may refuse pitches within the card that it did not choose itself.
Result cuMemcpy2DAsync_v2(const Copy2D* box, Stream* stream) {
  return serve("cuMemcpy2DAsync", [&] {
    const bool isWithinCard = box->to.type == MemoryType::Device && box->from.type == MemoryType::Device;
    return isWithinCard && (box->to.pitch | box->from.pitch) % 256 != 0 ? Result::InvalidValue
                                                                        : copy(*box, *stream);
  });
}

Result cuMemsetD8Async(Address to, uint8_t value, size_t count, Stream* stream) {
  return fill(to, 0, value, count, 1, stream);
}

Result cuMemsetD16Async(Address to, uint16_t value, size_t count, Stream* stream) {
  return fill(to, 0, value, count, 1, stream);
}

Result cuMemsetD32Async(Address to, uint32_t value, size_t count, Stream* stream) {
  return fill(to, 0, value, count, 1, stream);
}

Result cuMemsetD2D8Async(Address to, size_t pitch, uint8_t value, size_t count, size_t rows, Stream* stream) {
  return fill(to, pitch, value, count, rows, stream);
}

Result cuMemsetD2D16Async(Address to, size_t pitch, uint16_t value, size_t count, size_t rows,
                          Stream* stream) {
  return fill(to, pitch, value, count, rows, stream);
}

Result cuMemsetD2D32Async(Address to, size_t pitch, uint32_t value, size_t count, size_t rows,
                          Stream* stream) {
  return fill(to, pitch, value, count, rows, stream);
}

}  // namespace wavetank::cuda
