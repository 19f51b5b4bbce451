// Memory that is still allocated at exit.
#pragma once

#include <span>

#include "check/heap.h"

namespace wavetank::check {

// One finding for each stack that allocated some of them.
void reportLeaks(std::span<const BlockRef> live);

}  // namespace wavetank::check
