// A library on disk, of which the loader shows an auditor too little. What cannot be read is zeros.
#pragma once

#include <elf.h>

#include "cli/redirect/freestanding.h"

namespace wavetank::redirect {

class LibraryFile {
 public:
  explicit LibraryFile(const char* path);
  ~LibraryFile();
  LibraryFile(const LibraryFile&) = delete;
  LibraryFile& operator=(const LibraryFile&) = delete;

  // Adds the string that an entry of the dynamic section names, if there is one.
  void getString(Elf64_Sxword tag, Text& text) const;

  // With room to align it.
  uint64_t tlsBytes() const;

 private:
  template <class T>
  T read(uint64_t offset) const;
  template <class Predicate>
  Elf64_Phdr findSegment(const Predicate& matches) const;
  uint64_t dynamic(Elf64_Sxword tag) const;

  const long file_;
};

}  // namespace wavetank::redirect
