// rocPRIM's device-wide algorithms, instantiated here, against the standard library's.
#include <gtest/gtest.h>
#include <hip/hip_runtime.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <rocprim/device/device_merge_sort.hpp>
#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_reduce.hpp>
#include <rocprim/device/device_scan.hpp>
#include <rocprim/device/device_select.hpp>

#include "libraries/device_vector.h"
#include "libraries/same_values.h"

namespace {

// Within a wave, within a workgroup, and across enough groups that they look back at each other.
constexpr size_t kSizes[] = {1, 63, 1000, 4097, 150'001};

// Whole numbers from -range to range, so that sums of floating-point values are exact in any order.
template <typename T>
std::vector<T> randomValues(size_t size, int64_t range) {
  std::mt19937_64 random(size);
  std::vector<T> values(size);
  for (T& value : values) value = static_cast<T>(static_cast<int64_t>(random() % (2 * range + 1)) - range);
  return values;
}

// An algorithm is called twice: to learn how much scratch memory it needs, and to run.
template <typename Algorithm>
void runWithScratch(Algorithm algorithm) {
  size_t bytes = 0;
  CHECK(algorithm(nullptr, bytes));
  const DeviceVector<char> scratch(bytes);
  CHECK(algorithm(scratch.data(), bytes));
}

template <typename T>
void expectRadixSort(size_t size) {
  std::vector<T> keys = randomValues<T>(size, int64_t{1} << 50);
  const DeviceVector<T> input(keys), output(size);
  runWithScratch([&](void* scratch, size_t& bytes) {
    return rocprim::radix_sort_keys(scratch, bytes, input.data(), output.data(), size);
  });
  std::sort(keys.begin(), keys.end());
  EXPECT_TRUE(sameValues(output.read(), keys));
}

TEST(Sort, RadixKeys) {
  for (const size_t size : kSizes) {
    expectRadixSort<uint8_t>(size);
    expectRadixSort<float>(size);
    expectRadixSort<int64_t>(size);
  }
}

// Only above a million keys does rocPRIM sort digit by digit instead of merging.
TEST(Sort, RadixKeysInManyPasses) { expectRadixSort<float>((1 << 20) + 77); }

TEST(Sort, RadixPairsDescendingAreStable) {
  for (const size_t size : kSizes) {
    const std::vector<int> keys = randomValues<int>(size, 500);
    std::vector<uint32_t> order(size);
    std::iota(order.begin(), order.end(), 0);
    const DeviceVector<int> keysIn(keys), keysOut(size);
    const DeviceVector<uint32_t> orderIn(order), orderOut(size);
    runWithScratch([&](void* scratch, size_t& bytes) {
      return rocprim::radix_sort_pairs_desc(scratch, bytes, keysIn.data(), keysOut.data(), orderIn.data(),
                                            orderOut.data(), size);
    });
    std::stable_sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return keys[a] > keys[b]; });
    EXPECT_TRUE(sameValues(orderOut.read(), order));
  }
}

TEST(Sort, MergeWithComparison) {
  for (const size_t size : kSizes) {
    std::vector<double> keys = randomValues<double>(size, 1 << 30);
    const DeviceVector<double> input(keys), output(size);
    runWithScratch([&](void* scratch, size_t& bytes) {
      return rocprim::merge_sort(scratch, bytes, input.data(), output.data(), size,
                                 rocprim::greater<double>());
    });
    std::sort(keys.begin(), keys.end(), std::greater<>());
    EXPECT_TRUE(sameValues(output.read(), keys));
  }
}

template <typename T>
class Typed : public testing::Test {};
using ValueTypes = testing::Types<uint16_t, int, float, int64_t, double>;
TYPED_TEST_SUITE(Typed, ValueTypes);

TYPED_TEST(Typed, InclusiveSumScan) {
  for (const size_t size : kSizes) {
    std::vector<TypeParam> values = randomValues<TypeParam>(size, 50);
    const DeviceVector<TypeParam> input(values), output(size);
    runWithScratch([&](void* scratch, size_t& bytes) {
      return rocprim::inclusive_scan(scratch, bytes, input.data(), output.data(), size,
                                     rocprim::plus<TypeParam>());
    });
    std::partial_sum(values.begin(), values.end(), values.begin());
    EXPECT_TRUE(sameValues(output.read(), values));
  }
}

TYPED_TEST(Typed, SumAndMinimum) {
  for (const size_t size : kSizes) {
    const std::vector<TypeParam> values = randomValues<TypeParam>(size, 50);
    const DeviceVector<TypeParam> input(values), output(2);
    runWithScratch([&](void* scratch, size_t& bytes) {
      return rocprim::reduce(scratch, bytes, input.data(), output.data(), TypeParam(7), size,
                             rocprim::plus<TypeParam>());
    });
    runWithScratch([&](void* scratch, size_t& bytes) {
      return rocprim::reduce(scratch, bytes, input.data(), output.data() + 1, size,
                             rocprim::minimum<TypeParam>());
    });
    EXPECT_TRUE(sameValues(output.read(), {std::accumulate(values.begin(), values.end(), TypeParam(7)),
                                           *std::min_element(values.begin(), values.end())}));
  }
}

struct IsLarge {
  template <typename T>
  __host__ __device__ bool operator()(T value) const {
    return value > 20;
  }
};

TYPED_TEST(Typed, SelectByPredicate) {
  for (const size_t size : kSizes) {
    const std::vector<TypeParam> values = randomValues<TypeParam>(size, 50);
    const DeviceVector<TypeParam> input(values), output(size);
    const DeviceVector<uint32_t> count(1);
    runWithScratch([&](void* scratch, size_t& bytes) {
      return rocprim::select(scratch, bytes, input.data(), output.data(), count.data(), size, IsLarge());
    });
    std::vector<TypeParam> expected;
    std::copy_if(values.begin(), values.end(), std::back_inserter(expected), IsLarge());
    ASSERT_EQ(count.read().front(), expected.size());
    std::vector<TypeParam> selected = output.read();
    selected.resize(expected.size());
    EXPECT_TRUE(sameValues(selected, expected));
  }
}

TEST(Untyped, ExclusiveMaximumScan) {
  for (const size_t size : kSizes) {
    std::vector<int> values = randomValues<int>(size, 1 << 30);
    const DeviceVector<int> input(values), output(size);
    runWithScratch([&](void* scratch, size_t& bytes) {
      return rocprim::exclusive_scan(scratch, bytes, input.data(), output.data(), -5, size,
                                     rocprim::maximum<int>());
    });
    int largest = -5;
    for (int& value : values) value = std::exchange(largest, std::max(largest, value));
    EXPECT_TRUE(sameValues(output.read(), values));
  }
}

TEST(Untyped, SelectUnique) {
  for (const size_t size : kSizes) {
    std::vector<int> values = randomValues<int>(size, 1);
    const DeviceVector<int> input(values), output(size);
    const DeviceVector<uint32_t> count(1);
    runWithScratch([&](void* scratch, size_t& bytes) {
      return rocprim::unique(scratch, bytes, input.data(), output.data(), count.data(), size);
    });
    values.erase(std::unique(values.begin(), values.end()), values.end());
    ASSERT_EQ(count.read().front(), values.size());
    std::vector<int> selected = output.read();
    selected.resize(values.size());
    EXPECT_TRUE(sameValues(selected, values));
  }
}

}  // namespace
