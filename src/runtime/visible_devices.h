// Which of a node's GPUs a process sees, and in what order. AMD's driver layer applies ROCR_VISIBLE_DEVICES,
// and HIP then picks from what is left.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wavetank::runtime {

struct VisibleDevices {
  std::vector<uint32_t> slots;     // on the node, of all that the first variable leaves
  std::vector<uint32_t> byDriver;  // the same, in that variable's order
  uint32_t picked = 0;             // how many of them HIP sees; those come first
};

// 16 hexadecimal digits.
std::string uniqueIdOf(uint32_t slot);

// `readsCudaVariable` lets CUDA_VISIBLE_DEVICES stand in for HIP's own, as it does with AMD's runtime.
VisibleDevices findVisibleDevices(uint32_t slots, bool readsCudaVariable);

}  // namespace wavetank::runtime
