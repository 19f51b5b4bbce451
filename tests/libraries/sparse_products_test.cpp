// Debian's prebuilt rocSPARSE against loops on the host: products and triangular solves.
#include <map>

#include "libraries/same_values.h"
#include "libraries/sparse_fixture.h"

namespace {

template <typename T>
class Products : public SparseTest<T> {
 public:
  // `call(alpha, x, beta, y)` must compute y = alpha * matrix * x + beta * y, for x and y `width` wide.
  template <typename Call>
  void expectProduct(const Csr<T>& matrix, int width, Call call) {
    const T alpha = this->randomValue();
    const T beta = this->randomValue();
    const std::vector<T> x = this->randomVector(matrix.columns * width);
    const std::vector<T> y = this->randomVector(matrix.rows * width);
    const DeviceVector<T> deviceX(x);
    const DeviceVector<T> deviceY(y);
    call(&alpha, deviceX.data(), &beta, deviceY.data());
    EXPECT_TRUE(sameValues(deviceY.read(), matrix.multiply(alpha, x, beta, y)))
        << matrix.count() << " entries, width " << width;
  }
};
TYPED_TEST_SUITE(Products, ValueTypes);

TYPED_TEST(Products, CsrTimesVector) {
  for (const int perRow : {1, 6, 24, 150}) {
    const auto a = this->randomMatrix(700, 500, perRow);
    const DeviceCsr device(a);
    this->expectProduct(a, 1, [&](auto alpha, auto x, auto beta, auto y) {
      SPARSE(csrmv, kPlain, a.rows, a.columns, a.count(), alpha, this->description, device.values.data(),
             device.offsets.data(), device.indices.data(), nullptr, x, beta, y);
    });
  }
}

TYPED_TEST(Products, TransposedCsrTimesVector) {
  const auto a = this->randomMatrix(700, 500, 10);
  const DeviceCsr device(a);
  this->expectProduct(a.transposed(), 1, [&](auto alpha, auto x, auto beta, auto y) {
    SPARSE(csrmv, rocsparse_operation_transpose, a.rows, a.columns, a.count(), alpha, this->description,
           device.values.data(), device.offsets.data(), device.indices.data(), nullptr, x, beta, y);
  });
}

// Its longest rows are shared among workgroups that wait for each other.
TYPED_TEST(Products, AdaptiveCsrTimesVector) {
  const auto a = this->randomMatrix(1500, 9000, 8);
  const DeviceCsr device(a);
  SPARSE(csrmv_analysis, kPlain, a.rows, a.columns, a.count(), this->description, device.values.data(),
         device.offsets.data(), device.indices.data(), this->info);
  this->expectProduct(a, 1, [&](auto alpha, auto x, auto beta, auto y) {
    SPARSE(csrmv, kPlain, a.rows, a.columns, a.count(), alpha, this->description, device.values.data(),
           device.offsets.data(), device.indices.data(), this->info, x, beta, y);
  });
}

TYPED_TEST(Products, CooTimesVector) {
  const auto a = this->randomMatrix(900, 800, 12);
  const DeviceCsr device(a);
  const DeviceVector rows(a.rowIndices());
  this->expectProduct(a, 1, [&](auto alpha, auto x, auto beta, auto y) {
    SPARSE(coomv, kPlain, a.rows, a.columns, a.count(), alpha, this->description, device.values.data(),
           rows.data(), device.indices.data(), x, beta, y);
  });
}

TYPED_TEST(Products, HybridTimesVector) {
  const auto a = this->randomMatrix(900, 800, 12);
  const DeviceCsr device(a);
  rocsparse_hyb_mat hybrid = nullptr;
  CHECK(rocsparse_create_hyb_mat(&hybrid));
  SPARSE(csr2hyb, a.rows, a.columns, this->description, device.values.data(), device.offsets.data(),
         device.indices.data(), hybrid, 0, rocsparse_hyb_partition_auto);
  this->expectProduct(a, 1, [&](auto alpha, auto x, auto beta, auto y) {
    SPARSE(hybmv, kPlain, alpha, this->description, hybrid, x, beta, y);
  });
  CHECK(rocsparse_destroy_hyb_mat(hybrid));
}

TYPED_TEST(Products, BlocksTimesVector) {
  const auto a = this->randomMatrix(360, 240, 5);
  const DeviceCsr device(a);
  for (const int side : {2, 3, 8}) {
    const DeviceVector<int> offsets(a.rows / side + 1);
    int blocks = 0;
    CHECK(rocsparse_csr2bsr_nnz(this->handle, rocsparse_direction_row, a.rows, a.columns, this->description,
                                device.offsets.data(), device.indices.data(), side, this->description,
                                offsets.data(), &blocks));
    const DeviceVector<int> indices(blocks);
    const DeviceVector<TypeParam> values(blocks * side * side);
    SPARSE(csr2bsr, rocsparse_direction_row, a.rows, a.columns, this->description, device.values.data(),
           device.offsets.data(), device.indices.data(), side, this->description, values.data(),
           offsets.data(), indices.data());
    this->expectProduct(a, 1, [&](auto alpha, auto x, auto beta, auto y) {
      SPARSE(bsrmv, rocsparse_direction_row, kPlain, a.rows / side, a.columns / side, blocks, alpha,
             this->description, values.data(), offsets.data(), indices.data(), side, x, beta, y);
    });
  }
}

TYPED_TEST(Products, CsrTimesDenseMatrix) {
  const auto a = this->randomMatrix(300, 200, 9);
  const DeviceCsr device(a);
  for (const int width : {3, 70}) {
    this->expectProduct(a, width, [&](auto alpha, auto x, auto beta, auto y) {
      SPARSE(csrmm, kPlain, kPlain, a.rows, width, a.columns, a.count(), alpha, this->description,
             device.values.data(), device.offsets.data(), device.indices.data(), x, a.columns, beta, y,
             a.rows);
    });
  }
}

template <typename T>
Csr<T> sparseProduct(T alpha, const Csr<T>& a, const Csr<T>& b) {
  std::vector<std::map<int, T>> rows(a.rows);
  a.forEach([&](int row, int middle, T value) {
    for (int i = b.offsets[middle]; i < b.offsets[middle + 1]; ++i)
      rows[row][b.indices[i]] += alpha * value * b.values[i];
  });
  Csr<T> product{a.rows, b.columns, {0}, {}, {}};
  for (const auto& row : rows) {
    for (const auto& [column, value] : row) product.add(column, value);
    product.endRow();
  }
  return product;
}

TYPED_TEST(Products, CsrTimesCsr) {
  const auto a = this->randomMatrix(400, 300, 5);
  const auto b = this->randomMatrix(300, 900, 7);
  const TypeParam alpha = this->randomValue();
  const auto expected = sparseProduct(alpha, a, b);
  const DeviceCsr left(a);
  const DeviceCsr right(b);
  const DeviceCsr<TypeParam> result(a.rows, expected.count());
  auto* description = this->description;

  size_t bytes = 0;
  SPARSE(csrgemm_buffer_size, kPlain, kPlain, a.rows, b.columns, a.columns, &alpha, description, a.count(),
         left.offsets.data(), left.indices.data(), description, b.count(), right.offsets.data(),
         right.indices.data(), nullptr, nullptr, 0, nullptr, nullptr, this->info, &bytes);
  const DeviceVector<char> scratch(bytes);
  int count = 0;
  CHECK(rocsparse_csrgemm_nnz(this->handle, kPlain, kPlain, a.rows, b.columns, a.columns, description,
                              a.count(), left.offsets.data(), left.indices.data(), description, b.count(),
                              right.offsets.data(), right.indices.data(), nullptr, 0, nullptr, nullptr,
                              description, result.offsets.data(), &count, this->info, scratch.data()));
  ASSERT_EQ(count, expected.count());
  ASSERT_TRUE(sameValues(result.offsets.read(), expected.offsets));
  SPARSE(csrgemm, kPlain, kPlain, a.rows, b.columns, a.columns, &alpha, description, a.count(),
         left.values.data(), left.offsets.data(), left.indices.data(), description, b.count(),
         right.values.data(), right.offsets.data(), right.indices.data(), nullptr, nullptr, 0, nullptr,
         nullptr, nullptr, description, result.values.data(), result.offsets.data(), result.indices.data(),
         this->info, scratch.data());
  EXPECT_TRUE(sameValues(result.indices.read(), expected.indices));
  EXPECT_TRUE(sameValues(result.values.read(), expected.values));
}

TYPED_TEST(Products, SparseDot) {
  const auto row = this->randomMatrix(1, 20000, 3000);
  const auto y = this->randomVector(row.columns);
  const DeviceCsr device(row);
  const DeviceVector deviceY(y);
  TypeParam dot{};
  SPARSE(doti, row.count(), device.values.data(), device.indices.data(), deviceY.data(), &dot, kFromZero);
  EXPECT_EQ(dot, row.multiply(1, y, 0, {0}).front());
}

// A wave solves a row, and spins until the waves of the rows that it needs are done.
template <typename TypeParam>
class TriangularSolve : public SparseTest<TypeParam> {
 public:
  using T = TypeParam;

  // Powers of two on the diagonal keep the divisions exact.
  Csr<T> randomLower(int size) {
    Csr<T> matrix{size, size, {0}, {}, {}};
    for (int row = 0; row < size; ++row) {
      const int draws = row % 97 == 96 ? 200 : std::min(row, 4);
      for (const int column : this->randomColumns(draws, row)) matrix.add(column, this->randomValue());
      matrix.add(row, T(static_cast<float>(1 << this->below(3))));
      matrix.endRow();
    }
    return matrix;
  }

  void expectSolution(const Csr<T>& a, rocsparse_fill_mode fill, rocsparse_operation operation) {
    const std::vector<T> solution = this->randomVector(a.rows);
    const Csr<T> applied = operation == kPlain ? a : a.transposed();
    const DeviceVector<T> rightSide(applied.multiply(1, solution, 0, solution));
    const DeviceVector<T> result(a.rows);
    const DeviceCsr device(a);
    const T one = 1;
    CHECK(rocsparse_set_mat_fill_mode(this->description, fill));
    size_t bytes = 0;
    SPARSE(csrsv_buffer_size, operation, a.rows, a.count(), this->description, device.values.data(),
           device.offsets.data(), device.indices.data(), this->info, &bytes);
    const DeviceVector<char> scratch(bytes);
    SPARSE(csrsv_analysis, operation, a.rows, a.count(), this->description, device.values.data(),
           device.offsets.data(), device.indices.data(), this->info, rocsparse_analysis_policy_force,
           rocsparse_solve_policy_auto, scratch.data());
    SPARSE(csrsv_solve, operation, a.rows, a.count(), &one, this->description, device.values.data(),
           device.offsets.data(), device.indices.data(), this->info, rightSide.data(), result.data(),
           rocsparse_solve_policy_auto, scratch.data());
    EXPECT_TRUE(sameValues(result.read(), solution));
  }
};
TYPED_TEST_SUITE(TriangularSolve, ValueTypes);

TYPED_TEST(TriangularSolve, Lower) {
  this->expectSolution(this->randomLower(2000), rocsparse_fill_mode_lower, kPlain);
}

TYPED_TEST(TriangularSolve, Upper) {
  this->expectSolution(this->randomLower(900).transposed(), rocsparse_fill_mode_upper, kPlain);
}

TYPED_TEST(TriangularSolve, TransposedLower) {
  this->expectSolution(this->randomLower(900), rocsparse_fill_mode_lower, rocsparse_operation_transpose);
}

}  // namespace
