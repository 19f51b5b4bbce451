#include "decoder/encodings.h"

#include <random>

#include "isa/bundle.h"
#include "support/mapped_file.h"

namespace wavetank::test {
namespace {

struct Layout {
  uint32_t prefix;
  uint32_t prefixMask;
  uint32_t numberOffset;
  uint32_t numbers;
};

constexpr Layout kLayouts[] = {
    {0x8000'0000, 0xff80'0000, 23, 125},   // SOP2 and SOPK
    {0xbe80'0000, 0xff80'ff00, 8, 256},    // SOP1
    {0xbf00'0000, 0xffff'0000, 16, 256},   // SOPC and SOPP
    {0xc000'0000, 0xfffc'0000, 18, 256},   // SMEM
    {0x0000'0000, 0xfe00'0000, 25, 62},    // VOP2
    {0x7c00'0000, 0xfffe'0000, 17, 256},   // VOPC
    {0x7e00'0000, 0xfe01'fe00, 9, 256},    // VOP1
    {0xd000'0000, 0xffff'0000, 16, 1024},  // VOP3 and VOP3P
    {0xd800'0000, 0xfdfe'0000, 17, 256},   // DS
    {0xdc00'0000, 0xfdfc'c000, 18, 128},   // FLAT
    {0xdc00'4000, 0xfdfc'c000, 18, 128},   // SCRATCH
    {0xdc00'8000, 0xfdfc'c000, 18, 128},   // GLOBAL
    {0xe000'0000, 0xfdfc'0000, 18, 128},   // MUBUF
    {0xe800'0000, 0xfc07'8000, 15, 16},    // MTBUF
    {0xf000'0100, 0xfdfc'0f00, 18, 128},   // MIMG
};

// Reserved fields must be 0, so sparse bits and whole bytes of zeros give more valid instructions.
uint64_t sparseBits(std::mt19937_64& random) {
  uint64_t bits = random();
  for (uint64_t rounds = random() % 4; rounds > 0; --rounds) bits &= random();
  for (uint64_t rounds = random() % 5; rounds > 0; --rounds) bits &= ~(uint64_t{0xffff} << (random() % 64));
  return bits;
}

// Turns some short vector instructions into their SDWA, DPP and literal forms.
uint64_t withExtension(uint64_t bits, std::mt19937_64& random) {
  constexpr uint64_t kSdwa = 249;
  constexpr std::array<uint64_t, 3> kMarkers{kSdwa, 250, 255};
  if (random() % 3 != 0) bits = (bits & ~uint64_t{0x1ff}) | kMarkers.at(random() % kMarkers.size());
  if ((bits & 0x1ff) != kSdwa) return bits;
  // llvm-objdump crashes on the values that SDWA's selectors do not define.
  for (const uint64_t selector :
       {uint64_t{7} << 40, uint64_t{3} << 43, uint64_t{7} << 48, uint64_t{7} << 56}) {
    if ((bits & selector) == selector) bits &= ~(selector & -selector);
  }
  return bits;
}

// Their sources are vector registers with even numbers, which random bits seldom give.
void addMatrixProducts(std::vector<uint64_t>& encodings, uint32_t forEachNumber, std::mt19937_64& random) {
  constexpr uint64_t kVectorSources = uint64_t{1} << 40 | uint64_t{1} << 49 | uint64_t{1} << 58;
  constexpr uint64_t kCleared = 0xffff'0001 | uint64_t{1} << 32 | uint64_t{1} << 41 | uint64_t{1} << 50;
  for (uint64_t number = 62; number < 128; ++number) {
    for (uint32_t i = 0; i < forEachNumber; ++i) {
      const uint64_t others = i == 0 ? 0 : sparseBits(random) & ~kCleared;
      encodings.push_back(others | kVectorSources | 0xd380'0000 | number << 16);
    }
    encodings.push_back(uint64_t{0x03ca'0100} << 32 | 0xd380'0000 | number << 16);  // adds 1.0
  }
}

}  // namespace

std::vector<uint64_t> randomEncodings(uint32_t forEachNumber) {
  std::mt19937_64 random(90);
  std::vector<uint64_t> encodings;
  for (const Layout& layout : kLayouts) {
    for (uint32_t number = 0; number < layout.numbers; ++number) {
      for (uint32_t i = 0; i < forEachNumber; ++i) {
        const uint64_t others = i == 0 ? 0 : sparseBits(random) & ~uint64_t{layout.prefixMask};
        const uint64_t bits = others | layout.prefix | (number << layout.numberOffset);
        encodings.push_back(layout.prefix < 0x8000'0000 && i != 0 ? withExtension(bits, random) : bits);
      }
    }
  }
  addMatrixProducts(encodings, forEachNumber, random);
  // These two need more luck than that: s_setreg_b32 of MODE, and v_mqsad_u32_u8 with operands apart.
  encodings.insert(encodings.end(), {0xb902'f801, 0x0421'0104'd1e7'0000});
  return encodings;
}

void forEachObject(const isa::Gpu& gpu, const char* library, size_t everyNthBundle,
                   const std::function<void(const isa::CodeObject&)>& visit) {
  const MappedFile file(library);
  for (size_t count = 0; const auto& bundle : isa::findBundles(file.bytes())) {
    if (count++ % everyNthBundle != 0) continue;
    for (const isa::BundleEntry& entry : bundle) {
      if (entry.gpu() == gpu.name()) visit(isa::CodeObject(entry.code));
    }
  }
}

}  // namespace wavetank::test
