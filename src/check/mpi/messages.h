// Transfers that MPI has started and the program has yet to complete. Each is a command of its own to Order,
// which the host waits for when it completes.
#pragma once

#include <mutex>
#include <unordered_map>

#include "check/mpi/library.h"
#include "check/order/order.h"

namespace wavetank::check::mpi {

// Safe for many threads.
class Messages {
 public:
  static Messages& get();

  // Null if it needs no watching.
  WorkRef begin(const char* call, const Footprint& footprint);
  void end(const WorkRef& message);

  bool isAnyAwaited();
  void endWith(Word request, WorkRef message);
  void complete(Word request);

  // For persistent requests.
  void prepare(Word request, const char* call, Footprint footprint);
  void start(Word request);
  void drop(Word request);

 private:
  struct Prepared {
    const char* call = "";
    Footprint footprint;
  };

  std::mutex mutex_;
  // Transfers that finish at once may all be given one request.
  std::unordered_multimap<Word, WorkRef> byRequest_;
  std::unordered_map<Word, Prepared> prepared_;
  std::vector<WorkRef> ended_;  // the last on each track that is free again
};

}  // namespace wavetank::check::mpi
