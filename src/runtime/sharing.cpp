#include "runtime/sharing.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#include <cstring>
#include <mutex>

#include "check/heap.h"
#include "check/ranges.h"
#include "engine/faults.h"
#include "runtime/align.h"
#include "runtime/runtime.h"
#include "support/error.h"
#include "support/files.h"
#include "support/global.h"

namespace wavetank::runtime {
namespace {

constexpr int kReadWrite = PROT_READ | PROT_WRITE;
// A page lies in the file at its own address.
constexpr uint64_t kAddressSpace = uint64_t{1} << 47;

std::atomic<bool> isInUse = false;

[[noreturn]] void failTo(std::string_view what) {
  throw Error(fmt::format("cannot {}: {}", what, std::strerror(errno)));
}

SharedHandle makeFile(SharedHandle::Kind kind, uint64_t size) {
  if (!fitsFileLimit(size)) throw Error("sharing between processes needs `ulimit -f unlimited`");
  const int file = memfd_create("wavetank", MFD_CLOEXEC);
  struct stat status{};
  if (file < 0 || ftruncate(file, static_cast<off_t>(size)) != 0 || fstat(file, &status) != 0)
    failTo("make a file in memory");
  return {kind, getpid(), file, status.st_ino, 0, size};
}

int openFile(const SharedHandle& handle, SharedHandle::Kind kind) {
  if (handle.kind != kind) throw Error("the handle was not made by this kind of call under wavetank");
  const std::string path = fmt::format("/proc/{}/fd/{}", handle.process, handle.descriptor);
  struct stat status{};
  const bool isThere =
      stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_ino == handle.inode;
  const int file = isThere ? open(path.c_str(), O_RDWR | O_CLOEXEC) : -1;
  if (file < 0) {
    throw Error(
        fmt::format("process {}, which made the handle, has ended or dropped it, is another user's, or is "
                    "on another host",
                    handle.process));
  }
  const auto size = static_cast<uint64_t>(status.st_size);
  if (handle.size != 0 && handle.size <= size && handle.offset <= size - handle.size) return file;
  close(file);
  throw Error("the handle is damaged");
}

bool mapFile(check::Range pages, int file, uint64_t offset) {
  return mmap(pointerTo(pages.start), pages.end - pages.start, kReadWrite, MAP_SHARED | MAP_FIXED, file,
              static_cast<off_t>(offset)) != MAP_FAILED;
}

// The pages of this process's device memory that have moved into its file.
class ExportedPages {
 public:
  SharedHandle add(check::Range bytes) {
    engine::installFaultHandlers();
    engine::addFaultFilter([](const siginfo_t& info, ucontext_t& /*context*/, bool /*isHost*/) {
      return info.si_signo == SIGSEGV && info.si_code == SEGV_ACCERR &&
             global<ExportedPages>().holds(addressOf(info.si_addr));
    });
    const std::lock_guard lock(mutex_);
    if (file_.size == 0) file_ = makeFile(SharedHandle::Kind::Memory, kAddressSpace);
    for (const check::Range pages : check::without({check::pagesOf(bytes)}, moved_)) {
      move(pages);
      moved_.push_back(pages);
      moved_ = check::united(std::move(moved_));
    }
    SharedHandle handle = file_;
    handle.offset = bytes.start;
    handle.size = bytes.end - bytes.start;
    return handle;
  }

  void forget(check::Range pages) {
    const std::lock_guard lock(mutex_);
    if (!check::overlaps(moved_, pages) || file_.process != getpid()) return;
    moved_ = check::without(moved_, {pages});
    fallocate(file(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(pages.start),
              static_cast<off_t>(pages.end - pages.start));
  }

 private:
  int file() const { return static_cast<int>(file_.descriptor); }

  // A thread that writes to them in mid-move waits here, and tries again.
  bool holds(uintptr_t address) {
    const std::lock_guard lock(mutex_);
    return check::overlaps(moved_, {address, address + 1});
  }

  // Pages that were never touched stay uncommitted.
  void move(check::Range pages) {
    static constexpr std::array<char, kPageSize> kZeros{};
    bool isWhole = mprotect(pointerTo(pages.start), pages.end - pages.start, PROT_READ) == 0;
    for (uintptr_t page = pages.start; isWhole && page < pages.end; page += kPageSize) {
      isWhole = std::memcmp(pointerTo(page), kZeros.data(), kPageSize) == 0 ||
                pwrite(file(), pointerTo(page), kPageSize, static_cast<off_t>(page)) == kPageSize;
    }
    if (isWhole && mapFile(pages, file(), pages.start)) return;
    const int cause = errno;
    mprotect(pointerTo(pages.start), pages.end - pages.start, kReadWrite);
    errno = cause;
    failTo("share the memory");
  }

  std::mutex mutex_;
  SharedHandle file_;
  check::Ranges moved_;
};

}  // namespace

SharedHandle exportMemory(const Allocation& allocation) {
  if (allocation.kind != MemoryKind::Device || allocation.owner != Owner::Program)
    throw Error("only this process's own device allocations can be shared");
  isInUse = true;
  const SharedHandle handle =
      global<ExportedPages>().add({allocation.base, allocation.base + allocation.size});
  // What the others write cannot be seen from here.
  if (allocation.block && allocation.block->written)
    allocation.block->written->mark(0, allocation.size, true);
  return handle;
}

AllocationRef importMemory(const SharedHandle& handle, uint32_t device) {
  const int file = openFile(handle, SharedHandle::Kind::Memory);
  const check::Range inFile = check::pagesOf({handle.offset, handle.offset + handle.size});
  Memory& memory = Runtime::get().memory();
  const AllocationRef room = memory.allocateUnlisted(inFile.end - inFile.start, Memory::Use::Image);
  const bool isMapped = room && mapFile({room->base, room->base + room->size}, file, inFile.start);
  close(file);
  if (!isMapped) throw std::bad_alloc();
  isInUse = true;
  const AllocationRef mapping(room.get(), [room](const Allocation* /*same*/) {
    [[maybe_unused]] const void* same = mmap(pointerTo(room->base), room->size, kReadWrite,
                                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
  });
  return memory.adopt({.base = room->base + handle.offset % kPageSize,
                       .size = handle.size,
                       .owner = Owner::OtherProcess,
                       .device = device},
                      mapping);
}

bool isAnyMemoryShared() { return isInUse; }

void forgetSharedPages(AddressRange pages) {
  if (isInUse) global<ExportedPages>().forget({pages.start, pages.end()});
}

// Records on different queues may be reached in any order, so each of the latest has a slot.
struct SharedEvent::State {
  struct Slot {
    std::atomic<uint64_t> reached;
    std::atomic<pid_t> recorder;
  };

  std::atomic<uint64_t> latest;
  std::atomic<uint32_t> changes;
  std::array<Slot, 128> slots;

  Slot& slotOf(uint64_t record) { return slots[record % slots.size()]; }
};

SharedEvent::SharedEvent() : handle_(makeFile(SharedHandle::Kind::Event, sizeof(State))) {
  map(static_cast<int>(handle_.descriptor));
}

SharedEvent::SharedEvent(const SharedHandle& handle) : handle_(handle) {
  handle_.size = sizeof(State);
  handle_.descriptor = openFile(handle_, SharedHandle::Kind::Event);
  handle_.process = getpid();
  map(static_cast<int>(handle_.descriptor));
}

void SharedEvent::map(int descriptor) {
  void* pages = mmap(nullptr, sizeof(State), kReadWrite, MAP_SHARED, descriptor, 0);
  if (pages == MAP_FAILED) {
    close(descriptor);
    throw std::bad_alloc();
  }
  state_ = static_cast<State*>(pages);
}

SharedEvent::~SharedEvent() {
  munmap(state_, sizeof(State));
  close(static_cast<int>(handle_.descriptor));
}

uint64_t SharedEvent::newRecord() {
  const uint64_t record = ++state_->latest;
  state_->slotOf(record).recorder = getpid();
  return record;
}

uint64_t SharedEvent::latestRecord() const { return state_->latest; }

void SharedEvent::reach(uint64_t record) {
  std::atomic<uint64_t>& reached = state_->slotOf(record).reached;
  for (uint64_t seen = reached; seen < record && !reached.compare_exchange_weak(seen, record);) {
  }
  ++state_->changes;
  syscall(SYS_futex, &state_->changes, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
}

bool SharedEvent::isReached(uint64_t record) const { return state_->slotOf(record).reached >= record; }

void SharedEvent::wait(uint64_t record) const {
  constexpr timespec kBetweenLooks{1, 0};
  for (uint32_t seen = state_->changes; !isReached(record); seen = state_->changes) {
    syscall(SYS_futex, &state_->changes, FUTEX_WAIT, seen, &kBetweenLooks, nullptr, 0);
    const pid_t recorder = state_->slotOf(record).recorder;
    if (recorder != 0 && kill(recorder, 0) != 0 && errno == ESRCH && !isReached(record))
      fatal(fmt::format("process {} ended before it reached an event that this one waits for", recorder));
  }
}

}  // namespace wavetank::runtime
