// Source lines from the DWARF of a code object, program or library, read by libdw.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include "isa/code_object.h"

namespace wavetank::isa {

// Whether libdw is installed. It is loaded only when first needed, so a run without faults never pays for it.
bool canReadSourceLines();

// Whether a source file belongs to the system, the compiler, ROCm or a known framework rather than to the
// user.
bool isSystemSource(std::string_view path);

struct SourceFrame {
  std::string function;  // mangled where the file has that; empty if unknown
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;  // from 1; known only for the innermost frame
};

// For one thread at a time. A file that is damaged, or has no debug information, has no lines.
class SourceLines {
 public:
  explicit SourceLines(Bytes file);  // copies it
  explicit SourceLines(const std::filesystem::path& file);
  ~SourceLines();

  // The line of the instruction at an address in the file, then those of the inlined calls that led to it.
  std::vector<SourceFrame> framesAt(uint64_t address);

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

// The innermost of the lines inlined at `address` that is in the user's own code; failing that, the
// innermost of all.
std::optional<SourceLine> findSourceLine(Bytes file, uint64_t address);

}  // namespace wavetank::isa
