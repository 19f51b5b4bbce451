// Entry points: reads, writes, copies and fills. Every copy comes down to a box between two places.
#include <algorithm>
#include <bit>
#include <cstring>

#include "api/opencl/request.h"
#include "runtime/align.h"

namespace wavetank::opencl {
namespace {

using runtime::Access;
using runtime::Extent;
using runtime::HostWait;
using runtime::Region;

constexpr size_t kLargestPattern = 128;
constexpr size_t kPatternBlock = size_t{1} << 20;

struct Place {
  size_t offset = 0;
  size_t rowPitch = 0;
  size_t slicePitch = 0;
};

Extent extentOf(const size_t* region) {
  expect(region != nullptr, CL_INVALID_VALUE, "the region is null");
  return {region[0], region[1], region[2]};
}

Place placeOf(const size_t* origin, const Extent& extent, size_t rowPitch, size_t slicePitch) {
  expect(origin != nullptr, CL_INVALID_VALUE, "an origin is null");
  expect(!extent.empty(), CL_INVALID_VALUE, "the region is empty");
  const __uint128_t row = rowPitch != 0 ? rowPitch : extent.width;
  const __uint128_t slice = slicePitch != 0 ? slicePitch : row * extent.height;
  expect(row >= extent.width, CL_INVALID_VALUE, "a row pitch is less than the width");
  expect(slice >= row * extent.height && slice % row == 0, CL_INVALID_VALUE,
         "a slice pitch is less than its rows, or is not a multiple of the row pitch");
  const auto fits = [](__uint128_t number) {
    expect(number <= SIZE_MAX, CL_INVALID_VALUE, "the region is too large");
    return number;
  };
  const __uint128_t offset = fits(origin[0] + fits(origin[1] * row) + fits(origin[2] * fits(slice)));
  return {static_cast<size_t>(offset), static_cast<size_t>(row), static_cast<size_t>(slice)};
}

Region locate(const Buffer& buffer, const Place& place, const Extent& extent) {
  expect(!extent.empty(), CL_INVALID_VALUE, "the size is 0");
  return buffer.locate(place.offset, extent, place.rowPitch, place.slicePitch);
}

// A buffer may lie in the program's own memory.
Region locateTarget(const Buffer& buffer, const Place& place, const Extent& extent) {
  Region target = locate(buffer, place, extent);
  if (!checks().mayWrite(target, extent)) failSilently(CL_INVALID_VALUE);
  return target;
}

void read(Request& request, cl_mem handle, const Place& from, void* host, const Place& to,
          const Extent& extent, cl_bool blocks) {
  const BufferRef buffer = request.use(handle);
  const Region source = locate(*buffer, from, extent);
  const Region target = locateOnHost(host, to.offset, extent, Access::Write, to.rowPitch, to.slicePitch);
  buffer->expectHostMay(Access::Read);
  request.add(runtime::CopyCommand{target, source, extent});
  request.submit(blocks, HostWait::Promised);
}

void write(Request& request, cl_mem handle, const Place& to, const void* host, const Place& from,
           const Extent& extent, cl_bool blocks) {
  const BufferRef buffer = request.use(handle);
  const Region target = locateTarget(*buffer, to, extent);
  const Region source = locateOnHost(host, from.offset, extent, Access::Read, from.rowPitch, from.slicePitch);
  buffer->expectHostMay(Access::Write);
  request.add(runtime::CopyCommand{target, source, extent});
  // Blocking promises only that the source may be changed. If the checker watches that, it must see a wait.
  request.submit(blocks, source.allocation ? HostWait::Promised : HostWait::Unpromised);
}

// The rows of each box ascend, so they are walked side by side.
bool overlap(const Region& one, const Region& other, const Extent& extent) {
  if (one.allocation != other.allocation) return false;
  const auto rowStart = [&](const Region& region, size_t row) {
    return region.start + row % extent.height * region.rowPitch + row / extent.height * region.slicePitch;
  };
  const size_t rows = extent.height * extent.depth;
  for (size_t first = 0, second = 0; first < rows && second < rows;) {
    const uintptr_t a = rowStart(one, first);
    const uintptr_t b = rowStart(other, second);
    if (a < b + extent.width && b < a + extent.width) return true;
    ++(a < b ? first : second);
  }
  return false;
}

void copy(Request& request, cl_mem source, const Place& from, cl_mem target, const Place& to,
          const Extent& extent) {
  const BufferRef sourceBuffer = request.use(source);
  const BufferRef targetBuffer = request.use(target);
  const runtime::CopyCommand command{locateTarget(*targetBuffer, to, extent),
                                     locate(*sourceBuffer, from, extent), extent};
  expect(source != target || from.rowPitch == to.rowPitch || from.slicePitch == to.slicePitch,
         CL_INVALID_VALUE, "within one buffer, the pitches must be the same");
  expect(!overlap(command.to, command.from, extent), CL_MEM_COPY_OVERLAP,
         "the source and the destination overlap");
  request.add(command);
  request.submit();
}

// The runtime fills with words. A longer pattern is copied, from a block that repeats it.
void addFill(Request& request, Region target, size_t size, std::string_view pattern) {
  const size_t unit = std::min(pattern.size(), sizeof(uint32_t));
  if (pattern.substr(unit) == pattern.substr(0, pattern.size() - unit)) {
    runtime::FillCommand fill{.to = target, .extent = {size}, .patternBytes = static_cast<uint32_t>(unit)};
    std::memcpy(&fill.pattern, pattern.data(), unit);
    return request.add(fill);
  }
  const auto block = std::make_shared<std::string>();
  while (block->size() < std::min(size, kPatternBlock)) block->append(pattern);
  request.keep(block);
  for (size_t part = 0; size != 0; size -= part, target.start += part) {
    part = std::min(size, block->size());
    request.add(runtime::CopyCommand{target, {runtime::addressOf(block->data())}, {part}});
  }
}

}  // namespace

CL_API cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                                  size_t size, void* host, cl_uint count, const cl_event* waitList,
                                  cl_event* event) {
  return call([&] {
    Request request(queue, CL_COMMAND_READ_BUFFER, {count, waitList, event});
    read(request, buffer, {offset}, host, {}, {size}, blocks);
  });
}

CL_API cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                                   size_t size, const void* host, cl_uint count, const cl_event* waitList,
                                   cl_event* event) {
  return call([&] {
    Request request(queue, CL_COMMAND_WRITE_BUFFER, {count, waitList, event});
    write(request, buffer, {offset}, host, {}, {size}, blocks);
  });
}

CL_API cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t sourceOffset,
                                  size_t targetOffset, size_t size, cl_uint count, const cl_event* waitList,
                                  cl_event* event) {
  return call([&] {
    Request request(queue, CL_COMMAND_COPY_BUFFER, {count, waitList, event});
    copy(request, source, {sourceOffset}, target, {targetOffset}, {size});
  });
}

CL_API cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                      const size_t* bufferOrigin, const size_t* hostOrigin,
                                      const size_t* region, size_t bufferRowPitch, size_t bufferSlicePitch,
                                      size_t hostRowPitch, size_t hostSlicePitch, void* host, cl_uint count,
                                      const cl_event* waitList, cl_event* event) {
  return call([&] {
    Request request(queue, CL_COMMAND_READ_BUFFER_RECT, {count, waitList, event});
    const Extent extent = extentOf(region);
    read(request, buffer, placeOf(bufferOrigin, extent, bufferRowPitch, bufferSlicePitch), host,
         placeOf(hostOrigin, extent, hostRowPitch, hostSlicePitch), extent, blocks);
  });
}

CL_API cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                       const size_t* bufferOrigin, const size_t* hostOrigin,
                                       const size_t* region, size_t bufferRowPitch, size_t bufferSlicePitch,
                                       size_t hostRowPitch, size_t hostSlicePitch, const void* host,
                                       cl_uint count, const cl_event* waitList, cl_event* event) {
  return call([&] {
    Request request(queue, CL_COMMAND_WRITE_BUFFER_RECT, {count, waitList, event});
    const Extent extent = extentOf(region);
    write(request, buffer, placeOf(bufferOrigin, extent, bufferRowPitch, bufferSlicePitch), host,
          placeOf(hostOrigin, extent, hostRowPitch, hostSlicePitch), extent, blocks);
  });
}

CL_API cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem target,
                                      const size_t* sourceOrigin, const size_t* targetOrigin,
                                      const size_t* region, size_t sourceRowPitch, size_t sourceSlicePitch,
                                      size_t targetRowPitch, size_t targetSlicePitch, cl_uint count,
                                      const cl_event* waitList, cl_event* event) {
  return call([&] {
    Request request(queue, CL_COMMAND_COPY_BUFFER_RECT, {count, waitList, event});
    const Extent extent = extentOf(region);
    copy(request, source, placeOf(sourceOrigin, extent, sourceRowPitch, sourceSlicePitch), target,
         placeOf(targetOrigin, extent, targetRowPitch, targetSlicePitch), extent);
  });
}

CL_API cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem handle, const void* pattern,
                                  size_t patternSize, size_t offset, size_t size, cl_uint count,
                                  const cl_event* waitList, cl_event* event) {
  return call([&] {
    Request request(queue, CL_COMMAND_FILL_BUFFER, {count, waitList, event});
    const BufferRef buffer = request.use(handle);
    expect(pattern && std::has_single_bit(patternSize) && patternSize <= kLargestPattern, CL_INVALID_VALUE,
           "the pattern is null, or its size is not a power of two up to 128");
    expect(offset % patternSize == 0 && size % patternSize == 0, CL_INVALID_VALUE,
           "the offset or the size is not a multiple of the pattern's size");
    if (size == 0)
      buffer->locate(offset, {size});
    else
      addFill(request, locateTarget(*buffer, {offset}, {size}), size,
              {static_cast<const char*>(pattern), patternSize});
    request.submit();
  });
}

}  // namespace wavetank::opencl
