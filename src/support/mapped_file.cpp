#include "support/mapped_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <string>
#include <system_error>
#include <utility>

#include "support/error.h"
#include "support/mappings.h"

namespace wavetank {
namespace {

// The end of the loaded ELF segment that holds `address`, or 0.
uintptr_t loadedSegmentEnd(uintptr_t address) {
  struct Search {
    uintptr_t address;
    uintptr_t end;
  } search{address, 0};
  const auto visit = [](dl_phdr_info* object, size_t /*size*/, void* data) {
    Search& found = *static_cast<Search*>(data);
    for (const Elf64_Phdr& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const uintptr_t begin = object->dlpi_addr + segment.p_vaddr;
      if (segment.p_type == PT_LOAD && (segment.p_flags & PF_R) != 0 &&
          found.address - begin < segment.p_memsz) {
        found.end = begin + segment.p_memsz;
        return 1;
      }
    }
    return 0;
  };
  dl_iterate_phdr(visit, &search);
  return search.end;
}

// The end of the run of readable mappings that holds `address`; `address` itself if none does.
uintptr_t readableMappingsEnd(uintptr_t address) {
  const bool isListed = visitMappings([&](const Mapping& mapping) {
    if (mapping.start > address) return false;
    if (address < mapping.end && mapping.isReadable) address = mapping.end;
    return true;
  });
  if (!isListed) throw Error("cannot read /proc/self/maps to find the length of a code object");
  return address;
}

}  // namespace

MappedFile::MappedFile(const std::filesystem::path& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status{};
  std::string problem;
  if (file < 0 || ::fstat(file, &status) != 0) {
    problem = std::generic_category().message(errno);
  } else if (!S_ISREG(status.st_mode)) {
    problem = "it is not a regular file";
  } else if (status.st_size > 0) {
    const void* start = ::mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (start == MAP_FAILED) {
      problem = std::generic_category().message(errno);
    } else {
      bytes_ = {static_cast<const std::byte*>(start), static_cast<size_t>(status.st_size)};
    }
  }
  if (file >= 0) ::close(file);
  if (!problem.empty()) throw Error(fmt::format("cannot read {}: {}", path.string(), problem));
}

MappedFile::MappedFile(MappedFile&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}

MappedFile& MappedFile::operator=(MappedFile&& other) noexcept {
  std::swap(bytes_, other.bytes_);
  return *this;
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) ::munmap(const_cast<std::byte*>(bytes_.data()), bytes_.size());
}

size_t readableLength(const void* start) {
  const auto address = reinterpret_cast<uintptr_t>(start);
  // Fat binaries lie in loaded segments, which are much quicker to ask about than the kernel's list.
  const uintptr_t segmentEnd = loadedSegmentEnd(address);
  return (segmentEnd != 0 ? segmentEnd : readableMappingsEnd(address)) - address;
}

}  // namespace wavetank
