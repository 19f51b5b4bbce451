// Writes one function: its blocks, their edges, and the order that they must keep.
#pragma once

#include "ptx/links.h"

namespace wavetank::ptx {

void writeBody(Kernel& kernel, Links& links, const Member& member, bool isEntry);

}  // namespace wavetank::ptx
