// Entry points: waits for words of memory, and writes to them.
#include "api/hip/stream_values.h"

#include "api/hip/allocation.h"
#include "api/hip/call.h"
#include "api/hip/capture.h"
#include "api/hip/context.h"
#include "api/hip/graph_task.h"
#include "runtime/align.h"

namespace wavetank::hip {
namespace {

runtime::Word wordAt(void* pointer, uint32_t bytes) {
  expect(runtime::addressOf(pointer) % bytes == 0);
  return {allocationHolding(pointer, bytes), runtime::addressOf(pointer), bytes};
}

runtime::WaitValueCommand::Condition conditionOf(unsigned flags) {
  using Condition = runtime::WaitValueCommand::Condition;
  switch (flags) {
    case hipStreamWaitValueGte: return Condition::AtLeast;
    case hipStreamWaitValueEq: return Condition::Equal;
    case hipStreamWaitValueAnd: return Condition::AnyBitInBoth;
    case hipStreamWaitValueNor: return Condition::AnyBitInNeither;
    default: fail(hipErrorInvalidValue);
  }
}

}  // namespace

// Every command of a queue is a barrier already, and no write comes from elsewhere.
runtime::Action actionOf(const hipStreamBatchMemOpParams& operation) {
  const auto& wait = operation.waitValue;
  const auto& write = operation.writeValue;
  switch (operation.operation) {
    case hipStreamMemOpWaitValue32:
      return runtime::WaitValueCommand{wordAt(wait.address, 4), conditionOf(wait.flags), wait.value,
                                       UINT32_MAX};
    case hipStreamMemOpWaitValue64:
      return runtime::WaitValueCommand{wordAt(wait.address, 8), conditionOf(wait.flags), wait.value64,
                                       UINT64_MAX};
    case hipStreamMemOpWriteValue32: return runtime::WriteValueCommand{wordAt(write.address, 4), write.value};
    case hipStreamMemOpWriteValue64:
      return runtime::WriteValueCommand{wordAt(write.address, 8), write.value64};
    case hipStreamMemOpBarrier:
    case hipStreamMemOpFlushRemoteWrites: return runtime::MarkerCommand{};
  }
  fail(hipErrorInvalidValue);
}

HIP_API hipError_t hipStreamBatchMemOp(hipStream_t handle, unsigned count,
                                       hipStreamBatchMemOpParams* operations, unsigned flags) {
  return call([&] {
    const StreamRef stream = streamFor(handle);
    Task batch = batchTask({handleOf(stream->context()), count, operations, flags});
    if (captureTask(*stream, [&] { return batch; })) return;
    for (const hipStreamBatchMemOpParams& operation : batch.operations) stream->submit(actionOf(operation));
  });
}

HIP_API hipError_t hipStreamWriteValue32(hipStream_t stream, void* pointer, uint32_t value,
                                         unsigned /*flags*/) {
  return call(
      [&] { streamFor(stream)->submit(runtime::WriteValueCommand{wordAt(pointer, sizeof value), value}); });
}

HIP_API hipError_t hipStreamWriteValue64(hipStream_t stream, void* pointer, uint64_t value,
                                         unsigned /*flags*/) {
  return call(
      [&] { streamFor(stream)->submit(runtime::WriteValueCommand{wordAt(pointer, sizeof value), value}); });
}

HIP_API hipError_t hipStreamWaitValue32(hipStream_t stream, void* pointer, uint32_t value, unsigned flags,
                                        uint32_t mask) {
  return call([&] {
    streamFor(stream)->submit(
        runtime::WaitValueCommand{wordAt(pointer, sizeof value), conditionOf(flags), value, mask});
  });
}

HIP_API hipError_t hipStreamWaitValue64(hipStream_t stream, void* pointer, uint64_t value, unsigned flags,
                                        uint64_t mask) {
  return call([&] {
    streamFor(stream)->submit(
        runtime::WaitValueCommand{wordAt(pointer, sizeof value), conditionOf(flags), value, mask});
  });
}

}  // namespace wavetank::hip
