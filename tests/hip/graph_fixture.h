// Helpers for the tests of graphs.
#pragma once

#include "hip/fixture.h"

using Nodes = std::vector<hipGraphNode_t>;

class Graph {
 public:
  Graph() { EXPECT_OK(hipGraphCreate(&handle_, 0)); }

  // Captures what `work` gives to the stream.
  template <class Work>
  Graph(hipStream_t stream, Work work, hipStreamCaptureMode mode = hipStreamCaptureModeGlobal) {
    EXPECT_OK(hipStreamBeginCapture(stream, mode));
    work();
    EXPECT_OK(hipStreamEndCapture(stream, &handle_));
  }

  ~Graph() { EXPECT_OK(hipGraphDestroy(handle_)); }
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  operator hipGraph_t() const { return handle_; }

 private:
  hipGraph_t handle_ = nullptr;
};

class Exec {
 public:
  explicit Exec(hipGraph_t graph) { EXPECT_OK(hipGraphInstantiate(&handle_, graph, nullptr, nullptr, 0)); }
  ~Exec() { EXPECT_OK(hipGraphExecDestroy(handle_)); }
  Exec(const Exec&) = delete;
  Exec& operator=(const Exec&) = delete;

  operator hipGraphExec_t() const { return handle_; }

  void run(hipStream_t stream = nullptr) const {
    EXPECT_OK(hipGraphLaunch(handle_, stream));
    EXPECT_OK(hipStreamSynchronize(stream));
  }

 private:
  hipGraphExec_t handle_ = nullptr;
};

template <class Handle>
Nodes listed(hipError_t (*query)(Handle, hipGraphNode_t*, size_t*), std::type_identity_t<Handle> handle) {
  size_t count = 0;
  EXPECT_OK(query(handle, nullptr, &count));
  Nodes nodes(count);
  EXPECT_OK(query(handle, nodes.data(), &count));
  return nodes;
}

inline hipGraphNodeType typeOf(hipGraphNode_t node) {
  hipGraphNodeType type = hipGraphNodeTypeCount;
  EXPECT_OK(hipGraphNodeGetType(node, &type));
  return type;
}
