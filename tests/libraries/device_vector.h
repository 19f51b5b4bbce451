// Device memory for the library tests.
#pragma once

#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

// HIP and the libraries all return 0 for success. GoogleTest reports the exception as a failure.
#define CHECK(call) checkStatus(static_cast<int>(call), #call)

inline void checkStatus(int status, const char* call) {
  if (status != 0) throw std::runtime_error(std::string(call) + " returned " + std::to_string(status));
}

template <typename T>
class DeviceVector {
 public:
  // Filled with a pattern that no test expects, so that a missing store shows.
  explicit DeviceVector(size_t size) : size_(size) {
    // The libraries refuse null pointers even for no elements.
    CHECK(hipMalloc(&data_, std::max<size_t>(bytes(), 1)));
    CHECK(hipMemset(data_, 0x5a, bytes()));
  }
  explicit DeviceVector(const std::vector<T>& values) : DeviceVector(values.size()) {
    CHECK(hipMemcpy(data_, values.data(), bytes(), hipMemcpyHostToDevice));
  }
  DeviceVector(const DeviceVector&) = delete;
  DeviceVector& operator=(const DeviceVector&) = delete;
  ~DeviceVector() { static_cast<void>(hipFree(data_)); }

  T* data() const { return static_cast<T*>(data_); }

  std::vector<T> read() const {
    std::vector<T> values(size_);
    CHECK(hipMemcpy(values.data(), data_, bytes(), hipMemcpyDeviceToHost));
    return values;
  }

 private:
  size_t bytes() const { return size_ * sizeof(T); }

  size_t size_;
  void* data_ = nullptr;
};
