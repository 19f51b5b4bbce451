// Source lines from a code object's DWARF, read by libdw.
#pragma once

#include <optional>
#include <string_view>

#include "isa/code_object.h"

namespace wavetank::isa {

// Whether libdw is installed. It is loaded only when first needed, so a run without faults never pays for it.
bool canReadSourceLines();

// Whether a source file belongs to the system, the compiler or ROCm rather than to the user.
bool isSystemSource(std::string_view path);

// The innermost of the lines inlined at `address` that is in the user's own code; failing that, the
// innermost of all.
std::optional<SourceLine> findSourceLine(Bytes file, uint64_t address);

}  // namespace wavetank::isa
