// Machine code to test with: made up, or from AMD's libraries.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "isa/code_object.h"
#include "isa/instruction.h"

namespace wavetank::test {

// For every opcode number of every encoding, assigned or not: that many seeded choices of the other bits.
std::vector<uint64_t> randomEncodings(uint32_t forEachNumber);

void forEachObject(const isa::Gpu& gpu, const char* library, size_t everyNthBundle,
                   const std::function<void(const isa::CodeObject&)>& visit);

inline isa::Bytes bytesOf(const uint64_t& bits) { return std::as_bytes(std::span(&bits, 1)); }
inline isa::Instruction decode(const isa::Gpu& gpu, uint64_t bits) { return isa::decode(gpu, bytesOf(bits)); }

// A test that runs for each GPU. They share most instructions, so only the preferred one gets it all.
class GpuTest : public testing::TestWithParam<std::string> {
 protected:
  static const isa::Gpu& gpu() { return isa::gpuNamed(GetParam()); }
  static bool isPreferred() { return &gpu() == &isa::knownGpus().front(); }

  // Whether this GPU's test must cover an instruction: it is the first that has it.
  static bool answersFor(const isa::Opcode& opcode) {
    const auto gpus = isa::knownGpus();
    return &gpu() == &*std::ranges::find_if(gpus, [&](const isa::Gpu& one) { return one.has(opcode.gpus); });
  }
};

inline auto everyGpu() {
  std::vector<std::string> names;
  for (const isa::Gpu& gpu : isa::knownGpus()) names.emplace_back(gpu.name());
  return testing::ValuesIn(names);
}

inline std::string gpuOfTest(const testing::TestParamInfo<std::string>& test) { return test.param; }

}  // namespace wavetank::test
