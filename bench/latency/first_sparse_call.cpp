// One small product, so that nearly all the time goes on loading 1.3 GB of library.
#include <rocsparse/rocsparse.h>

#include <cstdio>

#include "libraries/device_vector.h"

int main() try {
  rocsparse_handle handle = nullptr;
  rocsparse_mat_descr description = nullptr;
  CHECK(rocsparse_create_handle(&handle));
  CHECK(rocsparse_create_mat_descr(&description));
  const DeviceVector offsets(std::vector{0, 2, 3});
  const DeviceVector columns(std::vector{0, 2, 1});
  const DeviceVector values(std::vector{1.0, 2.0, 3.0});
  const DeviceVector x(std::vector{10.0, 20.0, 30.0});
  const DeviceVector y(std::vector{1.0, 2.0});
  const double one = 1;
  CHECK(rocsparse_dcsrmv(handle, rocsparse_operation_none, 2, 3, 3, &one, description, values.data(),
                         offsets.data(), columns.data(), nullptr, x.data(), &one, y.data()));
  if (y.read() != std::vector{71.0, 62.0}) throw std::runtime_error("the product is wrong");
  CHECK(rocsparse_destroy_mat_descr(description));
  CHECK(rocsparse_destroy_handle(handle));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
