// Launches. All of these fail the call if their arguments are wrong.
#pragma once

#include "api/hip/abi.h"
#include "runtime/command.h"

namespace wavetank::hip {

struct Configuration {
  dim3 workItems{};
  dim3 block{};
  size_t sharedBytes = 0;
  hipStream_t stream = nullptr;
  hipEvent_t start = nullptr;
  hipEvent_t stop = nullptr;
  uint32_t flags = 0;
  bool isCooperative = false;
};

dim3 workItemsOf(dim3 grid, dim3 block);

void launchRegistered(const void* hostFunction, const Configuration& configuration, void** arguments);
void launchFromModule(hipFunction_t function, const Configuration& configuration, void** arguments,
                      void** extra);

// Without queueing it. `func` is a registered kernel or a module's function.
runtime::LaunchCommand launchCommand(const hipKernelNodeParams& params);

}  // namespace wavetank::hip
