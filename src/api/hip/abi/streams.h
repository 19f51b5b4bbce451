// Streams and events.
#pragma once

#include "api/hip/abi/handles.h"

// NOLINTBEGIN(readability-identifier-naming)

constexpr uintptr_t hipStreamLegacy = 1;
constexpr uintptr_t hipStreamPerThread = 2;
constexpr unsigned hipStreamNonBlocking = 0x1;
constexpr unsigned hipStreamWaitValueGte = 0;
constexpr unsigned hipStreamWaitValueEq = 1;
constexpr unsigned hipStreamWaitValueAnd = 2;
constexpr unsigned hipStreamWaitValueNor = 3;
constexpr unsigned hipEventBlockingSync = 0x1;
constexpr unsigned hipEventDisableTiming = 0x2;
constexpr unsigned hipEventInterprocess = 0x4;
constexpr unsigned hipEventReleaseToDevice = 0x40000000;
constexpr unsigned hipEventReleaseToSystem = 0x80000000;
constexpr unsigned hipEventDisableSystemFence = 0x20000000;
constexpr unsigned hipEventRecordExternal = 0x1;
constexpr unsigned hipEventWaitExternal = 0x1;

enum hipStreamBatchMemOpType : int {
  hipStreamMemOpWaitValue32 = 1,
  hipStreamMemOpWriteValue32 = 2,
  hipStreamMemOpWaitValue64 = 4,
  hipStreamMemOpWriteValue64 = 5,
  hipStreamMemOpBarrier = 6,
  hipStreamMemOpFlushRemoteWrites = 3,
};

union hipStreamBatchMemOpParams {
  hipStreamBatchMemOpType operation;
  struct {
    hipStreamBatchMemOpType operation;
    hipDeviceptr_t address;
    union {
      uint32_t value;
      uint64_t value64;
    };
    unsigned flags;
  } waitValue, writeValue;
  uint64_t pad[6];
};

// NOLINTEND(readability-identifier-naming)
