// hiprtc as a program sees it.
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#include "cli/shell.h"
#include "support/files.h"

extern "C" {
hiprtcResult hiprtcGetBitcodeSize(hiprtcProgram, size_t*);
hiprtcResult hiprtcGetBitcode(hiprtcProgram, char*);
hiprtcResult hiprtcLinkCreate(unsigned, int*, void**, void**);
hiprtcResult hiprtcLinkAddData(void*, int, void*, size_t, const char*, unsigned, int*, void**);
hiprtcResult hiprtcLinkAddFile(void*, int, const char*, unsigned, int*, void**);
hiprtcResult hiprtcLinkComplete(void*, void**, size_t*);
hiprtcResult hiprtcLinkDestroy(void*);
}

namespace wavetank::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<const char*>;

class Program {
 public:
  explicit Program(const char* source, Words headers = {}, Words names = {}) {
    EXPECT_EQ(hiprtcCreateProgram(&handle, source, "dir/My kernel.cu", static_cast<int>(headers.size()),
                                  headers.data(), names.data()),
              HIPRTC_SUCCESS);
  }
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() { hiprtcDestroyProgram(&handle); }

  hiprtcResult compile(Words options = {}) const {
    return hiprtcCompileProgram(handle, static_cast<int>(options.size()), options.data());
  }

  std::string log() const { return fetch(hiprtcGetProgramLogSize, hiprtcGetProgramLog); }
  std::string code() const { return fetch(hiprtcGetCodeSize, hiprtcGetCode); }
  std::string bitcode() const { return fetch(hiprtcGetBitcodeSize, hiprtcGetBitcode); }

  std::string lowered(const char* expression) const {
    const char* name = "none";
    hiprtcGetLoweredName(handle, expression, &name);
    return name;
  }

  hiprtcProgram handle = nullptr;

 private:
  std::string fetch(hiprtcResult (*getSize)(hiprtcProgram, size_t*),
                    hiprtcResult (*get)(hiprtcProgram, char*)) const {
    size_t size = 0;
    EXPECT_EQ(getSize(handle, &size), HIPRTC_SUCCESS);
    std::string bytes(size, '?');
    EXPECT_EQ(get(handle, bytes.data()), HIPRTC_SUCCESS);
    return bytes;
  }
};

// What three threads of the kernel make of 1, 2 and 3.
std::vector<int> launch(const void* code, const std::string& kernel) {
  std::vector<int> values = {1, 2, 3};
  const size_t bytes = values.size() * sizeof(int);
  hipModule_t module = nullptr;
  hipFunction_t function = nullptr;
  void* data = nullptr;
  void* arguments[] = {static_cast<void*>(&data)};
  const std::vector<hipError_t> results = {
      hipModuleLoadData(&module, code),
      hipModuleGetFunction(&function, module, kernel.c_str()),
      hipMalloc(&data, bytes),
      hipMemcpy(data, values.data(), bytes, hipMemcpyHostToDevice),
      hipModuleLaunchKernel(function, 1, 1, 1, 3, 1, 1, 0, nullptr, arguments, nullptr),
      hipMemcpy(values.data(), data, bytes, hipMemcpyDeviceToHost),
      hipFree(data),
      hipModuleUnload(module)};
  EXPECT_THAT(results, testing::Each(hipSuccess));
  return values;
}

TEST(Hiprtc, RunsATemplateFromHeadersUnderItsLoweredName) {
  const TemporaryFolder folder;
  const std::string include = folder.write("on disk/bias.h", "#define BIAS 100").parent_path();
  const Program program(R"(#include "math/scale.h"
#include <bias.h>
namespace app {
__device__ float table[4];
template <class T, int N> __global__ void apply(T* p) {
  p[threadIdx.x] = scale(p[threadIdx.x], N) + BIAS + sqrtf(SQUARE + table[1]);
}
})",
                        {"__device__ int scale(int x, int n) { return x * n; }"}, {"math/scale.h"});
  for (const char* expression : {"app::apply<int, 1 + 2>", "&app::table"})
    ASSERT_EQ(hiprtcAddNameExpression(program.handle, expression), HIPRTC_SUCCESS);
  EXPECT_EQ(program.lowered("&app::table"), "none");
  ASSERT_EQ(program.compile({"-DSQUARE=(40 + 9)", "-I", include.c_str()}), HIPRTC_SUCCESS) << program.log();
  EXPECT_EQ(program.log(), "");
  // By the Itanium C++ ABI.
  EXPECT_EQ(program.lowered("app::apply<int, 1 + 2>"), "_ZN3app5applyIiLi3EEEvPT_");
  EXPECT_EQ(program.lowered("&app::table"), "_ZN3app5tableE");
  EXPECT_EQ(program.lowered("app::other"), "none");
  EXPECT_THAT(launch(program.code().data(), program.lowered("app::apply<int, 1 + 2>")),
              ElementsAre(110, 113, 116));
}

TEST(Hiprtc, LogsErrorsUnderTheProgramsName) {
  const Program program("\n__global__ void broken() { missing(); }");
  EXPECT_EQ(program.compile(), HIPRTC_ERROR_COMPILATION);
  EXPECT_THAT(program.log(), AllOf(HasSubstr("My_kernel.cu:2:"), HasSubstr("'missing'")));
  EXPECT_EQ(program.code(), "");
  EXPECT_EQ(program.compile({"--offload-arch=gfx9999"}), HIPRTC_ERROR_COMPILATION);
  EXPECT_THAT(program.log(), HasSubstr("do not know gfx9999"));
}

TEST(Hiprtc, RefusesBadArguments) {
  hiprtcProgram program = nullptr;
  size_t size = 0;
  EXPECT_EQ(hiprtcCreateProgram(nullptr, "int x;", "x", 0, nullptr, nullptr), HIPRTC_ERROR_INVALID_PROGRAM);
  EXPECT_EQ(hiprtcCreateProgram(&program, "int x;", "x", 1, nullptr, nullptr), HIPRTC_ERROR_INVALID_INPUT);
  ASSERT_EQ(hiprtcCreateProgram(&program, "int x;", nullptr, 0, nullptr, nullptr), HIPRTC_SUCCESS);
  EXPECT_EQ(hiprtcGetBitcodeSize(program, &size), HIPRTC_ERROR_INVALID_PROGRAM);
  EXPECT_EQ(hiprtcDestroyProgram(&program), HIPRTC_SUCCESS);
  EXPECT_EQ(hiprtcGetCodeSize(program, &size), HIPRTC_ERROR_INVALID_PROGRAM);
  EXPECT_STREQ(hiprtcGetErrorString(HIPRTC_ERROR_COMPILATION), "HIPRTC_ERROR_COMPILATION");
}

TEST(Hiprtc, LinksBitcodeBundlesAndArchives) {
  const Program program(R"(__device__ int twice(int);
extern "C" __global__ void apply(int* p) { p[threadIdx.x] = twice(p[threadIdx.x]); })");
  ASSERT_EQ(program.compile({"-fgpu-rdc"}), HIPRTC_SUCCESS) << program.log();
  std::string bitcode = program.bitcode();
  const TemporaryFolder folder;
  const std::string archive = folder.path() / "twice.a";
  ASSERT_EQ(shell("ar rc " + archive + " " BUNDLED_BITCODE).status, 0);

  // The numbers are those of hipJitOption and hipJitInputType.
  for (const auto& [type, file] : {std::pair(101, BUNDLED_BITCODE), std::pair(102, archive.c_str())}) {
    std::array<char, 2000> log{};
    int options[] = {5, 6};
    void* values[] = {log.data(), reinterpret_cast<void*>(log.size())};  // NOLINT(performance-no-int-to-ptr)
    void* link = nullptr;
    void* code = nullptr;
    size_t size = 0;
    ASSERT_EQ(hiprtcLinkCreate(2, options, values, &link), HIPRTC_SUCCESS);
    EXPECT_EQ(hiprtcLinkAddData(link, 100, bitcode.data(), bitcode.size(), "a", 0, nullptr, nullptr),
              HIPRTC_SUCCESS);
    EXPECT_EQ(hiprtcLinkComplete(link, &code, &size), 100);
    EXPECT_THAT(log.data(), HasSubstr("twice(int)"));
    EXPECT_EQ(hiprtcLinkAddFile(link, type, __FILE__, 0, nullptr, nullptr),
              HIPRTC_ERROR_PROGRAM_CREATION_FAILURE);
    EXPECT_EQ(hiprtcLinkAddFile(link, type, file, 0, nullptr, nullptr), HIPRTC_SUCCESS) << log.data();
    ASSERT_EQ(hiprtcLinkComplete(link, &code, &size), HIPRTC_SUCCESS) << log.data();
    EXPECT_THAT(launch(code, "apply"), ElementsAre(2, 4, 6));
    EXPECT_EQ(hiprtcLinkDestroy(link), HIPRTC_SUCCESS);
    EXPECT_EQ(hiprtcLinkDestroy(link), HIPRTC_ERROR_INVALID_INPUT);
  }
}

TEST(Hiprtc, IsALibraryOfItsOwnToo) {
  for (const std::string name : {"libhiprtc.so.5", "libhiprtc.so.6", "libhiprtc.so.7"}) {
    void* library = dlopen(("/opt/rocm/lib/" + name).c_str(), RTLD_NOW);
    ASSERT_NE(library, nullptr) << dlerror();
    Dl_info found{};
    dladdr(dlsym(library, "hiprtcLinkComplete"), &found);
    EXPECT_EQ(std::filesystem::canonical(found.dli_fname), std::filesystem::canonical(LIBRARIES "/" + name));
  }
}

// The scenarios are run by the tests that follow them.
Outcome runScenario(const std::string& command, const std::string& name) {
  return shell("wavetank " + command + " -- " + std::filesystem::canonical("/proc/self/exe").string() +
               " --gtest_filter=Scenario." + name);
}

TEST(Scenario, Overrun) {
  const Program program(
      "extern \"C\" __global__ void apply(int* p) {\n  atomicAdd(p + threadIdx.x + 1, 1);\n}");
  ASSERT_EQ(program.compile(), HIPRTC_SUCCESS) << program.log();
  launch(program.code().data(), "apply");
}

TEST(Hiprtc, FindingsNameTheLinesOfTheSource) {
  const Outcome outcome = runScenario("check", "Overrun");
  EXPECT_EQ(outcome.status, 66) << outcome;
  EXPECT_THAT(outcome.errors, AllOf(HasSubstr("out-of-bounds"), HasSubstr("/My_kernel.cu:2 in apply")));
}

TEST(Scenario, Crash) {
  const Program program("__device__ int kept;\n#include \"bad.h\"\n", {"#pragma clang __debug crash\n"},
                        {"bad.h"});
  EXPECT_EQ(program.compile(), HIPRTC_ERROR_COMPILATION);
  EXPECT_THAT(program.log(), HasSubstr("wavetank reduce"));
}

TEST(Hiprtc, ACrashFailsOnlyTheBuildAndCanBeReduced) {
  const TemporaryFolder cache;
  const Outcome outcome = runScenario("run --cache-dir " + cache.path().string(), "Crash");
  EXPECT_EQ(outcome.status, 0) << outcome;
  ASSERT_THAT(outcome.errors, HasSubstr("compiler-crash: the HIP compiler's front end crashed"));
  const std::filesystem::path bundle = std::filesystem::directory_iterator(cache.path() / "crashes")->path();
  // The header only makes each candidate slower.
  replaceFile(bundle / "headers/include/hip/hiprtc_runtime.h", "#define __device__\n");
  const Outcome reduced = shell("wavetank reduce --threads 1 " + bundle.string());
  ASSERT_EQ(reduced.status, 0) << reduced;
  EXPECT_THAT(readFile(bundle / "reduced.hip", 1000),
              AllOf(HasSubstr("__debug crash"), Not(HasSubstr("kept"))));
  EXPECT_THAT(shell(bundle / "repeat-reduced.sh").errors, HasSubstr("Stack dump"));
}

}  // namespace
}  // namespace wavetank::test
