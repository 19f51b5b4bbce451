#include "runtime/stats.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "support/demangle.h"

namespace wavetank::runtime {
namespace {

double milliseconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double, std::milli>(time).count();
}

}  // namespace

void Stats::record(const std::string& symbol, const engine::Outcome& outcome, std::chrono::nanoseconds time) {
  const std::lock_guard lock(mutex_);
  Row& row = rows_[symbol];
  ++row.launches;
  row.time += time;
  row.interpreted |= outcome.interpreted;
  row.compiled |= outcome.compiled;
}

std::string Stats::table() const {
  std::unique_lock lock(mutex_);
  std::vector<std::pair<std::string, Row>> rows(rows_.begin(), rows_.end());
  lock.unlock();
  std::ranges::stable_sort(rows, std::greater{}, [](const auto& entry) { return entry.second.time; });

  Row total;
  std::string lines;
  for (const auto& [symbol, row] : rows) {
    total.launches += row.launches;
    total.time += row.time;
    const std::string_view engine = row.compiled      ? (row.interpreted ? "interp+cpu" : "cpu")
                                    : row.interpreted ? "interp"
                                                      : "nvidia";
    lines += fmt::format("\n{:>10}  {:<10}  {:>12.3f}  {:>10.3f}  {}", row.launches, engine,
                         milliseconds(row.time), milliseconds(row.time / row.launches), demangle(symbol));
  }
  if (rows.empty()) return "no kernel was launched";
  return fmt::format("{} launch{} of {} kernel{} took {:.3f} ms\n{:>10}  {:<10}  {:>12}  {:>10}  kernel{}",
                     total.launches, total.launches == 1 ? "" : "es", rows.size(),
                     rows.size() == 1 ? "" : "s", milliseconds(total.time), "launches", "engine", "total ms",
                     "mean ms", lines);
}

}  // namespace wavetank::runtime
