// Calls, the stack and register pressure.

#include "kernels/harness.h"

using namespace wavetank::test;

ANYWHERE CALLED u32 fibonacci(u32 n) { return n < 2 ? n : fibonacci(n - 1) + scramble(fibonacci(n - 2)); }

TEST(recursionOfDifferentDepths) {
  expectSameAsHost([](u32 i, u32) { return fibonacci(scramble(i) % 11); });
}

ANYWHERE u32 oddStep(u32 n, u32* parent);

ANYWHERE CALLED u32 evenStep(u32 n, u32* parent) {
  u32 frame[3] = {n, *parent, n * n};
  if (n > 0) *parent += oddStep(n - 1, &frame[n % 3]);
  return frame[0] + 3 * frame[1] + 5 * frame[2];
}

ANYWHERE CALLED u32 oddStep(u32 n, u32* parent) {
  return n == 0 ? ++*parent : evenStep(n - 1, parent) ^ *parent;
}

TEST(mutualRecursionThroughPointersToFrames) {
  expectSameAsHost([](u32 i, u32) {
    u32 root = i;
    const u32 result = evenStep(i % 23, &root);
    return result + root;
  });
}

ANYWHERE CALLED u32 twice(u32 x) { return 2 * x; }
ANYWHERE CALLED u32 halveUntilOdd(u32 x) {
  while (x != 0 && x % 2 == 0) x /= 2;
  return x;
}
ANYWHERE CALLED u32 tailCall(u32 x) { return halveUntilOdd(x * 12); }

ANYWHERE CALLED u32 callThrough(u32 which, u32 x) {
  u32 (*const functions[])(u32) = {twice, halveUntilOdd, tailCall, scramble};
  return functions[which % 4](x) + 1;
}

TEST(uniformFunctionPointers) {
  expectSameAsHost([](u32 i, u32 group) { return callThrough(group, i); });
}

TEST(divergentFunctionPointersInADivergentLoop) {
  expectSameAsHost([](u32 i, u32) {
    u32 x = i;
    for (u32 n = 0; n < i % 5; ++n) x = callThrough(scramble(x), x);
    return x;
  });
}

__device__ u32 (*deviceTable[])(u32) = {twice, tailCall};

TEST(functionPointersInADeviceVariable) {
  expectEach("out", runEach([] __device__(u32 i, u32) { return deviceTable[i % 2](i); }),
             [](u32 i) { return i % 2 ? tailCall(i) : twice(i); });
}

struct Shape {
  ANYWHERE virtual u32 area() const { return 1; }
};

struct Square : Shape {
  ANYWHERE explicit Square(u32 side) : side(side) {}
  ANYWHERE u32 area() const override { return side * side; }
  u32 side;
};

struct Cube : Square {
  using Square::Square;
  ANYWHERE u32 area() const override { return 6 * Square::area(); }
};

ANYWHERE CALLED u32 areaOf(const Shape& shape) { return shape.area(); }

TEST(divergentVirtualCalls) {
  expectSameAsHost([](u32 i, u32) {
    const Shape point;
    const Square square(i);
    const Cube cube(i + 1);
    const Shape* shapes[] = {&point, &square, &cube};
    return areaOf(*shapes[scramble(i) % 3]);
  });
}

struct Record {
  u8 tag;
  u16 count;
  double weight;
  u32 words[37];
};

ANYWHERE CALLED Record rotated(Record record, u8 by, float scale, u64 salt) {
  Record result{
      static_cast<u8>(record.tag + by), static_cast<u16>(record.count - by), record.weight * scale, {}};
  for (u32 i = 0; i < 37; ++i) result.words[(i + by) % 37] = record.words[i] + (salt >> i);
  return result;
}

TEST(largeArgumentsAndResults) {
  expectSameAsHost([](u32 i, u32 group) {
    Record record{static_cast<u8>(i), static_cast<u16>(group), 2.0 * i, {}};
    for (u32 n = 0; n < 37; ++n) record.words[n] = scramble(i + n);
    if (i % 3 != 0) record = rotated(record, i, 1.5F, u64{scramble(i)} << 20);
    return record.words[i % 37] + record.tag + record.count + static_cast<u32>(record.weight);
  });
}

template <class T, u32 kSize>
ANYWHERE u32 shuffleArray(u32 seed, u32 salt) {
  T values[kSize];
  for (u32 n = 0; n < kSize; ++n) values[n] = static_cast<T>(scramble(n + salt));
  for (u32 n = 0; n < 12; ++n) {
    seed = scramble(seed);
    values[seed % kSize] += values[(seed >> 16) % kSize];
  }
  u32 sum = 0;
  for (u32 n = 0; n < kSize; ++n) sum = 31 * sum + static_cast<u32>(values[n] >> (4 * sizeof(T) - 4));
  return sum;
}

TEST(privateArraysWithDivergentIndices) {
  expectSameAsHost([](u32 i, u32) {
    return shuffleArray<u8, 13>(i, i) + shuffleArray<u16, 50>(i, i) + shuffleArray<u32, 8>(i, i) +
           shuffleArray<u32, 700>(i, i) + shuffleArray<u64, 21>(i, i);
  });
}

TEST(privateArraysWithUniformIndices) {
  expectSameAsHost([](u32 i, u32 group) {
    return shuffleArray<u8, 13>(group, i) + shuffleArray<u32, 16>(group, i) + shuffleArray<u64, 21>(group, i);
  });
}

template <class T, int kSize>
ANYWHERE u32 shuffleVector(u32 seed, u32 salt) {
  using Vector __attribute__((ext_vector_type(kSize))) = T;
  Vector values = {};
  for (u32 n = 0; n < 20; ++n) {
    seed = scramble(seed);
    values[seed % kSize] = values[(seed >> 16) % kSize] * 3 + n + salt;
  }
  return values[seed % kSize] + values[0] + values[kSize - 1];
}

// At -O0, clang 15 saves registers where a frame that it realigns for a wide vector overwrites them.
#ifdef __OPTIMIZE__
TEST(vectorsInIndexedRegisters) {
  expectSameAsHost([](u32 i, u32 group) {
    return shuffleVector<u32, 32>(i, i) + shuffleVector<u32, 16>(group, i) +
           shuffleVector<u32, 16>(group, group) + shuffleVector<u64, 8>(group, i);
  });
}
#endif

TEST(shortVectors) {
  expectSameAsHost(
      [](u32 i, u32 group) { return shuffleVector<u32, 4>(group, i) + shuffleVector<u16, 4>(i, i); });
}

// Each round needs every value of the last, so all of them are live at once.
template <u32 kCount>
ANYWHERE u32 keepAlive(u32 seed, u32 rounds, bool calls) {
  u32 values[kCount];
#pragma unroll
  for (u32 n = 0; n < kCount; ++n) values[n] = seed * (2 * n + 3);
  for (u32 round = 0; round < rounds; ++round) {
    if (calls) values[0] = tailCall(values[0]);
#pragma unroll
    for (u32 n = 0; n < kCount; ++n) values[n] ^= values[(n + kCount - 1) % kCount] * 5;
  }
  return values[kCount - 1];
}

TEST(vectorRegisterSpills) {
  expectSameAsHost([](u32 i, u32) { return keepAlive<150>(i, 2 + i % 3, false); });
}

TEST(scalarRegisterSpills) {
  expectSameAsHost([](u32 i, u32 group) { return i + keepAlive<130>(group + 1, 2 + group, false); });
}

TEST(valuesLiveAcrossCalls) {
  expectSameAsHost([](u32 i, u32) { return i % 7 == 0 ? i : keepAlive<70>(i, 2 + i % 3, true); });
}

// Each level of the recursion has a barrier.
__device__ CALLED u32 sumTree(u32* values, u32 count) {
  __syncthreads();
  if (count == 1) return values[0];
  if (threadIdx.x < count / 2) values[threadIdx.x] += values[threadIdx.x + count / 2];
  return sumTree(values, count / 2) ^ count;
}

TEST(barriersInRecursiveCallees) {
  const auto sum = [] __device__(u32 i, u32) {
    __shared__ u32 values[256];
    values[threadIdx.x] = i;
    return sumTree(values, 256);
  };
  expectEach("out", runEach(sum, 3, 256), [](u32 i) { return (i / 256 * 256 * 256 + 255 * 128) ^ 0x1fe; });
}

__device__ CALLED void increase(u32* anywhere, u32 amount) { *anywhere += amount; }

TEST(onePointerToThreeAddressSpaces) {
  const DeviceArray<u32> global(500, 300);
  const auto run = [data = global.data()] __device__(u32 i, u32) {
    __shared__ u32 local[100];
    u32 own = 100;
    local[threadIdx.x] = 200;
    increase(i % 3 == 0 ? &own : i % 3 == 1 ? &local[threadIdx.x] : &data[i], i);
    return own + 2 * local[threadIdx.x] + 3 * data[i];
  };
  expectEach("out", runEach(run), [](u32 i) { return 1400 + (i % 3 + 1) * i; });
}

// The first lane is inactive, and its address is just before the array.
__device__ CALLED u32 previous(const u32* anywhere, int n) {
  return n > 0 ? anywhere[n - 1] + anywhere[2] : 7;
}

TEST(genericPointersToEachAddressSpaceInTurn) {
  const DeviceArray<u32> global(500);
  const auto run = [data = global.data()] __device__(u32 i, u32 group) {
    __shared__ u32 local[100];
    u32 own[3] = {i, 2 * i, 3 * i};
    local[threadIdx.x] = data[i] = scramble(i);
    __syncthreads();
    increase(&own[1], 5);
    if (i % 3 == 1) increase(&own[2], 1);
    return previous(local, threadIdx.x) + 3 * previous(data + 100 * group, threadIdx.x) + previous(own, 2);
  };
  expectEach("out", runEach(run), [](u32 i) {
    return 4 * (i % 100 > 0 ? scramble(i - 1) + scramble(i / 100 * 100 + 2) : 7) + 5 * i + 5 + (i % 3 == 1);
  });
}

int main(int argc, char** argv) { return runTests(argc, argv); }
