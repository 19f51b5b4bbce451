// AdaptiveCpp holds operations back before it submits them. Here a buffer is freed while its clear is still
// held, so the clear lands on a stale pointer. -DFIXED waits for the queue first.
#include <cstdio>
#include <sycl/sycl.hpp>
#include <vector>

int main() {
  sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
  size_t atoms = 1000;
  auto* forces = sycl::malloc_device<float>(atoms, queue);
  queue.memset(forces, 0, atoms * sizeof(float));

  // More atoms arrive.
#ifdef FIXED
  queue.wait();
#endif
  sycl::free(forces, queue);  // BUG
  atoms = 1300;
  forces = sycl::malloc_device<float>(atoms, queue);
  queue.memset(forces, 0, atoms * sizeof(float));

  queue.parallel_for(sycl::range<1>(atoms),
                     [=](sycl::id<1> atom) { forces[atom] += static_cast<float>(atom[0]); });
  std::vector<float> result(atoms);
  queue.copy(forces, result.data(), atoms).wait_and_throw();
  sycl::free(forces, queue);
  const bool isRight = result.back() == static_cast<float>(atoms - 1);
  std::puts(isRight ? "PASS" : "FAIL");
  return isRight ? 0 : 1;
}
