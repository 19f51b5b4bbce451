// Entry points: making and releasing buffers.
#include "api/opencl/buffer.h"

#include <algorithm>
#include <bit>

#include "api/opencl/answer.h"
#include "api/opencl/findings.h"
#include "api/opencl/platform.h"
#include "runtime/align.h"
#include "runtime/runtime.h"
#include "runtime/transfer.h"

namespace wavetank::opencl {
namespace {

using runtime::Access;
using runtime::MemoryKind;
using runtime::Runtime;

constexpr cl_mem_flags kKernelAccess = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
constexpr cl_mem_flags kHostAccess = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kPlacement = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

void expectFlags(cl_mem_flags flags, cl_mem_flags allowed) {
  expect((flags & ~allowed) == 0, CL_INVALID_VALUE, "a flag is unknown, or not allowed here");
  const bool usesAlone = (flags & CL_MEM_USE_HOST_PTR) == 0 || (flags & kPlacement) == CL_MEM_USE_HOST_PTR;
  expect(usesAlone && std::popcount(flags & kKernelAccess) <= 1 && std::popcount(flags & kHostAccess) <= 1,
         CL_INVALID_VALUE, "the flags contradict each other");
}

cl_mem_flags inheritedFlags(cl_mem_flags own, cl_mem_flags parents) {
  const auto inherit = [&](cl_mem_flags group, cl_mem_flags widest, cl_mem_flags narrowest) {
    const cl_mem_flags wanted = own & group;
    const cl_mem_flags given = parents & group;
    expect(wanted == 0 || wanted == given || wanted == narrowest || given == 0 || given == widest,
           CL_INVALID_VALUE, "a sub-buffer may not allow more than its buffer does");
    return wanted != 0 ? wanted : given;
  };
  return inherit(kKernelAccess, CL_MEM_READ_WRITE, 0) | inherit(kHostAccess, 0, CL_MEM_HOST_NO_ACCESS) |
         (parents & kPlacement);
}

void copyNow(const runtime::CopyCommand& copy) {
  const std::shared_ptr<runtime::Queue> queue = Runtime::get().device(0).createQueue();
  queue->describeAs({"a new buffer", check::QueueInfo::Kind::OpenClInOrder});
  const runtime::Queue::Entry entry = queue->takePlace(commandOfThisCall(copy));
  queue->runReserved(entry);
  runtime::hostWaits(std::array{queue->pointOf(entry)}, runtime::HostWait::Promised, runningCall);
}

// Kernels use the program's memory in place, as AMD's do. Where that overlaps other memory of the runtime's,
// the device keeps a copy instead, which the specification allows.
std::shared_ptr<Storage> makeStorage(cl_mem_flags flags, size_t size, void* host) {
  const runtime::Region source = host ? locateOnHost(host, 0, {size}, Access::Read) : runtime::Region{};
  if ((flags & CL_MEM_USE_HOST_PTR) != 0 && !source.allocation) {
    const runtime::Allocation range{.base = source.start, .size = size, .kind = MemoryKind::Registered};
    if (runtime::AllocationRef registered = Runtime::get().memory().adopt(range))
      return std::make_shared<Storage>(std::move(registered));
  }
  const MemoryKind kind = (flags & CL_MEM_ALLOC_HOST_PTR) != 0 ? MemoryKind::Pinned : MemoryKind::Device;
  auto storage = std::make_shared<Storage>(Storage::allocate(kind, size));
  if (host) copyNow({storage->regionAt(0), source, {size}});
  return storage;
}

}  // namespace

runtime::Region Buffer::locate(size_t offset, const runtime::Extent& extent, size_t rowPitch,
                               size_t slicePitch) const {
  runtime::Region region = storage_->regionAt(offset);
  region.rowPitch = rowPitch;
  region.slicePitch = slicePitch;
  const size_t span = runtime::spanOf(region, extent).value_or(SIZE_MAX);
  if (offset <= size() && span <= size() - offset) return region;
  reportOverrun(*this, offset, span);
  failSilently(CL_INVALID_VALUE);
}

runtime::Region locateOnHost(const void* pointer, size_t offset, const runtime::Extent& extent, Access access,
                             size_t rowPitch, size_t slicePitch) {
  expect(pointer != nullptr, CL_INVALID_VALUE, "the host pointer is null");
  const uintptr_t address = runtime::addressOf(pointer);
  const runtime::Region region{address + offset, rowPitch, slicePitch};
  expect(runtime::spanOf(region, extent) && region.start >= address, CL_INVALID_VALUE,
         "the region is too large");
  std::optional<runtime::Region> found = checks().locate({address, region, extent, access});
  if (!found) failSilently(CL_INVALID_VALUE);
  return std::move(*found);
}

void Buffer::expectHostMay(Access access) const {
  const cl_mem_flags opposite = access == Access::Read ? CL_MEM_HOST_WRITE_ONLY : CL_MEM_HOST_READ_ONLY;
  expect((settings_.flags & (opposite | CL_MEM_HOST_NO_ACCESS)) == 0, CL_INVALID_OPERATION,
         "the buffer's CL_MEM_HOST flag forbids it");
}

void Buffer::addMapping(Mapping mapping) {
  const std::lock_guard lock(mutex_);
  mappings_.push_back(std::move(mapping));
}

std::optional<Mapping> Buffer::takeMapping(const void* pointer) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(mappings_, runtime::addressOf(pointer),
                                       [](const Mapping& mapping) { return mapping.host.start; });
  if (found == mappings_.end()) return std::nullopt;
  Mapping mapping = std::move(*found);
  mappings_.erase(found);
  return mapping;
}

cl_uint Buffer::mapCount() const {
  const std::lock_guard lock(mutex_);
  return mappings_.size();
}

CL_API cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                             cl_int* status) {
  return create(status, [&] {
    Buffer::Settings settings{Context::from(context), flags, size};
    // AMD's own flag asks for device memory that maps quickly. Not every release of the headers has it.
    constexpr cl_mem_flags kUsePersistentMemory = 1 << 6;
    expectFlags(flags, kKernelAccess | kHostAccess | kPlacement | kUsePersistentMemory);
    if (size == 0) checks().zeroSize(true);
    if (size == 0 || size > maxBufferBytes()) failSilently(CL_INVALID_BUFFER_SIZE);
    expect((host != nullptr) == ((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0),
           CL_INVALID_HOST_PTR,
           "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only with those");
    if ((flags & CL_MEM_USE_HOST_PTR) != 0) settings.hostPointer = static_cast<std::byte*>(host);
    if (flags == 0) settings.flags = CL_MEM_READ_WRITE;
    return std::make_shared<Buffer>(std::move(settings), makeStorage(flags, size, host))->publish();
  });
}

CL_API cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type,
                                const void* info, cl_int* status) {
  return create(status, [&] {
    const BufferRef parent = Buffer::from(buffer);
    expect(!parent->parent(), CL_INVALID_MEM_OBJECT, "a sub-buffer cannot be divided again");
    expectFlags(flags, kKernelAccess | kHostAccess);
    expect(type == CL_BUFFER_CREATE_TYPE_REGION && info, CL_INVALID_VALUE, "it is not given a region");
    const auto [offset, size] = *static_cast<const cl_buffer_region*>(info);
    if (size == 0) checks().zeroSize(true);
    if (size == 0) failSilently(CL_INVALID_BUFFER_SIZE);
    parent->locate(offset, {size});
    expect(offset % kBaseAlignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
           "the origin is not a multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN, which is in bits");

    const Buffer::Settings& whole = parent->settings();
    Buffer::Settings part{whole.context, inheritedFlags(flags, whole.flags),
                          size,          whole.hostPointer ? whole.hostPointer + offset : nullptr,
                          parent,        offset};
    return std::make_shared<Buffer>(std::move(part), std::make_shared<Storage>(parent->storage(), offset))
        ->publish();
  });
}

CL_API cl_int clRetainMemObject(cl_mem buffer) {
  return call([&] { Buffer::from(buffer)->retain(); });
}

CL_API cl_int clReleaseMemObject(cl_mem buffer) {
  return call([&] { Buffer::toRelease(buffer)->release(); }, givingUp());
}

CL_API cl_int clSetMemObjectDestructorCallback(cl_mem handle, void (*function)(cl_mem, void*), void* data) {
  return call([&] {
    const BufferRef buffer = Buffer::from(handle);
    expect(function != nullptr, CL_INVALID_VALUE, "the callback is null");
    buffer->storage()->callAtEnd([=] { function(handle, data); });
  });
}

CL_API cl_int clGetMemObjectInfo(cl_mem handle, cl_mem_info name, size_t room, void* value, size_t* size) {
  return call([&] {
    const BufferRef buffer = Buffer::from(handle);
    const Buffer::Settings& settings = buffer->settings();
    const Answer answer{room, value, size};
    switch (name) {
      case CL_MEM_TYPE: return answer.value<cl_mem_object_type>(CL_MEM_OBJECT_BUFFER);
      case CL_MEM_FLAGS: return answer.value<cl_mem_flags>(settings.flags);
      case CL_MEM_SIZE: return answer.value<size_t>(settings.size);
      case CL_MEM_HOST_PTR: return answer.value<void*>(settings.hostPointer);
      case CL_MEM_MAP_COUNT: return answer.value<cl_uint>(buffer->mapCount());
      case CL_MEM_REFERENCE_COUNT: return answer.value<cl_uint>(buffer->references());
      case CL_MEM_CONTEXT: return answer.value<cl_context>(settings.context->handle());
      case CL_MEM_ASSOCIATED_MEMOBJECT:
        return answer.value<cl_mem>(settings.parent ? settings.parent->handle() : nullptr);
      case CL_MEM_OFFSET: return answer.value<size_t>(settings.offset);
      default: Answer::unknown();
    }
  });
}

// The device has no images, so it has no formats for them.
CL_API cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags /*flags*/,
                                         cl_mem_object_type /*type*/, cl_uint /*room*/,
                                         cl_image_format* /*formats*/, cl_uint* count) {
  return call([&] {
    Context::from(context);
    if (count) *count = 0;
  });
}

}  // namespace wavetank::opencl
