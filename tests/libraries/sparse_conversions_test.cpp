// Debian's prebuilt rocSPARSE against loops on the host: conversions between formats.
#include <algorithm>
#include <numeric>

#include "libraries/same_values.h"
#include "libraries/sparse_fixture.h"

namespace {

template <typename T>
void expectMatrix(const DeviceCsr<T>& actual, const Csr<T>& expected) {
  EXPECT_TRUE(sameValues(actual.offsets.read(), expected.offsets));
  EXPECT_TRUE(sameValues(actual.indices.read(), expected.indices));
  EXPECT_TRUE(sameValues(actual.values.read(), expected.values));
}

template <typename T>
std::vector<T> toDense(const Csr<T>& matrix) {
  std::vector<T> dense(matrix.rows * matrix.columns);
  matrix.forEach([&](int row, int column, T value) { dense[column * matrix.rows + row] = value; });
  return dense;
}

template <typename T>
using Conversions = SparseTest<T>;
TYPED_TEST_SUITE(Conversions, ValueTypes);

TYPED_TEST(Conversions, CsrToCsc) {
  for (const int rows : {40, 3000}) {
    const auto a = this->randomMatrix(rows, 1100, 9);
    const DeviceCsr device(a);
    const DeviceCsr<TypeParam> result(a.columns, a.count());
    size_t bytes = 0;
    CHECK(rocsparse_csr2csc_buffer_size(this->handle, a.rows, a.columns, a.count(), device.offsets.data(),
                                        device.indices.data(), rocsparse_action_numeric, &bytes));
    const DeviceVector<char> scratch(bytes);
    SPARSE(csr2csc, a.rows, a.columns, a.count(), device.values.data(), device.offsets.data(),
           device.indices.data(), result.values.data(), result.indices.data(), result.offsets.data(),
           rocsparse_action_numeric, kFromZero, scratch.data());
    expectMatrix(result, a.transposed());
  }
}

TYPED_TEST(Conversions, CsrToDense) {
  const auto a = this->randomMatrix(333, 170, 11);
  const DeviceCsr device(a);
  const DeviceVector<TypeParam> dense(a.rows * a.columns);
  SPARSE(csr2dense, a.rows, a.columns, this->description, device.values.data(), device.offsets.data(),
         device.indices.data(), dense.data(), a.rows);
  EXPECT_TRUE(sameValues(dense.read(), toDense(a)));
}

TYPED_TEST(Conversions, DenseToCsr) {
  const auto a = this->randomMatrix(333, 170, 11);
  const DeviceVector dense(toDense(a));
  const DeviceVector<int> perRow(a.rows);
  int count = 0;
  SPARSE(nnz, rocsparse_direction_row, a.rows, a.columns, this->description, dense.data(), a.rows,
         perRow.data(), &count);
  ASSERT_EQ(count, a.count());
  const DeviceCsr<TypeParam> result(a.rows, count);
  SPARSE(dense2csr, a.rows, a.columns, this->description, dense.data(), a.rows, perRow.data(),
         result.values.data(), result.offsets.data(), result.indices.data());
  expectMatrix(result, a);
}

TYPED_TEST(Conversions, CsrToEll) {
  const auto a = this->randomMatrix(600, 90, 7);
  const DeviceCsr device(a);
  int width = 0;
  CHECK(rocsparse_csr2ell_width(this->handle, a.rows, this->description, device.offsets.data(),
                                this->description, &width));
  std::vector<int> lengths(a.offsets.size());
  std::adjacent_difference(a.offsets.begin(), a.offsets.end(), lengths.begin());
  ASSERT_EQ(width, std::ranges::max(lengths));

  std::vector<int> indices(a.rows * width, -1);
  std::vector<TypeParam> values(a.rows * width);
  std::vector<int> filled(a.rows);
  a.forEach([&](int row, int column, TypeParam value) {
    const int slot = filled[row]++ * a.rows + row;
    indices[slot] = column;
    values[slot] = value;
  });
  const DeviceVector<int> ellIndices(indices.size());
  const DeviceVector<TypeParam> ellValues(values.size());
  SPARSE(csr2ell, a.rows, this->description, device.values.data(), device.offsets.data(),
         device.indices.data(), this->description, width, ellValues.data(), ellIndices.data());
  EXPECT_TRUE(sameValues(ellIndices.read(), indices));
  EXPECT_TRUE(sameValues(ellValues.read(), values));
}

using IndexConversions = SparseTest<float>;

TEST_F(IndexConversions, CsrToCooAndBack) {
  for (const int perRow : {1, 10, 100}) {
    const auto a = randomMatrix(1000, 700, perRow);
    const DeviceCsr device(a);
    const DeviceVector<int> rows(a.count());
    const DeviceVector<int> offsets(a.rows + 1);
    CHECK(rocsparse_csr2coo(handle, device.offsets.data(), a.count(), a.rows, rows.data(), kFromZero));
    ASSERT_TRUE(sameValues(rows.read(), a.rowIndices()));
    CHECK(rocsparse_coo2csr(handle, rows.data(), a.count(), a.rows, offsets.data(), kFromZero));
    EXPECT_TRUE(sameValues(offsets.read(), a.offsets));
  }
}

TEST_F(IndexConversions, SortCooByRow) {
  const auto a = randomMatrix(800, 600, 10);
  const auto byColumn = a.transposed();
  const DeviceVector rows(byColumn.indices);
  const DeviceVector columns(byColumn.rowIndices());
  const DeviceVector unsorted(byColumn.values);
  const DeviceVector<float> sorted(a.count());
  const DeviceVector<int> order(a.count());
  size_t bytes = 0;
  CHECK(rocsparse_coosort_buffer_size(handle, a.rows, a.columns, a.count(), rows.data(), columns.data(),
                                      &bytes));
  const DeviceVector<char> scratch(bytes);
  CHECK(rocsparse_create_identity_permutation(handle, a.count(), order.data()));
  CHECK(rocsparse_coosort_by_row(handle, a.rows, a.columns, a.count(), rows.data(), columns.data(),
                                 order.data(), scratch.data()));
  CHECK(rocsparse_sgthr(handle, a.count(), unsorted.data(), sorted.data(), order.data(), kFromZero));
  EXPECT_TRUE(sameValues(rows.read(), a.rowIndices()));
  EXPECT_TRUE(sameValues(columns.read(), a.indices));
  EXPECT_TRUE(sameValues(sorted.read(), a.values));
}

}  // namespace
