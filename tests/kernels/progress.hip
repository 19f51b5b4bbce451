// Waves that wait for each other, or for the host. A failure here is usually a hang.

#include <thread>

#include "kernels/harness.h"

using namespace wavetank::test;

ANYWHERE u32 acquire(const u32* flag) { return __atomic_load_n(flag, __ATOMIC_ACQUIRE); }
ANYWHERE void release(u32* flag, u32 value) { __atomic_store_n(flag, value, __ATOMIC_RELEASE); }

__device__ CALLED void waitInCallee(const u32* flag, u32 value) {
  while (acquire(flag) != value) {
  }
}

// The turn goes from the last wave to the first, against the order in which they are likely to start.
template <class Wait>
void passTurnsInAGroup(Wait waitFor) {
  const auto run = [=] __device__(u32, u32) {
    __shared__ u32 turn;
    __shared__ u32 history;
    if (threadIdx.x == 0) turn = history = 0;
    __syncthreads();
    for (u32 mine = 15 - threadIdx.x / kWave; mine < 48; mine += 16) {
      waitFor(&turn, mine);
      if (threadIdx.x % kWave == 63) {
        history = scramble(history + mine);
        release(&turn, mine + 1);
      }
      __builtin_amdgcn_wave_barrier();
    }
    __syncthreads();
    return history;
  };
  u32 history = 0;
  for (u32 turn = 0; turn < 48; ++turn) history = scramble(history + turn);
  expectEach("out", runEach(run, 3, 1024), [=](u32) { return history; });
}

TEST(wavesSpinOnAVolatileLdsFlag) {
  passTurnsInAGroup([] __device__(volatile u32 * turn, u32 mine) {
    while (*turn != mine) {
    }
    __threadfence_block();
  });
}

TEST(wavesSpinOnAnLdsAtomic) {
  passTurnsInAGroup([] __device__(u32 * turn, u32 mine) {
    while (atomicAdd(turn, 0) != mine) __builtin_amdgcn_s_sleep(1);
    __threadfence_block();
  });
}

TEST(wavesSpinInACallee) {
  passTurnsInAGroup([] __device__(u32 * turn, u32 mine) { waitInCallee(turn, mine); });
}

// The lock is held across a barrier, so its holder is certain to be set aside.
__global__ void countUnderLock(u32* lock, volatile u32* counts) {
  for (int round = 0; round < 3; ++round) {
    if (threadIdx.x == 0) {
      while (atomicCAS(lock, 0, 1) != 0) {
      }
    }
    __threadfence();
    __syncthreads();
    counts[threadIdx.x] = counts[threadIdx.x] + 1;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == blockDim.x - 1) atomicExch(lock, 0);
  }
}

TEST(lockBetweenGroups) {
  const DeviceArray<u32> lock(1);
  const DeviceArray<u32> counts(192);
  countUnderLock<<<60, 192>>>(lock.data(), counts.data());
  expectSame("counts", counts.read(), std::vector<u32>(192, 180));
}

constexpr u64 kOwnSum = u64{1} << 32;
constexpr u64 kWholePrefix = u64{2} << 32;

// A group publishes its own sum, then looks back until it meets a whole prefix.
__global__ void scanWithLookBack(u64* states, u32* out) {
  __shared__ u32 sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, scramble(globalId()));
  __syncthreads();
  if (threadIdx.x != 0) return;
  __atomic_store_n(&states[blockIdx.x], kOwnSum | sum, __ATOMIC_RELAXED);
  u32 prefix = sum;
  for (int group = static_cast<int>(blockIdx.x) - 1; group >= 0; --group) {
    u64 state = 0;
    while (state == 0) state = __atomic_load_n(&states[group], __ATOMIC_RELAXED);
    prefix += static_cast<u32>(state);
    if (state & kWholePrefix) break;
  }
  __atomic_store_n(&states[blockIdx.x], kWholePrefix | prefix, __ATOMIC_RELAXED);
  out[blockIdx.x] = prefix;
}

TEST(lookBackScanOverMoreGroupsThanFit) {
  constexpr u32 kGroups = 5000;
  const DeviceArray<u64> states(kGroups);
  const DeviceArray<u32> out(kGroups);
  scanWithLookBack<<<kGroups, 128>>>(states.data(), out.data());
  u32 prefix = 0;
  expectEach("out", out.read(), [&](u32 group) {
    for (u32 item = 0; item < 128; ++item) prefix += scramble(128 * group + item);
    return prefix;
  });
}

__device__ void gridBarrier(u32* arrivals, u32 round) {
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) {
    atomicAdd(arrivals, 1);
    while (acquire(arrivals) < round * gridDim.x) {
    }
  }
  __syncthreads();
}

__global__ void rotateAcrossTheGrid(volatile u32* values, u32* arrivals) {
  u32 value = globalId();
  for (u32 round = 1; round <= 6; round += 2) {
    values[globalId()] = value;
    gridBarrier(arrivals, round);
    value = values[(globalId() + 1001) % (gridDim.x * blockDim.x)];
    gridBarrier(arrivals, round + 1);
  }
  values[globalId()] = value;
}

// An MI250X die has 110 compute units, and each holds several such groups at once.
TEST(gridBarrier) {
  for (const auto& [groups, size] : {std::pair(110U, 1024U), std::pair(440U, 128U)}) {
    const u32 count = groups * size;
    const DeviceArray<u32> values(count);
    const DeviceArray<u32> arrivals(1);
    rotateAcrossTheGrid<<<groups, size>>>(values.data(), arrivals.data());
    expectEach("values", values.read(), [=](u32 i) { return (i + 3 * 1001) % count; });
  }
}

constexpr u32 kExchanges = 20;

__global__ void takeTurns(u32* turn, u32 first) {
  for (u32 mine = first; mine < kExchanges; mine += 2) {
    waitInCallee(turn, mine);
    release(turn, mine + 1);
  }
}

TEST(kernelsOnTwoStreamsWaitForEachOther) {
  const DeviceArray<u32> turn(1);
  hipStream_t streams[2] = {};
  for (hipStream_t& stream : streams) HIP_CHECK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  takeTurns<<<1, 1, 0, streams[0]>>>(turn.data(), 1);
  takeTurns<<<1, 1, 0, streams[1]>>>(turn.data(), 0);
  expectEqual("turn", turn.read()[0], kExchanges);
  for (hipStream_t stream : streams) HIP_CHECK(hipStreamDestroy(stream));
}

TEST(kernelAndHostWaitForEachOther) {
  u32* turn = nullptr;
  HIP_CHECK(hipHostMalloc(&turn, sizeof *turn, hipHostMallocCoherent));
  *turn = 0;
  takeTurns<<<1, 1>>>(turn, 1);
  HIP_CHECK(hipGetLastError());
  for (u32 mine = 0; mine < kExchanges; mine += 2) {
    while (acquire(turn) != mine) std::this_thread::yield();
    release(turn, mine + 1);
  }
  HIP_CHECK(hipDeviceSynchronize());
  expectEqual("turn", *turn, kExchanges);
  HIP_CHECK(hipHostFree(turn));
}

int main(int argc, char** argv) { return runTests(argc, argv); }
