#include "check/kernel/events.h"

#include <algorithm>

namespace wavetank::check {

report::WorkItem LaunchInfo::workItem(std::array<uint32_t, 3> group, uint32_t wave, uint32_t lane) const {
  report::WorkItem item{group, {}};
  uint32_t number = wave * ir::kWaveSize + lane;
  for (size_t axis = 0; axis < group.size(); axis++) {
    const uint32_t size = std::min(groupSize[axis], gridSize[axis] - group[axis] * groupSize[axis]);
    item.id[axis] = number % size;
    number /= size;
  }
  return item;
}

}  // namespace wavetank::check
