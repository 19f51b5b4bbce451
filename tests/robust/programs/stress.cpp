// Threads use HIP's streams, events and allocations at random, correctly, and verify every result.
#include <algorithm>
#include <array>
#include <mutex>
#include <random>
#include <thread>
#include <utility>

#include "common/device.h"
#include "robust/programs/crowd.h"
#include "robust/programs/kernels.h"

namespace {

constexpr int kMostValues = 20000;  // enough for a mapping of its own, and for helper threads

enum class Kind : uint8_t { Device, Pinned, Managed, StreamOrdered };

// All of its values are `expected` once `ready` is reached.
struct Buffer {
  Kind kind = Kind::Device;
  int* values = nullptr;
  int count = 0;
  int expected = 0;
  hipEvent_t ready = nullptr;

  size_t bytes() const { return count * sizeof(int); }
};

void release(const Buffer& buffer, hipStream_t stream) {
  if (buffer.kind == Kind::StreamOrdered) {
    HIP_CHECK(hipStreamWaitEvent(stream, buffer.ready, 0));
    HIP_CHECK(hipFreeAsync(buffer.values, stream));
  } else {
    HIP_CHECK(hipEventSynchronize(buffer.ready));
    HIP_CHECK(buffer.kind == Kind::Pinned ? hipHostFree(buffer.values) : hipFree(buffer.values));
  }
  HIP_CHECK(hipEventDestroy(buffer.ready));
}

struct Shared {
  Shared() {
    for (hipStream_t& stream : streams) HIP_CHECK(hipStreamCreate(&stream));
    HIP_CHECK(hipEventCreate(&event));
  }
  ~Shared() {
    if (passedOn.values != nullptr) release(passedOn, nullptr);
    HIP_CHECK(hipDeviceSynchronize());
  }

  std::array<hipStream_t, 4> streams{};
  hipEvent_t event = nullptr;  // that all record and wait for
  std::mutex mutex;
  Buffer passedOn;
};

void verify(const int* values, const Buffer& buffer) {
  if (std::count(values, values + buffer.count, buffer.expected) == buffer.count) return;
  std::fprintf(stderr, "a buffer starts with %d, and should be all %d\n", values[0], buffer.expected);
  std::exit(EXIT_FAILURE);
}

class User {
 public:
  User(Shared& shared, uint32_t seed) : shared_(shared), random_(seed), buffer_(make()) {}

  void step() {
    constexpr std::array kSteps{&User::add,      &User::add,         &User::add,       &User::addByGraph,
                                &User::move,     &User::fill,        &User::readBack,  &User::readInCallback,
                                &User::exchange, &User::renewStream, &User::shareEvent};
    (this->*kSteps[below(kSteps.size())])();
  }

  void finish() {
    readBack();
    HIP_CHECK(hipStreamDestroy(own_));
    release(buffer_, nullptr);
  }

 private:
  uint32_t below(size_t end) { return random_() % end; }

  static hipStream_t newStream() {
    hipStream_t stream = nullptr;
    HIP_CHECK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    return stream;
  }

  hipStream_t anyStream() {
    const std::array<hipStream_t, 5> streams{own_, own_, nullptr, hipStreamPerThread,
                                             shared_.streams[below(4)]};
    return streams[below(streams.size())];
  }

  // Queues work on some stream, after the buffer's earlier work.
  template <class Work>
  hipStream_t onBuffer(const Work& work) {
    hipStream_t stream = anyStream();
    HIP_CHECK(hipStreamWaitEvent(stream, buffer_.ready, 0));
    work(stream);
    HIP_CHECK(hipEventRecord(buffer_.ready, stream));
    return stream;
  }

  Buffer make(int count = 0) {
    if (count == 0) count = below(16) == 0 ? kMostValues : 1 + below(300);
    Buffer made{static_cast<Kind>(below(4)), nullptr, count};
    void** address = reinterpret_cast<void**>(&made.values);
    hipStream_t stream = anyStream();
    switch (made.kind) {
      case Kind::Device: HIP_CHECK(hipMalloc(address, made.bytes())); break;
      case Kind::Pinned: HIP_CHECK(hipHostMalloc(address, made.bytes())); break;
      case Kind::Managed: HIP_CHECK(hipMallocManaged(address, made.bytes())); break;
      case Kind::StreamOrdered: HIP_CHECK(hipMallocAsync(address, made.bytes(), stream)); break;
    }
    HIP_CHECK(hipMemsetAsync(made.values, 0, made.bytes(), stream));
    HIP_CHECK(hipEventCreate(&made.ready));
    HIP_CHECK(hipEventRecord(made.ready, stream));
    return made;
  }

  void add() {
    onBuffer([&](hipStream_t stream) { launchAdd(buffer_.values, buffer_.count, 3, stream); });
    buffer_.expected += 3;
  }

  void addByGraph() {
    hipGraph_t graph = nullptr;
    hipGraphExec_t executable = nullptr;
    HIP_CHECK(hipStreamBeginCapture(own_, hipStreamCaptureModeThreadLocal));
    launchAdd(buffer_.values, buffer_.count, 5, own_);
    HIP_CHECK(hipStreamEndCapture(own_, &graph));
    HIP_CHECK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    onBuffer([&](hipStream_t stream) { HIP_CHECK(hipGraphLaunch(executable, stream)); });
    HIP_CHECK(hipGraphExecDestroy(executable));
    HIP_CHECK(hipGraphDestroy(graph));
    buffer_.expected += 5;
  }

  void move() {
    Buffer next = make(buffer_.count);
    next.expected = buffer_.expected;
    onBuffer([&](hipStream_t stream) {
      HIP_CHECK(hipStreamWaitEvent(stream, next.ready, 0));
      HIP_CHECK(hipMemcpyAsync(next.values, buffer_.values, next.bytes(), hipMemcpyDefault, stream));
      HIP_CHECK(hipEventRecord(next.ready, stream));
    });
    release(std::exchange(buffer_, next), anyStream());
  }

  bool hostCanTouch() const { return buffer_.kind == Kind::Pinned || buffer_.kind == Kind::Managed; }

  void fill() {
    buffer_.expected = static_cast<int>(below(1000));
    if (hostCanTouch()) {
      HIP_CHECK(hipEventSynchronize(buffer_.ready));
      std::fill_n(buffer_.values, buffer_.count, buffer_.expected);
      return;
    }
    onBuffer([&](hipStream_t stream) {
      HIP_CHECK(hipMemsetD32Async(buffer_.values, buffer_.expected, buffer_.count, stream));
    });
  }

  void waitFor(hipStream_t stream) {
    switch (below(4)) {
      case 0: return HIP_CHECK(hipStreamSynchronize(stream));
      case 1: return HIP_CHECK(hipEventSynchronize(buffer_.ready));
      case 2: return HIP_CHECK(hipDeviceSynchronize());
      default:
        while (hipEventQuery(buffer_.ready) == hipErrorNotReady) std::this_thread::yield();
    }
  }

  void readBack() {
    std::vector<int> values(buffer_.count);
    waitFor(onBuffer([&](hipStream_t stream) {
      HIP_CHECK(hipMemcpyAsync(values.data(), buffer_.values, buffer_.bytes(), hipMemcpyDefault, stream));
    }));
    verify(values.data(), buffer_);
    if (hostCanTouch()) verify(buffer_.values, buffer_);
  }

  // The callback shares plain variables with this thread, with only HIP's promises between them.
  void readInCallback() {
    if (!hostCanTouch()) return;
    Buffer seen = buffer_;
    const auto callback = [](hipStream_t /*stream*/, hipError_t /*status*/, void* data) {
      Buffer& buffer = *static_cast<Buffer*>(data);
      verify(buffer.values, buffer);

      std::fill_n(buffer.values, buffer.count, ++buffer.expected);
    };
    waitFor(
        onBuffer([&](hipStream_t stream) { HIP_CHECK(hipStreamAddCallback(stream, callback, &seen, 0)); }));
    buffer_.expected = seen.expected;
  }

  // Its work may still be queued when another thread takes it.
  void exchange() {
    std::unique_lock lock(shared_.mutex);
    std::swap(buffer_, shared_.passedOn);
    lock.unlock();
    if (buffer_.values == nullptr) buffer_ = make();
  }

  void renewStream() { HIP_CHECK(hipStreamDestroy(std::exchange(own_, newStream()))); }

  void shareEvent() {
    HIP_CHECK(hipEventRecord(shared_.event, anyStream()));
    HIP_CHECK(hipStreamWaitEvent(anyStream(), shared_.event, 0));
    if (below(2) == 0) HIP_CHECK(hipEventSynchronize(shared_.event));
  }

  Shared& shared_;
  std::minstd_rand random_;
  hipStream_t own_ = newStream();
  Buffer buffer_;
};

}  // namespace

int main(int count, char** arguments) { return wavetank::test::runCrowd<Shared, User>(count, arguments); }
