// Entry points: mapping buffers. One in host memory is mapped in place. One on the device is copied out, and
// back again if it was mapped for writing.
#include "api/opencl/request.h"
#include "runtime/align.h"

namespace wavetank::opencl {
namespace {

using runtime::Access;

constexpr cl_map_flags kWriting = CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION;

Mapping makeMapping(const Buffer& buffer, size_t offset, size_t size, bool writes) {
  Mapping mapping{buffer.locate(offset, {size}), offset, size, writes};
  if (buffer.storage()->isInHostMemory()) return mapping;
  if (const std::byte* host = buffer.settings().hostPointer) {
    mapping.host = locateOnHost(host, offset, {size}, Access::Write);
    return mapping;
  }
  runtime::AllocationRef staging = buffer.storage()->takeStaging(size);
  mapping.host = {.start = staging->base, .allocation = staging};
  mapping.isStaged = true;
  return mapping;
}

}  // namespace

CL_API void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem handle, cl_bool blocks, cl_map_flags flags,
                                size_t offset, size_t size, cl_uint count, const cl_event* waitList,
                                cl_event* event, cl_int* status) {
  return create(status, [&]() -> void* {
    Request request(queue, CL_COMMAND_MAP_BUFFER, {count, waitList, event});
    const BufferRef buffer = request.use(handle);
    const bool discards = flags == CL_MAP_WRITE_INVALIDATE_REGION;
    expect(discards || (flags & ~cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}) == 0, CL_INVALID_VALUE,
           "the flags are unknown, or contradict each other");
    expect(size != 0, CL_INVALID_VALUE, "the size is 0");
    if ((flags & CL_MAP_READ) != 0) buffer->expectHostMay(Access::Read);
    if ((flags & kWriting) != 0) buffer->expectHostMay(Access::Write);

    const Mapping mapping = makeMapping(*buffer, offset, size, flags != CL_MAP_READ);
    if (!buffer->storage()->isInHostMemory() && !discards)
      request.add(runtime::CopyCommand{mapping.host, buffer->locate(offset, {size}), {size}});
    request.submit(blocks, runtime::HostWait::Promised);
    buffer->addMapping(mapping);
    return runtime::pointerTo(mapping.host.start);
  });
}

CL_API cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void* pointer, cl_uint count,
                                      const cl_event* waitList, cl_event* event) {
  return call([&] {
    Request request(queue, CL_COMMAND_UNMAP_MEM_OBJECT, {count, waitList, event});
    const BufferRef buffer = request.use(handle);
    const std::optional<Mapping> mapping = buffer->takeMapping(pointer);
    expect(mapping.has_value(), CL_INVALID_VALUE, "the pointer is not that of a mapping of this buffer");
    if (!buffer->storage()->isInHostMemory() && mapping->writes) {
      const runtime::Extent extent{mapping->size};
      request.add(runtime::CopyCommand{buffer->locate(mapping->offset, extent), mapping->host, extent});
    }
    JobRef job = request.submit();
    if (mapping->isStaged) buffer->storage()->returnStaging(mapping->host.allocation, std::move(job));
  });
}

}  // namespace wavetank::opencl
