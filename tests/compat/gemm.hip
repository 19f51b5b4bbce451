// rocBLAS's matrix products against the host's. The factors are small whole numbers, so every sum is exact.
#include <hip/hip_runtime_api.h>
#include <rocblas/rocblas.h>

#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

namespace {

struct Problem {
  int m, n, k;
  bool transposeA, transposeB;
};

void expectSuccess(int status, const char* what) {
  if (status == 0) return;
  std::printf("FAIL: %s gave %d\n", what, status);
  std::exit(1);
}

template <class T>
class Matrix {
 public:
  Matrix(int rows, int columns, bool isTransposed, std::mt19937& random)
      : leading(isTransposed ? columns : rows), isTransposed_(isTransposed), host_(size_t(rows) * columns) {
    for (T& element : host_) element = T(static_cast<int>(random() % 5) - 2);
    expectSuccess(hipMalloc(&device, bytes()), "hipMalloc");
    expectSuccess(hipMemcpy(device, host_.data(), bytes(), hipMemcpyHostToDevice), "hipMemcpy");
  }
  Matrix(const Matrix&) = delete;
  Matrix& operator=(const Matrix&) = delete;
  ~Matrix() { expectSuccess(hipFree(device), "hipFree"); }

  void fetch() {
    expectSuccess(hipMemcpy(host_.data(), device, bytes(), hipMemcpyDeviceToHost), "hipMemcpy");
  }
  rocblas_operation operation() const {
    return isTransposed_ ? rocblas_operation_transpose : rocblas_operation_none;
  }

  // Row by row, as doubles.
  std::vector<double> values(int rows, int columns) const {
    std::vector<double> all(host_.size());
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < columns; ++j)
        all[i * columns + j] = host_[isTransposed_ ? i * leading + j : j * leading + i];
    }
    return all;
  }

  void* device = nullptr;
  const int leading;

 private:
  size_t bytes() const { return host_.size() * sizeof(T); }

  bool isTransposed_;
  std::vector<T> host_;
};

// C = 2 A B - C, in elements of type T and sums of type Sum.
template <class T, class Sum>
bool isRight(rocblas_handle handle, const char* name, rocblas_datatype type, rocblas_datatype sumType,
             Problem problem) {
  const auto [m, n, k, transposeA, transposeB] = problem;
  std::mt19937 random(m + n + k);
  const Matrix<T> a(m, k, transposeA, random);
  const Matrix<T> b(k, n, transposeB, random);
  Matrix<T> c(m, n, false, random);
  const std::vector<double> left = a.values(m, k);
  const std::vector<double> right = b.values(k, n);
  std::vector<double> expected = c.values(m, n);
  for (double& element : expected) element = -element;
  for (int i = 0; i < m; ++i) {
    for (int step = 0; step < k; ++step) {
      for (int j = 0; j < n; ++j) expected[i * n + j] += 2 * left[i * k + step] * right[step * n + j];
    }
  }
  const Sum alpha = 2;
  const Sum beta = -1;
  expectSuccess(rocblas_gemm_ex(handle, a.operation(), b.operation(), m, n, k, &alpha, a.device, type,
                                a.leading, b.device, type, b.leading, &beta, c.device, type, m, c.device,
                                type, m, sumType, rocblas_gemm_algo_standard, 0, 0),
                "rocblas_gemm_ex");
  c.fetch();
  const bool same = c.values(m, n) == expected;
  std::printf("%s: %s %d x %d x %d %c%c\n", same ? "ok" : "FAIL", name, m, n, k, "NT"[transposeA],
              "NT"[transposeB]);
  return same;
}

}  // namespace

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  rocblas_handle handle = nullptr;
  expectSuccess(rocblas_create_handle(&handle), "rocblas_create_handle");
  constexpr rocblas_datatype kHalf = rocblas_datatype_f16_r;
  constexpr rocblas_datatype kSingle = rocblas_datatype_f32_r;
  constexpr rocblas_datatype kDouble = rocblas_datatype_f64_r;
  int failures = 0;
  for (const Problem problem : {Problem{256, 256, 256, false, false}, Problem{512, 384, 128, false, true},
                                Problem{131, 67, 93, true, false}, Problem{33, 250, 200, true, true}}) {
    failures += !isRight<_Float16, float>(handle, "half", kHalf, kSingle, problem);
    failures += !isRight<float, float>(handle, "single", kSingle, kSingle, problem);
    failures += !isRight<double, double>(handle, "double", kDouble, kDouble, problem);
  }
  expectSuccess(rocblas_destroy_handle(handle), "rocblas_destroy_handle");
  return failures == 0 ? 0 : 1;
}
