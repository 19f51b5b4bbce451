// Stands between the program and its MPI library, which still does all the work.
#pragma once

namespace wavetank::check::mpi {

// Covers every library that is loaded now, and is quick if there is no new one. `letWorkFinish` is called
// before MPI_Abort, so that commands which would show a race still run.
void interceptCalls(void (*letWorkFinish)());

}  // namespace wavetank::check::mpi
