#include <gmock/gmock.h>

#include <array>

#include "hip/graph_fixture.h"
#include "hip/programs/kernels.h"

namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

// The parameters of kernels::scaleAndAdd on two integers.
class Scale {
 public:
  Scale(int* data, int factor, int term) : data_(data), factor_(factor), term_(term) {}

  const hipKernelNodeParams* params() const { return &params_; }

  hipGraphNode_t addTo(hipGraph_t graph, const Nodes& after = {}) const {
    hipGraphNode_t node = nullptr;
    EXPECT_OK(hipGraphAddKernelNode(&node, graph, after.data(), after.size(), &params_));
    return node;
  }

 private:
  int* data_;
  int count_ = 2;
  int factor_;
  int term_;
  std::array<void*, 4> arguments_{&data_, &count_, &factor_, &term_};
  hipKernelNodeParams params_{dim3(64), nullptr,           const_cast<void*>(kernels::scaleAndAddKernel()),
                              dim3(1),  arguments_.data(), 0};
};

hipGraphNode_t addEmpty(hipGraph_t graph, const Nodes& after = {}) {
  hipGraphNode_t node = nullptr;
  EXPECT_OK(hipGraphAddEmptyNode(&node, graph, after.data(), after.size()));
  return node;
}

TEST(Graphs, EdgesOrderNodesWhicheverWasAddedFirst) {
  const Ints data({1, 2});
  const Graph graph;
  hipGraphNode_t second = Scale(data.data(), 10, 0).addTo(graph);
  hipGraphNode_t first = Scale(data.data(), 1, 1).addTo(graph);
  ASSERT_OK(hipGraphAddDependencies(graph, &first, &second, 1));
  const Exec exec(graph);
  EXPECT_THAT(data.read(), ElementsAre(1, 2));
  exec.run();
  exec.run();
  EXPECT_THAT(data.read(), ElementsAre(210, 310));
}

TEST(Graphs, ShapeCanBeQueriedAndChanged) {
  const Graph graph;
  hipGraphNode_t top = addEmpty(graph);
  hipGraphNode_t left = addEmpty(graph, {top});
  hipGraphNode_t right = addEmpty(graph, {top});
  hipGraphNode_t bottom = addEmpty(graph, {left, right});
  EXPECT_THAT(listed(hipGraphGetRootNodes, graph), ElementsAre(top));
  EXPECT_THAT(listed(hipGraphNodeGetDependentNodes, top), ElementsAre(left, right));
  ASSERT_OK(hipGraphRemoveDependencies(graph, &top, &right, 1));
  ASSERT_OK(hipGraphDestroyNode(left));
  EXPECT_THAT(listed(hipGraphGetNodes, graph), ElementsAre(top, right, bottom));
  EXPECT_THAT(listed(hipGraphNodeGetDependencies, bottom), ElementsAre(right));

  Nodes from(2, top);
  Nodes to(2, top);
  size_t count = 2;
  ASSERT_OK(hipGraphGetEdges(graph, from.data(), to.data(), &count));
  EXPECT_EQ(count, 1);
  EXPECT_THAT(from, ElementsAre(right, nullptr));
  EXPECT_THAT(to, ElementsAre(bottom, nullptr));
}

TEST(Graphs, BadEdgesAndHandlesAreRefused) {
  const Graph graph;
  const Graph other;
  hipGraphNode_t first = addEmpty(graph);
  hipGraphNode_t second = addEmpty(graph, {first});
  hipGraphNode_t foreign = addEmpty(other);
  EXPECT_EQ(hipGraphAddDependencies(graph, &first, &first, 1), hipErrorInvalidValue);
  EXPECT_EQ(hipGraphAddDependencies(graph, &first, &second, 1), hipErrorInvalidValue);
  EXPECT_EQ(hipGraphAddDependencies(graph, &first, &foreign, 1), hipErrorInvalidValue);
  EXPECT_EQ(hipGraphRemoveDependencies(graph, &second, &first, 1), hipErrorInvalidValue);
  EXPECT_EQ(hipGraphLaunch(nullptr, nullptr), hipErrorInvalidValue);

  hipGraph_t clone = nullptr;
  ASSERT_OK(hipGraphClone(&clone, graph));
  ASSERT_OK(hipGraphDestroy(clone));
  EXPECT_EQ(hipGraphDestroy(clone), hipErrorIllegalState);

  ASSERT_OK(hipGraphAddDependencies(graph, &second, &first, 1));
  hipGraphExec_t exec = nullptr;
  testing::internal::CaptureStderr();
  EXPECT_EQ(hipGraphInstantiateWithFlags(&exec, graph, 0), hipErrorInvalidValue);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("cycle"));
}

TEST(Graphs, ClonesAndExecutablesKeepTheirOwnParameters) {
  const Ints data({0, 0});
  const Graph graph;
  hipGraphNode_t node = Scale(data.data(), 1, 1).addTo(graph);
  const Exec exec(graph);
  hipGraph_t clone = nullptr;
  hipGraphNode_t twin = nullptr;
  ASSERT_OK(hipGraphClone(&clone, graph));
  ASSERT_OK(hipGraphNodeFindInClone(&twin, node, clone));
  ASSERT_OK(hipGraphKernelNodeSetParams(twin, Scale(data.data(), 1, 10).params()));
  ASSERT_OK(hipGraphKernelNodeSetParams(node, Scale(data.data(), 1, 100).params()));
  const Exec cloneExec(clone);
  ASSERT_OK(hipGraphDestroy(clone));
  exec.run();
  cloneExec.run();
  ASSERT_OK(hipGraphExecKernelNodeSetParams(exec, node, Scale(data.data(), 1, 1000).params()));
  exec.run();
  EXPECT_THAT(data.read(), ElementsAre(1011, 1011));

  hipKernelNodeParams params{};
  ASSERT_OK(hipGraphKernelNodeGetParams(node, &params));
  EXPECT_EQ(params.func, kernels::scaleAndAddKernel());
  EXPECT_EQ(*static_cast<int*>(params.kernelParams[3]), 100);
  hipMemsetParams fill{data.data(), 1, 1, 0, 0, 8};
  EXPECT_EQ(hipGraphMemsetNodeSetParams(node, &fill), hipErrorInvalidValue);
}

TEST(Graphs, FillsCopiesAndHostFunctionsRunAtEachLaunch) {
  const Ints data(sequence(6));
  struct Host {
    std::array<int, 4> corner{};
    int sum = 0;
  } host;
  const Graph graph;
  hipGraphNode_t fill = nullptr;
  hipGraphNode_t copy = nullptr;
  hipGraphNode_t add = nullptr;
  hipMemsetParams column{data.data(), 4, 2, 12, 100, 1};
  ASSERT_OK(hipGraphAddMemsetNode(&fill, graph, nullptr, 0, &column));
  hipMemcpy3DParms box{};
  box.srcPtr = {data.data(), 12, 12, 2};
  box.dstPtr = {host.corner.data(), 8, 8, 2};
  box.extent = {8, 2, 1};
  box.kind = hipMemcpyDeviceToHost;
  ASSERT_OK(hipGraphAddMemcpyNode(&copy, graph, &fill, 1, &box));
  const hipHostNodeParams function{[](void* pointer) {
                                     for (const int value : static_cast<Host*>(pointer)->corner)
                                       static_cast<Host*>(pointer)->sum += value;
                                   },
                                   &host};
  ASSERT_OK(hipGraphAddHostNode(&add, graph, &copy, 1, &function));
  const Exec exec(graph);
  exec.run();
  EXPECT_THAT(host.corner, ElementsAre(100, 1, 100, 4));
  column.value = 7;
  ASSERT_OK(hipGraphExecMemsetNodeSetParams(exec, fill, &column));
  exec.run();
  EXPECT_EQ(host.sum, 205 + 19);
  column.elementSize = 3;
  EXPECT_EQ(hipGraphMemsetNodeSetParams(fill, &column), hipErrorInvalidValue);
}

TEST(Graphs, SymbolsCanBeCopiedBothWays) {
  int in = 5;
  int out = 0;
  const Graph graph;
  hipGraphNode_t up = nullptr;
  hipGraphNode_t down = nullptr;
  const void* symbol = kernels::weightSymbol();
  ASSERT_OK(hipGraphAddMemcpyNodeToSymbol(&up, graph, nullptr, 0, symbol, &in, 4, 0, hipMemcpyHostToDevice));
  ASSERT_OK(hipGraphAddMemcpyNodeFromSymbol(&down, graph, &up, 1, &out, symbol, 4, 0, hipMemcpyDeviceToHost));
  EXPECT_EQ(hipGraphMemcpyNodeSetParamsToSymbol(up, symbol, &in, 4, 1, hipMemcpyHostToDevice),
            hipErrorInvalidValue);
  const Exec exec(graph);
  in = 6;
  exec.run();
  EXPECT_EQ(out, 6);
}

TEST(Graphs, AChildRunsBetweenItsNeighboursAndCanBeUpdated) {
  const Ints data({1, 2});
  const Graph child;
  Scale(data.data(), 10, 0).addTo(child);
  const Graph graph;
  hipGraphNode_t before = Scale(data.data(), 1, 1).addTo(graph);
  hipGraphNode_t node = nullptr;
  ASSERT_OK(hipGraphAddChildGraphNode(&node, graph, &before, 1, child));
  Scale(data.data(), 1, 5).addTo(graph, {node});
  const Exec exec(graph);
  exec.run();
  EXPECT_THAT(data.read(), ElementsAre(25, 35));

  const Graph otherChild;
  Scale(data.data(), 2, 0).addTo(otherChild);
  ASSERT_OK(hipGraphExecChildGraphNodeSetParams(exec, node, otherChild));
  exec.run();
  EXPECT_THAT(data.read(), ElementsAre(57, 77));
}

TEST(Graphs, AnUpdateTakesParametersButNotAnotherShape) {
  const Ints data({0, 0});
  const Graph graph;
  Scale(data.data(), 1, 1).addTo(graph, {addEmpty(graph)});
  const Exec exec(graph);
  hipGraphNode_t culprit = nullptr;
  hipGraphExecUpdateResult result{};

  const Graph same;
  Scale(data.data(), 1, 7).addTo(same, {addEmpty(same)});
  EXPECT_OK(hipGraphExecUpdate(exec, same, &culprit, &result));
  const Graph retyped;
  hipGraphNode_t last = addEmpty(retyped, {addEmpty(retyped)});
  EXPECT_EQ(hipGraphExecUpdate(exec, retyped, &culprit, &result), hipErrorGraphExecUpdateFailure);
  EXPECT_EQ(result, hipGraphExecUpdateErrorNodeTypeChanged);
  EXPECT_EQ(culprit, last);
  EXPECT_EQ(hipGraphExecUpdate(exec, Graph(), &culprit, &result), hipErrorGraphExecUpdateFailure);
  EXPECT_EQ(result, hipGraphExecUpdateErrorTopologyChanged);
  exec.run();
  EXPECT_THAT(data.read(), ElementsAre(7, 7));
}

TEST(Graphs, EventNodesOrderOtherStreams) {
  const Ints data({1, 2});
  const Stream producer(hipStreamNonBlocking);
  const Stream middle(hipStreamNonBlocking);
  const Stream consumer(hipStreamNonBlocking);
  const Event produced;
  const Event scaled;
  const Graph graph;
  hipGraphNode_t wait = nullptr;
  hipGraphNode_t record = nullptr;
  ASSERT_OK(hipGraphAddEventWaitNode(&wait, graph, nullptr, 0, produced));
  hipGraphNode_t scale = Scale(data.data(), 10, 0).addTo(graph, {wait});
  ASSERT_OK(hipGraphAddEventRecordNode(&record, graph, &scale, 1, scaled));
  const Exec exec(graph);

  Gate gate(producer);
  kernels::scaleAndAdd(producer, data.data(), 2, 1, 1);
  ASSERT_OK(hipEventRecord(produced, producer));
  ASSERT_OK(hipGraphLaunch(exec, middle));
  ASSERT_OK(hipStreamWaitEvent(consumer, scaled, 0));
  EXPECT_EQ(hipEventQuery(scaled), hipErrorNotReady);
  gate.open();
  EXPECT_THAT(data.read(consumer), ElementsAre(20, 30));
}

TEST(Graphs, NodesOnFreedMemoryAreNamed) {
  int* data = nullptr;
  std::array<int, 2> host{};
  ASSERT_OK(hipMalloc(&data, sizeof host));
  const Graph copying;
  hipGraphNode_t node = nullptr;
  ASSERT_OK(hipGraphAddMemcpyNode1D(&node, copying, nullptr, 0, host.data(), data, 8, hipMemcpyDeviceToHost));
  const Graph computing;
  Scale(data, 1, 1).addTo(computing);
  const Ints neighbour({0});  // keeps the page mapped
  ASSERT_OK(hipFree(data));

  testing::internal::CaptureStderr();
  EXPECT_EQ(hipGraphLaunch(Exec(copying), nullptr), hipErrorInvalidValue);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), AllOf(HasSubstr("hipGraphLaunch"), HasSubstr("freed")));
  testing::internal::CaptureStderr();
  Exec(computing).run();
  EXPECT_THAT(testing::internal::GetCapturedStderr(), AllOf(HasSubstr("scaleAndAdd"), HasSubstr("freed")));
}

}  // namespace
