// rocPRIM's radix sort of a million keys.
#include <random>
#include <rocprim/device/device_radix_sort.hpp>

#include "beside_host.h"
#include "libraries/device_vector.h"

int main() {
  std::vector<unsigned> keys(1 << 20);
  std::generate(keys.begin(), keys.end(), std::mt19937(1));
  const DeviceVector input(keys);
  const DeviceVector<unsigned> output(keys.size());
  size_t bytes = 0;
  CHECK(rocprim::radix_sort_keys(nullptr, bytes, input.data(), output.data(), keys.size()));
  const DeviceVector<char> storage(bytes);
  std::vector<unsigned> expected;
  timeBesideHost(
      8,
      [&] {
        CHECK(rocprim::radix_sort_keys(storage.data(), bytes, input.data(), output.data(), keys.size()));
        CHECK(hipDeviceSynchronize());
      },
      [&] {
        expected = keys;
        std::sort(expected.begin(), expected.end());
      });
  return output.read() == expected ? 0 : 1;
}
