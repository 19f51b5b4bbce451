#include "api/hip/physical_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/hip/call.h"
#include "api/hip/context.h"
#include "runtime/align.h"
#include "support/error.h"

namespace wavetank::hip {

using runtime::pointerTo;

PhysicalMemory::PhysicalMemory(const hipMemAllocationProp& properties, size_t size)
    : properties_(properties) {
  if (properties.requestedHandleType == hipMemHandleTypePosixFileDescriptor) {
    file_ = memfd_create("wavetank", MFD_CLOEXEC);
    expect(file_ >= 0, hipErrorOutOfMemory);
  }
  attach(size, runtime::Owner::Kernel);
}

PhysicalMemory::PhysicalMemory(const hipMemAllocationProp& properties, int descriptor)
    : properties_(properties) {
  struct stat status{};
  const bool isMemory = fstat(descriptor, &status) == 0 && fcntl(descriptor, F_GET_SEALS) >= 0;
  if (!isMemory || status.st_size == 0 || status.st_size % runtime::kPageSize != 0)
    reject(hipErrorInvalidValue, "the descriptor is not from hipMemExportToShareableHandle");
  file_ = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  expect(file_ >= 0, hipErrorOutOfMemory);
  attach(status.st_size, runtime::Owner::Runtime);
}

// The owner decides whether the device is charged for it. Neither makes it a block that the program could
// leak.
void PhysicalMemory::attach(size_t size, runtime::Owner owner) {
  home_ = memory().allocate(
      {.size = size, .owner = owner, .device = static_cast<uint32_t>(properties_.location.id)},
      runtime::kPageSize);
  const int flags = MAP_SHARED | MAP_FIXED | MAP_NORESERVE | (file_ < 0 ? MAP_ANONYMOUS : 0);
  if (home_ && (file_ < 0 || ftruncate(file_, static_cast<off_t>(size)) == 0) &&
      mmap(pointerTo(home_->base), size, PROT_NONE, flags, file_, 0) != MAP_FAILED)
    return;
  if (home_) memory().free(*home_);
  if (file_ >= 0) close(file_);
  checks().outOfMemory();
  fail(hipErrorOutOfMemory);
}

PhysicalMemory::~PhysicalMemory() {
  clearPages(home_->base, home_->size);
  memory().free(*home_);
  if (file_ >= 0) close(file_);
}

// With an old size of 0, mremap maps shared pages again.
void PhysicalMemory::mapAt(uintptr_t address, size_t size) const {
  expect(mremap(pointerTo(home_->base), 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, address) != MAP_FAILED,
         hipErrorOutOfMemory);
}

int PhysicalMemory::share() const {
  expect(file_ >= 0);
  const int descriptor = dup(file_);
  expect(descriptor >= 0, hipErrorOutOfMemory);
  return descriptor;
}

void clearPages(uintptr_t address, size_t size) {
  if (mmap(pointerTo(address), size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1,
           0) == MAP_FAILED)
    fatal("cannot unmap GPU memory: the process may have too many mappings");
}

}  // namespace wavetank::hip
