// Entry points: launching kernels.
#include <fmt/format.h>

#include <algorithm>

#include "api/opencl/kernel.h"
#include "runtime/runtime.h"

namespace wavetank::opencl {
namespace {

using Sizes = std::array<uint32_t, 3>;

struct Range {
  cl_uint dimensions = 1;
  const size_t* offset = nullptr;
  const size_t* global = nullptr;
  const size_t* local = nullptr;
};

void setGrid(runtime::LaunchCommand& launch, const Range& range) {
  expect(range.dimensions >= 1 && range.dimensions <= 3, CL_INVALID_WORK_DIMENSION,
         "a range has 1, 2 or 3 dimensions");
  expect(range.global != nullptr, CL_INVALID_GLOBAL_WORK_SIZE, "the global size is null");
  launch.dimensions = range.dimensions;
  launch.gridSize = {1, 1, 1};
  for (cl_uint axis = 0; axis < range.dimensions; ++axis) {
    const size_t size = range.global[axis];
    expect(size != 0, CL_INVALID_GLOBAL_WORK_SIZE, "a global size is 0");
    expect(size <= UINT32_MAX, CL_INVALID_GLOBAL_WORK_SIZE, "a global size does not fit in 32 bits");
    launch.gridSize[axis] = size;
    launch.gridOffset[axis] = range.offset ? range.offset[axis] : 0;
    expect(launch.gridOffset[axis] <= SIZE_MAX - size, CL_INVALID_GLOBAL_OFFSET, "an offset is too large");
  }
}

// Each axis in turn takes the largest divisor of its size that still fits.
Sizes chooseGroupSize(const Sizes& grid, uint32_t room) {
  Sizes group{};
  for (size_t axis = 0; axis < group.size(); ++axis) {
    for (group[axis] = std::min(room, grid[axis]); grid[axis] % group[axis] != 0;) --group[axis];
    room /= group[axis];
  }
  return group;
}

Sizes groupSizeFor(const runtime::LaunchCommand& launch, const Range& range) {
  const runtime::Kernel& kernel = *launch.kernel;
  const Sizes& required = kernel.info().requiredGroupSize;
  const bool isRequired = required[0] != 0;
  if (!range.local && !isRequired) return chooseGroupSize(launch.gridSize, kernel.maxGroupSize());
  expect(range.local != nullptr, CL_INVALID_WORK_GROUP_SIZE,
         "the kernel requires a local size, and none is given");

  std::array<size_t, 3> local{1, 1, 1};
  std::copy_n(range.local, range.dimensions, local.begin());
  const auto refuse = [&](cl_int status, const std::string& why) {
    reject(status, fmt::format("the local size {} {}", fmt::join(local, "x"), why));
  };
  if (std::ranges::max(local) > runtime::Runtime::get().gpu().maxGroupSize)
    refuse(CL_INVALID_WORK_ITEM_SIZE, "is over CL_DEVICE_MAX_WORK_ITEM_SIZES");
  if (isRequired && !std::ranges::equal(local, required))
    refuse(CL_INVALID_WORK_GROUP_SIZE, fmt::format("is not the required {}", fmt::join(required, "x")));
  if (local[0] * local[1] * local[2] > kernel.maxGroupSize())
    refuse(CL_INVALID_WORK_GROUP_SIZE,
           fmt::format("is over the kernel's limit of {}, which reqd_work_group_size can raise",
                       kernel.maxGroupSize()));
  Sizes group{};
  for (size_t axis = 0; axis < group.size(); ++axis) {
    if (local[axis] == 0 || launch.gridSize[axis] % local[axis] != 0)
      refuse(CL_INVALID_WORK_GROUP_SIZE,
             fmt::format("does not divide the global size {}", fmt::join(launch.gridSize, "x")));
    group[axis] = local[axis];
  }
  return group;
}

void launch(Request request, cl_kernel handle, const Range& range) {
  const auto kernel = Kernel::from(handle);
  expectSameContext(kernel->program().context(), request.context());
  runtime::LaunchCommand command = kernel->prepareLaunch(request);
  setGrid(command, range);
  command.groupSize = groupSizeFor(command, range);
  request.add(std::move(command));
  request.submit();
}

}  // namespace

CL_API cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                     const size_t* offset, const size_t* global, const size_t* local,
                                     cl_uint count, const cl_event* waitList, cl_event* event) {
  return call([&] {
    launch({queue, CL_COMMAND_NDRANGE_KERNEL, {count, waitList, event}}, kernel,
           {dimensions, offset, global, local});
  });
}

CL_API cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* waitList,
                            cl_event* event) {
  return call([&] {
    const size_t one = 1;
    launch({queue, CL_COMMAND_TASK, {count, waitList, event}}, kernel, {.global = &one, .local = &one});
  });
}

}  // namespace wavetank::opencl
