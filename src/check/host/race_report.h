// Puts a host race into words.
#pragma once

#include "check/host/ledger.h"

namespace wavetank::check {

void reportHostRace(const HostRace& race);

}  // namespace wavetank::check
