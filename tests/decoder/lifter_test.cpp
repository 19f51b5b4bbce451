// The IR checks its operands' types and ends the process on a mistake, so lifting at all shows much.

#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <set>

#include "decoder/encodings.h"
#include "decoder/lifting.h"
#include "ir/optimize.h"
#include "isa/disassemble.h"
#include "lift/lift.h"
#include "lift/semantics.h"

namespace wavetank::test {
namespace {

constexpr uint32_t kReturnWord = 0xbe80'1d1e;  // s_setpc_b64 s[30:31], which keeps every register alive

void append(const isa::Gpu& gpu, std::vector<uint32_t>& words, uint64_t bits) {
  words.push_back(static_cast<uint32_t>(bits));
  if (decode(gpu, bits).size == 8) words.push_back(static_cast<uint32_t>(bits >> 32));
}

bool refuses(const ir::Function& function, const std::string& text) {
  return std::ranges::any_of(function.traps, [&text](const ir::Trap& trap) {
    return trap.kind == ir::Trap::Kind::Unsupported && trap.message == text;
  });
}

// What the engines count on: the scalar unit never sees a value that differs between lanes.
void expectScalarsAreUniform(ir::Function function) {
  ir::optimize(function);
  for (const ir::Block& block : function.blocks) {
    for (const ir::Value value : block.body) {
      const ir::Node& node = function[value];
      if (node.op != ir::Op::WriteRegister && node.op != ir::Op::Branch && node.op != ir::Op::Jump) continue;
      EXPECT_FALSE(function[node.args[0]].varying) << ir::name(node.op) << " at " << node.pc;
    }
  }
}

// The list in docs/instructions.md.
TEST(Lifter, LacksOnlyTheInstructionsThatAreDocumented) {
  const auto isDocumented = testing::MatchesRegex(
      "image_.*|tbuffer_.*|buffer_(store_format|load_format_d16)_.*|buffer_store_lds_dword|"
      "ds_gws_(init|sema_.*)|ds_wrap_rtn_b32|"
      "ds_.*_src2_.*|ds_ordered_count|"
      "ds_condxchg32_rtn_b64|s_scratch_.*|s_cbranch_(g_fork|i_fork|join)|s_rfe_.*|s_setvskip|s_setkill|"
      "s_sethalt|s_sendmsghalt|s_endpgm_.*|v_screen_partition_4se_b32");
  for (const isa::Opcode& opcode : isa::allOpcodes()) {
    EXPECT_EQ(lift::semanticsOf(opcode) == nullptr, testing::Value(opcode.name, isDocumented)) << opcode.name;
  }
}

using LifterOf = GpuTest;
INSTANTIATE_TEST_SUITE_P(, LifterOf, everyGpu(), gpuOfTest);

TEST_P(LifterOf, LiftsEveryInstructionThatItClaimsAndRefusesTheOthersByName) {
  std::set<const isa::Opcode*> lifted;
  for (const uint64_t bits : randomEncodings(60)) {
    const isa::Instruction instruction = decode(gpu(), bits);
    if (instruction.opcode == nullptr || instruction.opcode->name == "s_set_gpr_idx_on") continue;
    if (!answersFor(*instruction.opcode) && lifted.contains(instruction.opcode)) continue;
    std::vector<uint32_t> words;
    append(gpu(), words, bits);
    words.push_back(kReturnWord);
    const ir::Function function = programOf(words, gpu())->function({0, bits & 0x3f0});
    const std::string text = isa::toText(instruction);
    SCOPED_TRACE(text);
    ASSERT_NE(refuses(function, text), lift::canRun(instruction));
    expectScalarsAreUniform(function);
    if (lift::canRun(instruction)) lifted.insert(instruction.opcode);
  }
  for (const isa::Opcode& opcode : isa::allOpcodes()) {
    // Random bits hardly ever give the barrier its offset of 0. The tests of cooperative launches run it.
    if (!answersFor(opcode) || opcode.name == "ds_gws_barrier") continue;
    const bool isTried = opcode.name != "s_set_gpr_idx_on";
    EXPECT_EQ(lifted.contains(&opcode), isTried && lift::semanticsOf(opcode) != nullptr) << opcode.name;
  }
}

TEST(Lifter, SurvivesRandomBytes) {
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    std::vector<uint32_t> words(random() % 32);
    std::ranges::generate(words, std::ref(random));
    const auto program = programOf(words);
    expectScalarsAreUniform(program->entry());
    expectScalarsAreUniform(program->function({random() % 140, random()}));
  }
}

// Random bytes soon hit an undecodable word. These go on, and branch into the middle of instructions.
TEST(Lifter, SurvivesRandomProgramsWithRandomBranches) {
  constexpr uint32_t kFirstBranch = 0xbf84'0000;  // s_cbranch_scc0, then the other five
  constexpr uint32_t kIndexingOn = 0xbf11'0002;
  constexpr uint32_t kIndexingOff = 0xbf9c'0000;
  const isa::Gpu& gpu = isa::gpuNamed("gfx90a");
  std::vector<uint64_t> runnable = randomEncodings(20);
  std::erase_if(runnable, [&](uint64_t bits) { return !lift::canRun(decode(gpu, bits)); });
  std::mt19937 random(2);
  for (int round = 0; round < 1000; ++round) {
    std::vector<uint32_t> words;
    while (words.size() < 80) {
      const bool isIndexed = random() % 40 == 0;
      if (isIndexed) words.push_back(kIndexingOn | (random() % 16) << 8);
      append(gpu, words, runnable[random() % runnable.size()]);
      if (isIndexed) words.push_back(kIndexingOff);
      if (random() % 8 == 0)
        words.push_back(kFirstBranch + ((random() % 6) << 16) + static_cast<uint16_t>(random() % 40 - 20));
    }
    words.push_back(kReturnWord);
    const auto program = programOf(words);
    expectScalarsAreUniform(program->entry());
    expectScalarsAreUniform(program->function({0, 0}));
  }
}

void expectToLift(const isa::Gpu& gpu, const char* library, size_t everyNthBundle, size_t everyNth) {
  size_t count = 0;
  forEachObject(gpu, library, everyNthBundle, [&](const isa::CodeObject& object) {
    EXPECT_THAT(lift::findUnsupported(object), testing::Each(testing::IsEmpty()));
    for (const isa::Kernel& kernel : object.kernels()) {
      if (count++ % everyNth != 0) continue;
      SCOPED_TRACE(kernel.name);
      const ir::Function function = lift::makeProgram(object, kernel)->entry();
      for (const ir::Trap& trap : function.traps) EXPECT_EQ(trap.kind, ir::Trap::Kind::Abort) << trap.message;
      expectScalarsAreUniform(function);
    }
  });
  EXPECT_GT(count, 10 * everyNth);
}

TEST_P(LifterOf, LiftsRocrand) {
  if (gpu().has(isa::kCdna3)) GTEST_SKIP();
  expectToLift(gpu(), ROCRAND_LIBRARY, 1, isPreferred() ? 1 : 4);
}
TEST_P(LifterOf, LiftsRocsparse) {
  if (gpu().has(isa::kCdna3)) GTEST_SKIP();
  expectToLift(gpu(), ROCSPARSE_LIBRARY, isPreferred() ? 1 : 16, 37);
}

}  // namespace
}  // namespace wavetank::test
