// The expected text and lengths all come from llvm-objdump.

#include <fmt/format.h>

#include <cstring>
#include <map>
#include <set>
#include <unordered_set>

#include "decoder/encodings.h"
#include "decoder/llvm_tools.h"
#include "support/helpers.h"

namespace wavetank::test {
namespace {

using isa::Disassembly;

std::string mnemonicOf(const std::string& text) { return text.substr(0, text.find(' ')); }

// Keeps one example for each mnemonic, so that a failure stays readable.
class Differences {
 public:
  void compare(const isa::Gpu& gpu, uint64_t bits, const Disassembly& expected) {
    const Disassembly actual = isa::disassemble(gpu.name(), bytesOf(bits));
    const isa::Opcode* opcode = decode(gpu, bits).opcode;
    const bool isNameOnly = opcode != nullptr && opcode->has(isa::kNameOnly);
    if (actual.size == expected.size &&
        actual.text == (isNameOnly ? mnemonicOf(expected.text) : expected.text))
      return;
    examples_.try_emplace(mnemonicOf(expected.text),
                          fmt::format("{:016x}: {} ({} bytes), not {} ({})\n", bits, actual.text, actual.size,
                                      expected.text, expected.size));
  }

  std::string text() const {
    std::string all;
    for (const auto& [mnemonic, example] : examples_) all += example;
    return all;
  }

 private:
  std::map<std::string, std::string> examples_;
};

void expectAgreementOn(const isa::Gpu& gpu, const char* library, size_t everyNthBundle,
                       size_t leastInstructions) {
  std::unordered_set<uint64_t> distinct;
  size_t count = 0;
  forEachObject(gpu, library, everyNthBundle, [&](const isa::CodeObject& object) {
    for (const isa::Symbol& function : object.functions()) {
      for (isa::Bytes code = object.codeAt(function.address).first(function.size); !code.empty(); ++count) {
        const size_t size = isa::decode(gpu, code).size;
        uint64_t bits = 0;
        std::memcpy(&bits, code.data(), size);
        distinct.insert(bits);
        code = code.subspan(size);
      }
    }
  });
  EXPECT_GT(count, leastInstructions);

  const std::vector<uint64_t> encodings(distinct.begin(), distinct.end());
  const std::vector<Disassembly> expected = objdump(gpu, encodings);
  Differences differences;
  for (size_t i = 0; i < encodings.size(); ++i) {
    differences.compare(gpu, encodings[i], expected[i]);
    ASSERT_NE(decode(gpu, encodings[i]).opcode, nullptr) << expected[i].text;
  }
  EXPECT_TRUE(differences.text().empty()) << differences.text();
}

using DecoderOf = GpuTest;
INSTANTIATE_TEST_SUITE_P(, DecoderOf, everyGpu(), gpuOfTest);

// Debian 12's libraries are older than gfx942.
TEST_P(DecoderOf, AgreesWithObjdumpOnRocrand) {
  if (gpu().has(isa::kCdna3)) GTEST_SKIP();
  expectAgreementOn(gpu(), ROCRAND_LIBRARY, 1, 40'000);
}

TEST_P(DecoderOf, AgreesWithObjdumpOnRocsparse) {
  if (gpu().has(isa::kCdna3)) GTEST_SKIP();
  expectAgreementOn(gpu(), ROCSPARSE_LIBRARY, isPreferred() ? 1 : 16, isPreferred() ? 12'000'000 : 100'000);
}

// LLVM accepts these, but they mean nothing in a compute kernel: other GPUs' operands, messages,
// interpolation and texture faults for graphics, results in read-only registers, and the neg bit of an
// integer, which it shows as sext.
bool isOutOfScope(const std::string& text) {
  const auto has = [&text](const char* word) { return text.find(word) != std::string::npos; };
  const bool writesConstant = text.starts_with("v_") && text.find(" src_") == text.find(' ') && has(" ");
  return text.starts_with("v_interp_") || has(" tfe") || has("null") || has("lds_direct") ||
         (has("sendmsg(MSG_") && !has("MSG_INTERRUPT")) || writesConstant || (has("sext(") && !has("_sdwa"));
}

// Random bits go through the disassembler and the assembler first, which clears the reserved ones.
TEST_P(DecoderOf, AgreesWithObjdumpOnRandomEncodings) {
  std::vector<uint64_t> encodings;
  for (const std::optional<uint64_t> bits :
       assembleEach(gpu(), objdump(gpu(), randomEncodings(isPreferred() ? 150 : 20)))) {
    if (bits) encodings.push_back(*bits);
  }
  const std::vector<Disassembly> expected = objdump(gpu(), encodings);
  Differences differences;
  std::set<const isa::Opcode*> compared;
  for (size_t i = 0; i < encodings.size(); ++i) {
    if (isOutOfScope(expected[i].text)) continue;
    differences.compare(gpu(), encodings[i], expected[i]);
    compared.insert(decode(gpu(), encodings[i]).opcode);
  }
  EXPECT_TRUE(differences.text().empty()) << differences.text();
  for (const isa::Opcode& opcode : isa::allOpcodes()) {
    EXPECT_TRUE(compared.contains(&opcode) || opcode.has(isa::kNameOnly) || !answersFor(opcode))
        << opcode.name;
  }
}

TEST(Decoder, RefusesAnInstructionThatIsCutShort) {
  constexpr uint64_t kMoveOfLiteral = 0x1234'5678'7e00'02ff;
  EXPECT_THAT(isa::disassemble("gfx90a", bytesOf(kMoveOfLiteral)),
              testing::FieldsAre("v_mov_b32_e32 v0, 0x12345678", 8));
  EXPECT_THAT(isa::disassemble("gfx90a", bytesOf(kMoveOfLiteral).first(7)),
              testing::FieldsAre(".long 0x7e0002ff", 4));
  EXPECT_THAT(isa::disassemble("gfx90a", bytesOf(kMoveOfLiteral).first(2)),
              testing::FieldsAre(".long 0x000002ff", 2));
  EXPECT_EQ(isa::disassemble("gfx90a", {}).size, 0);
}

TEST(Decoder, NamesAGpuThatItDoesNotKnow) {
  EXPECT_THAT([] { isa::disassemble("gfx1030", {}); }, failsWith("gfx1030"));
}

}  // namespace
}  // namespace wavetank::test
