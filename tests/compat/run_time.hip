// hiprtc with the header, compiler and device libraries of the program's own ROCm, which ROCM_PATH names.
#include <hip/hip_runtime.h>
#include <hip/hiprtc.h>

#include <cstdio>
#include <string>

constexpr const char* kSource = R"(#include <hip/hip_runtime.h>
template <class T> __global__ void report(T x) {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  atomicAdd(&count, 1);
  __syncthreads();
  if (threadIdx.x == 0) printf("%d threads, %.3f %.1f\n", count, exp(x), __half2float(__float2half(1.5f)));
})";

#define EXPECT_SUCCESS(call) \
  if ((call) != 0) return std::printf("FAIL: %s\n", #call), 1

int main() {
  hiprtcProgram program = nullptr;
  EXPECT_SUCCESS(hiprtcCreateProgram(&program, kSource, "report.hip", 0, nullptr, nullptr));
  EXPECT_SUCCESS(hiprtcAddNameExpression(program, "report<double>"));
  const char* options[] = {"-fgpu-rdc"};
  const hiprtcResult compiled = hiprtcCompileProgram(program, 1, options);
  size_t size = 0;
  EXPECT_SUCCESS(hiprtcGetProgramLogSize(program, &size));
  std::string text(size, ' ');
  EXPECT_SUCCESS(hiprtcGetProgramLog(program, text.data()));
  std::fputs(text.c_str(), stdout);
  EXPECT_SUCCESS(compiled);
  EXPECT_SUCCESS(hiprtcGetBitcodeSize(program, &size));
  text.resize(size);
  EXPECT_SUCCESS(hiprtcGetBitcode(program, text.data()));

  hiprtcLinkState link = nullptr;
  void* code = nullptr;
  EXPECT_SUCCESS(hiprtcLinkCreate(0, nullptr, nullptr, &link));
  EXPECT_SUCCESS(hiprtcLinkAddData(link, HIPRTC_JIT_INPUT_LLVM_BITCODE, text.data(), size, "report", 0,
                                   nullptr, nullptr));
  EXPECT_SUCCESS(hiprtcLinkComplete(link, &code, &size));

  const char* name = nullptr;
  hipModule_t module = nullptr;
  hipFunction_t kernel = nullptr;
  double x = 1;
  void* arguments[] = {&x};
  EXPECT_SUCCESS(hiprtcGetLoweredName(program, "report<double>", &name));
  EXPECT_SUCCESS(hipModuleLoadData(&module, code));
  EXPECT_SUCCESS(hipModuleGetFunction(&kernel, module, name));
  EXPECT_SUCCESS(hipModuleLaunchKernel(kernel, 1, 1, 1, 200, 1, 1, 0, nullptr, arguments, nullptr));
  EXPECT_SUCCESS(hipDeviceSynchronize());
}
