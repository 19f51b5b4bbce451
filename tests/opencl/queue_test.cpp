// Queues and events.
#include <gtest/gtest.h>

#include <future>
#include <thread>

#include "opencl/session.h"

namespace wavetank::test {
namespace {

struct Queues : Session, testing::Test {
  cl_mem data = bufferOf({1});

  cl_event append(cl_command_queue on, int digit, const std::vector<cl_event>& after = {}) {
    return launch(on, kernel("append", data, digit), 1, after);
  }
};

void keepStatus(cl_event /*event*/, cl_int status, void* promise) {
  static_cast<std::promise<cl_int>*>(promise)->set_value(status);
}

TEST_F(Queues, AUserEventHoldsAnInOrderQueue) {
  cl_event gate = makeUserEvent();
  append(queue, 2, {gate});
  cl_event later = append(queue, 3);
  EXPECT_EQ(statusOf(gate), CL_SUBMITTED);
  EXPECT_EQ(statusOf(later), CL_QUEUED);
  const std::jthread opener([&] { ok(clSetUserEventStatus(gate, CL_COMPLETE)); });
  EXPECT_EQ(read(data), Ints{123});
  EXPECT_EQ(statusOf(later), CL_COMPLETE);
}

TEST_F(Queues, OutOfOrderCommandsPassOneThatIsHeldButNotABarrier) {
  cl_command_queue loose = makeQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event gate = makeUserEvent();
  append(loose, 2, {gate});
  cl_event passing = append(loose, 3);
  ok(clEnqueueBarrierWithWaitList(loose, 0, nullptr, nullptr));
  append(loose, 4);
  ok(clWaitForEvents(1, &passing));
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  ok(clFinish(loose));
  EXPECT_EQ(read(data), Ints{1324});
}

TEST_F(Queues, AMarkerStandsForAllUnorderedCommandsBeforeIt) {
  constexpr int kCount = 200;  // more than can run apart
  cl_command_queue loose = makeQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem buffer = makeBuffer(kCount);
  Ints expected;
  for (int index = 0; index < kCount; ++index) {
    ok(clEnqueueFillBuffer(loose, buffer, &index, 4, 4 * index, 4, 0, nullptr, nullptr));
    expected.push_back(index);
  }
  cl_event marker = nullptr;
  ok(clEnqueueMarkerWithWaitList(loose, 0, nullptr, &marker));
  own(marker, clReleaseEvent);
  while (statusOf(marker) != CL_COMPLETE) continue;
  EXPECT_EQ(read(buffer), expected);
}

TEST_F(Queues, AFailureEndsOnlyWhatWaitsForIt) {
  cl_event gate = makeUserEvent();
  cl_event indirect = append(queue, 3, {append(queue, 2, {gate})});
  append(queue, 4);
  std::promise<cl_int> told;
  ok(clSetEventCallback(indirect, CL_COMPLETE, keepStatus, &told));
  ok(clSetUserEventStatus(gate, -1));
  EXPECT_EQ(clWaitForEvents(1, &indirect), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_LT(told.get_future().get(), 0);
  EXPECT_EQ(read(data), Ints{14});
}

TEST_F(Queues, ACallbackMayLetItsOwnQueueGoOn) {
  cl_event gate = makeUserEvent();
  cl_event first = append(queue, 2);
  append(queue, 3, {gate});
  const auto open = [](cl_event, cl_int status, void* event) {
    clSetUserEventStatus(static_cast<cl_event>(event), status);
  };
  ok(clSetEventCallback(first, CL_COMPLETE, open, gate));
  EXPECT_EQ(read(data), Ints{123});
}

TEST_F(Queues, ProfilesFollowTheOrderOfCommands) {
  cl_command_queue profiled = makeQueue(CL_QUEUE_PROFILING_ENABLE);
  cl_event gate = makeUserEvent();
  cl_event first = append(profiled, 2, {gate});
  cl_event second = append(profiled, 3);
  const auto time = [&](cl_event event, cl_profiling_info name) {
    cl_ulong nanoseconds = 0;
    status = clGetEventProfilingInfo(event, name, sizeof nanoseconds, &nanoseconds, nullptr);
    return nanoseconds;
  };
  time(first, CL_PROFILING_COMMAND_END);
  EXPECT_EQ(status, CL_PROFILING_INFO_NOT_AVAILABLE);
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  ok(clFinish(profiled));
  const std::vector<cl_ulong> times{1,
                                    time(first, CL_PROFILING_COMMAND_QUEUED),
                                    time(first, CL_PROFILING_COMMAND_SUBMIT),
                                    time(first, CL_PROFILING_COMMAND_START),
                                    time(first, CL_PROFILING_COMMAND_END),
                                    time(second, CL_PROFILING_COMMAND_START),
                                    time(second, CL_PROFILING_COMMAND_END)};
  EXPECT_TRUE(std::is_sorted(times.begin(), times.end()));
}

TEST_F(Queues, RefusesBadEvents) {
  cl_event gate = makeUserEvent();
  EXPECT_EQ(clSetUserEventStatus(gate, CL_RUNNING), CL_INVALID_VALUE);
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
  EXPECT_EQ(clSetUserEventStatus(append(queue, 2), CL_COMPLETE), CL_INVALID_EVENT);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 0, &gate, nullptr), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(Session().queue, 1, &gate, nullptr), CL_INVALID_CONTEXT);
}

}  // namespace
}  // namespace wavetank::test
