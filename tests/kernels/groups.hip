// Workgroups: their shapes, LDS and barriers, and the lanes of their waves.

#include <numeric>

#include "kernels/harness.h"

using namespace wavetank::test;

const dim3 kShapes[] = {{1},       {2},         {15},        {17},      {63},       {64},
                        {65},      {129},       {1000},      {1024},    {1, 70},    {3, 5},
                        {8, 8},    {16, 16},    {33, 31},    {1, 1024}, {1, 1, 67}, {2, 3, 5},
                        {4, 4, 4}, {7, 11, 13}, {16, 4, 16}, {24, 2, 3}};

ANYWHERE u32 encode(dim3 position) { return position.x | position.y << 10 | position.z << 20; }

__global__ void recordIds(uint4* out) {
  const u32 group = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  out[group * volume(blockDim) + itemInGroup()] = {encode(threadIdx), encode(blockIdx), __lane_id(),
                                                   __popcll(__ballot(1))};
}

TEST(idsInEveryShape) {
  const dim3 grid(3, 2, 2);
  for (const dim3 shape : kShapes) {
    const u32 size = volume(shape);
    const DeviceArray<u32> out(4 * size * volume(grid) + 256, 7);
    recordIds<<<grid, shape>>>(reinterpret_cast<uint4*>(out.data()));
    expectEach(shapeText(shape), out.read(), [&](u32 word) {
      const u32 item = word / 4 % size;
      const u32 group = word / 4 / size;
      const u32 fields[] = {encode(positionOf(item, shape)), encode(positionOf(group, grid)), item % kWave,
                            std::min(kWave, size - item / kWave * kWave)};
      return group < volume(grid) ? fields[word % 4] : 7;
    });
  }
}

// Static LDS lies before the dynamic part, and must not overlap it.
__global__ void rotateThroughLds(u32* out, u32 rounds) {
  __shared__ u8 first[3];
  extern __shared__ u32 ring[];
  const u32 item = itemInGroup();
  const u32 size = volume(blockDim);
  if (item == 0) first[blockIdx.x % 3] = 9;
  u32 value = blockIdx.x * size + item;
  for (u32 round = 0; round < rounds; ++round) {
    ring[item] = value;
    __syncthreads();
    value = ring[(item + 37) % size] + first[blockIdx.x % 3];
    __syncthreads();
  }
  out[blockIdx.x * size + item] = value;
}

TEST(dynamicLdsAndBarriersInEveryShape) {
  for (const dim3 shape : kShapes) {
    const u32 size = volume(shape);
    const DeviceArray<u32> out(4 * size);
    rotateThroughLds<<<4, shape, size * sizeof(u32)>>>(out.data(), 5);
    expectEach(shapeText(shape), out.read(),
               [&](u32 i) { return i / size * size + (i + 5 * 37) % size + 5 * 9; });
  }
}

// At -O0 every kernel also holds the LDS of all device functions.
#ifdef __OPTIMIZE__
__global__ void fillAllOfLds(u32* out) {
  __shared__ u32 words[16384];
  for (u32 i = threadIdx.x; i < 16384; i += blockDim.x) words[i] = i + blockIdx.x;
  __syncthreads();
  out[globalId()] = words[16383 - 15 * threadIdx.x];
}

TEST(allOfLds) {
  const DeviceArray<u32> out(4 * 1024);
  fillAllOfLds<<<4, 1024>>>(out.data());
  expectEach("out", out.read(), [](u32 i) { return 16383 - 15 * (i % 1024) + i / 1024; });
}
#endif

// Wave n leaves after n rounds, and the barriers no longer wait for it.
__global__ void leaveOneByOne(u32* out) {
  __shared__ u32 arrivals[8];
  const u32 wave = __builtin_amdgcn_readfirstlane(threadIdx.x / kWave);
  if (threadIdx.x >= 7 * kWave && threadIdx.x < 7 * kWave + 8) arrivals[threadIdx.x % 8] = 0;
  __syncthreads();
  for (u32 round = 0; round < wave; ++round) {
    atomicAdd(&arrivals[round], 1);
    __syncthreads();
    out[globalId()] += arrivals[round];
  }
}

TEST(barriersAfterWavesHaveLeft) {
  const DeviceArray<u32> out(3 * 512);
  leaveOneByOne<<<3, 512>>>(out.data());
  expectEach("out", out.read(), [](u32 i) {
    u32 sum = 0;
    for (u32 round = 0; round < i % 512 / kWave; ++round) sum += (7 - round) * kWave;
    return sum;
  });
}

// Any set of waves leaves after any barrier, while one wave is slow enough to lose its turn.
__global__ void leaveAsTold(u32* out, const u32* flag) {
  __shared__ u32 total;
  const u32 wave = __builtin_amdgcn_readfirstlane(threadIdx.x / kWave);
  u32 seen = 0;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  for (u32 round = 0; round < (blockIdx.x >> 2 * wave) % 4; ++round) {
    for (u32 spins = 0; wave == scramble(blockIdx.x + round) % 8 && spins < 100; ++spins)
      spins += __atomic_load_n(flag, __ATOMIC_RELAXED);
    atomicAdd(&total, wave + 1);
    __syncthreads();
    seen = scramble(seen) + total;
    __syncthreads();
  }
  out[globalId()] = seen;
}

TEST(wavesLeaveInEveryOrder) {
  const DeviceArray<u32> out(256 * 256, 7);
  const DeviceArray<u32> flag(1);
  leaveAsTold<<<256, 256>>>(out.data(), flag.data());
  expectEach("out", out.read(), [](u32 i) {
    const auto roundsOf = [&](u32 wave) { return (i / 256 >> 2 * wave) % 4; };
    u32 seen = 0;
    for (u32 round = 0, total = 0; round < roundsOf(i % 256 / kWave); ++round) {
      for (u32 wave = 0; wave < 4; ++wave) total += round < roundsOf(wave) ? (wave + 1) * kWave : 0;
      seen = scramble(seen) + total;
    }
    return seen;
  });
}

// clang 15 cannot compile these functions at -O0.
#ifdef __OPTIMIZE__
TEST(barriersThatCount) {
  const auto run = [] __device__(u32, u32 group) {
    const u32 count = __syncthreads_count(threadIdx.x % 3 == 0);
    const u32 any = __syncthreads_or(threadIdx.x == 199 + group);
    return 4 * count + 2 * any + __syncthreads_and(threadIdx.x < 199 + group);
  };
  expectEach("out", runEach(run, 2, 200), [](u32 i) { return 4 * 67 + (i < 200 ? 2 : 1); });
}
#endif

// With no barrier, this is right only if all 64 lanes finish each access before any starts the next.
__device__ u32 scanInLockstep(volatile u32* values, u32 lane) {
  values[lane] = scramble(globalId());
  for (u32 step = 1; step < kWave; step *= 2) {
    if (lane >= step) values[lane] += values[lane - step];
    __builtin_amdgcn_wave_barrier();
  }
  return values[kWave - 1 - lane];
}

u32 reversedScan(u32 i) {
  u32 sum = 0;
  for (u32 n = i / kWave * kWave; n <= (i ^ (kWave - 1)); ++n) sum += scramble(n);
  return sum;
}

TEST(lockstepThroughLds) {
  const auto run = [] __device__(u32 i, u32) {
    __shared__ u32 values[256];
    return scanInLockstep(values + threadIdx.x / kWave * kWave, i % kWave);
  };
  expectEach("out", runEach(run, 3, 256), reversedScan);
}

TEST(lockstepThroughGlobalMemory) {
  const DeviceArray<u32> values(3 * 256);
  const auto run = [data = values.data()] __device__(u32 i, u32) {
    return scanInLockstep(data + i / kWave * kWave, i % kWave);
  };
  expectEach("out", runEach(run, 3, 256), reversedScan);
}

// Plain accesses: every lane's load comes before any lane's store.
__global__ void reverseEachWaveInPlace(u32* values) { values[globalId() ^ (kWave - 1)] = values[globalId()]; }

__global__ void rotateEachWaveInPlace(u32* values, u32 rounds) {
  u32* own = values + globalId() / kWave * kWave;
  const u32 lane = threadIdx.x % kWave;
  for (u32 round = 0; round < rounds; ++round) {
    own[lane] = own[(lane + kWave - 1) % kWave];
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront");
  }
}

TEST(lockstepInPlace) {
  std::vector<u32> ids(512);
  std::iota(ids.begin(), ids.end(), 0);
  const DeviceArray<u32> reversed(ids);
  reverseEachWaveInPlace<<<2, 256>>>(reversed.data());
  expectEach("reversed", reversed.read(), [](u32 i) { return i ^ (kWave - 1); });
  const DeviceArray<u32> rotated(ids);
  rotateEachWaveInPlace<<<2, 256>>>(rotated.data(), 21);
  expectEach("rotated", rotated.read(), [](u32 i) { return i / kWave * kWave + (i - 21) % kWave; });
}

TEST(shufflesOfEveryWidth) {
  for (const u32 width : {2, 8, 16, 32, 64}) {
    for (const u32 step : {1, 5, 17}) {
      const auto run = [=] __device__(u32 i, u32) {
        const u32 wide = __shfl(u64{i} << 32, scramble(i) % width, width) >> 32;
        return __shfl_up(i, step, width) | __shfl_down(i, step, width) << 8 |
               __shfl_xor(i, step % width, width) << 16 | wide << 24;
      };
      expectEach("width " + std::to_string(width), runEach(run, 2, 128), [=](u32 i) {
        const u32 up = i % width >= step ? i - step : i;
        const u32 down = i % width + step < width ? i + step : i;
        return up | down << 8 | (i ^ step % width) << 16 | (i / width * width + scramble(i) % width) << 24;
      });
    }
  }
}

template <u32... kSteps>
__device__ u32 shuffleByConstants(u32 value) {
  u32 digest = 0;
  for (const u32 moved : {__shfl_up(value, kSteps)..., __shfl_down(value, kSteps, 16)...,
                          __shfl(value, threadIdx.x + kSteps)..., __shfl_xor(value, kSteps)...})
    digest = scramble(digest) + moved;
  return digest;
}

TEST(shufflesWithFixedPatterns) {
  const auto run = [] __device__(u32 i, u32) { return shuffleByConstants<1, 3, 8, 13>(scramble(i)); };
  expectEach("out", runEach(run, 2, 128), [](u32 i) {
    u32 digest = 0;
    for (u32 kind = 0; kind < 4; ++kind) {
      for (const u32 step : {1, 3, 8, 13}) {
        const u32 sources[] = {i % kWave >= step ? i - step : i, i % 16 + step < 16 ? i + step : i,
                               i / kWave * kWave + (i + step) % kWave, i ^ step};
        digest = scramble(digest) + scramble(sources[kind]);
      }
    }
    return digest;
  });
}

constexpr u32 kPartialGroup = 150;

ANYWHERE u32 tripsOf(u32 i) { return scramble(i) % 9; }
ANYWHERE bool votesYes(u32 i, u32 round) { return scramble(i + 1000 * round) % 5 != 0; }
ANYWHERE u32 fold(u32 sum, u64 mask) { return scramble(sum + static_cast<u32>(mask)) + (mask >> 32); }

// A bit for each work-item of i's wave for which the predicate holds.
template <class Predicate>
u64 hostBallot(u32 i, Predicate holds) {
  const u32 first = i - i % kPartialGroup % kWave;
  u64 mask = 0;
  for (u32 lane = 0; lane < kWave && first % kPartialGroup + lane < kPartialGroup; ++lane)
    mask |= u64{holds(first + lane)} << lane;
  return mask;
}

TEST(ballotsAndVotesInADivergentLoop) {
  const auto run = [] __device__(u32 i, u32) {
    u32 sum = 0;
    for (u32 round = 0; round < tripsOf(i); ++round) {
      const bool yes = votesYes(i, round);
      sum = fold(sum, __ballot(yes)) + 2 * __all(yes) + __any(!yes) + __builtin_amdgcn_readfirstlane(i);
    }
    return sum;
  };
  expectEach("out", runEach(run, 4, kPartialGroup), [](u32 i) {
    u32 sum = 0;
    for (u32 round = 0; round < tripsOf(i); ++round) {
      const u64 active = hostBallot(i, [=](u32 j) { return round < tripsOf(j); });
      const u64 yes = active & hostBallot(i, [=](u32 j) { return votesYes(j, round); });
      sum =
          fold(sum, yes) + (yes == active ? 2 : 1) + i - i % kPartialGroup % kWave + __builtin_ctzll(active);
    }
    return sum;
  });
}

// Lanes that have finished stay in the loop, and count its rounds, until the whole wave has.
TEST(loopUntilTheWholeWaveIsDone) {
  const auto run = [] __device__(u32 i, u32) {
    u32 rounds = 0;
    while (__any(rounds < scramble(i) % 1000)) ++rounds;
    return rounds;
  };
  expectEach("out", runEach(run, 4, kPartialGroup), [](u32 i) {
    u32 rounds = 0;
    while (hostBallot(i, [=](u32 j) { return rounds < scramble(j) % 1000; }) != 0) ++rounds;
    return rounds;
  });
}

TEST(matchingLanesOneValueAtATime) {
  const auto run = [] __device__(u32 i, u32) {
    u32 peers = 0;
    for (u64 left = __ballot(1); left != 0;) {
      const bool same = __shfl(tripsOf(i), __ffsll(left) - 1) == tripsOf(i);
      const u64 matching = __ballot(same);
      if (same) peers = fold(0, matching);
      left &= ~matching;
    }
    return peers;
  };
  expectEach("out", runEach(run, 4, kPartialGroup),
             [](u32 i) { return fold(0, hostBallot(i, [=](u32 j) { return tripsOf(j) == tripsOf(i); })); });
}

TEST(contendedAtomicsGiveDistinctTickets) {
  const DeviceArray<u32> counter(1);
  const auto run = [next = counter.data()] __device__(u32, u32) {
    __shared__ u32 nextInGroup;
    __shared__ u32 groupTicket;
    if (threadIdx.x == 0) nextInGroup = 0;
    __syncthreads();
    const u32 ticket = atomicAdd(&nextInGroup, 1);
    if (ticket == blockDim.x / 2) groupTicket = atomicAdd(next, blockDim.x);
    __syncthreads();
    return groupTicket + ticket;
  };
  std::vector<u32> tickets = runEach(run, 300, kPartialGroup);
  std::sort(tickets.begin(), tickets.end());
  expectEach("tickets", tickets, [](u32 i) { return i; });
}

TEST(localAtomicsOnCollidingBins) {
  constexpr u32 kBins = 5;
  const auto run = [] __device__(u32 i, u32) {
    __shared__ u32 bins[4][kBins];
    if (threadIdx.x < 4 * kBins) bins[threadIdx.x / kBins][threadIdx.x % kBins] = 0;
    __syncthreads();
    const u32 bin = scramble(i) % kBins;
    atomicSub(&bins[0][bin], i);
    atomicXor(&bins[1][bin], scramble(i));
    atomicMax(&bins[2][bin], scramble(i));
    if (i % 29 != 0) atomicMin(reinterpret_cast<int*>(&bins[3][bin]), static_cast<int>(scramble(i)));
    __syncthreads();
    return bins[i % 4][bin];
  };
  expectEach("out", runEach(run, 2, kPartialGroup), [](u32 i) {
    u32 bins[4] = {};
    for (u32 n = 0, j = i - i % kPartialGroup; n < kPartialGroup; ++n, ++j) {
      if (scramble(j) % kBins != scramble(i) % kBins) continue;
      bins[0] -= j;
      bins[1] ^= scramble(j);
      bins[2] = std::max(bins[2], scramble(j));
      if (j % 29 != 0) bins[3] = std::min<int>(bins[3], scramble(j));
    }
    return bins[i % 4];
  });
}

TEST(contendedAtomicsLoseNothing) {
  const DeviceArray<u32> counts(3);
  const DeviceArray<float> floats(3);
  const DeviceArray<double> doubles(3);
  const auto run = [c = counts.data(), f = floats.data(), d = doubles.data()] __device__(u32 i, u32) {
    atomicAdd(&f[i % 3], 1.0F);
    atomicAdd(&d[i % 3], 0.5);
    return 3 * atomicInc(&c[i % 3], 1000000) + i % 3;
  };
  std::vector<u32> tickets = runEach(run, 200, kPartialGroup);
  std::sort(tickets.begin(), tickets.end());
  expectEach("tickets", tickets, [](u32 i) { return i; });
  expectSame("floats", floats.read(), std::vector<float>(3, 10000));
  expectSame("doubles", doubles.read(), std::vector<double>(3, 5000));
}

int main(int argc, char** argv) { return runTests(argc, argv); }
