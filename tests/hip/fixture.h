// Helpers for the tests that call HIP. They are built against AMD's headers, and the codes that they
// expect are those of AMD's runtime.
#pragma once

#include <gtest/gtest.h>
#include <hip/hip_runtime_api.h>

#include <future>
#include <numeric>
#include <ostream>
#include <vector>

#define EXPECT_OK(call) EXPECT_EQ(call, hipSuccess)
#define ASSERT_OK(call) ASSERT_EQ(call, hipSuccess)

inline void PrintTo(hipError_t status, std::ostream* out) { *out << hipGetErrorName(status); }

enum class Where { Device, Pinned, Managed };

// Integers in GPU memory, which start with these values.
class Ints {
 public:
  explicit Ints(const std::vector<int>& values, Where where = Where::Device) : count_(values.size()) {
    if (where == Where::Device) {
      EXPECT_OK(hipMalloc(&data_, bytes()));
    }
    if (where == Where::Pinned) {
      EXPECT_OK(hipHostMalloc(&data_, bytes()));
    }
    if (where == Where::Managed) {
      EXPECT_OK(hipMallocManaged(&data_, bytes()));
    }
    EXPECT_OK(hipMemcpy(data_, values.data(), bytes(), hipMemcpyDefault));
  }
  ~Ints() { EXPECT_OK(hipFree(data_)); }
  Ints(const Ints&) = delete;
  Ints& operator=(const Ints&) = delete;

  int* data() const { return data_; }
  size_t bytes() const { return count_ * sizeof(int); }

  // In the order of that stream.
  std::vector<int> read(hipStream_t stream = nullptr) const {
    std::vector<int> values(count_);
    EXPECT_OK(hipMemcpyWithStream(values.data(), data_, bytes(), hipMemcpyDefault, stream));
    return values;
  }

 private:
  int* data_ = nullptr;
  size_t count_;
};

inline std::vector<int> sequence(size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

class Stream {
 public:
  explicit Stream(unsigned flags = hipStreamDefault) { EXPECT_OK(hipStreamCreateWithFlags(&handle_, flags)); }
  ~Stream() { EXPECT_OK(hipStreamDestroy(handle_)); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  operator hipStream_t() const { return handle_; }

 private:
  hipStream_t handle_ = nullptr;
};

class Event {
 public:
  explicit Event(unsigned flags = hipEventDefault) { EXPECT_OK(hipEventCreateWithFlags(&handle_, flags)); }
  ~Event() { EXPECT_OK(hipEventDestroy(handle_)); }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  operator hipEvent_t() const { return handle_; }

 private:
  hipEvent_t handle_ = nullptr;
};

// Holds up a stream until it is opened, so that what must wait cannot finish early by chance.
class Gate {
 public:
  explicit Gate(hipStream_t stream) {
    const auto wait = [](hipStream_t, hipError_t, void* opened) {
      const std::unique_ptr<std::future<void>> future(static_cast<std::future<void>*>(opened));
      future->wait();
    };
    EXPECT_OK(hipStreamAddCallback(stream, wait, new std::future<void>(opened_.get_future()), 0));
  }

  // Destroying the gate opens it too.
  void open() { opened_.set_value(); }

 private:
  std::promise<void> opened_;
};

// Whether a call returns only after the stream's earlier work. A call that does not wait could be mistaken
// for one that does on a stalled machine, but never the other way round.
template <class Call>
bool waitsFor(hipStream_t stream, Call call) {
  Gate gate(stream);
  std::future<hipError_t> result = std::async(std::launch::async, call);
  const bool waited = result.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout;
  gate.open();
  EXPECT_OK(result.get());
  return waited;
}
