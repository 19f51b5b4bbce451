#include "check/host/race_report.h"

#include <fmt/core.h>

#include "report/sink.h"

namespace wavetank::check {
namespace {

std::string_view verb(bool writes) { return writes ? "writes" : "reads"; }

std::string hintFor(const HostRace& race) {
  if (race.work->stamp.track->queue.isOpenCl())
    return fmt::format(
        "the host may {} these bytes only while they are mapped, and after the command has finished; use a "
        "blocking call, clWaitForEvents or clFinish",
        race.commandWrites ? "use" : "change");
  if (race.work->stamp.track->queue.isHsa())
    return "wait for its completion signal, or for that of a later packet with the barrier bit; a kernel's "
           "arguments are in use until then too";
  if (race.access.callback != 0)
    return "a callback is ordered only within its own stream; make that stream wait for an event that "
           "follows "
           "the other command";
  std::string hint = race.work->kind == WorkKind::Kernel ? "a launch" : race.work->origin.call;
  hint +=
      " returns before the work is done; call hipStreamSynchronize, or wait for an event recorded after it, "
      "before the host ";
  hint += race.commandWrites ? "uses these bytes" : "changes these bytes";
  if (!race.access.trace)
    hint += ". With hipHostMalloc in place of hipHostRegister, the host's line is found too";
  return hint;
}

report::Details describe(const HostRace& race) {
  const HostAccess& access = race.access;
  const std::string command = race.work->describe();
  const std::string actor = access.function        ? access.function
                            : access.callback != 0 ? "a callback"
                                                   : "the host";
  const bool isKernel = race.work->kind == WorkKind::Kernel;
  return {
      .message = fmt::format("{} {} {} without waiting for {}, which {} them", actor, verb(access.writes),
                             race.block->describe(race.shared.start, race.shared.end - race.shared.start),
                             command, verb(race.commandWrites)),
      .labels = {fmt::format("{} {}", actor, verb(access.writes)), command, isKernel ? "launched" : "",
                 "the first wait, after the bytes changed", race.block->describe()},
      .kernel = race.work->kernel,
      .hint = hintFor(race),
  };
}

}  // namespace

void reportHostRace(const HostRace& race) {
  const report::TraceRef call = race.work->origin.trace;
  report::emit(report::Kind::HostRace,
               {{"access", race.access.trace},
                {"conflict", race.site ? race.site : call},
                {"conflict-launch", race.site ? call : nullptr},
                {"wait", race.waitedAt},
                {"allocated", race.block->allocatedAt}},
               [&] { return describe(race); });
}

}  // namespace wavetank::check
