#include "check/order/advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <string>

#include "report/sink.h"
#include "support/text.h"

namespace wavetank::check {
namespace {

Waits byLine(const Waits& stacks, std::map<std::string, uint32_t>& indexByKey) {
  Waits lines;
  std::vector<uint32_t> lineOf;
  for (const Waits::Place& place : stacks.places) {
    const report::CallLine call = report::lineOfCall(place.origin.trace);
    const auto [entry, isNew] = indexByKey.emplace(call.key, lines.places.size());
    if (isNew) lines.places.push_back({.origin = place.origin});
    Waits::Place& line = lines.places[entry->second];
    line.calls += place.calls;
    line.dryCalls += place.dryCalls;
    line.isNeeded |= place.isNeeded || call.isInLibrary;
    lineOf.push_back(entry->second);
  }
  for (Waits::Choice choice : stacks.choices) {
    for (uint32_t& place : choice) place = lineOf[place];
    lines.choices.insert(std::move(choice));
  }
  return lines;
}

report::Details describe(const Waits::Place& place) {
  return {.message = fmt::format("{} ordered nothing, and the queue ran dry at {} of its {}",
                                 place.origin.call, place.dryCalls, counted(place.calls, "call")),
          .hint =
              "in this run all the reported waits could go together; keep one that serves a timer, finds "
              "an error early, or is needed for other inputs",
          .facts = {{"calls", std::to_string(place.calls)}, {"ran dry", std::to_string(place.dryCalls)}}};
}

}  // namespace

// Each in turn goes if every choice would still have another, so no wait that stays could go as well.
std::vector<uint32_t> needlessPlaces(const Waits& waits) {
  std::vector<uint32_t> turns(waits.places.size());
  std::iota(turns.begin(), turns.end(), 0);
  std::ranges::stable_sort(turns, std::greater(), [&](uint32_t place) { return waits.places[place].calls; });

  std::vector<bool> stays(waits.places.size(), true);
  const auto isMet = [&](const Waits::Choice& choice) {
    return std::ranges::any_of(choice, [&](uint32_t place) { return stays[place]; });
  };
  std::vector<uint32_t> needless;
  for (const uint32_t place : turns) {
    if (waits.places[place].isNeeded) continue;
    stays[place] = false;
    stays[place] = !std::ranges::all_of(waits.choices, isMet);
    if (!stays[place]) needless.push_back(place);
  }
  return needless;
}

void reportNeedless(const Waits& waits) {
  std::map<std::string, uint32_t> indexByKey;
  const Waits lines = byLine(waits, indexByKey);
  const std::vector<uint32_t> needless = needlessPlaces(lines);
  std::vector<std::string> kept;
  for (const auto& [key, index] : indexByKey)
    if (std::ranges::count(needless, index) == 0) kept.push_back(key);
  report::keepWaits(kept);
  for (const uint32_t index : needless) {
    const Waits::Place& place = lines.places[index];
    report::emit(
        report::Kind::NeedlessSync, {{"wait", place.origin.trace}}, [&] { return describe(place); },
        place.calls);
  }
}

}  // namespace wavetank::check
