// The last partition of a mesh gets no elements. AMD's runtime refuses 0 bytes of shared memory, and the
// later free says only that the pointer is unknown. -DFIXED skips the empty partition.
#include <algorithm>
#include <cstdio>
#include <sycl/sycl.hpp>

int main() {
  constexpr size_t kElements = 300;
  constexpr size_t kPartitions = 4;
  constexpr size_t kBlock = 128;
  sycl::queue queue{sycl::gpu_selector_v};
  size_t done = 0;
  double sum = 0;
  for (size_t partition = 0; partition < kPartitions; partition++) {
    const size_t count = std::min(kElements - done, kBlock);
#ifdef FIXED
    if (count == 0) continue;
#endif
    auto* values = sycl::malloc_shared<double>(count, queue);  // BUG
    if (count > 0) queue.parallel_for(sycl::range<1>(count), [=](sycl::id<1> i) { values[i] = 1; }).wait();
    for (size_t i = 0; i < count; i++) sum += values[i];
    sycl::free(values, queue);
    done += count;
  }
  queue.wait_and_throw();
  std::puts(sum == kElements ? "PASS" : "FAIL");
  return sum == kElements ? 0 : 1;
}
