// Sparse matrices on the host and the device. Their values are small whole numbers, so every sum is exact in
// any order and results can be compared for equality.
#pragma once

#include <gtest/gtest.h>
#include <rocsparse/rocsparse.h>

#include <complex>
#include <random>
#include <set>
#include <tuple>
#include <type_traits>
#include <vector>

#include "libraries/device_vector.h"

using ValueTypes = testing::Types<float, double, std::complex<float>, std::complex<double>>;

template <typename T>
struct Csr {
  int rows = 0;
  int columns = 0;
  std::vector<int> offsets{0};
  std::vector<int> indices;
  std::vector<T> values;

  int count() const { return static_cast<int>(values.size()); }

  void add(int column, T value) {
    indices.push_back(column);
    values.push_back(value);
  }
  void endRow() { offsets.push_back(count()); }

  template <typename Visit>
  void forEach(Visit visit) const {
    for (int row = 0; row < rows; ++row) {
      for (int i = offsets[row]; i < offsets[row + 1]; ++i) visit(row, indices[i], values[i]);
    }
  }

  std::vector<int> rowIndices() const {
    std::vector<int> result;
    forEach([&](int row, int, T) { result.push_back(row); });
    return result;
  }

  Csr transposed() const {
    std::vector<std::vector<std::pair<int, T>>> byColumn(columns);
    forEach([&](int row, int column, T value) { byColumn[column].emplace_back(row, value); });
    Csr result{columns, rows, {0}, {}, {}};
    for (const auto& entries : byColumn) {
      for (const auto& [row, value] : entries) result.add(row, value);
      result.endRow();
    }
    return result;
  }

  // alpha * this * x + beta * y, where x and y may be column-major matrices.
  std::vector<T> multiply(T alpha, const std::vector<T>& x, T beta, std::vector<T> y) const {
    for (T& value : y) value *= beta;
    for (size_t j = 0; j < x.size() / columns; ++j) {
      forEach([&](int row, int column, T value) {
        y[j * rows + row] += alpha * value * x[j * columns + column];
      });
    }
    return y;
  }
};

template <typename T>
struct DeviceCsr {
  DeviceVector<int> offsets;
  DeviceVector<int> indices;
  DeviceVector<T> values;

  explicit DeviceCsr(const Csr<T>& host)
      : offsets(host.offsets), indices(host.indices), values(host.values) {}
  DeviceCsr(int rows, int count) : offsets(rows + 1), indices(count), values(count) {}
};

// rocSPARSE has its own complex types, laid out as the standard ones are.
template <typename T>
auto toLibrary(T argument) {
  using Pointee = std::remove_const_t<std::remove_pointer_t<T>>;
  if constexpr (std::is_same_v<Pointee, std::complex<float>>) {
    return reinterpret_cast<rocsparse_float_complex*>(const_cast<Pointee*>(argument));
  } else if constexpr (std::is_same_v<Pointee, std::complex<double>>) {
    return reinterpret_cast<rocsparse_double_complex*>(const_cast<Pointee*>(argument));
  } else {
    return argument;
  }
}

template <typename T, typename Functions, typename... Arguments>
rocsparse_status callFor(Functions functions, Arguments... arguments) {
  constexpr size_t kIndex =
      (std::is_floating_point_v<T> ? 0 : 2) + (sizeof(decltype(std::abs(T()))) == 8 ? 1 : 0);
  return std::get<kIndex>(functions)(toLibrary(arguments)...);
}

// Calls the s, d, c or z form of a function, to suit the test's type.
#define SPARSE(name, ...)                                                                                 \
  checkStatus(callFor<TypeParam>(std::make_tuple(rocsparse_s##name, rocsparse_d##name, rocsparse_c##name, \
                                                 rocsparse_z##name),                                      \
                                 this->handle, __VA_ARGS__),                                              \
              #name)

constexpr rocsparse_operation kPlain = rocsparse_operation_none;
constexpr rocsparse_index_base kFromZero = rocsparse_index_base_zero;

template <typename T>
class SparseTest : public testing::Test {
 public:
  void SetUp() override {
    CHECK(rocsparse_create_handle(&handle));
    CHECK(rocsparse_create_mat_descr(&description));
    CHECK(rocsparse_create_mat_info(&info));
  }

  void TearDown() override {
    CHECK(rocsparse_destroy_mat_info(info));
    CHECK(rocsparse_destroy_mat_descr(description));
    CHECK(rocsparse_destroy_handle(handle));
  }

  int below(int limit) { return static_cast<int>(random() % limit); }

  // Never zero.
  T randomValue() {
    const auto real = static_cast<float>((1 + below(4)) * (below(2) == 0 ? 1 : -1));
    if constexpr (std::is_floating_point_v<T>) {
      return real;
    } else {
      return T(real, static_cast<float>(below(7) - 3));
    }
  }

  std::vector<T> randomVector(int size) {
    std::vector<T> values(size);
    for (T& value : values) value = randomValue();
    return values;
  }

  std::set<int> randomColumns(int draws, int limit) {
    std::set<int> columns;
    for (int i = 0; i < draws; ++i) columns.insert(below(limit));
    return columns;
  }

  // rocSPARSE picks its kernels by the length of rows, so some are empty and a few are long.
  Csr<T> randomMatrix(int rows, int columns, int perRow) {
    Csr<T> matrix{rows, columns, {0}, {}, {}};
    for (int row = 0; row < rows; ++row) {
      const int draws = row % 211 == 100 ? columns : below(2 * perRow + 1);
      for (const int column : randomColumns(draws, columns)) matrix.add(column, randomValue());
      matrix.endRow();
    }
    return matrix;
  }

  rocsparse_handle handle = nullptr;
  rocsparse_mat_descr description = nullptr;
  rocsparse_mat_info info = nullptr;
  std::mt19937 random{1};
};
