#include "check/calls/null_results.h"

#include <fmt/core.h>

#include <mutex>

namespace wavetank::check {
namespace {

std::mutex mutex;
NullResult& latest = *new NullResult;  // static destructors still make calls

}  // namespace

void noteNullResult(std::string_view call, std::string_view why) {
  NullResult result{report::hostTrace(),
                    fmt::format("probably from {}, which {} and gave no memory", call, why)};
  const std::lock_guard lock(mutex);
  latest = std::move(result);
}

NullResult latestNullResult() {
  const std::lock_guard lock(mutex);
  return latest;
}

}  // namespace wavetank::check
