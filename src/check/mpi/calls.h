// What MPI's functions do to their buffers and requests, by the positions of their arguments.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace wavetank::check::mpi {

constexpr int kNone = -1;
constexpr size_t kMostCalls = 144;

// As many as any of them takes.
using Arguments = std::array<uintptr_t, 12>;

struct Buffer {
  enum class Shape : uint8_t {
    Once,         // `count` elements
    ForEachRank,  // as many for each rank
    Displaced,    // `count` is an array by rank, and an array of displacements follows it
    AllCounts,    // the sum of that array
    OwnCount,     // this rank's entry of it
    Unknown,
  };
  enum class Who : uint8_t { Everybody, Root, Others };

  bool isWritten = false;
  int pointer = 0;
  int count = kNone;
  int datatype = kNone;
  Shape shape = Shape::Once;
  Who who = Who::Everybody;
  int peer = kNone;  // which may be MPI_PROC_NULL
};

// The requests that a function starts or ends.
struct Requests {
  int array = kNone;
  int count = kNone;  // without one, there is a single request
  int flag = kNone;   // the rest are results
  int index = kNone;
  int indexCount = kNone;  // if `index` is an array
};

struct Call {
  enum class Role : uint8_t { Transfers, Prepares, Starts, Completes, FreesRequest, FreesDatatype, Aborts };

  std::string name;
  Role role = Role::Transfers;
  std::vector<Buffer> buffers{};
  int communicator = kNone;  // of a collective, whose root comes just before it
  Requests requests{};
};

const std::vector<Call>& calls();

}  // namespace wavetank::check::mpi
