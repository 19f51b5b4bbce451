// A buffer or a sub-buffer, as the program sees it.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "api/opencl/context.h"
#include "api/opencl/storage.h"
#include "runtime/host_memory.h"

namespace wavetank::opencl {

class Buffer;
using BufferRef = std::shared_ptr<Buffer>;

// A range that is mapped.
struct Mapping {
  runtime::Region host;
  size_t offset = 0;
  size_t size = 0;
  bool writes = false;
  bool isStaged = false;
};

// Safe to use from many threads.
class Buffer : public ObjectOf<Buffer, cl_mem> {
 public:
  static constexpr ObjectType kType{"a buffer", CL_INVALID_MEM_OBJECT};

  struct Settings {
    ContextRef context;
    cl_mem_flags flags = 0;
    size_t size = 0;
    std::byte* hostPointer = nullptr;  // with CL_MEM_USE_HOST_PTR
    BufferRef parent{};
    size_t offset = 0;  // in the parent
  };

  Buffer(Settings settings, std::shared_ptr<Storage> storage)
      : settings_(std::move(settings)), storage_(std::move(storage)) {}
  ~Buffer() override { storage_->abandon(); }

  const Settings& settings() const { return settings_; }
  const ContextRef& context() const { return settings_.context; }
  const BufferRef& parent() const { return settings_.parent; }
  size_t size() const { return settings_.size; }
  const std::shared_ptr<Storage>& storage() const { return storage_; }

  // The place of a box, which is not empty. Fails the call if that is not all inside the buffer.
  runtime::Region locate(size_t offset, const runtime::Extent& extent, size_t rowPitch = 0,
                         size_t slicePitch = 0) const;
  void expectHostMay(runtime::Access access) const;

  void addMapping(Mapping mapping);
  std::optional<Mapping> takeMapping(const void* pointer);
  cl_uint mapCount() const;

 private:
  const Settings settings_;
  const std::shared_ptr<Storage> storage_;

  mutable std::mutex mutex_;
  std::vector<Mapping> mappings_;
};

// The same for the host's side of a transfer, which may lie in a mapped buffer.
runtime::Region locateOnHost(const void* pointer, size_t offset, const runtime::Extent& extent,
                             runtime::Access access, size_t rowPitch = 0, size_t slicePitch = 0);

}  // namespace wavetank::opencl
