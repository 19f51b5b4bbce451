// Address patterns that a vectorising compiler might mistake for simpler ones. Each is loaded and stored in
// groups of many shapes, with nothing mapped around the bytes that active lanes name.

#include <cstring>

#include "kernels/sparse_memory.h"

using namespace wavetank::test;

// x, y and z are the work-item's ids; i is its global id in x, as an int; p is an argument.
#define OF_IDS(expression)                                         \
  [](dim3 item, u32 group, dim3 shape, [[maybe_unused]] int p) {   \
    [[maybe_unused]] const u32 x = item.x, y = item.y, z = item.z; \
    [[maybe_unused]] const int i = group * shape.x + x;            \
    return expression;                                             \
  }
#define GLOBAL(T, condition, index) \
  addGlobalTest<T>(#T " if " #condition " at " #index, OF_IDS(condition), OF_IDS(index))
#define LOCAL(T, index) addLocalTest<T>("LDS " #T " at " #index, OF_IDS(index))

const dim3 kShapes[] = {{64},      {256},   {1},     {37},    {200},   {16, 16},
                        {8, 8, 2}, {4, 20}, {24, 5}, {32, 3}, {1, 64}, {3, 5, 7}};
constexpr int kArguments[] = {0, 3, 21, 64, -9};
constexpr u32 kGroups = 2;

template <class Word, int kCount>
struct Words {
  Word words[kCount];
};

template <class T>
struct __attribute__((packed)) Unaligned {
  T value;
};

// Has no zero byte, and is the same for lanes that share an address.
template <class T>
ANYWHERE T valueAt(i64 index) {
  Words<u32, (sizeof(T) + 3) / 4> words;
  for (u32 n = 0; n < (sizeof(T) + 3) / 4; ++n)
    words.words[n] = scramble(static_cast<u32>(index) * 8 + n) | 0x01010101;
  T value;
  __builtin_memcpy(&value, &words, sizeof value);
  return value;
}

template <class T>
bool sameBytes(const T& a, const T& b) {
  return std::memcmp(&a, &b, sizeof(T)) == 0;
}

struct Launch {
  dim3 shape;
  int argument;

  u32 items() const { return kGroups * volume(shape); }

  template <class Function>
  auto evaluate(Function function, u32 item) const {
    return function(positionOf(item % volume(shape), shape), item / volume(shape), shape, argument);
  }

  void fail(u32 item, const std::string& what) const {
    wavetank::test::fail("group " + shapeText(shape) + ", p=" + std::to_string(argument) + ", item " +
                         std::to_string(item) + ": " + what);
  }
};

template <class T, class Condition, class Index>
__global__ void loadAndStore(const T* from, T* loaded, T* to, int p, Condition condition, Index index) {
  if (!condition(threadIdx, blockIdx.x, blockDim, p)) return;
  const auto at = index(threadIdx, blockIdx.x, blockDim, p);
  const T value = from[at];
  loaded[blockIdx.x * volume(blockDim) + itemInGroup()] = value;
  to[at] = value;
}

// The parts of a test that depend on its types.
struct Pattern {
  i64 size;
  std::function<bool(const Launch&, u32 item)> isActive;
  std::function<i64(const Launch&, u32 item)> index;
  std::function<void(const Launch&, u8* from, u8* loaded, u8* to)> run;
};

void checkPattern(const Pattern& pattern, const Launch& launch, SparseMemory::Flush flush) {
  const i64 size = pattern.size;
  std::vector<u32> items;
  std::vector<i64> offsets;
  for (u32 item = 0; item < launch.items(); ++item) {
    if (!pattern.isActive(launch, item)) continue;
    items.push_back(item);
    offsets.push_back(pattern.index(launch, item) * size);
  }
  if (items.empty()) return;
  const SparseMemory from(offsets, size, flush);
  const SparseMemory to(offsets, size, flush);
  for (const i64 offset : offsets) {
    for (i64 at = offset; at < offset + size; ++at) from.base()[at] = 1 + scramble(at + (at >> 32)) % 255;
  }
  const DeviceArray<u8> deviceLoaded(launch.items() * size);
  pattern.run(launch, from.base(), deviceLoaded.data(), to.base());
  const std::vector<u8> loaded = deviceLoaded.read();
  for (size_t n = 0; n < items.size(); ++n) {
    const u8* expected = from.base() + offsets[n];
    const auto where = [&] { return " at byte " + std::to_string(offsets[n]); };
    if (std::memcmp(&loaded[items[n] * size], expected, size) != 0)
      launch.fail(items[n], "wrong load" + where());
    if (std::memcmp(to.base() + offsets[n], expected, size) != 0)
      launch.fail(items[n], "wrong store" + where());
  }
  if (to.countNonzeroBytes() != from.countNonzeroBytes()) launch.fail(0, "some lane stored to other bytes");
  expectEqual<size_t>("bytes loaded", loaded.size() - std::count(loaded.begin(), loaded.end(), 0),
                      items.size() * size);
}

void forEachLaunch(const std::function<void(const Launch&)>& check) {
  for (const dim3 shape : kShapes) {
    for (const int argument : kArguments) check({shape, argument});
  }
}

template <class T, class Condition, class Index>
void addGlobalTest(const char* name, Condition condition, Index index) {
  const Pattern pattern{
      sizeof(T), [=] __host__(const Launch& launch, u32 item) { return launch.evaluate(condition, item); },
      [=] __host__(const Launch& launch, u32 item) { return launch.evaluate(index, item); },
      [=] __host__(const Launch& launch, u8* from, u8* loaded, u8* to) {
        loadAndStore<<<kGroups, launch.shape>>>(reinterpret_cast<T*>(from), reinterpret_cast<T*>(loaded),
                                                reinterpret_cast<T*>(to), launch.argument, condition, index);
      }};
  addTest(name, [=] {
    forEachLaunch([&](const Launch& launch) {
      checkPattern(pattern, launch, SparseMemory::Flush::AtEnd);
      checkPattern(pattern, launch, SparseMemory::Flush::AtStart);
    });
  });
}

constexpr u32 kLocalElements = 1024;

// Lanes whose index is out of range are inactive.
template <class T, class Index>
__global__ void storeAndLoadLocally(T* loaded, T* contents, int p, Index index) {
  __shared__ T local[kLocalElements];
  for (u32 n = itemInGroup(); n < kLocalElements; n += volume(blockDim)) local[n] = valueAt<T>(n);
  __syncthreads();
  const u32 at = index(threadIdx, blockIdx.x, blockDim, p);
  if (at < kLocalElements) loaded[blockIdx.x * volume(blockDim) + itemInGroup()] = local[at];
  __syncthreads();
  if (at < kLocalElements) local[at] = valueAt<T>(~at);
  __syncthreads();
  for (u32 n = itemInGroup(); n < kLocalElements; n += volume(blockDim))
    contents[blockIdx.x * kLocalElements + n] = local[n];
}

template <class T, class Index>
void addLocalTest(const char* name, Index index) {
  const auto check = [=] __host__(const Launch& launch) {
    const DeviceArray<T> deviceLoaded(launch.items());
    const DeviceArray<T> deviceContents(kGroups * kLocalElements);
    storeAndLoadLocally<<<kGroups, launch.shape>>>(deviceLoaded.data(), deviceContents.data(),
                                                   launch.argument, index);
    const std::vector<T> loaded = deviceLoaded.read();
    std::vector<T> expected(kGroups * kLocalElements);
    for (u32 n = 0; n < expected.size(); ++n) expected[n] = valueAt<T>(n % kLocalElements);
    for (u32 item = 0; item < launch.items(); ++item) {
      const u32 at = launch.evaluate(index, item);
      if (!sameBytes(loaded[item], at < kLocalElements ? valueAt<T>(at) : T{}))
        launch.fail(item, "wrong load");
      if (at < kLocalElements) expected[item / volume(launch.shape) * kLocalElements + at] = valueAt<T>(~at);
    }
    const std::vector<T> contents = deviceContents.read();
    if (!std::equal(contents.begin(), contents.end(), expected.begin(), sameBytes<T>))
      launch.fail(0, "some store went wrong");
  };
  addTest(name, [=] { forEachLaunch(check); });
}

using Bytes3 = Words<u8, 3>;
using Words2 = Words<u32, 2>;
using Words3 = Words<u32, 3>;
using Words4 = Words<u32, 4>;
using Words7 = Words<u32, 7>;

void addLinearPatterns() {
  GLOBAL(u32, true, i + p);
  GLOBAL(u32, i < 50 + p, i);
  GLOBAL(u32, i >= p, i - p);
  GLOBAL(u32, x % 3 == 1, i);
  GLOBAL(u32, x == 0 || x == 63, 1000 * i);
  GLOBAL(u32, true, p - i);
  GLOBAL(u32, i <= 40 + p, 40 + p - i);
  GLOBAL(u32, true, 2 * i + 1);
  GLOBAL(u32, i < 70 + p, 3 * i);
  GLOBAL(u32, i > p, -4 * i);
  GLOBAL(u32, true, i * p);
  GLOBAL(u32, x == 5, p);
  GLOBAL(u32, true, (z * shape.y + y) * shape.x + x);
  GLOBAL(u32, x + y < 20, int(y) * p + i);
  GLOBAL(u32, true, x * shape.y + y);
  GLOBAL(u32, true, y + 100 * z);
}

void addWrappingPatterns() {
  GLOBAL(u32, true, x - p);
  GLOBAL(u32, true, p - x);
  GLOBAL(u32, true, int(x + 0x7fffffe0 + p));
  GLOBAL(u32, true, x + 0x7fffffe0 + p);
  GLOBAL(u8, true, x + 0xffffffe5 + p);
  GLOBAL(u32, true, x + 0x3fffffe5 + p);
  GLOBAL(u32, x < 40, x << 27);
  GLOBAL(u32, true, i64(p) * 0x10000000 - 20 + x);
  GLOBAL(u32, true, u8(i + p));
  GLOBAL(u32, true, int8_t(i + p));
  GLOBAL(u32, true, u16(i - p));
  GLOBAL(u32, true, int16_t(i + p + 0x7fe0));
  GLOBAL(u32, true, (i - p) >> 1);
  GLOBAL(u32, true, (2 * x - p) >> 1);
  GLOBAL(u32, true, (i - p) / 4);
  GLOBAL(u32, true, (i - p) % 16);
}

void addBitPatterns() {
  GLOBAL(u32, true, (i + p) & 31);
  GLOBAL(u32, true, (i + p) & ~7);
  GLOBAL(u32, true, x & 0x55);
  GLOBAL(u32, true, i | p);
  GLOBAL(u32, true, x | 8);
  GLOBAL(u32, true, x << 1 | y);
  GLOBAL(u32, true, y << 4 | x);
  GLOBAL(u32, true, i ^ p);
  GLOBAL(u32, true, x ^ 15);
  GLOBAL(u32, true, x ^ 16);
  GLOBAL(u32, true, ~i);
  GLOBAL(u32, true, i >> 4);
  GLOBAL(u32, true, x / 16 * 100 + x % 16);
  GLOBAL(u32, true, x / 8 * 100 + x % 8);
  GLOBAL(u32, true, x / 3 + x % 3 * 90);
  GLOBAL(u32, true, x % (p + 10));
  GLOBAL(u32, true, i << (p & 3));
  GLOBAL(u32, true, i < p ? p : i);
  GLOBAL(u32, true, x % 2 ? i : i + p);
  GLOBAL(u32, scramble(x) % 2, scramble(i + p) % 3000);
}

void addElementSizes() {
  GLOBAL(u8, i < 70 + p, i);
  GLOBAL(u8, x % 4 != 2, p - i);
  GLOBAL(u8, true, 3 * i);
  GLOBAL(u8, true, scramble(i) % 500);
  GLOBAL(u8, true, p);
  GLOBAL(u16, i < 70 + p, i);
  GLOBAL(u16, true, 2 * i);
  GLOBAL(u16, true, scramble(i) % 500);
  GLOBAL(Bytes3, i < 70 + p, i);
  GLOBAL(u64, x % 5 != 0, i - p);
  GLOBAL(u64, true, p - i);
  GLOBAL(Words2, true, i ^ p);
  GLOBAL(Words3, i < 70 + p, i);
  GLOBAL(Words3, true, -i);
  GLOBAL(Words4, x % 3 != 0, i);
  GLOBAL(Words4, true, scramble(i) % 500);
  GLOBAL(Words7, i < 70 + p, i);
}

void addLocalPatterns() {
  LOCAL(u32, x - p);
  LOCAL(u32, 1023 - x + p);
  LOCAL(u32, x * 17 + y);
  LOCAL(u32, y * 16 + (x ^ y));
  LOCAL(u32, (x + p) & 63);
  LOCAL(u8, i + p);
  LOCAL(u16, 2 * x + z);
  LOCAL(u64, x + x / 16);
  LOCAL(Words3, 1000 + x);
  LOCAL(Words4, p - i);
}

// Words that start at any byte, and overlap their neighbours'.
TEST(misalignedWords) {
  std::vector<u8> bytes(2000);
  for (u32 n = 0; n < bytes.size(); ++n) bytes[n] = scramble(n);
  const DeviceArray<u8> from(bytes);
  const auto read = [](const u8* data, u32 i, u32 group) {
    const auto at = [&](auto zero, u32 offset) {
      return reinterpret_cast<const Unaligned<decltype(zero)>*>(data + offset)->value;
    };
    return at(u32{}, i) + at(u32{}, 3 * i + 1) + at(u16{}, 2 * i + 1) + at(u32{}, 4 * (i % 100) + group) +
           static_cast<u32>(at(u64{}, 1900 - i) >> 20);
  };
  expectEach("out", runEach([=, data = from.data()](u32 i, u32 group) { return read(data, i, group); }),
             [&](u32 i) { return read(bytes.data(), i, i / 100); });
}

// In a loop, `cursor` is base + stride x lane; after it, each lane has the value from its own last round.
ANYWHERE u32 walk(const u32* table, u32 i, u32 group) {
  const u32* cursor = table + i;
  u32 round = group;
  u32 sum = 0;
  bool lastWasOdd = false;
  for (; *cursor % 8 != 0 && round < 20; ++round, cursor += 64) {
    lastWasOdd = *cursor % 2 != 0;
    for (u32 n = 0; n < *cursor % 4; ++n) sum += table[n + round];
  }
  return sum + cursor[1] + table[round] + table[round + i] + (lastWasOdd ? round : 77);
}

TEST(valuesCarriedOutOfDivergentLoops) {
  std::vector<u32> values(2000);
  for (u32 n = 0; n < values.size(); ++n) values[n] = scramble(n);
  const DeviceArray<u32> table(values);
  expectEach("out", runEach([data = table.data()](u32 i, u32 group) { return walk(data, i, group); }),
             [&](u32 i) { return walk(values.data(), i, i / 100); });
}

// Compilers unroll such a loop, and then carry a mask and a count for each of its exits.
TEST(unrolledLoopWithAnExitInEachStep) {
  expectSameAsHost([](u32 i, u32) {
    u32 steps = 0;
#pragma unroll 8
    for (u32 x = i; steps < 40 && x % 23 != 0; ++steps) x = scramble(x);
    return steps;
  });
}

// As LLVM reads word k of a table whose byte k it has just read.
TEST(scalarLoadsOfAlignedSumsOfUnalignedParts) {
  std::vector<u32> values(8);
  for (u32 n = 0; n < values.size(); ++n) values[n] = scramble(n);
  const DeviceArray<u32> table(values);
  const auto run = [data = reinterpret_cast<const u8*>(table.data())] __device__(u32, u32 group) {
    u32 byRegister = 0;
    u32 byConstant = 0;
    asm volatile("s_load_dword %0, %2, %3\ns_load_dword %1, %4, 3\ns_waitcnt lgkmcnt(0)"
                 : "=&s"(byRegister), "=&s"(byConstant)
                 : "s"(data + group), "s"(3 * group), "s"(data + 4 * group + 1));
    return byRegister - 3 * byConstant;
  };
  expectEach("out", runEach(run), [&](u32 i) { return values[i / 100] - 3 * values[i / 100 + 1]; });
}

int main(int argc, char** argv) {
  addLinearPatterns();
  addWrappingPatterns();
  addBitPatterns();
  addElementSizes();
  addLocalPatterns();
  return runTests(argc, argv);
}
