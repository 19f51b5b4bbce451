// Entry points: commands that only order others.
#include "api/opencl/event.h"
#include "api/opencl/request.h"

namespace wavetank::opencl {

CL_API cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* waitList,
                                          cl_event* event) {
  return call([&] {
    Request(queue, CL_COMMAND_MARKER, {count, waitList, event}).submit({.followsAll = count == 0});
  });
}

CL_API cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* waitList,
                                           cl_event* event) {
  return call([&] {
    Request(queue, CL_COMMAND_BARRIER, {count, waitList, event})
        .submit({.followsAll = count == 0, .isBarrier = true});
  });
}

CL_API cl_int clEnqueueMarker(cl_command_queue queue, cl_event* event) {
  return call([&] {
    Request request(queue, CL_COMMAND_MARKER, {.result = event});
    expect(event != nullptr, CL_INVALID_VALUE, "there is no room for the event");
    request.submit({.followsAll = true});
  });
}

CL_API cl_int clEnqueueBarrier(cl_command_queue queue) {
  return call(
      [&] { Request(queue, CL_COMMAND_BARRIER, {}).submit({.followsAll = true, .isBarrier = true}); });
}

CL_API cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* waitList) {
  return call([&] {
    expect(count != 0 && waitList, CL_INVALID_VALUE, "the list of events is empty");
    for (cl_event event : std::span(waitList, count)) Event::from(event);  // for this call's own code
    Request(queue, CL_COMMAND_BARRIER, {count, waitList}).submit({.isBarrier = true});
  });
}

// With one device, memory is always where it is needed.
CL_API cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint bufferCount, const cl_mem* buffers,
                                         cl_mem_migration_flags flags, cl_uint count,
                                         const cl_event* waitList, cl_event* event) {
  return call([&] {
    Request request(queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, {count, waitList, event});
    expect(bufferCount != 0 && buffers, CL_INVALID_VALUE, "the list of buffers is empty");
    constexpr cl_mem_migration_flags kKnown =
        CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    expect((flags & ~kKnown) == 0, CL_INVALID_VALUE, "there is no such flag");
    for (cl_mem buffer : std::span(buffers, bufferCount)) request.use(buffer);
    request.submit();
  });
}

}  // namespace wavetank::opencl
