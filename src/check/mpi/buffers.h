// Works out which bytes of the GPU's allocations an MPI call means.
#pragma once

#include "check/mpi/calls.h"
#include "check/mpi/library.h"

namespace wavetank::check::mpi {

// Reports a buffer that is freed or too short, and leaves it out. Where the bytes cannot be told, all that
// may be written count as written, and none are in the footprint.
Footprint footprintOf(const Call& call, const Arguments& arguments, Library& library);

// Other ranks cannot copy from or to a page that is closed to the host.
void useUnprotectedPages(const Call& call, Arguments& arguments);

}  // namespace wavetank::check::mpi
