#include "report/kind.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/error.h"
#include "support/text.h"

namespace wavetank::report {
namespace {

// In the order of Kind.
constexpr auto kKinds = std::to_array<KindInfo>({
    {"out-of-bounds", Severity::Error,
     "An access outside an allocation, a device variable, LDS or private memory"},
    {"use-after-free", Severity::Error, "Freed memory is used, or a free is not ordered after a use"},
    {"invalid-free", Severity::Error, "Memory is freed twice, not from its start, or by the wrong call"},
    {"invalid-pointer", Severity::Error, "A pointer leads to no memory that the GPU may use"},
    {"uninitialized-read", Severity::Error, "A kernel computes with bytes that were never written"},
    {"stream-race", Severity::Error, "Two commands touch the same bytes unordered, and one writes"},
    {"host-race", Severity::Error, "A command and the host touch the same bytes unordered, and one writes"},
    {"lds-race", Severity::Error, "Two waves touch the same bytes of LDS unordered, and one writes"},
    {"global-race", Severity::Error,
     "Two waves touch the same bytes of global memory unordered, and one writes"},
    {"barrier-divergence", Severity::Error, "Waves of one workgroup meet at different barriers"},
    {"deadlock", Severity::Error, "Nothing can make progress"},
    {"unsupported", Severity::Error, "An instruction or a call that wavetank lacks"},
    {"invalid-call", Severity::Warning, "An API call failed because of its arguments"},
    {"zero-size-allocation", Severity::Warning, "A request for 0 bytes"},
    {"leak", Severity::Warning, "Device or pinned memory is still allocated at exit"},
    {"compiler-crash", Severity::Warning, "A run-time compilation crashed, hung or ran out of memory"},
    {"implicit-sync", Severity::Warning, "Two accesses are ordered only by the side effect of another call"},
    {"needless-sync", Severity::Advice, "A host wait ordered nothing in this run"},
});
static_assert(kKinds.size() == kKindCount);

}  // namespace

const KindInfo& infoOf(Kind kind) { return kKinds.at(static_cast<size_t>(kind)); }

std::optional<Kind> findKind(std::string_view name) {
  const auto* found = std::ranges::find(kKinds, name, &KindInfo::name);
  return found != kKinds.end() ? std::optional(static_cast<Kind>(found - kKinds.begin())) : std::nullopt;
}

Kind parseKind(std::string_view name) {
  if (const std::optional<Kind> kind = findKind(lowerCase(name))) return *kind;
  std::string names;
  for (const KindInfo& info : kKinds) names.append(names.empty() ? "" : ", ").append(info.name);
  constexpr size_t kShown = 60;
  throw Error(fmt::format("'{}' is not a kind of finding; the kinds are {}",
                          printable(name.substr(0, kShown)), names));
}

std::string_view nameOf(Severity severity) {
  return severity == Severity::Error ? "error" : severity == Severity::Warning ? "warning" : "advice";
}

}  // namespace wavetank::report
