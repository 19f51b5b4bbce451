#include <gmock/gmock.h>

#include "hip/graph_fixture.h"
#include "hip/programs/kernels.h"

namespace {

using testing::ElementsAre;
using testing::SizeIs;

hipStreamCaptureStatus statusOf(hipStream_t stream) {
  hipStreamCaptureStatus status{};
  EXPECT_OK(hipStreamIsCapturing(stream, &status));
  return status;
}

void follow(hipStream_t follower, hipStream_t leader) {
  const Event event;
  EXPECT_OK(hipEventRecord(event, leader));
  EXPECT_OK(hipStreamWaitEvent(follower, event, 0));
}

hipError_t endAndDiscard(hipStream_t stream) {
  hipGraph_t graph = nullptr;
  const hipError_t status = hipStreamEndCapture(stream, &graph);
  return graph ? hipGraphDestroy(graph) : status;
}

hipError_t tryMalloc() {
  void* pointer = nullptr;
  const hipError_t status = hipMalloc(&pointer, 4);
  return status == hipSuccess ? hipFree(pointer) : status;
}

TEST(Capture, NothingRunsUntilTheLaunch) {
  const Ints data({1, 2});
  const Stream stream;
  std::vector<int> host{0, 0};
  const Graph graph(stream, [&] {
    EXPECT_EQ(statusOf(stream), hipStreamCaptureStatusActive);
    EXPECT_OK(hipMemsetAsync(data.data(), 0, 4, stream));
    kernels::scaleAndAdd(stream, data.data(), 2, 3, 1);
    EXPECT_OK(hipMemcpyAsync(host.data(), data.data(), 8, hipMemcpyDeviceToHost, stream));
  });
  EXPECT_EQ(statusOf(stream), hipStreamCaptureStatusNone);
  EXPECT_THAT(data.read(), ElementsAre(1, 2));
  EXPECT_THAT(host, ElementsAre(0, 0));
  Exec(graph).run(stream);
  EXPECT_THAT(host, ElementsAre(1, 7));

  const Nodes nodes = listed(hipGraphGetNodes, graph);
  ASSERT_THAT(nodes, SizeIs(3));
  EXPECT_EQ(typeOf(nodes[0]), hipGraphNodeTypeMemset);
  EXPECT_EQ(typeOf(nodes[2]), hipGraphNodeTypeMemcpy1D);
  hipKernelNodeParams params{};
  ASSERT_OK(hipGraphKernelNodeGetParams(nodes[1], &params));
  EXPECT_EQ(params.func, kernels::scaleAndAddKernel());
  EXPECT_EQ(params.blockDim.x, 128);
  EXPECT_EQ(params.gridDim.x, 1);
}

TEST(Capture, EventsForkAndJoinStreams) {
  const Ints data({1, 2});
  const Stream origin;
  const Stream side;
  const Graph graph(origin, [&] {
    kernels::scaleAndAdd(origin, data.data(), 2, 1, 1);
    follow(side, origin);
    EXPECT_EQ(statusOf(side), hipStreamCaptureStatusActive);
    EXPECT_EQ(endAndDiscard(side), hipErrorStreamCaptureUnmatched);
    kernels::scaleAndAdd(origin, data.data(), 1, 10, 0);
    kernels::scaleAndAdd(side, data.data() + 1, 1, 100, 0);
    follow(origin, side);
    kernels::scaleAndAdd(origin, data.data(), 2, 1, 5);
  });
  EXPECT_EQ(statusOf(side), hipStreamCaptureStatusNone);
  const Nodes nodes = listed(hipGraphGetNodes, graph);
  ASSERT_THAT(nodes, SizeIs(4));
  EXPECT_THAT(listed(hipGraphNodeGetDependencies, nodes[2]), ElementsAre(nodes[0]));
  EXPECT_THAT(listed(hipGraphNodeGetDependencies, nodes[3]), ElementsAre(nodes[1], nodes[2]));
  Exec(graph).run();
  EXPECT_THAT(data.read(), ElementsAre(25, 305));
}

TEST(Capture, AForkMustBeJoined) {
  const Ints data({1, 2});
  const Stream origin;
  const Stream side;
  ASSERT_OK(hipStreamBeginCapture(origin, hipStreamCaptureModeGlobal));
  follow(side, origin);
  kernels::scaleAndAdd(side, data.data(), 2, 1, 1);
  EXPECT_EQ(endAndDiscard(origin), hipErrorStreamCaptureUnjoined);
  EXPECT_EQ(statusOf(side), hipStreamCaptureStatusNone);
}

TEST(Capture, WaitingForCapturedWorkInvalidatesIt) {
  const Stream stream;
  const Event event;
  const Ints data({1});
  EXPECT_EQ(hipStreamBeginCapture(nullptr, hipStreamCaptureModeGlobal), hipErrorStreamCaptureUnsupported);
  ASSERT_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
  EXPECT_EQ(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed), hipErrorIllegalState);
  EXPECT_OK(hipEventRecord(event, stream));
  EXPECT_EQ(hipStreamSynchronize(stream), hipErrorStreamCaptureUnsupported);
  EXPECT_EQ(hipEventSynchronize(event), hipErrorCapturedEvent);
  EXPECT_EQ(statusOf(stream), hipStreamCaptureStatusInvalidated);
  EXPECT_EQ(hipMemsetAsync(data.data(), 0, 4, stream), hipErrorStreamCaptureInvalidated);
  EXPECT_EQ(endAndDiscard(stream), hipErrorStreamCaptureInvalidated);
  EXPECT_THAT(data.read(stream), ElementsAre(1));
}

TEST(Capture, TheModeSaysWhichThreadsMayAllocate) {
  const Stream stream;
  const Ints data({1});
  const auto elsewhere = [](auto call) { return std::async(std::launch::async, call).get(); };

  ASSERT_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  EXPECT_EQ(tryMalloc(), hipErrorStreamCaptureUnsupported);
  EXPECT_EQ(elsewhere(tryMalloc), hipErrorStreamCaptureUnsupported);
  EXPECT_EQ(hipMemset(data.data(), 0, 4), hipErrorStreamCaptureImplicit);
  hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
  EXPECT_OK(hipThreadExchangeStreamCaptureMode(&mode));
  EXPECT_OK(tryMalloc());
  EXPECT_OK(hipThreadExchangeStreamCaptureMode(&mode));
  EXPECT_OK(endAndDiscard(stream));

  ASSERT_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeThreadLocal));
  EXPECT_EQ(tryMalloc(), hipErrorStreamCaptureUnsupported);
  EXPECT_OK(elsewhere(tryMalloc));
  EXPECT_EQ(elsewhere([&] { return endAndDiscard(stream); }), hipErrorStreamCaptureWrongThread);
  EXPECT_OK(endAndDiscard(stream));

  ASSERT_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
  EXPECT_OK(tryMalloc());
  EXPECT_OK(elsewhere([&] { return endAndDiscard(stream); }));
}

TEST(Capture, DestroyingTheStreamEndsIt) {
  {
    const Stream stream;
    ASSERT_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  }
  EXPECT_OK(tryMalloc());
}

TEST(Capture, NodesCanBeAddedByHandMeanwhile) {
  const Ints data({1, 2});
  const Stream stream;
  const Graph graph(stream, [&] {
    kernels::scaleAndAdd(stream, data.data(), 2, 10, 0);
    hipStreamCaptureStatus status{};
    hipGraph_t growing = nullptr;
    const hipGraphNode_t* last = nullptr;
    size_t count = 0;
    ASSERT_OK(hipStreamGetCaptureInfo_v2(stream, &status, nullptr, &growing, &last, &count));
    hipGraphNode_t copy = nullptr;
    ASSERT_OK(hipGraphAddMemcpyNode1D(&copy, growing, last, count, data.data(), data.data() + 1, 4,
                                      hipMemcpyDeviceToDevice));
    ASSERT_OK(hipStreamUpdateCaptureDependencies(stream, &copy, 1, hipStreamSetCaptureDependencies));
    kernels::scaleAndAdd(stream, data.data(), 1, 1, 1);
  });
  Exec(graph).run();
  EXPECT_THAT(data.read(), ElementsAre(21, 20));
}

TEST(Capture, OrdinaryMemoryThatItFreesLastsAsLongAsTheGraph) {
  const Ints data({1});
  const Stream stream;
  void* scratch = nullptr;
  ASSERT_OK(hipMalloc(&scratch, 4));
  Exec(Graph(stream, [&] {
    EXPECT_OK(hipMemsetD32Async(scratch, 7, 1, stream));
    EXPECT_OK(hipMemcpyAsync(data.data(), scratch, 4, hipMemcpyDefault, stream));
    EXPECT_OK(hipFreeAsync(scratch, stream));
  })).run();
  EXPECT_THAT(data.read(), ElementsAre(7));
  size_t size = 0;
  EXPECT_NE(hipMemPtrGetInfo(scratch, &size), hipSuccess);
}

TEST(Capture, StreamOrderedMemoryLastsAsLongAsTheGraph) {
  const Ints data({1, 2});
  const Stream stream;
  int* scratch = nullptr;
  size_t size = 0;
  {
    const Exec exec(Graph(stream, [&] {
      ASSERT_OK(hipMallocAsync(reinterpret_cast<void**>(&scratch), 8, stream));
      EXPECT_OK(hipMemcpyAsync(scratch, data.data(), 8, hipMemcpyDefault, stream));
      kernels::scaleAndAdd(stream, scratch, 2, 2, 0);
      EXPECT_OK(hipMemcpyAsync(data.data(), scratch, 8, hipMemcpyDefault, stream));
      EXPECT_OK(hipFreeAsync(scratch, stream));
    }));
    exec.run();
    exec.run();
    EXPECT_OK(hipMemPtrGetInfo(scratch, &size));
  }
  EXPECT_THAT(data.read(), ElementsAre(4, 8));
  EXPECT_NE(hipMemPtrGetInfo(scratch, &size), hipSuccess);
}

}  // namespace
