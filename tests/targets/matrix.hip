// Every matrix instruction, against a product on the host. The places of the elements in registers and lanes
// are those that AMD's Matrix Instruction Calculator lists.
#include <hip/hip_runtime.h>

#include <cmath>
#include <cstring>
#include <string_view>

#include "common/byte_floats.h"
#include "common/device.h"
#include "common/random.h"
#include "common/suite.h"

namespace wavetank::test {
namespace {

enum Gpus { kMi100 = 1, kMi200 = 2, kMi300 = 4, kOlder = 3, kNewer = 6, kAll = 7 };
#if defined(__gfx908__)
constexpr int kThisGpu = kMi100;
#elif defined(__gfx90a__)
constexpr int kThisGpu = kMi200;
#else
constexpr int kThisGpu = kMi300;
#endif

enum Element { I8, Fp8, Bf8, F16, Bf16, I32, F32, F64 };
constexpr int kBytes[] = {1, 1, 1, 2, 2, 4, 4, 8};

// One lane's part of an operand, which becomes whatever vector a built-in function takes.
struct Registers {
  unsigned char bytes[128];

  template <class T>
  __device__ operator T() const {
    T value;
    __builtin_memcpy(&value, bytes, sizeof value);
    return value;
  }
};

struct Lane {
  Registers a, b, c;
  int choices;
};

struct Instruction {
  const char* name;
  void (*kernel)(Lane*);
  int gpus;
  int size, depth, blocks;
  Element a, b;
  int cbsz, abid, blgp;
  bool isSparse = false;

  Element sum() const { return a == I8 ? I32 : a == F64 ? F64 : F32; }
};

struct Place {
  int lane;
  int element;
};

// `across` is the row of A or the column of B.
Place factorPlace(const Instruction& in, int depth, int block, int across, int k) {
  const int inLane = depth * in.size * in.blocks / 64;
  return {block * in.size + k / inLane * in.size * in.blocks + across, k % inLane};
}

Place sumPlace(const Instruction& in, int block, int i, int j) {
  if (in.a == F64) return in.size == 4 ? Place{16 * i + 4 * block + j, 0} : Place{16 * (i % 4) + j, i / 4};
  if (in.size == 4) return {4 * block + j, i};
  if (in.size == 16) return {16 * (i / 4) + j, 4 * block + i % 4};
  return {32 * (i / 4) % 64 + j, 16 * block + 4 * (i / 8) + i % 4};
}

int laneOfB(const Instruction& in, int lane) {
  const int lanes[] = {lane,      lane % 32,      lane % 32 + 32, (lane + 16) % 64,
                       lane % 16, lane % 16 + 16, lane % 16 + 32, lane % 16 + 48};
  return in.a == F64 ? lane : lanes[in.blgp];
}

template <class T>
uint64_t bitsOf(T value) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

// The number is a small integer, which every type holds exactly.
uint64_t encode(Element type, int number) {
  const uint64_t single = bitsOf(static_cast<float>(number));
  switch (type) {
    case Fp8: return nearestByteFloat(number, 3);
    case Bf8: return nearestByteFloat(number, 2);
    case F16:
      return number == 0 ? 0 : (single >> 16 & 0x8000) | (((single & 0x7fffffff) >> 13) - (112 << 10));
    case Bf16: return single >> 16;
    case F32: return single;
    case F64: return bitsOf(static_cast<double>(number));
    default: return number;
  }
}

void put(Registers& registers, int element, Element type, int number) {
  const uint64_t bits = encode(type, number);
  std::memcpy(registers.bytes + element * kBytes[type], &bits, kBytes[type]);
}

template <class T>
T elementOf(const Registers& registers, int element) {
  T value;
  std::memcpy(&value, registers.bytes + element * sizeof value, sizeof value);
  return value;
}

double sumAt(const Registers& registers, int element, Element type) {
  if (type == I32) return elementOf<int>(registers, element);
  return type == F32 ? elementOf<float>(registers, element) : elementOf<double>(registers, element);
}

struct Numbers {
  int a[64][16], b[64][16], c[64][32];
};

std::vector<Lane> makeOperands(const Instruction& in, Numbers& numbers) {
  Random random(in.name);
  std::vector<Lane> lanes(64);
  const auto fill = [&](auto& values, Registers& registers, Element type) {
    for (int i = 0; i < std::min<int>(std::size(values), 128 / kBytes[type]); ++i)
      put(registers, i, type, values[i] = static_cast<int>(random.below(15)) - 7);
  };
  for (int lane = 0; lane < 64; ++lane) {
    fill(numbers.a[lane], lanes[lane].a, in.a);
    fill(numbers.b[lane], lanes[lane].b, in.b);
    fill(numbers.c[lane], lanes[lane].c, in.sum());
    constexpr unsigned kRisingPairs[] = {0x4, 0x8, 0xc, 0x9, 0xd, 0xe};
    for (int i = 0; i < 8; ++i) lanes[lane].choices |= kRisingPairs[random.below(6)] << 4 * i;
  }
  return lanes;
}

int expectedSum(const Instruction& in, const Numbers& numbers, const Lane* lanes, int block, int i, int j) {
  const auto sign = [&](int source) { return in.a == F64 && (in.blgp >> source & 1) != 0 ? -1 : 1; };
  const Place c = sumPlace(in, block, i, j);
  int sum = sign(2) * numbers.c[c.lane][c.element];
  const int stored = in.isSparse ? in.depth / 2 : in.depth;
  const int blockOfA = in.isSparse ? 0 : block - block % (1 << in.cbsz) + in.abid;
  for (int n = 0; n < stored; ++n) {
    const Place a = factorPlace(in, stored, blockOfA, i, n);
    const int choice = lanes[a.lane].choices >> (16 / kBytes[in.a] * in.abid + 2 * a.element) % 32 & 3;
    const Place b = factorPlace(in, in.depth, block, j, in.isSparse ? n / 2 * 4 + choice : n);
    sum += sign(0) * numbers.a[a.lane][a.element] * sign(1) * numbers.b[laneOfB(in, b.lane)][b.element];
  }
  return sum;
}

std::vector<Lane> multiply(void (*kernel)(Lane*), const std::vector<Lane>& before) {
  const DeviceArray<Lane> lanes(before);
  kernel<<<1, 64>>>(lanes.data());
  return lanes.read();
}

void checkProduct(const Instruction& in) {
  Numbers numbers{};
  const std::vector<Lane> before = makeOperands(in, numbers);
  const std::vector<Lane> after = multiply(in.kernel, before);
  for (int block = 0; block < in.blocks; ++block) {
    for (int n = 0; n < in.size * in.size; ++n) {
      const Place d = sumPlace(in, block, n / in.size, n % in.size);
      expectEqual<double>("element " + std::to_string(n) + " of block " + std::to_string(block),
                          sumAt(after[d.lane].c, d.element, in.sum()),
                          expectedSum(in, numbers, before.data(), block, n / in.size, n % in.size));
    }
  }
}

std::vector<Instruction> instructions;

// clang-format off
#define KERNEL(id, gpus, call)                                   \
  __global__ void id(Lane* lanes) {                              \
    if constexpr (((gpus) & kThisGpu) != 0) {                    \
      Lane& lane = lanes[threadIdx.x];                           \
      const auto sums = call;                                    \
      __builtin_memcpy(lane.c.bytes, &sums, sizeof sums);        \
    }                                                            \
  }
#define ADD(id, ...) const bool id##Added = (instructions.push_back({#id, id, __VA_ARGS__}), true);

#define MODIFIED(name, gpus, size, depth, blocks, typeA, typeB, cbsz, abid, blgp)                            \
  KERNEL(name##_##cbsz##abid##blgp, gpus, __builtin_amdgcn_mfma_##name(lane.a, lane.b, lane.c, cbsz, abid, blgp)) \
  ADD(name##_##cbsz##abid##blgp, gpus, size, depth, blocks, typeA, typeB, cbsz, abid, blgp)
#define DENSE(name, gpus, size, depth, blocks, typeA, typeB) MODIFIED(name, gpus, size, depth, blocks, typeA, typeB, 0, 0, 0)
#define SPARSE(name, size, depth, typeA, typeB, abid)                                                        \
  KERNEL(sparse_##name, kMi300, __builtin_amdgcn_smfmac_##name(lane.a, lane.b, lane.c, lane.choices, 0, abid)) \
  ADD(sparse_##name, kMi300, size, depth, 1, typeA, typeB, 0, abid, 0, true)

MODIFIED(f32_32x32x1f32, kAll, 32, 1, 2, F32, F32, 1, 1, 1)
MODIFIED(f32_16x16x1f32, kAll, 16, 1, 4, F32, F32, 1, 0, 2)
MODIFIED(f32_4x4x1f32, kAll, 4, 1, 16, F32, F32, 3, 5, 3)
DENSE(f32_4x4x1f32, kAll, 4, 1, 16, F32, F32)
DENSE(f32_32x32x2f32, kAll, 32, 2, 1, F32, F32)
DENSE(f32_16x16x4f32, kAll, 16, 4, 1, F32, F32)
DENSE(f32_32x32x4f16, kAll, 32, 4, 2, F16, F16)
MODIFIED(f32_16x16x4f16, kAll, 16, 4, 4, F16, F16, 2, 3, 4)
MODIFIED(f32_4x4x4f16, kAll, 4, 4, 16, F16, F16, 0, 0, 5)
DENSE(f32_32x32x8f16, kAll, 32, 8, 1, F16, F16)
DENSE(f32_16x16x16f16, kAll, 16, 16, 1, F16, F16)
MODIFIED(i32_32x32x4i8, kAll, 32, 4, 2, I8, I8, 0, 0, 6)
DENSE(i32_16x16x4i8, kAll, 16, 4, 4, I8, I8)
MODIFIED(i32_4x4x4i8, kAll, 4, 4, 16, I8, I8, 4, 9, 7)
DENSE(i32_32x32x8i8, kOlder, 32, 8, 1, I8, I8)
DENSE(i32_16x16x16i8, kOlder, 16, 16, 1, I8, I8)
DENSE(f32_32x32x2bf16, kOlder, 32, 2, 2, Bf16, Bf16)
DENSE(f32_16x16x2bf16, kOlder, 16, 2, 4, Bf16, Bf16)
DENSE(f32_4x4x2bf16, kOlder, 4, 2, 16, Bf16, Bf16)
DENSE(f32_32x32x4bf16, kOlder, 32, 4, 1, Bf16, Bf16)
DENSE(f32_16x16x8bf16, kOlder, 16, 8, 1, Bf16, Bf16)
DENSE(f32_32x32x4bf16_1k, kNewer, 32, 4, 2, Bf16, Bf16)
DENSE(f32_16x16x4bf16_1k, kNewer, 16, 4, 4, Bf16, Bf16)
DENSE(f32_4x4x4bf16_1k, kNewer, 4, 4, 16, Bf16, Bf16)
DENSE(f32_32x32x8bf16_1k, kNewer, 32, 8, 1, Bf16, Bf16)
DENSE(f32_16x16x16bf16_1k, kNewer, 16, 16, 1, Bf16, Bf16)
DENSE(f64_16x16x4f64, kNewer, 16, 4, 1, F64, F64)
DENSE(f64_4x4x4f64, kNewer, 4, 4, 4, F64, F64)
MODIFIED(f64_16x16x4f64, kMi300, 16, 4, 1, F64, F64, 0, 0, 5)
MODIFIED(f64_4x4x4f64, kMi300, 4, 4, 4, F64, F64, 0, 0, 2)
DENSE(f32_16x16x8_xf32, kMi300, 16, 8, 1, F32, F32)
DENSE(f32_32x32x4_xf32, kMi300, 32, 4, 1, F32, F32)
DENSE(i32_32x32x16_i8, kMi300, 32, 16, 1, I8, I8)
DENSE(i32_16x16x32_i8, kMi300, 16, 32, 1, I8, I8)
DENSE(f32_16x16x32_bf8_bf8, kMi300, 16, 32, 1, Bf8, Bf8)
DENSE(f32_16x16x32_bf8_fp8, kMi300, 16, 32, 1, Bf8, Fp8)
DENSE(f32_16x16x32_fp8_bf8, kMi300, 16, 32, 1, Fp8, Bf8)
DENSE(f32_16x16x32_fp8_fp8, kMi300, 16, 32, 1, Fp8, Fp8)
DENSE(f32_32x32x16_bf8_bf8, kMi300, 32, 16, 1, Bf8, Bf8)
DENSE(f32_32x32x16_bf8_fp8, kMi300, 32, 16, 1, Bf8, Fp8)
DENSE(f32_32x32x16_fp8_bf8, kMi300, 32, 16, 1, Fp8, Bf8)
DENSE(f32_32x32x16_fp8_fp8, kMi300, 32, 16, 1, Fp8, Fp8)
SPARSE(f32_16x16x32_f16, 16, 32, F16, F16, 0)
SPARSE(f32_32x32x16_f16, 32, 16, F16, F16, 1)
SPARSE(f32_16x16x32_bf16, 16, 32, Bf16, Bf16, 2)
SPARSE(f32_32x32x16_bf16, 32, 16, Bf16, Bf16, 3)
SPARSE(i32_16x16x64_i8, 16, 64, I8, I8, 0)
SPARSE(i32_32x32x32_i8, 32, 32, I8, I8, 1)
SPARSE(f32_16x16x64_bf8_bf8, 16, 64, Bf8, Bf8, 1)
SPARSE(f32_16x16x64_bf8_fp8, 16, 64, Bf8, Fp8, 0)
SPARSE(f32_16x16x64_fp8_bf8, 16, 64, Fp8, Bf8, 0)
SPARSE(f32_16x16x64_fp8_fp8, 16, 64, Fp8, Fp8, 0)
SPARSE(f32_32x32x32_bf8_bf8, 32, 32, Bf8, Bf8, 0)
SPARSE(f32_32x32x32_bf8_fp8, 32, 32, Bf8, Fp8, 0)
SPARSE(f32_32x32x32_fp8_bf8, 32, 32, Fp8, Bf8, 0)
SPARSE(f32_32x32x32_fp8_fp8, 32, 32, Fp8, Fp8, 0)

using Four = float __attribute__((ext_vector_type(4)));
KERNEL(addToTwos, kAll, __builtin_amdgcn_mfma_f32_16x16x16f16(lane.a, lane.b, Four(2), 0, 0, 0))
// clang-format on

int presentedGpu() {
  hipDeviceProp_t device{};
  HIP_CHECK(hipGetDeviceProperties(&device, 0));
  const std::string_view name(device.gcnArchName, 6);
  return name == "gfx908" ? kMi100 : name == "gfx90a" ? kMi200 : kMi300;
}

// MIOpen's documentation says that an MI200 flushes them. The addend is an inline constant.
TEST(DenormalHalvesCountExceptOnAnMi200) {
  constexpr uint16_t kTwoToMinus15 = 0x0200;
  std::vector<Lane> lanes(64);
  for (Lane& lane : lanes) {
    for (int i = 0; i < 4; ++i) {
      std::memcpy(lane.a.bytes + 2 * i, &kTwoToMinus15, 2);
      put(lane.b, i, F16, 2048);
    }
  }
  for (const Lane& lane : multiply(addToTwos, lanes))
    expectEqual(std::string("a sum"), elementOf<float>(lane.c, 3), presentedGpu() == kMi200 ? 2.0F : 3.0F);
}

}  // namespace
}  // namespace wavetank::test

int main(int argc, char** argv) {
  using namespace wavetank::test;
  for (const Instruction& in : instructions) {
    if ((in.gpus & presentedGpu()) != 0) addTest(in.name, [&in] { checkProduct(in); });
  }
  return runTests(argc, argv);
}
