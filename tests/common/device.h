// Device memory for tests.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define HIP_CHECK(call) wavetank::test::checkHip(call, #call, __FILE__, __LINE__)

namespace wavetank::test {

inline void checkHip(hipError_t status, const char* call, const char* file, int line) {
  if (status == hipSuccess) return;
  std::fprintf(stderr, "%s:%d: %s gave %s\n", file, line, call, hipGetErrorName(status));
  std::exit(EXIT_FAILURE);
}

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(const std::vector<T>& values) : size_(values.size()) {
    HIP_CHECK(hipMalloc(reinterpret_cast<void**>(&data_), size_ * sizeof(T)));
    HIP_CHECK(hipMemcpy(data_, values.data(), size_ * sizeof(T), hipMemcpyHostToDevice));
  }
  explicit DeviceArray(size_t size, T value = {}) : DeviceArray(std::vector<T>(size, value)) {}
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { HIP_CHECK(hipFree(data_)); }

  T* data() const { return data_; }

  // Waits for the launches before it, and ends the program if one failed.
  std::vector<T> read() const {
    HIP_CHECK(hipGetLastError());
    HIP_CHECK(hipDeviceSynchronize());
    std::vector<T> values(size_);
    HIP_CHECK(hipMemcpy(values.data(), data_, size_ * sizeof(T), hipMemcpyDeviceToHost));
    return values;
  }

 private:
  T* data_ = nullptr;
  size_t size_;
};

}  // namespace wavetank::test
