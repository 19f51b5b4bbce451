// Entry points: the copies that HIP 7 added, in batches and between peers.
#include <span>
#include <vector>

#include "api/hip/call.h"
#include "api/hip/context.h"
#include "api/hip/copies.h"

namespace wavetank::hip {
namespace {

using Wait = Stream::Wait;

// Nothing is queued unless every copy is sound. `failed` gets the index of the one that is not.
class Batch {
 public:
  explicit Batch(size_t* failed) : failed_(failed) { blame(SIZE_MAX); }

  template <class Make>
  void add(hipMemcpySrcAccessOrder order, const Make& make) {
    blame(commands_.size());
    expect(order >= hipMemcpySrcAccessOrderStream && order <= hipMemcpySrcAccessOrderAny);
    commands_.push_back(make());
    readsDuringCall_ |= order == hipMemcpySrcAccessOrderDuringApiCall;
    blame(SIZE_MAX);
  }

  void submit(hipStream_t stream) {
    for (auto& command : commands_) enqueue(std::move(command), stream, Wait::No);
    if (readsDuringCall_) streamFor(stream)->synchronize();
  }

 private:
  void blame(size_t index) {
    if (failed_) *failed_ = index;
  }

  size_t* failed_;
  std::vector<std::optional<runtime::CopyCommand>> commands_;
  bool readsDuringCall_ = false;
};

Place placeOf(const hipMemcpy3DOperand& operand) {
  if (operand.type == hipMemcpyOperandTypeArray) failUnsupported("arrays");
  expect(operand.type == hipMemcpyOperandTypePointer);
  return {operand.op.ptr.ptr, operand.op.ptr.rowLength, operand.op.ptr.layerHeight};
}

void copyBetweenPeers(const hipMemcpy3DPeerParms& copy, hipStream_t stream, Wait wait) {
  expect(isDevice(copy.srcDevice) && isDevice(copy.dstDevice), hipErrorInvalidDevice);
  enqueue(copyCommand(hipMemcpy3DParms{copy.srcArray, copy.srcPos, copy.srcPtr, copy.dstArray, copy.dstPos,
                                       copy.dstPtr, copy.extent, hipMemcpyDeviceToDevice}),
          stream, wait);
}

}  // namespace

// Each of the attributes holds from its index in `firstCopies` on.
HIP_API hipError_t hipMemcpyBatchAsync(void** to, void** from, size_t* sizes, size_t count,
                                       hipMemcpyAttributes* attributes, size_t* firstCopies,
                                       size_t attributeCount, size_t* failed, hipStream_t stream) {
  return call([&] {
    Batch batch(failed);
    expect(to && from && sizes && count != 0 && (attributeCount == 0 || (attributes && firstCopies)));
    hipMemcpySrcAccessOrder order = hipMemcpySrcAccessOrderStream;
    for (size_t i = 0, next = 0; i < count; ++i) {
      if (next < attributeCount && firstCopies[next] <= i) order = attributes[next++].srcAccessOrder;
      batch.add(order, [&] { return copyCommand({to[i]}, {from[i]}, {sizes[i]}, hipMemcpyDefault); });
    }
    batch.submit(stream);
  });
}

HIP_API hipError_t hipMemcpy3DBatchAsync(size_t count, hipMemcpy3DBatchOp* copies, size_t* failed,
                                         unsigned long long flags, hipStream_t stream) {
  return call([&] {
    Batch batch(failed);
    expect(copies && count != 0 && flags == 0);
    for (const hipMemcpy3DBatchOp& copy : std::span(copies, count)) {
      const runtime::Extent extent{copy.extent.width, copy.extent.height, copy.extent.depth};
      batch.add(copy.srcAccessOrder,
                [&] { return copyCommand(placeOf(copy.dst), placeOf(copy.src), extent, hipMemcpyDefault); });
    }
    batch.submit(stream);
  });
}

HIP_API hipError_t hipMemcpy3DPeer(hipMemcpy3DPeerParms* copy) {
  return call([&] { copyBetweenPeers(required(copy), nullptr, Wait::Yes); });
}

HIP_API hipError_t hipMemcpy3DPeerAsync(hipMemcpy3DPeerParms* copy, hipStream_t stream) {
  return call([&] { copyBetweenPeers(required(copy), stream, Wait::No); });
}

}  // namespace wavetank::hip
