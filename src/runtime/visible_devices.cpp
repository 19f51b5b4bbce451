#include "runtime/visible_devices.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <sstream>

#include "support/text.h"

namespace wavetank::runtime {
namespace {

using Slots = std::vector<uint32_t>;

// The one whose id starts so.
std::optional<uint32_t> slotById(const std::string& word, const Slots& from) {
  const auto matches = [&](uint32_t slot) {
    return ("gpu-" + uniqueIdOf(slot)).starts_with(lowerCase(word));
  };
  if (word.size() <= 4 || std::ranges::count_if(from, matches) != 1) return std::nullopt;
  return *std::ranges::find_if(from, matches);
}

std::optional<uint32_t> slotForDriver(const std::string& item, const Slots& from) {
  const std::string word(trimmed(item));
  char* end = nullptr;
  const uint64_t index = std::strtoul(word.c_str(), &end, 0);
  return !word.empty() && *end == 0 && index < from.size() ? from[index] : slotById(word, from);
}

std::optional<uint32_t> slotForHip(const std::string& word, const Slots& from) {
  const uint64_t index = std::strtoul(word.c_str(), nullptr, 10);
  return word == std::to_string(index) && index < from.size() ? from[index] : slotById(word, from);
}

// An item that names no device ends the list.
Slots pick(const char* list, const Slots& from, decltype(slotForHip) slotFor, bool endsAtRepeat) {
  Slots picked;
  std::istringstream items(list);
  for (std::string item; std::getline(items, item, ',');) {
    const std::optional<uint32_t> slot = slotFor(item, from);
    const bool isRepeat = std::ranges::count(picked, slot) != 0;
    if (!slot || (isRepeat && endsAtRepeat)) break;
    if (!isRepeat) picked.push_back(*slot);
  }
  return picked;
}

}  // namespace

std::string uniqueIdOf(uint32_t slot) { return fmt::format("{:02x}5741564554414e", slot + 1); }

VisibleDevices findVisibleDevices(uint32_t slots, bool readsCudaVariable) {
  Slots all(slots);
  std::iota(all.begin(), all.end(), 0);
  if (const char* list = std::getenv("ROCR_VISIBLE_DEVICES")) all = pick(list, all, slotForDriver, true);

  VisibleDevices visible{all, all};
  if (const char* list = std::getenv("HIP_VISIBLE_DEVICES"); list != nullptr && *list != 0) {
    visible.slots = pick(list, all, slotForHip, false);
  } else if (const char* other = std::getenv("CUDA_VISIBLE_DEVICES"); other != nullptr && readsCudaVariable) {
    // One that names none of ours is meant for the machine's NVIDIA cards.
    if (Slots picked = pick(other, all, slotForHip, false); !picked.empty())
      visible.slots = std::move(picked);
  }
  visible.picked = visible.slots.size();
  for (const uint32_t slot : all) {
    if (std::ranges::count(visible.slots, slot) == 0) visible.slots.push_back(slot);
  }
  return visible;
}

}  // namespace wavetank::runtime
