// Runs a random program of streams, events, copies and frees, and prints the findings that it deserves, as
// "KIND LINE LINE". A line "dropped LINE" names a step whose other races depend on when its memory went.
#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <string>
#include <vector>

#include "common/random.h"
#include "ordering/reachability.h"

namespace wavetank::test {
namespace {

constexpr size_t kBufferBytes = 256;
constexpr size_t kPitch = 32;

enum class Call { Fill, Fill2D, Copy, BlockingFill, BlockingCopy, Allocate, FreeAsync, Free };

struct Arguments {
  Call call = Call::Fill;
  hipStream_t stream = nullptr;
  void* to = nullptr;
  void* from = nullptr;
  size_t width = 0;
  size_t height = 1;
};

#define STEP                                                                                     \
  [](Arguments& a) {                                                                             \
    switch (a.call) {                                                                            \
      case Call::Fill: return hipMemsetAsync(a.to, 1, a.width, a.stream);                        \
      case Call::Fill2D: return hipMemset2DAsync(a.to, kPitch, 1, a.width, a.height, a.stream);  \
      case Call::Copy: return hipMemcpyAsync(a.to, a.from, a.width, hipMemcpyDefault, a.stream); \
      case Call::BlockingFill: return hipMemset(a.to, 1, a.width);                               \
      case Call::BlockingCopy:                                                                   \
          return hipMemcpyWithStream(a.to, a.from, a.width, hipMemcpyDefault, a.stream);         \
      case Call::Allocate: return hipMallocAsync(&a.to, kBufferBytes, a.stream);                 \
      case Call::FreeAsync: return hipFreeAsync(a.to, a.stream);                                 \
      case Call::Free: break;                                                                    \
    }                                                                                            \
    return hipFree(a.to);                                                                        \
  },

hipError_t (*const kSteps[])(Arguments&) = {
#include "steps.inc"
};

void succeed(hipError_t status) {
  if (status == hipSuccess) return;
  std::fprintf(stderr, "a call failed with %s\n", hipGetErrorName(status));
  std::exit(1);
}

template <class Query>
void pollUntilReady(const Query& query) {
  hipError_t status = hipErrorNotReady;
  while (status == hipErrorNotReady) status = query();
  succeed(status);
}

using Bytes = std::bitset<kBufferBytes>;

Bytes box(size_t offset, size_t width, size_t height = 1) {
  Bytes bytes;
  for (size_t y = 0; y < height; ++y)
    for (size_t x = 0; x < width; ++x) bytes.set(offset + y * kPitch + x);
  return bytes;
}

class Program {
 public:
  explicit Program(uint64_t seed) : random_(seed) {
    for (size_t i = 1; i < streams_.size(); ++i) makeStream(streams_[i]);
    for (Event& event : events_) succeed(hipEventCreate(&event.handle));
    for (char*& buffer : buffers_) succeed(hipMalloc(&buffer, kBufferBytes));
    succeed(hipMalloc(&word_, sizeof *word_));
    succeed(hipMemset(word_, 0, sizeof *word_));
    synchronize();
  }

  void run() {
    while (lines_ < std::size(kSteps)) {
      Stream& stream = streams_[random_.below(streams_.size())];
      const uint32_t choice = random_.below(20);
      if (choice < 8) transfer(stream);
      if (choice >= 8 && choice < 16) orderStreams(stream);
      if (choice >= 16 && choice < 18) waitOnHost(stream);
      if (choice == 18) allocateOrFree(stream);
      if (choice == 19 && stream.handle) {
        succeed(hipStreamDestroy(stream.handle));
        makeStream(stream);
      }
    }
    synchronize();
  }

  void printVerdicts() const {
    for (size_t j = 0; j < uses_.size(); ++j) {
      for (size_t i = 0; i < j; ++i) {
        const Use& first = uses_[i];
        const Use& second = uses_[j];
        // A free is compared only with uses of the memory, not with its allocation.
        if (first.call == Call::Allocate && second.call >= Call::FreeAsync) continue;
        if (first.buffer != second.buffer || (first.bytes & second.bytes).none() ||
            !(first.writes || second.writes) || graph_.upTo(second.node)[first.node])
          continue;
        const bool isFree = second.call == Call::Free || second.call == Call::FreeAsync;
        std::printf("%s %zu %zu\n", isFree ? "use-after-free" : "stream-race", first.line, second.line);
        if (second.call == Call::FreeAsync) std::printf("dropped %zu\n", first.line);
      }
    }
  }

 private:
  struct Stream {
    hipStream_t handle = nullptr;
    size_t id = Reachability::kNullStream;
  };
  struct Event {
    hipEvent_t handle = nullptr;
    Nodes past;
  };
  struct Use {
    Call call;
    size_t line;
    size_t node;
    const char* buffer;  // addresses are not used again
    Bytes bytes;
    bool writes;
  };

  void makeStream(Stream& stream) {
    const bool isBlocking = random_.oneIn(2);
    succeed(hipStreamCreateWithFlags(&stream.handle, isBlocking ? hipStreamDefault : hipStreamNonBlocking));
    stream.id = graph_.addStream(isBlocking);
  }

  void synchronize() {
    succeed(hipDeviceSynchronize());
    graph_.hostWaitsForAll();
  }

  void transfer(const Stream& stream) {
    static std::array<char, kBufferBytes> pageable;
    char* target = pooled_ && random_.oneIn(4) ? pooled_ : random_.pick(buffers_);
    const size_t offset = random_.below(kBufferBytes / 2);
    Arguments a{static_cast<Call>(random_.below(5)), stream.handle, target + offset};
    a.width = 1 + random_.below(a.call == Call::Fill2D ? kPitch : kBufferBytes / 2);
    if (a.call == Call::Fill2D) a.height = 1 + random_.below(4);
    const size_t node = graph_.enqueue(a.call == Call::BlockingFill ? Reachability::kNullStream : stream.id);
    Use use{a.call, ++lines_, node, target, box(offset, a.width, a.height), true};

    const bool isCopy = a.call == Call::Copy || a.call == Call::BlockingCopy;
    if (isCopy && random_.oneIn(4)) {
      a.from = pageable.data();
      use.writes = random_.oneIn(2);
      if (!use.writes) std::swap(a.from, a.to);
      graph_.hostWaits(graph_.upTo(node));
    } else if (isCopy) {
      char* source = random_.pick(buffers_);
      const size_t from = random_.below(kBufferBytes / 2);
      a.from = source + from;
      uses_.push_back({a.call, lines_, node, source, box(from, a.width), false});
    }
    uses_.push_back(use);
    succeed(kSteps[lines_ - 1](a));
  }

  void allocateOrFree(const Stream& stream) {
    const Call call = !pooled_ ? Call::Allocate : random_.oneIn(3) ? Call::Free : Call::FreeAsync;
    Arguments a{call, stream.handle, pooled_};
    succeed(kSteps[lines_++](a));
    const size_t node = call == Call::Free ? graph_.onHost() : graph_.enqueue(stream.id);
    uses_.push_back({call, lines_, node, static_cast<char*>(a.to), Bytes().set(), true});
    pooled_ = call == Call::Allocate ? static_cast<char*>(a.to) : nullptr;
  }

  void orderStreams(const Stream& stream) {
    Event& event = events_[random_.below(events_.size())];
    const uint32_t choice = random_.below(9);
    if (choice < 4) {
      succeed(hipEventRecord(event.handle, stream.handle));
      event.past = graph_.upTo(graph_.enqueue(stream.id));
    } else if (choice < 8) {
      succeed(hipStreamWaitEvent(stream.handle, event.handle, 0));
      graph_.enqueue(stream.id, event.past);
    } else {
      signal(stream, random_.pick(streams_));
    }
  }

  // The writes are chained, so that the word only rises.
  void signal(const Stream& writer, const Stream& waiter) {
    succeed(hipStreamWaitValue32(writer.handle, word_, signals_, hipStreamWaitValueGte, ~0U));
    graph_.enqueue(writer.id, signalled_);
    succeed(hipStreamWriteValue32(writer.handle, word_, ++signals_, 0));
    signalled_ = graph_.upTo(graph_.enqueue(writer.id));
    succeed(hipStreamWaitValue32(waiter.handle, word_, signals_, hipStreamWaitValueGte, ~0U));
    graph_.enqueue(waiter.id, signalled_);
  }

  void waitOnHost(const Stream& stream) {
    const Event& event = events_[random_.below(events_.size())];
    const uint32_t choice = random_.below(10);
    if (choice < 2) succeed(hipStreamSynchronize(stream.handle));
    if (choice >= 2 && choice < 4) pollUntilReady([&] { return hipStreamQuery(stream.handle); });
    if (choice >= 4 && choice < 6) succeed(hipEventSynchronize(event.handle));
    if (choice >= 6 && choice < 8) pollUntilReady([&] { return hipEventQuery(event.handle); });
    if (choice < 8) graph_.hostWaits(choice < 4 ? graph_.workOf(stream.id) : event.past);
    if (choice == 8) synchronize();
    if (choice == 9) {
      void* scratch = nullptr;
      succeed(hipMalloc(&scratch, 1));
      succeed(hipFree(scratch));
      graph_.hostWaitsForAll();
    }
  }

  Random random_;
  Reachability graph_;
  std::array<Stream, 5> streams_;
  std::array<Event, 3> events_;
  std::array<char*, 3> buffers_{};
  char* pooled_ = nullptr;
  uint32_t* word_ = nullptr;
  uint32_t signals_ = 0;
  Nodes signalled_;
  std::vector<Use> uses_;
  size_t lines_ = 0;
};

}  // namespace
}  // namespace wavetank::test

int main(int count, char** arguments) {
  if (count != 2) {
    std::fputs("usage: random_program SEED\n", stderr);
    return 2;
  }
  wavetank::test::Program program(std::stoull(arguments[1]));
  program.run();
  program.printVerdicts();
}
