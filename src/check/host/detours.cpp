#include "check/host/detours.h"

#include <asm/prctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace wavetank::check {
namespace {

constexpr uint8_t kGsPrefix = 0x65;
constexpr std::array<uint8_t, 6> kJumpToNextWord{0xff, 0x25, 0, 0, 0, 0};
// A cache line each, since writing beside code that another thread is running is slow.
constexpr size_t kDetourBytes = 64;
constexpr size_t kChunkBytes = size_t{64} << 10;

}  // namespace

Detours::Detour Detours::at(const uint8_t* instruction) {
  const std::lock_guard lock(mutex_);
  Detour& detour = known_[instruction];
  // Another library may have been loaded at the same address.
  if (detour.code && std::equal(detour.code + 1, detour.code + 1 + detour.instruction.length, instruction))
    return detour;
  detour = {decodeHostInstruction(instruction)};
  if (detour.instruction.form == HostInstruction::Form::Plain)
    detour.code = build(instruction, detour.instruction.length);
  return detour;
}

const uint8_t* Detours::build(const uint8_t* instruction, size_t length) {
  if (next_ == end_) {
    void* chunk =
        mmap(nullptr, kChunkBytes, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (chunk == MAP_FAILED) return nullptr;
    next_ = static_cast<uint8_t*>(chunk);
    end_ = next_ + kChunkBytes;
  }
  uint8_t* const start = next_;
  next_ += kDetourBytes;
  const uint8_t* resume = instruction + length;
  *start = kGsPrefix;
  uint8_t* jump = std::copy_n(instruction, length, start + 1);
  std::memcpy(std::ranges::copy(kJumpToNextWord, jump).out, &resume, sizeof resume);
  return start;
}

bool Detours::prepareThread(uintptr_t aliasOffset) {
  [[gnu::tls_model("initial-exec")]] static thread_local uintptr_t prepared = 0;
  if (prepared == aliasOffset) return true;
  uintptr_t base = 0;
  if (syscall(SYS_arch_prctl, ARCH_GET_GS, &base) != 0 || (base != 0 && base != aliasOffset) ||
      syscall(SYS_arch_prctl, ARCH_SET_GS, aliasOffset) != 0)
    return false;
  prepared = aliasOffset;
  return true;
}

}  // namespace wavetank::check
