// What wavetank-guard is told and what it answers:
//
//   wavetank-guard SECONDS BYTES FOLDER PROGRAM [ARGS...]
//
// Its standard input is a socket. It writes a Verdict there and then the command's output, and kills the
// command early if the other end stops sending.
#pragma once

#include <cstdint>

namespace wavetank::clc {

enum class Ending : uint32_t { Exited, Signalled, TimedOut, OutOfMemory, Cancelled, NotStarted };

struct Verdict {
  Ending ending;
  int32_t code;  // the exit status, the signal, or errno if it did not start
  uint64_t outputSize;
};

}  // namespace wavetank::clc
