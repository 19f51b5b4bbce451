#include "api/hip/branches.h"

#include <algorithm>
#include <utility>

#include "api/hip/call.h"
#include "runtime/device.h"

namespace wavetank::hip {
namespace {

// For each queue, how many of this launch's steps on it.
using Counts = std::vector<uint32_t>;

void raise(Counts& counts, const Counts& others) {
  counts.resize(std::max(counts.size(), others.size()));
  for (size_t i = 0; i < others.size(); ++i) counts[i] = std::max(counts[i], others[i]);
}

// A queue whose steps so far are all ancestors, or else a fresh one.
size_t chooseQueue(const Counts& ancestors, const Counts& placed) {
  for (size_t i = 0; i < ancestors.size(); ++i)
    if (ancestors[i] == placed[i]) return i;
  if (placed.size() < Branches::kMaxQueues) return placed.size();
  return std::ranges::min_element(placed) - placed.begin();
}

std::vector<uint32_t> countFollowers(std::span<const Step> steps) {
  std::vector<uint32_t> followers(steps.size());
  for (const Step& step : steps)
    for (const uint32_t earlier : step.after) ++followers[earlier];
  return followers;
}

}  // namespace

Branches::Branches(std::shared_ptr<runtime::Queue> own, std::string streamName)
    : streamName_(std::move(streamName)), queues_{std::move(own)} {}

runtime::Queue& Branches::queue(size_t index) {
  if (index == queues_.size()) {
    runtime::Device& device = queues_.front()->device();
    queues_.push_back(device.createQueue());
    queues_.back()->describeAs(
        {"a branch of a graph on " + streamName_, check::QueueInfo::Kind::GraphBranch, device.index()});
  }
  return *queues_[index];
}

std::vector<runtime::Point> Branches::run(std::span<const Step> steps, const runtime::Point& fork) {
  const std::lock_guard lock(mutex_);
  const std::vector<uint32_t> followers = countFollowers(steps);
  Counts placed;
  std::vector<Counts> covered;  // by each step, itself included
  std::vector<runtime::Point> points;
  covered.reserve(steps.size());
  points.reserve(steps.size());
  for (const Step& step : steps) {
    Counts& ancestors = covered.emplace_back();
    for (const uint32_t earlier : step.after) raise(ancestors, covered[earlier]);
    const size_t index = chooseQueue(ancestors, placed);
    runtime::Queue& chosen = queue(index);

    runtime::Command command = step.command;
    command.isLandmark = followers[points.size()] > 1;
    for (const uint32_t earlier : step.after)
      if (points[earlier].queue.get() != &chosen) command.after.push_back(points[earlier]);
    if (step.after.empty() && index != 0) command.after.push_back(fork);
    points.push_back(chosen.submit(std::move(command)));

    placed.resize(std::max(placed.size(), index + 1));
    ancestors.resize(placed.size());
    ancestors[index] = ++placed[index];
  }
  if (placed.size() <= 1) return points;
  runtime::Command join{thisThread.call, runtime::MarkerCommand{}};
  for (size_t index = 1; index < placed.size(); ++index) join.after.push_back(queues_[index]->end());
  queues_.front()->submit(std::move(join));
  return points;
}

}  // namespace wavetank::hip
