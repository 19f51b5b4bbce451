#include "runtime/card/card_fault.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/fault.h"
#include "runtime/kernel.h"
#include "runtime/ordering.h"
#include "support/error.h"

namespace wavetank::runtime {
namespace {

constexpr size_t kNamesShown = 16;

engine::Fault::Kind kindOf(ptx::StopSite::Kind kind) {
  switch (kind) {
    case ptx::StopSite::Kind::Abort: return engine::Fault::Kind::Abort;
    case ptx::StopSite::Kind::PrivateMemory: return engine::Fault::Kind::PrivateMemory;
    case ptx::StopSite::Kind::MisalignedAtomic: return engine::Fault::Kind::MisalignedAtomic;
    case ptx::StopSite::Kind::Unsupported: break;
  }
  return engine::Fault::Kind::Unsupported;
}

std::string_view hint() {
  return isChecked() ? "`wavetank check` without --engine nvidia has more checks"
                     : "`wavetank check --engine nvidia` finds bad accesses, with their source line";
}

void stopIfAccountedFor(const Launched& launched) {
  const ptx::Stop& stop = launched.variant->stop();
  const std::vector<ptx::StopSite>& sites = launched.variant->translation().stops;
  if (stop.site == 0 || stop.site > sites.size()) return;
  const ptx::StopSite& site = sites[stop.site - 1];
  const engine::Fault fault{.kind = kindOf(site.kind),
                            .pc = site.pc,
                            .address = stop.address,
                            .group = stop.group,
                            .wave = stop.wave,
                            .message = site.message};
  engine::Launch launch;
  launch.privateBytes = launched.variant->options().privateBytes;
  stopAtFault(fault, launched.kernel, launch, launched.trace, hint());
}

std::string accuse(const std::vector<Launched>& launches, std::string_view cause) {
  std::vector<std::string_view> names;
  for (const Launched& launched : launches)
    if (std::ranges::find(names, launched.kernel->displayName()) == names.end())
      names.emplace_back(launched.kernel->displayName());
  if (names.size() == 1) return fmt::format("kernel {} {}", names.front(), cause);
  if (names.empty()) return fmt::format("work on the card {}", cause);
  std::string text = fmt::format("one of {} kernels {}", names.size(), cause);
  for (size_t i = 0; i < std::min(names.size(), kNamesShown); ++i)
    text += fmt::format("\n  kernel   {}", names[i]);
  return text;
}

}  // namespace

void Suspects::add(const Flights& flights) {
  const std::lock_guard lock(mutex_);
  streams_.push_back(&flights);
}

void Suspects::remove(const Flights& flights) {
  const std::lock_guard lock(mutex_);
  std::erase(streams_, &flights);
}

std::vector<Launched> Suspects::launches() {
  std::vector<Launched> all;
  for (const Flights* stream : streams_) std::ranges::move(stream->launches(), std::back_inserter(all));
  return all;
}

void Suspects::stopAtFault(std::string_view cause) {
  mutex_.lock();  // other threads get the same news, and wait here for the end
  const std::vector<Launched> running = launches();
  for (const Launched& launched : running) {
    if (launched.printed) launched.printed->print();
    if (launched.bounds) launched.bounds->finish();
  }
  std::ranges::for_each(running, stopIfAccountedFor);
  flushOutput();
  printMessage(fmt::format("error: {}\n  hint     {}", accuse(running, cause), hint()));
  std::abort();
}

}  // namespace wavetank::runtime
