// The host's CPU, and the GPUs that ROCR_VISIBLE_DEVICES leaves.
#pragma once

#include <atomic>
#include <deque>
#include <span>

#include "api/hsa/call.h"

namespace wavetank::hsa {

constexpr uint32_t kLeastQueueSize = 64;
constexpr uint32_t kMostQueueSize = 128 << 10;

struct Agent {
  uint32_t node = 0;
  runtime::Device* device = nullptr;  // null for the CPU
  std::atomic<hsa_amd_coherency_type_t> coherency = HSA_AMD_COHERENCY_TYPE_COHERENT;

  bool isGpu() const { return device != nullptr; }
  hsa_agent_t handle() const;
};

// By node, so the CPU comes first.
std::deque<Agent>& agents();

// These fail the call if there is none.
Agent& agentOf(hsa_agent_t handle);
Agent& gpuOf(hsa_agent_t handle);
const Agent& agentFor(uint32_t device);
void expectAgents(const hsa_agent_t* handles, size_t count);

// The one instruction set, and its limits, which agents repeat.
hsa_isa_t gpuIsa();
void answerLimit(hsa_isa_info_t attribute, Answer answer);

}  // namespace wavetank::hsa
