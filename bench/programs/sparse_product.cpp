// rocSPARSE's product of a vector with the matrix of a 27-point stencil, as in a solver's loop.
#include <rocsparse/rocsparse.h>

#include "beside_host.h"
#include "libraries/device_vector.h"

namespace {

constexpr int kSide = 48;
constexpr int kRows = kSide * kSide * kSide;

// Small whole numbers, so that sums are exact in any order.
struct Matrix {
  std::vector<int> offsets{0};
  std::vector<int> columns;
  std::vector<double> values;

  Matrix() {
    for (int row = 0; row < kRows; ++row) {
      for (int i = 0; i < 27; ++i) {
        const int column = row + ((i / 9 - 1) * kSide + i / 3 % 3 - 1) * kSide + i % 3 - 1;
        if (column < 0 || column >= kRows) continue;
        columns.push_back(column);
        values.push_back(column == row ? 26 : -1 - i % 2);
      }
      offsets.push_back(static_cast<int>(columns.size()));
    }
  }

  void multiply(const std::vector<double>& x, std::vector<double>& y) const {
    for (int row = 0; row < kRows; ++row) {
      double sum = 0;
      for (int i = offsets[row]; i < offsets[row + 1]; ++i) sum += values[i] * x[columns[i]];
      y[row] = sum;
    }
  }
};

}  // namespace

int main() try {
  const Matrix matrix;
  std::vector<double> x(kRows);
  std::vector<double> expected(kRows);
  for (int i = 0; i < kRows; ++i) x[i] = i % 17;
  rocsparse_handle handle = nullptr;
  rocsparse_mat_descr description = nullptr;
  CHECK(rocsparse_create_handle(&handle));
  CHECK(rocsparse_create_mat_descr(&description));
  const DeviceVector offsets(matrix.offsets);
  const DeviceVector columns(matrix.columns);
  const DeviceVector values(matrix.values);
  const DeviceVector input(x);
  const DeviceVector output(expected);
  const double one = 1;
  const double zero = 0;
  timeBesideHost(
      30,
      [&] {
        CHECK(rocsparse_dcsrmv(handle, rocsparse_operation_none, kRows, kRows, matrix.offsets.back(), &one,
                               description, values.data(), offsets.data(), columns.data(), nullptr,
                               input.data(), &zero, output.data()));
        CHECK(hipDeviceSynchronize());
      },
      [&] { matrix.multiply(x, expected); });
  if (output.read() != expected) throw std::runtime_error("the product is wrong");
  CHECK(rocsparse_destroy_mat_descr(description));
  CHECK(rocsparse_destroy_handle(handle));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
