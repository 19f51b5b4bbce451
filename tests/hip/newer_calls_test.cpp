// The calls that HIP 5.2's header lacks, through the newest library.
#include <unistd.h>

#include <array>
#include <fstream>
#include <sstream>
#include <utility>

#include "hip/newer_fixture.h"
#include "support/helpers.h"

namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr hipMemLocation kFirstDevice{hipMemLocationTypeDevice, 0};

class Newer : public testing::Test {
 protected:
  const Hip hip{7};
};

TEST_F(Newer, FindsCallsByName) {
  void* found = nullptr;
  EXPECT_OK(hip("hipGetProcAddress", "hipGetDeviceProperties", &found, 600, kNone, nullptr));
  EXPECT_EQ(found, hip.find("hipGetDevicePropertiesR0600"));
  EXPECT_OK(hip("hipGetProcAddress", "hipGetDeviceProperties", &found, 502, kNone, nullptr));
  EXPECT_EQ(found, hip.find("hipGetDeviceProperties"));
  EXPECT_OK(hip("hipGetDriverEntryPoint_spt", "hipMemcpy", &found, kNone, nullptr));
  EXPECT_EQ(found, hip.find("hipMemcpy_spt"));
  int status = 0;
  EXPECT_EQ(hip("hipGetProcAddress", "malloc", &found, 700, kNone, &status), hipErrorInvalidValue);
  EXPECT_EQ(status, HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
}

TEST_F(Newer, LaunchesAKernelOfALibrary) {
  auto* const library = hip.get<hipLibrary_t>("hipLibraryLoadFromFile", Hip::modulePath().c_str(), nullptr,
                                              nullptr, 0, nullptr, nullptr, 0);
  EXPECT_EQ(hip.get<unsigned>("hipLibraryGetKernelCount", library), 3U);
  auto* const kernel = hip.get<hipKernel_t>("hipLibraryGetKernel", library, "gridShape");
  EXPECT_STREQ(hip.get<const char*>("hipKernelGetName", kernel), "gridShape");
  EXPECT_EQ(hip.get<hipLibrary_t>("hipKernelGetLibrary", kernel), library);
  int* out = hip.ints(6);
  void* arguments = static_cast<void*>(&out);
  hipLaunchAttribute cooperative{hipLaunchAttributeCooperative, {.cooperative = 1}};
  hipLaunchConfig_t config{{2, 3, 1}, {4, 1, 5}, 0, nullptr, &cooperative, 1};
  ASSERT_OK(hip("hipLaunchKernelExC", &config, kernel, &arguments));
  ASSERT_OK(hip("hipDeviceSynchronize"));
  EXPECT_THAT(valuesAt(out, 6), ElementsAre(2, 3, 1, 4, 1, 5));
  config.gridDim.x = 100'000;
  EXPECT_EQ(hip("hipLaunchKernelExC", &config, kernel, &arguments), hipErrorCooperativeLaunchTooLarge);
  config.gridDim = {1 << 22, 1 << 21, 1 << 21};  // 2^64 blocks.
  EXPECT_EQ(hip("hipLaunchKernelExC", &config, kernel, &arguments), hipErrorCooperativeLaunchTooLarge);
  EXPECT_OK(hip("hipLibraryUnload", library));
  EXPECT_EQ(hip("hipLaunchKernelExC", &config, kernel, &arguments), hipErrorInvalidHandle);
}

TEST_F(Newer, FillsRowsAndCopiesBatches) {
  int* data = hip.ints(8);
  ASSERT_OK(hip("hipMemsetD2D32", data, size_t{12}, 5, size_t{2}, size_t{2}));
  EXPECT_THAT(valuesAt(data, 6), ElementsAre(5, 5, 0, 5, 5, 0));
  std::array to{data + 2, data + 5};
  std::array<int*, 2> from{data, nullptr};
  std::array sizes{sizeof(int), 2 * sizeof(int)};
  size_t failed = 0;
  const auto copy = [&] {
    return hip("hipMemcpyBatchAsync", &to, &from, &sizes, to.size(), nullptr, nullptr, kNone, &failed,
               nullptr);
  };
  EXPECT_EQ(copy(), hipErrorInvalidValue);
  EXPECT_EQ(failed, 1U);
  from[1] = data + 3;
  EXPECT_OK(copy());
  ASSERT_OK(hip("hipDeviceSynchronize"));
  EXPECT_THAT(valuesAt(data, 8), ElementsAre(5, 5, 5, 5, 5, 5, 5, 0));
}

TEST_F(Newer, ABatchWaitsAndWritesInOrderAlsoInAGraph) {
  int* words = hip.ints(2);
  std::array<hipStreamBatchMemOpParams, 2> batch{};
  batch[0].waitValue = {hipStreamMemOpWaitValue32, words, {.value = 3}, hipStreamWaitValueEq};
  batch[1].writeValue = {hipStreamMemOpWriteValue32, words + 1, {.value = 8}, 0};
  auto* const stream = hip.stream();
  ASSERT_OK(hip("hipStreamBatchMemOp", stream, 2, &batch, 0));
  EXPECT_EQ(hip("hipStreamQuery", stream), hipErrorNotReady);
  ASSERT_OK(hip("hipStreamWriteValue32", hip.stream(), words, 3, 0));
  ASSERT_OK(hip("hipDeviceSynchronize"));
  EXPECT_EQ(std::exchange(words[1], 0), 8);

  hipGraph_t graph = hip.graph();
  ASSERT_OK(hip("hipStreamBeginCaptureToGraph", stream, graph, nullptr, nullptr, kNone,
                hipStreamCaptureModeGlobal));
  ASSERT_OK(hip("hipStreamBatchMemOp", stream, 2, &batch, 0));
  ASSERT_OK(hip("hipMemcpyAsync", words, words + 1, sizeof(int), hipMemcpyDefault, stream));
  ASSERT_OK(
      hip("hipEventRecordWithFlags", hip.get<hipEvent_t>("hipEventCreate"), stream, hipEventRecordExternal));
  ASSERT_OK(hip("hipStreamEndCapture", stream, &graph));
  EXPECT_THAT(hip.typesOf(graph), ElementsAre(14, 1, 7));
  hip.run(graph);
  EXPECT_THAT(valuesAt(words, 2), ElementsAre(8, 8));
}

TEST_F(Newer, ACapturedAllocationIsANode) {
  auto* const stream = hip.stream();
  int* out = hip.ints(1);
  hipGraph_t graph = nullptr;
  ASSERT_OK(hip("hipStreamBeginCapture", stream, hipStreamCaptureModeGlobal));
  void* block = hip.get<void*>("hipMallocAsync", size_t{4096}, stream);
  ASSERT_OK(hip("hipMemsetD32Async", block, 6, kOne, stream));
  ASSERT_OK(hip("hipMemcpyAsync", out, block, sizeof(int), hipMemcpyDefault, stream));
  ASSERT_OK(hip("hipFreeAsync", block, stream));
  ASSERT_OK(hip("hipStreamEndCapture", stream, &graph));
  EXPECT_THAT(hip.typesOf(graph), ElementsAre(10, 2, 1, 11));
  for (int launch = 0; launch < 2; ++launch) {
    hip.run(graph);
    EXPECT_EQ(std::exchange(*out, 0), 6);
  }
  auto* exec = hip.get<hipGraphExec_t>("hipGraphInstantiateWithFlags", graph, kNone);
  EXPECT_EQ(hip("hipGraphInstantiateWithFlags", &exec, graph, kNone), hipErrorNotSupported);
  EXPECT_OK(hip("hipGraphExecDestroy", exec));
  EXPECT_EQ(hip("hipFree", block), hipErrorInvalidValue);
  EXPECT_OK(hip("hipGraphDestroy", graph));
  EXPECT_EQ(hip("hipMemset", block, 0, kOne), hipErrorInvalidValue);
}

TEST_F(Newer, MemoryThatAGraphLeavesAllocatedIsTheProgramsToFree) {
  const auto used = [&] {
    uint64_t bytes = 0;
    EXPECT_OK(hip("hipDeviceGetGraphMemAttribute", 0, hipGraphMemAttrUsedMemCurrent, &bytes));
    return bytes;
  };
  auto* const graph = hip.graph();
  hipMemAllocNodeParams params{
      {hipMemAllocationTypePinned, hipMemHandleTypeNone, kFirstDevice, nullptr, 0, {}},
      nullptr,
      0,
      512,
      nullptr};
  hip.get<hipGraphNode_t>("hipGraphAddMemAllocNode", graph, nullptr, kNone, &params);
  EXPECT_EQ(used(), 0U);
  hip.run(graph);
  EXPECT_EQ(used(), 512U);
  EXPECT_OK(hip("hipFree", params.dptr));
  hip.run(graph);
  EXPECT_OK(hip("hipGraphDestroy", graph));
  EXPECT_OK(hip("hipMemset", params.dptr, 0, kOne));
  EXPECT_OK(hip("hipFree", params.dptr));
  EXPECT_EQ(used(), 0U);
}

TEST_F(Newer, AUserObjectLastsAsLongAsAnyGraphThatHasIt) {
  int destroyed = 0;
  const hipHostFn_t destroy = [](void* count) { ++*static_cast<int*>(count); };
  auto* const object =
      hip.get<hipUserObject_t>("hipUserObjectCreate", &destroyed, destroy, 1, hipUserObjectNoDestructorSync);
  auto* const graph = hip.graph();
  ASSERT_OK(hip("hipGraphRetainUserObject", graph, object, 1, hipGraphUserObjectMove));
  auto* const exec = hip.get<hipGraphExec_t>("hipGraphInstantiateWithFlags", graph, kNone);
  ASSERT_OK(hip("hipGraphDestroy", graph));
  EXPECT_EQ(destroyed, 0);
  ASSERT_OK(hip("hipGraphExecDestroy", exec));
  EXPECT_EQ(destroyed, 1);
}

TEST_F(Newer, GenericNodesHaveAttributesAndAreDrawn) {
  int* out = hip.ints(6);
  void* arguments = static_cast<void*>(&out);
  hipGraphNodeParams params{};
  params.type = hipGraphNodeTypeKernel;
  params.kernel = {{1, 1, 1}, nullptr, hip.kernel("gridShape"), {2, 1, 1}, &arguments, 0};
  auto* const graph = hip.graph();
  auto* const node = hip.get<hipGraphNode_t>("hipGraphAddNode", graph, nullptr, kNone, &params);
  hip.get<hipGraphNode_t>("hipGraphAddEmptyNode", graph, &node, kOne);
  hipLaunchAttributeValue value{.cooperative = 1};
  ASSERT_OK(hip("hipGraphKernelNodeSetAttribute", node, hipLaunchAttributeCooperative, &value));
  params.kernel.gridDim.x = 3;
  ASSERT_OK(hip("hipGraphNodeSetParams", node, &params));
  hip.run(graph);
  EXPECT_EQ(out[0], 3);
  const wavetank::test::TemporaryFolder folder;
  const std::string path = folder.path() / "graph.dot";
  ASSERT_OK(hip("hipGraphDebugDotPrint", graph, path.c_str(), hipGraphDebugDotFlagsVerbose));
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  EXPECT_THAT(text.str(),
              testing::AllOf(testing::StartsWith("digraph"), HasSubstr("gridShape"), HasSubstr("(3,1,1)"),
                             HasSubstr("cooperative 1"), HasSubstr(" -> ")));
}

TEST_F(Newer, AGraphsCopyToPageableMemoryIsOverAfterTheLaunch) {
  constexpr size_t kCount = 1 << 20;
  int* from = hip.ints(kCount);
  from[kCount - 1] = 4;
  std::vector<int> to(kCount);
  auto* const graph = hip.graph();
  auto* const node = hip.get<hipGraphNode_t>("hipGraphAddMemcpyNode1D", graph, nullptr, kNone, to.data(),
                                             from, kCount * sizeof(int), hipMemcpyDefault);
  EXPECT_EQ(hip("hipGraphMemcpyNodeSetParams1D", node, from, from, kOne, hipMemcpyDefault),
            hipErrorInvalidValue);
  ASSERT_OK(
      hip("hipGraphLaunch", hip.get<hipGraphExec_t>("hipGraphInstantiateWithFlags", graph, kNone), nullptr));
  EXPECT_EQ(to.back(), 4);
}

TEST_F(Newer, APoolKeepsItsThresholdAndItsLimit) {
  const hipMemPoolProps properties{
      hipMemAllocationTypePinned, hipMemHandleTypeNone, kFirstDevice, nullptr, 4096, {}};
  auto* const pool = hip.get<hipMemPool_t>("hipMemPoolCreate", &properties);
  uint64_t bytes = 3000;
  ASSERT_OK(hip("hipMemPoolSetAttribute", pool, hipMemPoolAttrReleaseThreshold, &bytes));
  void* block = hip.get<void*>("hipMallocFromPoolAsync", size_t{4096}, pool, nullptr);
  void* more = nullptr;
  EXPECT_EQ(hip("hipMallocFromPoolAsync", &more, kOne, pool, nullptr), hipErrorOutOfMemory);
  ASSERT_OK(hip("hipFreeAsync", block, nullptr));
  ASSERT_OK(hip("hipDeviceSynchronize"));
  ASSERT_OK(hip("hipMemPoolGetAttribute", pool, hipMemPoolAttrReservedMemCurrent, &bytes));
  EXPECT_EQ(bytes, 3000U);
  ASSERT_OK(hip("hipMemPoolTrimTo", pool, kNone));
  ASSERT_OK(hip("hipMemPoolGetAttribute", pool, hipMemPoolAttrReservedMemCurrent, &bytes));
  EXPECT_EQ(bytes, 0U);
}

class VirtualMemory : public Newer {
 protected:
  static constexpr size_t kPart = 8192;

  void* create() const {
    const hipMemAllocationProp properties{
        hipMemAllocationTypePinned, hipMemHandleTypePosixFileDescriptor, kFirstDevice, nullptr, {}};
    return hip.get<void*>("hipMemCreate", kPart, &properties, kNone);
  }

  void map(size_t part, void* handle, hipMemAccessFlags flags = hipMemAccessFlagsProtReadWrite) const {
    const hipMemAccessDesc access{kFirstDevice, flags};
    ASSERT_OK(hip("hipMemMap", start + part * kPart, kPart, kNone, handle, kNone));
    ASSERT_OK(hip("hipMemSetAccess", start + part * kPart, kPart, &access, kOne));
  }

  int byteAt(size_t offset) const {
    return hip.get<char>("hipMemcpy", start + offset, kOne, hipMemcpyDefault);
  }

  char* const start = hip.get<char*>("hipMemAddressReserve", 4 * kPart, size_t{1} << 21, nullptr, kNone);
};

TEST_F(VirtualMemory, ABufferGrowsAndShrinksInPlace) {
  EXPECT_EQ(reinterpret_cast<uintptr_t>(start) % (1 << 21), 0U);
  void* first = create();
  map(0, first);
  EXPECT_OK(hip("hipMemRelease", first));
  EXPECT_EQ(hip("hipMemset", start, 1, 2 * kPart), hipErrorInvalidValue);
  map(1, create());
  EXPECT_OK(hip("hipMemset", start, 1, 2 * kPart));
  EXPECT_EQ(hip("hipFree", start), hipErrorInvalidValue);
  EXPECT_EQ(hip("hipMemUnmap", start, kPart / 2), hipErrorInvalidValue);
  EXPECT_OK(hip("hipMemUnmap", start, kPart));
  EXPECT_EQ(hip("hipMemset", start, 1, kOne), hipErrorInvalidValue);
  EXPECT_EQ(byteAt(kPart), 1);
  EXPECT_EQ(hip("hipMemAddressFree", start, 4 * kPart), hipErrorInvalidValue);
  EXPECT_OK(hip("hipMemUnmap", start + kPart, kPart));
  EXPECT_OK(hip("hipMemAddressFree", start, 4 * kPart));
}

TEST_F(VirtualMemory, AnExportedHandleIsTheSameBytes) {
  void* handle = create();
  const int descriptor =
      hip.get<int>("hipMemExportToShareableHandle", handle, hipMemHandleTypePosixFileDescriptor, kNone);
  map(0, handle);
  map(2,
      hip.get<void*>("hipMemImportFromShareableHandle", intptr_t{descriptor},
                     hipMemHandleTypePosixFileDescriptor),
      hipMemAccessFlagsProtRead);
  close(descriptor);
  EXPECT_OK(hip("hipMemset", start + 5, 9, kOne));
  EXPECT_EQ(byteAt(2 * kPart + 5), 9);
  EXPECT_EQ(hip("hipMemset", start + 2 * kPart, 9, kOne), hipErrorInvalidValue);
  EXPECT_EQ(hip.get<uint64_t>("hipMemGetAccess", &kFirstDevice, start + 2 * kPart), 1U);
  EXPECT_EQ(hip.get<void*>("hipMemRetainAllocationHandle", start + 7), handle);
}

}  // namespace
