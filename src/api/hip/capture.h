// Stream capture, as the rest of the library meets it. All of these are quick while nothing is captured,
// and safe for many threads.
#pragma once

#include <functional>

#include "api/hip/event.h"
#include "api/hip/graph_task.h"
#include "api/hip/stream.h"

namespace wavetank::hip {

// For calls that allocate, free or wait for the device, which the thread's capture mode may forbid.
void expectUnsafeCallAllowed();

// From HIP 6 on, any capture forbids a wait for the device.
void expectMayWaitForDevice();

// For blocking copies and fills. Only those on a stream of the program's own can be captured.
void expectMayBlock(hipStream_t stream);

// For calls that cannot be captured. If they meet a capture, they invalidate it and fail.
void expectNotCapturing(const Stream& stream);
void expectNotCaptured(const Event& event);

// These say whether a capture took the call.
bool captureRecord(Stream& stream, Event& event);
bool captureWait(Stream& stream, const Event& event);
bool captureTask(const Stream& stream, const std::function<Task()>& make);
bool captureFree(const Stream& stream, const runtime::AllocationRef& allocation);

// For streams that are being destroyed.
void leaveCaptures(const std::function<bool(const Stream&)>& isLeaving);

}  // namespace wavetank::hip
