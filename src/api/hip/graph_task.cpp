#include "api/hip/graph_task.h"

#include <fmt/core.h>

#include <cstring>
#include <string_view>
#include <utility>

#include "api/hip/allocation.h"
#include "api/hip/call.h"
#include "api/hip/context.h"
#include "api/hip/cooperative.h"
#include "api/hip/copies.h"
#include "api/hip/launch.h"
#include "api/hip/region.h"
#include "api/hip/stream_values.h"
#include "runtime/align.h"
#include "runtime/kernel.h"
#include "support/error.h"

namespace wavetank::hip {
namespace {

using runtime::Access;
using runtime::pointerTo;

std::vector<uintptr_t> pointersOf(const runtime::LaunchCommand& launch) {
  std::vector<uintptr_t> pointers;
  for (const runtime::Parameter& parameter : launch.kernel->parameters()) {
    uintptr_t value = 0;
    if (parameter.size != sizeof value) continue;
    std::memcpy(&value, &launch.arguments.at(parameter.offset), sizeof value);
    if (memory().isReserved(value) && memory().find(value)) pointers.push_back(value);
  }
  return pointers;
}

Task taskFor(hipGraphNodeType type, runtime::Command command) {
  Task task{type, std::move(command)};
  runtime::Action& action = task.command.action;
  if (auto* copy = std::get_if<runtime::CopyCommand>(&action))
    copy->to.allocation = copy->from.allocation = {};
  if (auto* fill = std::get_if<runtime::FillCommand>(&action)) fill->to.allocation = {};
  // The checker sees whether a kernel really uses freed memory, so it needs no guess from the arguments.
  if (const auto* launch = std::get_if<runtime::LaunchCommand>(&action); launch && !checks().isOn())
    task.pointers = pointersOf(*launch);
  return task;
}

Task taskFor(hipGraphNodeType type, runtime::Action action) {
  return taskFor(type, commandOfThisCall(std::move(action)));
}

Task taskForCopy(CopyForm form, hipMemcpyKind kind, const std::optional<runtime::CopyCommand>& copy) {
  Task task =
      copy ? taskFor(hipGraphNodeTypeMemcpy, runtime::Action(*copy)) : emptyTask(hipGraphNodeTypeMemcpy);
  task.form = form;
  task.kind = kind;
  return task;
}

// For the side of a copy that is not the symbol.
void expectKindFits(const void* pointer, hipMemcpyKind kind) {
  if (kind == hipMemcpyDeviceToDevice) allocationHolding(pointer);
}

CopyForm formOfCopy(std::string_view call) {
  const auto has = [&](std::string_view part) { return call.find(part) != std::string_view::npos; };
  if (has("ToSymbol")) return CopyForm::ToSymbol;
  if (has("FromSymbol")) return CopyForm::FromSymbol;
  return has("2D") || has("3D") ? CopyForm::Box : CopyForm::Linear;
}

template <class Action, class SomeTask>
auto& partOf(SomeTask& task) {
  return required(std::get_if<Action>(&task.command.action));
}

hipPitchedPtr pitchedPointerOf(const runtime::Region& region, size_t width) {
  return {pointerTo(region.start), region.rowPitch, width, region.slicePitch / region.rowPitch};
}

// False if it has been freed.
bool findAgain(runtime::Region& region, const runtime::Extent& extent, Access access,
               const runtime::Command& command) {
  if (checks().isOn() && memory().isReserved(region.start) && !memory().find(region.start)) {
    runtime::CallChecks(command.call).staleNode({region.start, region, extent, access}, command.trace);
    return false;
  }
  const Place place{pointerTo(region.start), region.rowPitch, region.slicePitch / region.rowPitch};
  region = locate(place, extent, access);
  expectAccessible(region, extent, access);
  return true;
}

// Only a warning, and once, since the kernel may never use the pointer.
void warnOfFreedArguments(Task& task) {
  std::erase_if(task.pointers, [&](uintptr_t pointer) {
    if (memory().find(pointer)) return false;
    const std::optional<runtime::Neighbour> nearest = memory().nearest(pointer);
    printMessage(fmt::format("warning: {}: the graph passes kernel {} the pointer {:#x}, which is now {}",
                             thisThread.call, partOf<runtime::LaunchCommand>(task).kernel->displayName(),
                             pointer, nearest ? nearest->describe() : "in no allocation"));
    return true;
  });
}

}  // namespace

// HIP 5.2 counts from 1, and has a type for each form of copy. It has no nodes that come after the events.
hipGraphNodeType typeForProgram(const Task& task) {
  if (since(6) || task.type > hipGraphNodeTypeEventRecord) return task.type;
  int type = task.type + int{hip5::hipGraphNodeTypeKernel};
  if (task.form == CopyForm::Linear) type = hip5::hipGraphNodeTypeMemcpy1D;
  if (task.form == CopyForm::FromSymbol) type = hip5::hipGraphNodeTypeMemcpyFromSymbol;
  if (task.form == CopyForm::ToSymbol) type = hip5::hipGraphNodeTypeMemcpyToSymbol;
  return static_cast<hipGraphNodeType>(type);
}

Task emptyTask(hipGraphNodeType type) { return taskFor(type, runtime::MarkerCommand{}); }

Task kernelTask(const hipKernelNodeParams& params) {
  return taskFor(hipGraphNodeTypeKernel, launchCommand(params));
}

Task copyTask(const hipMemcpy3DParms& params) {
  Task task = taskForCopy(CopyForm::Box, params.kind, copyCommand(params));
  task.copy = params;
  return task;
}

Task copyTask(const HIP_MEMCPY3D& params) {
  Task task = taskForCopy(CopyForm::Box, hipMemcpyDefault, copyCommand(params));
  task.driverCopy = params;
  return task;
}

Task copyTask(void* to, const void* from, size_t bytes, hipMemcpyKind kind) {
  return taskForCopy(CopyForm::Linear, kind, copyCommand({to}, {from}, {bytes}, kind));
}

Task copyFromSymbolTask(void* to, const void* symbol, size_t bytes, size_t offset, hipMemcpyKind kind) {
  expectKindFits(to, kind);
  const void* from = partOfSymbol(symbol, offset, bytes, Access::Read);
  return taskForCopy(CopyForm::FromSymbol, kind, copyCommand({to}, {from}, {bytes}, kind));
}

Task copyToSymbolTask(const void* symbol, const void* from, size_t bytes, size_t offset, hipMemcpyKind kind) {
  expectKindFits(from, kind);
  const void* to = partOfSymbol(symbol, offset, bytes, Access::Write);
  return taskForCopy(CopyForm::ToSymbol, kind, copyCommand({to}, {from}, {bytes}, kind));
}

Task fillTask(const hipMemsetParams& params) {
  const unsigned size = params.elementSize;
  if (size != 1 && size != 2 && size != 4) reject(hipErrorInvalidValue, "the element size is not 1, 2 or 4");
  expect(params.width != 0 && params.width <= SIZE_MAX / size && params.height != 0);
  const runtime::Extent extent{params.width * size, params.height};
  const runtime::Region to =
      locate({params.dst, params.height > 1 ? params.pitch : 0}, extent, Access::Write);
  if (!to.allocation) failStray({to.start, to, extent, Access::Write});
  Task task = taskFor(hipGraphNodeTypeMemset, runtime::FillCommand{to, extent, params.value, size});
  task.fill = params;
  return task;
}

Task hostTask(const hipHostNodeParams& params) {
  expect(params.fn != nullptr);
  return taskFor(hipGraphNodeTypeHost, runtime::HostCommand{HostFunction{params}});
}

Task eventTask(hipGraphNodeType type, hipEvent_t event) {
  expect(event != nullptr);
  Task task = emptyTask(type);
  task.eventHandle = event;
  task.event = eventFor(event);
  return task;
}

Task allocateTask(hipMemAllocNodeParams& params) {
  params.dptr = nullptr;
  Task task = emptyTask(hipGraphNodeTypeMemAlloc);
  task.block = makeGraphBlock(params);
  params.dptr = task.block->params.dptr;
  return task;
}

Task freeTask(const void* pointer) {
  Task task = emptyTask(hipGraphNodeTypeMemFree);
  task.block = graphBlockToFree(pointer);
  return task;
}

Task batchTask(const hipBatchMemOpNodeParams& params) {
  constexpr unsigned kMostOperations = 256;
  expect(params.paramArray && params.count <= kMostOperations && params.flags == 0);
  Task task = emptyTask(hipGraphNodeTypeBatchMemOp);
  task.batch = params;
  task.operations.assign(params.paramArray, params.paramArray + params.count);
  for (const hipStreamBatchMemOpParams& operation : task.operations) actionOf(operation);
  return task;
}

std::optional<Task> capturedTask(runtime::Command command) {
  runtime::Action& action = command.action;
  const auto* host = std::get_if<runtime::HostCommand>(&action);
  std::optional<hipGraphNodeType> type;
  bool isCooperative = false;
  if (auto* launch = std::get_if<runtime::LaunchCommand>(&action)) {
    isCooperative = std::exchange(launch->gridSync, nullptr) != nullptr;
    launch->anyOrder = false;  // its edges say what it follows
    type = hipGraphNodeTypeKernel;
  }
  if (std::holds_alternative<runtime::CopyCommand>(action)) type = hipGraphNodeTypeMemcpy;
  if (std::holds_alternative<runtime::FillCommand>(action)) type = hipGraphNodeTypeMemset;
  if (host && host->function.target<HostFunction>()) type = hipGraphNodeTypeHost;
  if (!type) return std::nullopt;
  Task task = taskFor(*type, std::move(command));
  task.attributes.cooperative = isCooperative;
  if (type == hipGraphNodeTypeMemcpy) task.form = formOfCopy(task.command.call);
  return task;
}

hipKernelNodeParams kernelParamsOf(Task& task, std::vector<void*>& arguments) {
  runtime::LaunchCommand& launch = partOf<runtime::LaunchCommand>(task);
  arguments.clear();
  for (const runtime::Parameter& parameter : launch.kernel->parameters())
    arguments.push_back(launch.arguments.data() + parameter.offset);
  const auto blocks = [&](size_t axis) {
    return static_cast<uint32_t>(runtime::divideUp(launch.gridSize.at(axis), launch.groupSize.at(axis)));
  };
  return {.blockDim = {launch.groupSize[0], launch.groupSize[1], launch.groupSize[2]},
          .extra = nullptr,
          .func = pointerTo(launch.function),
          .gridDim = {blocks(0), blocks(1), blocks(2)},
          .kernelParams = arguments.data(),
          .sharedMemBytes = launch.dynamicLocalBytes};
}

hipMemcpy3DParms copyParamsOf(const Task& task) {
  if (task.copy) return *task.copy;
  const auto& [to, from, extent] = partOf<runtime::CopyCommand>(task);
  hipMemcpy3DParms params{};
  params.srcPtr = pitchedPointerOf(from, extent.width);
  params.dstPtr = pitchedPointerOf(to, extent.width);
  params.extent = {extent.width, extent.height, extent.depth};
  params.kind = hipMemcpyDefault;
  return params;
}

HIP_MEMCPY3D driverCopyParamsOf(const Task& task) {
  if (task.driverCopy) return *task.driverCopy;
  const auto& [fromArray, fromAt, from, toArray, toAt, to, extent, kind] = copyParamsOf(task);
  return {fromAt.x,     fromAt.y,      fromAt.z,    0,          hipMemoryTypeUnified,
          nullptr,      from.ptr,      fromArray,   from.pitch, from.ysize,
          toAt.x,       toAt.y,        toAt.z,      0,          hipMemoryTypeUnified,
          nullptr,      to.ptr,        toArray,     to.pitch,   to.ysize,
          extent.width, extent.height, extent.depth};
}

hipMemsetParams fillParamsOf(const Task& task) {
  if (task.fill) return *task.fill;
  const runtime::FillCommand& fill = partOf<runtime::FillCommand>(task);
  if (fill.extent.depth > 1) failUnsupported("reading the parameters of a captured 3D fill");
  return {.dst = pointerTo(fill.to.start),
          .elementSize = fill.patternBytes,
          .height = fill.extent.height,
          .pitch = fill.to.rowPitch,
          .value = fill.pattern,
          .width = fill.extent.width / fill.patternBytes};
}

hipHostNodeParams hostParamsOf(const Task& task) {
  return required(partOf<runtime::HostCommand>(task).function.target<HostFunction>());
}

runtime::Command commandToLaunch(Task& task) {
  warnOfFreedArguments(task);
  runtime::Command command = task.command;
  if (task.attributes.cooperative != 0) makeCooperative(std::get<runtime::LaunchCommand>(command.action));
  if (task.block) setAllocated(*task.block, task.type == hipGraphNodeTypeMemAlloc);
  bool isLive = true;
  if (auto* copy = std::get_if<runtime::CopyCommand>(&command.action)) {
    isLive &= findAgain(copy->to, copy->extent, Access::Write, command);
    isLive &= findAgain(copy->from, copy->extent, Access::Read, command);
  }
  if (auto* fill = std::get_if<runtime::FillCommand>(&command.action))
    isLive = findAgain(fill->to, fill->extent, Access::Write, command);
  if (!isLive) command.action = runtime::MarkerCommand{};
  return command;
}

}  // namespace wavetank::hip
