// The MPI library that the program has loaded. No MPI header is needed: Open MPI's handles are pointers,
// those of the MPICH family are ints, and either fits a register.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "check/footprint.h"

namespace wavetank::check::mpi {

using Word = uintptr_t;

// Null if no loaded library has it.
void* findSymbol(const std::string& name);

// The bytes of one element of a datatype, counted from its buffer, and so perhaps negative.
struct Layout {
  std::vector<Range> ranges;
  int64_t extent = 0;
};

// Safe for as many threads as MPI itself is.
class Library {
 public:
  // Null if it lacks the profiling interface, as stand-ins for MPI do.
  static Library* get();

  bool isNobody(int peer) const { return peer == (isOpenMpi_ ? -2 : -1); }
  Word handleAt(Word array, int index) const;

  struct Group {
    int rank = 0;
    int size = 0;
  };
  // Nothing for an intercommunicator.
  std::optional<Group> groupOf(Word communicator) const;
  // Nothing if it is spread too widely.
  std::optional<Layout> layoutOf(Word datatype);
  void forget(Word datatype);

 private:
  Library();
  Word exact(Word handle) const { return isOpenMpi_ ? handle : static_cast<uint32_t>(handle); }
  std::optional<Layout> probe(Word datatype, int64_t size, int64_t start, int64_t span) const;

  struct State;
  State& state_;
  bool isOpenMpi_;
};

}  // namespace wavetank::check::mpi
