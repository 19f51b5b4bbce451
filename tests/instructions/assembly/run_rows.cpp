// Runs each row for the device's GPU, and compares every register and byte with the row's reference.

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <map>

#include "common/device.h"
#include "common/suite.h"
#include "common/surroundings.h"
#include "instructions/assembly/row.h"

namespace wavetank::test {
namespace {

struct States {
  std::vector<Wave> waves;
  std::vector<Memory> memories;  // just one, unused, for a row that needs none

  Memory& memory(size_t wave) { return memories[wave % memories.size()]; }
};

template <class T>
void fillRandomly(T& object, Random& random) {
  for (size_t at = 0; at < sizeof object; at += sizeof(u64)) {
    const u64 bits = random.next();
    std::memcpy(reinterpret_cast<char*>(&object) + at, &bits, sizeof bits);
  }
}

u64 partialMask(u32 index, Random& random) {
  switch (index % 8) {
    case 0: return 0;
    case 1: return u64{1} << random.below(kLanes);
    case 2: return lowBits(static_cast<int>(random.below(kLanes)));
    case 3: return ~u64{0} << random.below(kLanes);
    default: return random.next();
  }
}

States prepare(const Row& row) {
  Random random(row.text);
  States states{std::vector<Wave>(row.waves), std::vector<Memory>(row.usesMemory ? row.waves : 1)};
  for (Memory& memory : states.memories) fillRandomly(memory, random);
  for (u32 i = 0; i < row.waves; ++i) {
    Wave& wave = states.waves[i];
    fillRandomly(wave, random);
    wave.scc &= 1;
    wave.exec = i < row.waves / 2 ? ~u64{0} : partialMask(i, random);
    if (i % 8 == 5) wave.vcc = partialMask(i / 8, random);
    if (row.prepare) row.prepare({wave, states.memory(i), random, i});
  }
  return states;
}

hipModule_t loadModule(const char* name) {
  hipModule_t module = nullptr;
  HIP_CHECK(hipModuleLoad(&module, (programsFolder() / name).c_str()));
  return module;
}

States runOnDevice(const Batch& batch, int index, const States& before) {
  static std::map<FloatMode, hipModule_t> modules;
  const Row& row = batch.rows[index];
  hipModule_t& module = modules[row.mode];
  if (module == nullptr && row.gpu == "gfx942") module = loadModule("rows-gfx942.co");
  if (module == nullptr)
    module = loadModule(row.mode == FloatMode::Default ? "rows-default.co" : "rows-graphics.co");
  hipFunction_t kernel = nullptr;
  HIP_CHECK(hipModuleGetFunction(&kernel, module, batch.kernel.c_str()));
  const DeviceArray<Wave> waves(before.waves);
  const DeviceArray<Memory> memories(before.memories);
  Wave* waveData = waves.data();
  Memory* memoryData = memories.data();
  void* arguments[] = {&waveData, &memoryData, &index};
  HIP_CHECK(hipModuleLaunchKernel(kernel, row.waves, 1, 1, kLanes, 1, 1, 0, nullptr, arguments, nullptr));
  return {waves.read(), memories.read()};
}

class Comparison {
 public:
  Comparison(const Row& row, const Wave& before, const Wave& got, const Wave& expected, const Wave& ignored)
      : row_(row), before_(before), got_(got), expected_(expected), ignored_(ignored) {}

  void run() const {
    if (std::memcmp(&got_, &expected_, sizeof(Wave)) == 0) return;
    for (int lane = 0; lane < kLanes; ++lane) compareLane(lane);
    for (int i = 0; i < kRegisters; ++i) {
      compare(fmt::format("s{}", kFirstScalar + i), got_.s[i], expected_.s[i], ignored_.s[i]);
    }
    compare("vcc", got_.vcc, expected_.vcc, ignored_.vcc);
    compare("exec", got_.exec, expected_.exec, ignored_.exec);
    compare("scc", got_.scc, expected_.scc, ignored_.scc);
    compare("m0", got_.m0, expected_.m0, ignored_.m0);
  }

 private:
  void compareLane(int lane) const {
    for (int number = 0; number < kRegisters; number += 2) {
      const Type type = number == 0 && bit(before_.exec, lane) ? row_.result : Type::I32;
      const int width = widthOf(type);
      const u64 defined = ~readVector(ignored_, number, lane, 64);
      for (int at = 0; at < 64; at += width) {
        const u64 got = (readVector(got_, number, lane, 64) & defined) >> at & lowBits(width);
        const u64 expected = (readVector(expected_, number, lane, 64) & defined) >> at & lowBits(width);
        if (matches(type, got, expected, row_.tolerance)) continue;
        fail(fmt::format("v{}{} of lane {} is {}, expected {}\n{}", number + at / 32, at % 32 ? ".hi" : "",
                         lane, describe(type, got), describe(type, expected), inputs(lane)));
      }
    }
  }

  // The inputs shown are those of the first wrong bit's lane, in case the value is a lane mask.
  void compare(const std::string& name, u64 got, u64 expected, u64 ignored) const {
    const u64 wrong = (got ^ expected) & ~ignored;
    if (wrong == 0) return;
    const int lane = __builtin_ctzll(wrong) + (name == "s17" ? 32 : 0);
    fail(fmt::format("{} is {:#x}, expected {:#x}\n{}", name, got, expected, inputs(lane)));
  }

  std::string inputs(int lane) const {
    std::string text = fmt::format("     before, in lane {}:", lane);
    for (int number = 0; number < kRegisters; number += 4) {
      text +=
          fmt::format(" {}={:016x}", registerName('v', number, 64), readVector(before_, number, lane, 64));
    }
    text += "\n    ";
    for (int number = kFirstScalar; number < kFirstScalar + kRegisters; number += 4) {
      text += fmt::format(" {}={:016x}", registerName('s', number, 64), readScalar(before_, number, 64));
    }
    return text + fmt::format(" vcc={:x} exec={:x} scc={}", before_.vcc, before_.exec, before_.scc);
  }

  const Row& row_;
  const Wave& before_;
  const Wave& got_;
  const Wave& expected_;
  const Wave& ignored_;
};

void compareBytes(const char* name, const void* before, const void* got, const void* expected, size_t size) {
  if (std::memcmp(got, expected, size) == 0) return;
  for (size_t at = 0; at < size; at += sizeof(u32)) {
    const auto word = [&](const void* bytes) {
      u32 value = 0;
      std::memcpy(&value, static_cast<const char*>(bytes) + at, sizeof value);
      return value;
    };
    if (word(got) == word(expected)) continue;
    fail(fmt::format("{} memory at {} is {:#x}, expected {:#x}, before {:#x}", name, at, word(got),
                     word(expected), word(before)));
  }
}

void checkRow(const Batch& batch, int index) {
  const Row& row = batch.rows[index];
  States before = prepare(row);
  States got = runOnDevice(batch, index, before);
  Memory memory{};
  for (u32 i = 0; i < row.waves; ++i) {
    Wave expected = before.waves[i];
    Wave ignored{};
    if (row.usesMemory) memory = before.memory(i);
    row.reference(before.waves[i], {expected, memory, ignored});
    Comparison(row, before.waves[i], got.waves[i], expected, ignored).run();
    if (!row.usesMemory) continue;
    compareBytes("global", before.memory(i).global, got.memory(i).global, memory.global, kWindowBytes);
    compareBytes("local", before.memory(i).local, got.memory(i).local, memory.local, kWindowBytes);
    compareBytes("scratch", before.memory(i).scratch, got.memory(i).scratch, memory.scratch,
                 sizeof memory.scratch);
  }
}

// A hash of what the device makes of an approximate row, in which all NaNs count as one.
u64 digest(const Batch& batch, int index) {
  const Row& row = batch.rows[index];
  const int width = widthOf(row.result);
  u64 hash = 0;
  for (const Wave& wave : runOnDevice(batch, index, prepare(row)).waves) {
    for (int lane = 0; lane < kLanes; ++lane) {
      for (int at = 0; at < 64; at += width) {
        const u64 bits = readVector(wave, 0, lane, 64) >> at & lowBits(width);
        hash = Random(hash + (std::isnan(toDouble(row.result, bits)) ? 0 : bits)).next();
      }
    }
  }
  return hash;
}

}  // namespace
}  // namespace wavetank::test

// With --digests, prints a hash for each approximate row, so that engines can be compared.
int main(int argc, char** argv) {
  using namespace wavetank::test;
  const bool digests = argc == 2 && std::string_view(argv[1]) == "--digests";
  const std::vector<Batch> batches = makeBatches();
  hipDeviceProp_t device{};
  HIP_CHECK(hipGetDeviceProperties(&device, 0));
  for (const Batch& batch : batches) {
    if (!std::string_view(device.gcnArchName).starts_with(batch.rows.front().gpu)) continue;
    for (int i = 0; i < std::ssize(batch.rows); ++i) {
      const Row& row = batch.rows[i];
      const std::string name = fmt::format("{} ({}{})", row.text, batch.kernel,
                                           row.mode == FloatMode::Graphics ? ", graphics mode" : "");
      addTest(name, [&batch, i] { checkRow(batch, i); });
      if (digests && row.approximate) fmt::print("{:016x} {}\n", digest(batch, i), name);
    }
  }
  return digests ? 0 : runTests(argc, argv);
}
