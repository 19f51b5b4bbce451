#include "api/opencl/storage.h"

#include <algorithm>

#include "api/opencl/call.h"
#include "runtime/runtime.h"

namespace wavetank::opencl {
namespace {

using runtime::MemoryKind;

runtime::Memory& memory() { return runtime::Runtime::get().memory(); }

}  // namespace

runtime::AllocationRef Storage::allocate(MemoryKind kind, size_t bytes) {
  runtime::AllocationRef allocation = memory().allocate({.size = bytes, .kind = kind});
  if (!allocation) failSilently(CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return allocation;
}

Storage::Storage(std::shared_ptr<Storage> parent, size_t offset)
    : allocation_(parent->allocation_), parent_(std::move(parent)), offset_(offset) {}

Storage::~Storage() {
  for (const Staging& staging : stagings_) memory().free(*staging.memory);
  // What `abandon` has freed is only now out of use.
  if (!parent_ && !memory().free(*allocation_)) memory().retire(*allocation_);
  for (auto callback = callbacks_.rbegin(); callback != callbacks_.rend(); ++callback) (*callback)();
}

// The program's own memory stays listed to the end, so that it is not registered twice.
void Storage::abandon() {
  if (!parent_ && allocation_->kind != MemoryKind::Registered)
    memory().free(*allocation_, runtime::Memory::When::InStreamOrder);
}

void Storage::callAtEnd(std::function<void()> callback) {
  const std::lock_guard lock(mutex_);
  callbacks_.push_back(std::move(callback));
}

// Memory is used again only once the host is known to be after its last unmap, or that would look like a
// race.
runtime::AllocationRef Storage::takeStaging(size_t bytes) {
  const auto isSpare = [](const Staging& staging) {
    return staging.unmap && staging.unmap->isPlaced() && runtime::isSettled(staging.unmap->end());
  };
  const std::lock_guard lock(mutex_);
  for (Staging& staging : stagings_) {
    if (staging.memory->size != bytes || !isSpare(staging)) continue;
    staging.unmap = nullptr;
    return staging.memory;
  }
  std::erase_if(stagings_,
                [&](const Staging& staging) { return isSpare(staging) && memory().free(*staging.memory); });
  return stagings_.emplace_back(Staging{allocate(MemoryKind::Pinned, bytes)}).memory;
}

void Storage::returnStaging(const runtime::AllocationRef& staging, JobRef unmap) {
  const std::lock_guard lock(mutex_);
  std::ranges::find(stagings_, staging, &Staging::memory)->unmap = std::move(unmap);
}

}  // namespace wavetank::opencl
