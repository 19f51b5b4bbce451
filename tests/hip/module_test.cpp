#include <gmock/gmock.h>

#include <array>
#include <fstream>
#include <string>

#include "common/surroundings.h"
#include "hip/fixture.h"

// From hip_ext.h, which needs a GPU compiler.
hipError_t hipExtModuleLaunchKernel(hipFunction_t function, uint32_t itemsX, uint32_t itemsY, uint32_t itemsZ,
                                    uint32_t blockX, uint32_t blockY, uint32_t blockZ, size_t sharedBytes,
                                    hipStream_t stream, void** arguments, void** extra, hipEvent_t start,
                                    hipEvent_t stop, uint32_t flags);

namespace {

using testing::AllOf;
using testing::HasSubstr;
using Values = std::vector<int>;

std::string pathOf(const std::string& name) { return wavetank::test::programsFolder() / name; }

std::string contentsOf(const std::string& name) {
  std::ifstream file(pathOf(name), std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

// The arguments of `combine` in module.hip.
struct CombineArguments {
  char small = 1;
  double* out = nullptr;
  struct {
    short first = 20;
    double second = 0.5;
  } pair;
  int last = 300;
};

class Module : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    ASSERT_OK(hipModuleLoad(&module_, pathOf(GetParam()).c_str()));
    ASSERT_OK(hipHostMalloc(&arguments_.out, sizeof(double)));
  }

  void TearDown() override {
    EXPECT_OK(hipModuleUnload(module_));
    EXPECT_OK(hipHostFree(arguments_.out));
  }

  static hipFunction_t function(hipModule_t module, const char* name) {
    hipFunction_t found = nullptr;
    EXPECT_OK(hipModuleGetFunction(&found, module, name));
    return found;
  }

  hipError_t launchCombine(hipFunction_t combine) {
    std::array<void*, 4> pointers{&arguments_.small, &arguments_.out, &arguments_.pair, &arguments_.last};
    return hipModuleLaunchKernel(combine, 1, 1, 1, 1, 1, 1, 0, nullptr, pointers.data(), nullptr);
  }

  double result() const {
    EXPECT_OK(hipDeviceSynchronize());
    return *arguments_.out;
  }

  hipModule_t module_ = nullptr;
  CombineArguments arguments_;
};

TEST_P(Module, TakesArgumentsInBothStyles) {
  hipFunction_t combine = function(module_, "combine");
  EXPECT_OK(launchCombine(combine));
  EXPECT_EQ(result(), 326.5);

  arguments_.last = 400;
  size_t size = sizeof arguments_;
  std::array<void*, 5> extra{HIP_LAUNCH_PARAM_BUFFER_POINTER, &arguments_, HIP_LAUNCH_PARAM_BUFFER_SIZE,
                             &size, HIP_LAUNCH_PARAM_END};
  EXPECT_OK(hipModuleLaunchKernel(combine, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra.data()));
  EXPECT_EQ(result(), 426.5);
  EXPECT_EQ(hipModuleLaunchKernel(combine, 1, 1, 1, 1, 1, 1, 0, nullptr, extra.data(), extra.data()),
            hipErrorInvalidValue);
}

TEST_P(Module, HasVariables) {
  void* bias = nullptr;
  void* launches = nullptr;
  size_t size = 0;
  ASSERT_OK(hipModuleGetGlobal(&launches, &size, module_, "launches"));
  ASSERT_OK(hipModuleGetGlobal(&bias, &size, module_, "bias"));
  EXPECT_EQ(size, sizeof(int));
  EXPECT_OK(hipMemsetD32(bias, 1000, 1));
  EXPECT_OK(launchCombine(function(module_, "combine")));
  EXPECT_EQ(result(), 1321.5);
  EXPECT_EQ(*static_cast<int*>(launches), 11);
  EXPECT_EQ(hipModuleGetGlobal(&bias, &size, module_, "absent"), hipErrorNotFound);
}

TEST_P(Module, KernelsSeeTheirGrid) {
  const Ints out(Values(6, 0));
  int* data = out.data();
  void* argument = &data;
  EXPECT_OK(hipModuleLaunchKernel(function(module_, "gridShape"), 2, 3, 4, 5, 6, 7, 0, nullptr, &argument,
                                  nullptr));
  EXPECT_EQ(out.read(), (Values{2, 3, 4, 5, 6, 7}));
}

TEST_P(Module, TheLastBlockMayBePartial) {
  const Ints out(Values(8, 0));
  int* data = out.data();
  int fullSize = 4;
  std::array<void*, 2> pointers{&data, &fullSize};
  EXPECT_OK(hipExtModuleLaunchKernel(function(module_, "blockSizes"), 7, 1, 1, 4, 1, 1, 0, nullptr,
                                     pointers.data(), nullptr, nullptr, nullptr, 0));
  EXPECT_EQ(out.read(), (Values{4, 4, 4, 4, 3, 3, 3, 0}));
}

TEST_P(Module, AQueuedLaunchOutlivesItsImageAndItsModule) {
  std::string image = contentsOf(GetParam());
  hipModule_t second = nullptr;
  ASSERT_OK(hipModuleLoadData(&second, image.data()));
  image.assign(image.size(), '?');
  hipFunction_t combine = function(second, "combine");
  Gate gate(nullptr);
  EXPECT_OK(launchCombine(combine));
  EXPECT_OK(hipModuleUnload(second));
  gate.open();
  EXPECT_EQ(result(), 326.5);
  EXPECT_EQ(launchCombine(combine), hipErrorInvalidHandle);
  EXPECT_EQ(hipModuleUnload(second), hipErrorNotFound);
}

TEST_P(Module, AnswersQuestionsAboutFunctions) {
  hipFunction_t combine = nullptr;
  EXPECT_EQ(hipModuleGetFunction(&combine, module_, "absent"), hipErrorNotFound);
  combine = function(module_, "combine");
  EXPECT_EQ(function(module_, "combine"), combine);
  EXPECT_STREQ(hipKernelNameRef(combine), "combine");
  int value = 0;
  EXPECT_OK(hipFuncGetAttribute(&value, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, combine));
  EXPECT_EQ(value, 1024);
}

TEST_P(Module, ATruncatedFileIsRefusedWithItsName) {
  const std::string whole = contentsOf(GetParam());
  const std::string path = testing::TempDir() + "truncated-" + std::to_string(getpid());
  for (const size_t size :
       {size_t{0}, size_t{3}, size_t{40}, size_t{100}, whole.size() / 2, whole.size() - 100}) {
    std::ofstream(path, std::ios::binary) << whole.substr(0, size);
    hipModule_t module = nullptr;
    testing::internal::CaptureStderr();
    EXPECT_EQ(hipModuleLoad(&module, path.c_str()), hipErrorInvalidImage) << size;
    EXPECT_THAT(testing::internal::GetCapturedStderr(), AllOf(HasSubstr("hipModuleLoad"), HasSubstr(path)));
  }
  std::remove(path.c_str());
}

INSTANTIATE_TEST_SUITE_P(CodeObjects, Module, testing::Values("module_v4_bundle", "module_v5_bare"),
                         [](const auto& test) { return test.param; });

TEST(ModuleLoad, RefusesWhatIsNoCode) {
  hipModule_t module = nullptr;
  EXPECT_EQ(hipModuleLoad(&module, pathOf("absent").c_str()), hipErrorFileNotFound);
  EXPECT_EQ(hipModuleLoadData(&module, nullptr), hipErrorInvalidValue);
  EXPECT_EQ(hipModuleLoadData(&module, ".version 7.0\n.target sm_80\n"), hipErrorInvalidImage);
}

TEST(ModuleLoad, NamesTheTargetsOfOtherGpus) {
  hipModule_t module = nullptr;
  testing::internal::CaptureStderr();
  EXPECT_EQ(hipModuleLoad(&module, pathOf("module_other_gpus").c_str()), hipErrorNoBinaryForGpu);
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              AllOf(HasSubstr("gfx1030"), HasSubstr("gfx90a:xnack+"), HasSubstr("HSA_XNACK=1")));
}

}  // namespace
