#include "report/policy.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace wavetank::report {
namespace {

KindSet only(Kind kind) { return KindSet().set(static_cast<size_t>(kind)); }

KindSet parseChecks(std::string_view list) {
  KindSet kept;
  KindSet dropped;
  while (!list.empty()) {
    const size_t end = std::min(list.find_first_of(", "), list.size());
    std::string_view name = list.substr(0, end);
    list.remove_prefix(std::min(end + 1, list.size()));
    if (name.empty()) continue;
    const bool drops = name.starts_with('-');
    name.remove_prefix(drops ? 1 : 0);
    (drops ? dropped : kept) |= lowerCase(name) == "all" ? ~KindSet() : only(parseKind(name));
  }
  // A run that skipped a call would otherwise pass in silence.
  return (kept.any() ? kept | only(Kind::Unsupported) : ~KindSet()) & ~dropped;
}

}  // namespace

KindSet unseenKinds(EngineChoice engine) {
  if (engine != EngineChoice::Nvidia) return {};
  return only(Kind::UninitializedRead) | only(Kind::StreamRace) | only(Kind::HostRace) | only(Kind::LdsRace) |
         only(Kind::GlobalRace) | only(Kind::BarrierDivergence) | only(Kind::ImplicitSync) |
         only(Kind::NeedlessSync);
}

KindSet wantedKinds(const Options& options) {
  KindSet possible =
      options.check ? ~unseenKinds(options.engine) : only(Kind::Unsupported) | only(Kind::CompilerCrash);
  if (!options.pedantic) possible &= ~only(Kind::ImplicitSync);
  if (!options.advise) possible &= ~only(Kind::NeedlessSync);
  // AMD's HIP library never frees some memory of its own, and that looks like the program's.
  if (options.layer == Layer::Hsa) possible &= ~only(Kind::Leak);
  try {
    return possible & parseChecks(options.checks);
  } catch (const Error& error) {
    throw Error(fmt::format("bad value '{}' for --checks: {}", printable(options.checks), error.what()));
  }
}

}  // namespace wavetank::report
