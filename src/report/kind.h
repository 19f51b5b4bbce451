// The kinds of finding.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace wavetank::report {

enum class Kind : uint8_t {
  OutOfBounds,
  UseAfterFree,
  InvalidFree,
  InvalidPointer,
  UninitializedRead,
  StreamRace,
  HostRace,
  LdsRace,
  GlobalRace,
  BarrierDivergence,
  Deadlock,
  Unsupported,
  InvalidCall,
  ZeroSizeAllocation,
  Leak,
  CompilerCrash,
  ImplicitSync,
  NeedlessSync,
};
constexpr size_t kKindCount = static_cast<size_t>(Kind::NeedlessSync) + 1;

enum class Severity : uint8_t { Advice, Warning, Error };

struct KindInfo {
  std::string_view name;  // "use-after-free"
  Severity severity;
  std::string_view meaning;
};

const KindInfo& infoOf(Kind kind);
// Whether findings at one place stay apart if their messages differ.
constexpr bool foldsByMessage(Kind kind) { return kind == Kind::Unsupported || kind == Kind::CompilerCrash; }
std::optional<Kind> findKind(std::string_view name);

// For what users type: takes any letter case, and throws Error with the list of kinds.
Kind parseKind(std::string_view name);

std::string_view nameOf(Severity severity);

}  // namespace wavetank::report
