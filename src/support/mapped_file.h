// A file mapped read-only, so that only the pages that are looked at are ever read.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

namespace wavetank {

class MappedFile {
 public:
  // Throws Error, naming the file, if it cannot be opened or is not a regular file.
  explicit MappedFile(const std::filesystem::path& path);
  MappedFile(MappedFile&& other) noexcept;
  MappedFile& operator=(MappedFile&& other) noexcept;
  ~MappedFile();

  // They stay where they are when the MappedFile is moved.
  std::span<const std::byte> bytes() const { return bytes_; }

 private:
  std::span<const std::byte> bytes_;
};

// How many bytes from `start` can be read: up to the end of its ELF segment, or of readable memory.
size_t readableLength(const void* start);

}  // namespace wavetank
