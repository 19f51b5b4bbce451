#include <array>
#include <filesystem>
#include <random>
#include <thread>

#include "hip/fixture.h"
#include "hip/programs/kernels.h"

// From HIP 5.3 on, so AMD's 5.2 headers lack it.
extern "C" hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data);

namespace {

using Values = std::vector<int>;

// Appends a digit to the number, so that the result shows the order of the kernels.
void append(hipStream_t stream, const Ints& number, int digit) {
  kernels::scaleAndAdd(stream, number.data(), 1, 10, digit);
}

TEST(Ordering, NullAndBlockingStreamsWaitForEachOther) {
  const Ints number({0});
  const Stream first;
  const Stream second;
  Gate gate(first);
  append(first, number, 1);
  append(nullptr, number, 2);
  append(second, number, 3);
  append(nullptr, number, 4);
  append(hipStreamPerThread, number, 5);
  EXPECT_EQ(hipStreamQuery(second), hipErrorNotReady);
  gate.open();
  EXPECT_EQ(number.read(), Values{12345});
}

TEST(Ordering, BlockingStreamsDoNotWaitForEachOther) {
  const Ints number({0});
  const Stream first;
  const Stream second;
  Gate gate(first);
  append(first, number, 1);
  append(second, number, 2);
  EXPECT_EQ(number.read(second), Values{2});
  EXPECT_EQ(hipStreamQuery(nullptr), hipErrorNotReady);
  gate.open();
  EXPECT_EQ(number.read(), Values{21});
}

TEST(Ordering, NonBlockingStreamsAndTheNullStreamIgnoreEachOther) {
  const Stream free(hipStreamNonBlocking);
  for (const auto& [held, other] : {std::pair<hipStream_t, hipStream_t>{free, nullptr}, {nullptr, free}}) {
    const Ints number({0});
    const Gate gate(held);
    append(held, number, 1);
    append(other, number, 2);
    EXPECT_OK(hipStreamSynchronize(other));
    EXPECT_EQ(number.read(other), Values{2});
  }
}

TEST(Ordering, EachThreadHasItsOwnDefaultStream) {
  const Ints number({0});
  Gate gate(hipStreamPerThread);
  append(hipStreamPerThread, number, 1);
  std::thread([&] {
    EXPECT_OK(hipMemset_spt(number.data(), 2, 1));
    EXPECT_OK(hipStreamQuery_spt(nullptr));
  }).join();
  EXPECT_EQ(hipStreamQuery_spt(nullptr), hipErrorNotReady);
  gate.open();
  EXPECT_EQ(number.read(), Values{21});
}

TEST(Ordering, WorkOutlivesTheThreadThatQueuedIt) {
  const Ints number({0});
  Gate gate(nullptr);
  std::thread([&] { append(hipStreamPerThread, number, 1); }).join();
  append(nullptr, number, 2);
  gate.open();
  EXPECT_EQ(number.read(), Values{12});
}

TEST(Ordering, CallsThatWait) {
  const Ints device({1});
  const Ints pinned({2}, Where::Pinned);
  const Stream blocking;
  const Stream free(hipStreamNonBlocking);
  int pageable = 0;
  void* doomed = nullptr;
  ASSERT_OK(hipMalloc(&doomed, 4));
  EXPECT_TRUE(
      waitsFor(blocking, [&] { return hipMemcpy(pinned.data(), device.data(), 4, hipMemcpyDeviceToHost); }));
  EXPECT_TRUE(waitsFor(blocking, [&] { return hipMemset(pinned.data(), 0, 4); }));
  EXPECT_TRUE(waitsFor(blocking, [&] { return hipStreamSynchronize(nullptr); }));
  EXPECT_TRUE(waitsFor(
      free, [&] { return hipMemcpyAsync(&pageable, device.data(), 4, hipMemcpyDeviceToHost, free); }));
  EXPECT_TRUE(waitsFor(free, [&] { return hipDeviceSynchronize(); }));
  EXPECT_TRUE(waitsFor(free, [&] { return hipFree(doomed); }));
}

// Any of these would hang if it waited.
TEST(Ordering, CallsThatDoNotWait) {
  const Ints device({1, 1});
  const Ints pinned({2, 2}, Where::Pinned);
  void* fresh = nullptr;
  Gate gate(nullptr);
  EXPECT_OK(hipMalloc(&fresh, 4));
  EXPECT_OK(hipFree(nullptr));
  EXPECT_OK(hipMemcpy(device.data(), pinned.data(), 0, hipMemcpyHostToDevice));
  EXPECT_OK(hipMemcpyAsync(device.data(), pinned.data(), 4, hipMemcpyHostToDevice));
  EXPECT_OK(hipMemsetAsync(device.data() + 1, 0, 4));
  pinned.data()[0] = 3;
  gate.open();
  EXPECT_EQ(device.read(), (Values{3, 0}));
  EXPECT_OK(hipFree(fresh));
}

TEST(Asynchrony, AKernelCanWaitForTheHost) {
  const Ints flags({0, 0}, Where::Pinned);
  kernels::waitThenSet(nullptr, flags.data(), flags.data() + 1);
  EXPECT_EQ(hipStreamQuery(nullptr), hipErrorNotReady);
  std::atomic_ref(flags.data()[0]) = 1;
  while (hipStreamQuery(nullptr) == hipErrorNotReady) continue;
  EXPECT_EQ(flags.data()[1], 1);
}

TEST(Asynchrony, KernelsOfManyStreamsCanWaitForEachOther) {
  const Ints flags(Values(9, 0));
  const std::array<Stream, 8> streams;
  for (int i = 7; i > 0; --i) kernels::waitThenSet(streams[i], flags.data() + i, flags.data() + i + 1);
  kernels::setThenWait(streams[0], flags.data() + 1, flags.data() + 8);
  EXPECT_EQ(flags.read(), (Values{0, 1, 1, 1, 1, 1, 1, 1, 1}));
}

TEST(Asynchrony, StreamsWaitForValues) {
  const Ints words({0, 0}, Where::Pinned);
  const Ints number({0});
  const Stream waiter;
  const Stream writer;
  EXPECT_OK(hipStreamWaitValue32(waiter, words.data(), 5, hipStreamWaitValueGte, 0xff));
  EXPECT_OK(hipStreamWaitValue64(waiter, words.data(), uint64_t{1} << 40, hipStreamWaitValueAnd));
  append(waiter, number, 2);
  EXPECT_OK(hipStreamWriteValue32(writer, words.data(), 0x104, 0));
  append(writer, number, 1);
  EXPECT_OK(hipStreamWriteValue64(writer, words.data(), (uint64_t{1} << 40) + 5, 0));
  EXPECT_EQ(number.read(), Values{12});
  EXPECT_EQ(hipStreamWaitValue32(waiter, words.data(), 0, 9), hipErrorInvalidValue);
}

TEST(Callbacks, RunBetweenTheirNeighbours) {
  const Ints number({0}, Where::Pinned);
  const Stream stream;
  append(stream, number, 1);
  const auto appendTwo = [](void* data) { *static_cast<int*>(data) = *static_cast<int*>(data) * 10 + 2; };
  EXPECT_OK(hipLaunchHostFunc(stream, appendTwo, number.data()));
  append(stream, number, 3);
  hipStream_t seen = nullptr;
  const auto note = [](hipStream_t own, hipError_t, void* data) { *static_cast<hipStream_t*>(data) = own; };
  EXPECT_OK(hipStreamAddCallback(stream, note, &seen, 0));
  EXPECT_EQ(hipStreamAddCallback(stream, note, &seen, 1), hipErrorInvalidValue);
  EXPECT_EQ(number.read(stream), Values{123});
  EXPECT_EQ(seen, stream);
}

TEST(Events, AWaitBindsToTheRecordOfItsTime) {
  const Ints number({0});
  const Stream first(hipStreamNonBlocking);
  const Stream second(hipStreamNonBlocking);
  const Event event;
  EXPECT_OK(hipStreamWaitEvent(second, event, 0));  // never recorded
  Gate early(first);
  append(first, number, 1);
  EXPECT_OK(hipEventRecord(event, first));
  EXPECT_OK(hipStreamWaitEvent(second, event, 0));
  append(second, number, 2);
  const Gate late(first);
  EXPECT_OK(hipEventRecord(event, first));
  early.open();
  EXPECT_EQ(number.read(second), Values{12});
  EXPECT_EQ(hipEventQuery(event), hipErrorNotReady);
}

TEST(Events, MeasureTime) {
  const Event start;
  const Event stop;
  const Event untimed(hipEventDisableTiming);
  float milliseconds = -1;
  EXPECT_OK(hipEventSynchronize(start));
  EXPECT_EQ(hipEventElapsedTime(&milliseconds, start, stop), hipErrorInvalidHandle);
  EXPECT_OK(hipEventRecord(start));
  EXPECT_OK(hipEventRecord(untimed));
  EXPECT_OK(hipEventSynchronize(start));
  Gate gate(nullptr);
  EXPECT_OK(hipEventRecord(stop));
  EXPECT_EQ(hipEventElapsedTime(&milliseconds, start, stop), hipErrorNotReady);
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  gate.open();
  EXPECT_OK(hipEventSynchronize(stop));
  EXPECT_OK(hipEventElapsedTime(&milliseconds, start, stop));
  EXPECT_GE(milliseconds, 2);
  EXPECT_EQ(hipEventElapsedTime(&milliseconds, start, untimed), hipErrorInvalidHandle);
}

TEST(Handles, StaleOnesAreRecognised) {
  hipStream_t stream = nullptr;
  hipEvent_t event = nullptr;
  ASSERT_OK(hipStreamCreate(&stream));
  ASSERT_OK(hipEventCreate(&event));
  EXPECT_EQ(hipStreamQuery(reinterpret_cast<hipStream_t>(event)), hipErrorContextIsDestroyed);
  EXPECT_OK(hipStreamDestroy(stream));
  EXPECT_OK(hipEventDestroy(event));
  const Stream newStream;
  const Event newEvent;
  EXPECT_EQ(hipStreamSynchronize(stream), hipErrorContextIsDestroyed);
  EXPECT_EQ(hipStreamDestroy(stream), hipErrorContextIsDestroyed);
  EXPECT_EQ(hipEventRecord(event), hipErrorInvalidHandle);
  EXPECT_EQ(hipStreamDestroy(nullptr), hipErrorInvalidHandle);
  EXPECT_EQ(hipStreamDestroy(hipStreamPerThread), hipErrorInvalidHandle);
  EXPECT_EQ(hipStreamCreateWithFlags(&stream, 2), hipErrorInvalidValue);
  EXPECT_EQ(hipEventCreateWithFlags(&event, 0x100), hipErrorInvalidValue);
}

TEST(Streams, KeepTheirSettings) {
  hipStream_t stream = nullptr;
  ASSERT_OK(hipStreamCreateWithPriority(&stream, hipStreamNonBlocking, -5));
  unsigned flags = 0;
  int priority = 0;
  auto capture = hipStreamCaptureStatusActive;
  EXPECT_OK(hipStreamGetFlags(stream, &flags));
  EXPECT_OK(hipStreamGetPriority(stream, &priority));
  EXPECT_OK(hipStreamIsCapturing(stream, &capture));
  EXPECT_EQ(flags, hipStreamNonBlocking);
  EXPECT_EQ(priority, -1);
  EXPECT_EQ(capture, hipStreamCaptureStatusNone);
  std::array<uint32_t, 4> mask{};
  EXPECT_OK(hipExtStreamGetCUMask(stream, 4, mask.data()));
  EXPECT_EQ(mask, (std::array<uint32_t, 4>{~0U, ~0U, ~0U, (1U << 14) - 1}));
  EXPECT_OK(hipStreamDestroy(stream));
}

TEST(Streams, IdleOnesHaveNoThread) {
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  const Ints number({0});
  const auto before = threads();
  const std::vector<Stream> streams(3000);
  for (const Stream& stream : streams) {
    kernels::scaleAndAdd(stream, number.data(), 1, 1, 1);
    ASSERT_OK(hipStreamSynchronize(stream));
  }
  EXPECT_EQ(number.read(), Values{3000});
  EXPECT_LT(threads(), before + 1000);
}

// Each thread counts in memory of its own, moving between its own, the null and shared streams.
void countAtRandom(unsigned seed, hipStream_t shared) {
  constexpr int kSteps = 200;
  std::mt19937 random(seed);
  const Ints counter({0});
  const Stream own(seed % 2 == 0 ? hipStreamDefault : hipStreamNonBlocking);
  const std::array<hipStream_t, 4> streams{own, nullptr, hipStreamPerThread, shared};
  const Event done;
  for (int step = 0; step < kSteps; ++step) {
    hipStream_t stream = streams[random() % streams.size()];
    void* scratch = nullptr;
    ASSERT_OK(hipStreamWaitEvent(stream, done, 0));
    ASSERT_OK(hipMallocAsync(&scratch, 4 + random() % 100000, stream));
    ASSERT_OK(hipMemcpyAsync(scratch, counter.data(), 4, hipMemcpyDeviceToDevice, stream));
    kernels::scaleAndAdd(stream, static_cast<int*>(scratch), 1, 1, 1);
    ASSERT_OK(hipMemcpyAsync(counter.data(), scratch, 4, hipMemcpyDeviceToDevice, stream));
    ASSERT_OK(hipEventRecord(done, stream));
    ASSERT_OK(random() % 20 == 0 ? hipFree(scratch) : hipFreeAsync(scratch, stream));
    if (random() % 10 == 0) {
      ASSERT_EQ(counter.read(stream), Values{step + 1});
    }
  }
  ASSERT_OK(hipEventSynchronize(done));
  EXPECT_EQ(counter.read(), Values{kSteps});
}

TEST(Threads, SixteenUseTheRuntimeAtOnce) {
  const Stream shared;
  std::array<std::jthread, 16> threads;
  for (unsigned seed = 0; seed < threads.size(); ++seed)
    threads[seed] = std::jthread(countAtRandom, seed, hipStream_t{shared});
}

}  // namespace
