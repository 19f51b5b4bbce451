// What a node of a graph does. Its parameters are checked and copied when they are given.
#pragma once

#include <optional>
#include <vector>

#include "api/hip/abi.h"
#include "api/hip/event.h"
#include "api/hip/graph_memory.h"
#include "runtime/command.h"

namespace wavetank::hip {

// A host function whose parameters can be found again in a captured command.
struct HostFunction : hipHostNodeParams {
  void operator()() const { fn(userData); }
};

// The family of calls that made a copy node.
enum class CopyForm : uint8_t { Box, Linear, FromSymbol, ToSymbol };

// Only `cooperative` changes what a launch does.
struct KernelAttributes {
  hipAccessPolicyWindow window{};
  int cooperative = 0;
  int priority = 0;
};

// It keeps no allocation alive but a graph's own: each launch looks its memory up again.
struct Task {
  hipGraphNodeType type = hipGraphNodeTypeEmpty;
  runtime::Command command;
  CopyForm form = CopyForm::Box;
  std::optional<hipMemcpy3DParms> copy{};  // as the program gave it
  std::optional<HIP_MEMCPY3D> driverCopy{};
  std::optional<hipMemsetParams> fill{};
  std::optional<hipMemcpyKind> kind{};  // of a copy that was not captured
  KernelAttributes attributes{};
  std::shared_ptr<GraphBlock> block{};  // that it allocates or frees
  hipBatchMemOpNodeParams batch{};      // but for its array
  std::vector<hipStreamBatchMemOpParams> operations{};
  hipEvent_t eventHandle = nullptr;
  EventRef event{};
  std::vector<uintptr_t> pointers{};  // a kernel's arguments that led into allocations
};

// As the program's ABI numbers it.
hipGraphNodeType typeForProgram(const Task& task);

// These fail the call if the parameters are wrong.
Task emptyTask(hipGraphNodeType type = hipGraphNodeTypeEmpty);
Task kernelTask(const hipKernelNodeParams& params);
Task copyTask(const hipMemcpy3DParms& params);
Task copyTask(const HIP_MEMCPY3D& params);
Task copyTask(void* to, const void* from, size_t bytes, hipMemcpyKind kind);
Task copyFromSymbolTask(void* to, const void* symbol, size_t bytes, size_t offset, hipMemcpyKind kind);
Task copyToSymbolTask(const void* symbol, const void* from, size_t bytes, size_t offset, hipMemcpyKind kind);
Task fillTask(const hipMemsetParams& params);
Task hostTask(const hipHostNodeParams& params);
Task eventTask(hipGraphNodeType type, hipEvent_t event);
Task allocateTask(hipMemAllocNodeParams& params);  // sets `dptr`
Task freeTask(const void* pointer);
Task batchTask(const hipBatchMemOpNodeParams& params);

// Nothing if no node can do that.
std::optional<Task> capturedTask(runtime::Command command);

// These fail the call if the task is of another type. `kernelParams` is left in `arguments`, and points
// into the task.
hipKernelNodeParams kernelParamsOf(Task& task, std::vector<void*>& arguments);
hipMemcpy3DParms copyParamsOf(const Task& task);
HIP_MEMCPY3D driverCopyParamsOf(const Task& task);
hipMemsetParams fillParamsOf(const Task& task);
hipHostNodeParams hostParamsOf(const Task& task);

// The command for one launch, which is the running call. If its memory has been freed, `check` reports that
// and the command does nothing; under `run` the call fails.
runtime::Command commandToLaunch(Task& task);

}  // namespace wavetank::hip
