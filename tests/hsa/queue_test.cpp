// Packets and queues. But for the tests named Refuse, this is correct use, under every schedule.
#include <gmock/gmock.h>

#include <future>
#include <numeric>
#include <span>
#include <thread>

#include "hsa/session.h"

namespace wavetank::test {
namespace {

using testing::Each;

class Queues : public testing::Test, protected Session {
 protected:
  hsa_queue_t* queue_ = makeQueue();
  int* data_ = onGpu();
};

TEST_F(Queues, RunADispatchInTwoDimensionsWithPartGroups) {
  constexpr int kWidth = 10;
  constexpr int kHeight = 6;
  hsa_kernel_dispatch_packet_t packet = dispatch("shape", {data_, nullptr, kWidth}, makeSignal());
  packet.setup = 2;
  packet.grid_size_x = packet.workgroup_size_x = kWidth;
  packet.grid_size_y = kHeight;
  packet.workgroup_size_y = 4;
  submit(queue_, packet);
  await(packet.completion_signal);
  const std::vector<int> found = contentsOf(data_);
  for (int i = 0; i < kItems; ++i)
    EXPECT_EQ(found[i], i < kWidth * kHeight ? 100 * (i / kWidth) + i % kWidth : 0) << i;

  hsa_amd_profiling_dispatch_time_t time{};
  uint64_t now = 0;
  ok(hsa_amd_profiling_get_dispatch_time(gpu, packet.completion_signal, &time));
  ok(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &now));
  EXPECT_TRUE(0 < time.start && time.start < time.end && time.end <= now);
}

TEST_F(Queues, GiveAKernelItsGroupMemoryAndVariables) {
  int* source = onHost();
  std::iota(source, source + kItems, 0);
  auto* offset = symbolInfo<int*>("offset", HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS);
  ASSERT_THAT(contentsOf(offset, 1), Each(7));
  ok(hsa_amd_memory_fill(offset, 500, 1));
  submit(queue_, dispatch("reverse", {data_, source}));
  submit(queue_, dispatch("addOffset", {data_, data_}));
  finish(queue_);
  const std::vector<int> found = contentsOf(data_);
  for (int i = 0; i < kItems; ++i) EXPECT_EQ(found[i], 563 - i);
}

TEST_F(Queues, KeepTheirOrderAsTheRingWrapsAround) {
  constexpr int kPackets = 200;
  int expected = 0;
  for (int i = 0; i < kPackets; ++i) {
    submit(queue_, dispatch("append", {data_, nullptr, i}));
    expected = expected * 3 % 1000003 + i;
  }
  finish(queue_);
  EXPECT_THAT(contentsOf(data_), Each(expected));
  EXPECT_EQ(hsa_queue_load_read_index_scacquire(queue_), kPackets + 1);
  for (const auto& slot :
       std::span(static_cast<hsa_barrier_and_packet_t*>(queue_->base_address), queue_->size))
    EXPECT_EQ(slot.header & 0xff, HSA_PACKET_TYPE_INVALID);
}

TEST_F(Queues, TakePacketsFromSeveralProducers) {
  constexpr int kProducers = 4;
  constexpr int kEach = 50;
  std::vector<std::jthread> producers;
  for (int producer = 1; producer <= kProducers; ++producer) {
    producers.emplace_back([&, packet = dispatch("count", {data_, nullptr, producer})] {
      for (int i = 0; i < kEach; ++i) submit(queue_, packet);
    });
  }
  producers.clear();
  finish(queue_);
  EXPECT_THAT(contentsOf(data_, 1), Each(kItems * kEach * (1 + 2 + 3 + 4)));
}

TEST_F(Queues, WaitForAnEarlierProducersPacket) {
  const uint64_t first = hsa_queue_add_write_index_relaxed(queue_, 1);
  const hsa_signal_t done = makeSignal();
  submit(queue_, dispatch("append", {data_, nullptr, 2}, done));
  EXPECT_EQ(hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_EQ, 0, 1'000'000, HSA_WAIT_STATE_BLOCKED),
            1);
  // The later packet's doorbell covers this one.
  write(queue_, dispatch("append", {data_, nullptr, 1}), first);
  await(done);
  EXPECT_THAT(contentsOf(data_), Each(5));
}

TEST_F(Queues, LetPacketsWithoutTheBarrierBitOverlap) {
  int* flag = onGpu(4);
  submit(queue_, dispatch("awaitFlag", {data_, flag, 9}, {}, kNoBarrier));
  submit(queue_, dispatch("raiseFlag", {flag, nullptr, 9}, {}, kNoBarrier));
  finish(queue_);
  EXPECT_THAT(contentsOf(data_), Each(9));
}

TEST_F(Queues, HoldBackAtABarrierAndUntilAllItsSignalsAreZero) {
  int* input = onHost();
  int* other = onGpu();
  const hsa_signal_t byHost = makeSignal();
  const hsa_signal_t byKernel = makeSignal();
  const hsa_signal_t done = makeSignal();
  submit(queue_, barrier({byHost, {}, byKernel}, {}, kNoBarrier));
  submit(queue_, dispatch("add", {data_, input, 1}, {}, kNoBarrier));
  submit(queue_, dispatch("add", {other, other, 1}, {}, kNoBarrier));
  submit(queue_, barrier({}, done));
  submit(makeQueue(), dispatch("fill", {other, nullptr, 20}, byKernel));
  await(byKernel);
  EXPECT_EQ(hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_EQ, 0, 1'000'000, HSA_WAIT_STATE_BLOCKED),
            1);
  std::fill_n(input, kItems, 40);
  hsa_signal_store_screlease(byHost, 0);
  await(done);
  EXPECT_THAT(contentsOf(data_), Each(41));
  EXPECT_THAT(contentsOf(other), Each(21));
}

TEST_F(Queues, PassABarrierOrWithOneSignal) {
  const hsa_signal_t never = makeSignal();
  const hsa_signal_t filled = makeSignal();
  submit(queue_, barrier({never, {}, filled}, {}, {}, HSA_PACKET_TYPE_BARRIER_OR));
  submit(queue_, dispatch("add", {data_, data_, 1}));
  submit(makeQueue(), dispatch("fill", {data_, nullptr, 3}, filled));
  finish(queue_);
  EXPECT_THAT(contentsOf(data_), Each(4));
}

TEST_F(Queues, PassABarrierOnAMaskedValue) {
  hsa_amd_barrier_value_packet_t packet{};
  packet.header = {Header().of(HSA_PACKET_TYPE_VENDOR_SPECIFIC), HSA_AMD_PACKET_TYPE_BARRIER_VALUE, 0};
  packet.signal = makeSignal(0x100);
  packet.value = 3;
  packet.mask = 0xff;
  packet.cond = HSA_SIGNAL_CONDITION_GTE;
  packet.completion_signal = makeSignal();
  submit(queue_, packet);
  hsa_signal_add_screlease(packet.signal, 2);
  EXPECT_EQ(hsa_signal_wait_scacquire(packet.completion_signal, HSA_SIGNAL_CONDITION_EQ, 0, 1'000'000,
                                      HSA_WAIT_STATE_ACTIVE),
            1);
  hsa_signal_add_screlease(packet.signal, 1);
  await(packet.completion_signal);
}

TEST_F(Queues, PassDataRoundSeveralQueuesAndCopies) {
  constexpr int kQueues = 5;
  int* host = onHost();
  std::fill_n(host, kItems, 1);
  std::vector<hsa_signal_t> signals(kQueues + 2);
  std::ranges::generate(signals, [] { return makeSignal(); });
  // The last step is submitted first.
  ok(hsa_amd_memory_async_copy(host, cpu, data_, gpu, kBytes, 1, &signals[kQueues], signals.back()));
  int expected = 1;
  for (int step = kQueues; step > 0; --step) {
    hsa_queue_t* queue = makeQueue();
    submit(queue, barrier({signals[step - 1]}));
    submit(queue, dispatch("append", {data_, nullptr, step}, signals[step]));
    expected = expected * 3 + kQueues + 1 - step;
  }
  ok(hsa_amd_memory_async_copy(data_, gpu, host, cpu, kBytes, 0, nullptr, signals.front()));
  await(signals.back());
  EXPECT_THAT(std::vector(host, host + kItems), Each(expected));
}

TEST_F(Queues, NeedFencesOfSystemScopeOnlyAtTheEnds) {
  constexpr int kAgent = HSA_FENCE_SCOPE_AGENT;
  int* host = onHost();
  submit(queue_, dispatch("add", {data_, host, 1}, {}, {.release = kAgent}));
  submit(queue_,
         dispatch("add", {data_, data_, 1}, {}, {.acquire = kAgent, .release = HSA_FENCE_SCOPE_NONE}));
  submit(queue_, barrier({}, {}, {.acquire = HSA_FENCE_SCOPE_NONE, .release = kAgent}));
  submit(queue_, dispatch("add", {host, data_, 1}, {}, {.acquire = kAgent, .release = kAgent}));
  finish(queue_);
  EXPECT_THAT(std::vector(host, host + kItems), Each(3));
}

TEST_F(Queues, LetAKernelSignalTheHost) {
  int* host = onHost();
  const hsa_signal_t signal = makeSignal();
  const hsa_signal_t done = makeSignal();
  submit(queue_, dispatch("fillAndSignal", {host, std::bit_cast<void*>(signal), 6}, done));
  await(signal);
  EXPECT_THAT(std::vector(host, host + kItems), Each(6));
  await(done);
}

TEST_F(Queues, DropWhatHasNotStartedWhenDestroyed) {
  const hsa_signal_t gate = makeSignal();
  submit(queue_, barrier({gate}));
  submit(queue_, dispatch("fill", {data_, nullptr, 1}));
  ok(hsa_queue_destroy(queue_));
  hsa_signal_store_screlease(gate, 0);
  finish(makeQueue());
  EXPECT_THAT(contentsOf(data_), Each(0));
}

TEST_F(Queues, RefuseMalformedPacketsThroughTheCallback) {
  using Packet = hsa_kernel_dispatch_packet_t;
  const std::vector<std::pair<void (*)(Packet&), int>> flaws{
      {[](Packet& p) { p.header = 0x77; }, HSA_STATUS_ERROR_INVALID_PACKET_FORMAT},
      {[](Packet& p) { p.header = HSA_PACKET_TYPE_AGENT_DISPATCH; }, HSA_STATUS_ERROR_INVALID_PACKET_FORMAT},
      {[](Packet& p) { p = {}; }, HSA_STATUS_ERROR_INVALID_PACKET_FORMAT},
      {[](Packet& p) { p.header |= 3 << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE; },
       HSA_STATUS_ERROR_INVALID_PACKET_FORMAT},
      {[](Packet& p) { p.setup = 0; }, HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS},
      {[](Packet& p) { p.workgroup_size_y = 0; }, HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS},
      {[](Packet& p) { p.workgroup_size_y = 17; }, HSA_STATUS_ERROR_INVALID_ARGUMENT},
      {[](Packet& p) { p.group_segment_size = 65537; }, HSA_STATUS_ERROR_INVALID_ALLOCATION},
      {[](Packet& p) { p.kernel_object += 64 * 1024; }, HSA_STATUS_ERROR_INVALID_CODE_OBJECT},
      {[](Packet& p) { p.kernarg_address = nullptr; }, HSA_STATUS_ERROR_MEMORY_FAULT},
      {[](Packet& p) { p.completion_signal = {8}; }, HSA_STATUS_ERROR_INVALID_SIGNAL}};
  for (const auto& [spoil, status] : flaws) {
    using Told = std::promise<std::pair<int, hsa_queue_t*>>;
    Told told;
    hsa_queue_t* queue = makeQueue([](hsa_status_t code, hsa_queue_t* source,
                                      void* data) { static_cast<Told*>(data)->set_value({code, source}); },
                                   &told);
    const hsa_signal_t before = makeSignal();
    Packet packet = dispatch("fill", {data_, nullptr, 1});
    spoil(packet);
    submit(queue, barrier({}, before));
    submit(queue, packet);
    submit(queue, dispatch("fill", {data_, nullptr, 2}));
    EXPECT_EQ(told.get_future().get(), std::pair(status, queue));
    await(before);
    EXPECT_EQ(hsa_queue_load_read_index_scacquire(queue), 1);
    ok(hsa_queue_destroy(queue));
  }
  EXPECT_THAT(contentsOf(data_), Each(0));
}

TEST_F(Queues, RefuseBadShapes) {
  hsa_queue_t* made = nullptr;
  const auto create = [&](hsa_agent_t agent, uint32_t size) {
    return hsa_queue_create(agent, size, HSA_QUEUE_TYPE_SINGLE, nullptr, nullptr, 0, 0, &made);
  };
  EXPECT_EQ(create(gpu, 100), HSA_STATUS_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(create(gpu, 1 << 30), HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  EXPECT_EQ(create(cpu, 64), HSA_STATUS_ERROR_INVALID_QUEUE_CREATION);
  EXPECT_EQ(create({1}, 64), HSA_STATUS_ERROR_INVALID_AGENT);
  ok(hsa_queue_destroy(queue_));
  EXPECT_EQ(hsa_queue_destroy(queue_), HSA_STATUS_ERROR_INVALID_QUEUE);
}

}  // namespace
}  // namespace wavetank::test
