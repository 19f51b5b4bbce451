// What differs between the ABIs. Offsets and numbers are those of AMD's headers for HIP 5.2, 6.4 and 7.2.
#include <array>
#include <cstring>

#include "hip/newer_fixture.h"

namespace {

using testing::ElementsAre;

// A structure as a program's compiler would lay it out, among bytes that must stay as they are.
struct Raw {
  static constexpr char kUntouched = 0x55;
  Raw() { bytes.fill(kUntouched); }

  template <class T>
  T at(size_t offset) const {
    T value{};
    std::memcpy(&value, &bytes.at(offset), sizeof value);
    return value;
  }

  template <class T>
  void put(size_t offset, T value) {
    std::memcpy(&bytes.at(offset), &value, sizeof value);
  }

  bool endsAt(size_t size) const { return bytes.at(size - 1) != kUntouched && bytes.at(size) == kUntouched; }

  alignas(8) std::array<char, 2048> bytes{};
};

class EachAbi : public testing::TestWithParam<int> {
 protected:
  template <class T>
  static T pick(T five, T six, T seven) {
    return std::array{five, six, seven}.at(GetParam() - 5);
  }

  const Hip hip{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Abis, EachAbi, testing::Values(5, 6, 7));

TEST_P(EachAbi, SaysItsVersionAndHasItsSymbols) {
  EXPECT_EQ(hip.get<int>("hipRuntimeGetVersion"), pick(50221153, 60443484, 70253211));
  EXPECT_TRUE(hip.has("hipMalloc", "hip_4.2"));
  EXPECT_EQ(hip.has("hipRegisterApiCallback", "hip_4.2"), GetParam() == 5);
  EXPECT_EQ(hip.has("hipExtModuleLaunchKernel", "hip_4.2"), GetParam() >= 6);
  EXPECT_EQ(hip.has("hipGetDevicePropertiesR0600", "hip_6.0"), GetParam() >= 6);
  EXPECT_EQ(hip.has("hipLaunchKernelExC", "hip_6.5"), GetParam() == 7);
  EXPECT_EQ(hip.has("hiprtcCompileProgram", "hip_4.2"), GetParam() != 7);
}

TEST_P(EachAbi, LaysOutDeviceProperties) {
  Raw old;
  ASSERT_OK(hip("hipGetDeviceProperties", &old, 0));
  EXPECT_TRUE(old.endsAt(792));
  EXPECT_EQ(old.at<int>(276), 64);
  EXPECT_THAT(&old.bytes[396], testing::StartsWith("gfx90a"));
  if (GetParam() == 5) return;
  Raw now;
  ASSERT_OK(hip("hipGetDevicePropertiesR0600", &now, 0));
  EXPECT_TRUE(now.endsAt(1472));
  EXPECT_EQ(now.at<int>(308), 64);
  EXPECT_THAT(&now.bytes[1160], testing::StartsWith("gfx90a"));
}

TEST_P(EachAbi, NumbersTypesOfMemory) {
  const auto typeOf = [&](const void* pointer) {
    return hip.get<Raw>("hipPointerGetAttributes", pointer).at<int>(0);
  };
  EXPECT_EQ(typeOf(hip.ints(1)), pick(0, 1, 1));
  EXPECT_EQ(typeOf(hip.get<void*>("hipMalloc", kOne)), pick(1, 2, 2));
  EXPECT_EQ(typeOf(hip.get<void*>("hipMallocManaged", kOne, 1)), pick(0, 3, 3));
  Raw answer;
  EXPECT_EQ(hip("hipPointerGetAttributes", &answer, &answer),
            pick(hipErrorInvalidValue, hipSuccess, hipSuccess));
  EXPECT_EQ(answer.at<int>(0), 0);
  EXPECT_EQ(hip("hipPointerGetAttributes", &answer, nullptr),
            pick(hipErrorInvalidValue, hipErrorInvalidValue, hipSuccess));
}

TEST_P(EachAbi, NumbersTypesOfNode) {
  auto* const graph = hip.graph();
  int* data = hip.ints(2);
  hip.get<hipGraphNode_t>("hipGraphAddEmptyNode", graph, nullptr, kNone);
  hip.get<hipGraphNode_t>("hipGraphAddMemcpyNode1D", graph, nullptr, kNone, data, data + 1, kOne,
                          hipMemcpyDefault);
  EXPECT_THAT(hip.typesOf(graph), ElementsAre(pick(6, 5, 5), pick(9, 1, 1)));
}

TEST_P(EachAbi, LaysOutDriverCopies) {
  const int from = 7;
  int* to = hip.ints(1);
  Raw copy;
  copy.bytes.fill(0);
  const int host = pick(0, 1, 1);
  copy.put(pick(16, 32, 32), host);
  copy.put(pick(24, 40, 40), &from);
  copy.put(pick(72, 112, 112), host);
  copy.put(pick(80, 120, 120), to);
  for (int axis = 0; axis < 3; ++axis)
    copy.put(pick(112 + 4 * axis, 160 + 8 * axis, 160 + 8 * axis), axis == 0 ? 4 : 1);
  ASSERT_OK(hip("hipDrvMemcpy3D", &copy));
  EXPECT_EQ(*to, 7);
}

TEST_P(EachAbi, LaysOutAllocationProperties) {
  Raw properties;
  properties.bytes.fill(0);
  properties.put(pick(16, 0, 0), hipMemAllocationTypePinned);
  properties.put(pick(4, 8, 8), hipMemLocationTypeDevice);
  void* handle = hip.get<void*>("hipMemCreate", size_t{4096}, &properties, kNone);
  const Raw answer = hip.get<Raw>("hipMemGetAllocationPropertiesFromHandle", handle);
  EXPECT_EQ(answer.at<int>(pick(16, 0, 0)), 1);
  EXPECT_EQ(answer.at<int>(pick(4, 8, 8)), 1);
  EXPECT_OK(hip("hipMemRelease", handle));
}

TEST_P(EachAbi, LaysOutDriverFillNodes) {
  if (GetParam() == 5) GTEST_SKIP() << "HIP 5 has none";
  int* data = hip.ints(3);
  Raw fill;
  fill.bytes.fill(0);
  fill.put(0, data);
  fill.put(pick(0, 16, 32), 9);  // value
  fill.put(pick(0, 20, 8), 4);   // elementSize
  fill.put(pick(0, 24, 40), 2);  // width
  fill.put(pick(0, 32, 16), 1);  // height
  auto* const graph = hip.graph();
  hip.get<hipGraphNode_t>("hipDrvGraphAddMemsetNode", graph, nullptr, kNone, &fill, nullptr);
  hip.run(graph);
  EXPECT_THAT(valuesAt(data, 3), ElementsAre(9, 9, 0));
}

TEST_P(EachAbi, KeepsOrForgetsTheLastError) {
  hip("hipGetLastError");
  ASSERT_EQ(hip("hipSetDevice", 99), hipErrorInvalidDevice);
  ASSERT_OK(hip("hipSetDevice", 0));
  if (GetParam() >= 6) {
    EXPECT_OK(hip("hipExtGetLastError"));
  }
  EXPECT_EQ(hip("hipGetLastError"), pick(hipSuccess, hipSuccess, hipErrorInvalidDevice));
  EXPECT_OK(hip("hipGetLastError"));
  const auto describe = reinterpret_cast<const char* (*)(int)>(hip.find("hipGetErrorString"));
  EXPECT_STREQ(describe(2), pick("hipErrorOutOfMemory", "out of memory", "out of memory"));
}

TEST_P(EachAbi, HasItsCodes) {
  int* out = hip.ints(6);
  void* arguments = static_cast<void*>(&out);
  const auto launch = [&](unsigned blocks, unsigned threads) {
    return hip("hipModuleLaunchKernel", hip.kernel("gridShape"), blocks, 1, 1, threads, 1, 1, 0, nullptr,
               &arguments, nullptr);
  };
  EXPECT_EQ(launch(1, 2048), pick(hipErrorInvalidValue, hipErrorInvalidValue, hipErrorInvalidConfiguration));
  EXPECT_EQ(launch(0, 1), hipErrorInvalidValue);
  EXPECT_EQ(hip("hipMallocAsync", &out, kNone, nullptr), pick(hipErrorInvalidValue, hipSuccess, hipSuccess));
  EXPECT_EQ(hip("hipFreeAsync", nullptr, nullptr),
            pick(hipErrorInvalidValue, hipErrorInvalidValue, hipSuccess));
  EXPECT_EQ(hip("hipStreamSynchronize", kOne), pick(hipErrorContextIsDestroyed, hipSuccess, hipSuccess));
  EXPECT_EQ(hip("hipModuleUnload", nullptr),
            pick(hipErrorNotFound, hipErrorInvalidHandle, hipErrorInvalidHandle));
}

TEST_P(EachAbi, ABlockingFillOfDeviceMemoryIsOnlyQueuedFromHip6On) {
  if (GetParam() == 5) GTEST_SKIP() << "it would wait for ever";
  int* gate = hip.ints(1);
  void* device = hip.get<void*>("hipMalloc", kOne);
  ASSERT_OK(hip("hipStreamWaitValue32", nullptr, gate, 1, hipStreamWaitValueEq, ~0U));
  ASSERT_OK(hip("hipMemset", device, 7, kOne));
  EXPECT_EQ(hip("hipStreamQuery", nullptr), hipErrorNotReady);
  *gate = 1;
  EXPECT_EQ(hip.get<char>("hipMemcpy", device, kOne, hipMemcpyDefault), 7);
}

TEST_P(EachAbi, RefusesWhatEveryReleaseRefuses) {
  int* pinned = hip.ints(2);
  int word = 0;
  EXPECT_EQ(hip("hipMemRangeGetAttribute", &word, sizeof word, hipMemRangeAttributeReadMostly, pinned, kOne),
            hipErrorInvalidValue);
  auto* const graph = hip.graph();
  auto* const node = hip.get<hipGraphNode_t>("hipGraphAddMemcpyNode1D", graph, nullptr, kNone, pinned,
                                             pinned + 1, kOne, hipMemcpyHostToHost);
  auto* const exec = hip.get<hipGraphExec_t>("hipGraphInstantiateWithFlags", graph, kNone);
  EXPECT_EQ(
      hip("hipGraphExecMemcpyNodeSetParams1D", exec, node, pinned, pinned + 1, kOne, hipMemcpyDeviceToHost),
      hipErrorInvalidValue);
  const hipResourceDesc empty{hipResourceTypeLinear,
                              {.linear = {pinned, {8, 0, 0, 0, hipChannelFormatKindSigned}, 0}}};
  const hipTextureDesc sampling{};
  hipTextureObject_t texture = nullptr;
  EXPECT_EQ(hip("hipCreateTextureObject", &texture, &empty, &sampling, nullptr), hipErrorInvalidValue);
}

TEST_P(EachAbi, IsStricterFromHip6On) {
  const auto refusal = [](hipError_t code) { return pick(hipSuccess, code, code); };
  void* device = hip.get<void*>("hipMalloc", kOne);
  int word = 0;
  EXPECT_EQ(hip("hipHostGetFlags", &word, device), refusal(hipErrorInvalidValue));
  EXPECT_EQ(hip("hipMemAdvise", device, kOne, hipMemAdviseSetReadMostly, 0), refusal(hipErrorInvalidValue));
  EXPECT_EQ(hip("hipMemRangeGetAttribute", &word, sizeof word, hipMemRangeAttributeReadMostly, device, kOne),
            refusal(hipErrorInvalidValue));
  EXPECT_EQ(hip("hipHostRegister", &word, kOne, 0xf0), refusal(hipErrorInvalidValue));
  hip("hipHostUnregister", &word);
  EXPECT_EQ(hip("hipFreeAsync", device, &word),
            pick(hipErrorContextIsDestroyed, hipErrorInvalidHandle, hipErrorInvalidHandle));

  EXPECT_EQ(hip("hipEventDestroy", &word),
            pick(hipErrorInvalidHandle, hipErrorContextIsDestroyed, hipErrorContextIsDestroyed));

  auto* const captured = hip.stream();
  ASSERT_OK(hip("hipStreamBeginCapture", captured, hipStreamCaptureModeRelaxed));
  EXPECT_EQ(hip("hipDeviceSynchronize"), refusal(hipErrorStreamCaptureUnsupported));
  EXPECT_EQ(hip("hipMemset", device, 0, kOne), refusal(hipErrorStreamCaptureImplicit));
  hipGraph_t graph = nullptr;
  EXPECT_OK(hip("hipStreamEndCapture", captured, &graph));
  ASSERT_OK(hip("hipStreamBeginCapture", captured, hipStreamCaptureModeGlobal));
  EXPECT_EQ(hip("hipStreamSynchronize", hip.stream()), refusal(hipErrorStreamCaptureUnsupported));
  EXPECT_EQ(hip("hipStreamEndCapture", captured, &graph), refusal(hipErrorStreamCaptureInvalidated));
  EXPECT_EQ(hip("hipMemcpyToSymbol", &word, &word, kOne, kNone, hipMemcpyDeviceToHost),
            pick(hipErrorInvalidSymbol, hipErrorInvalidMemcpyDirection, hipErrorInvalidMemcpyDirection));
}

}  // namespace
