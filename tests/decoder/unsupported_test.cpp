#include <fmt/format.h>
#include <gmock/gmock.h>

#include "decoder/llvm_tools.h"
#include "lift/lift.h"

namespace wavetank::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string function(const std::string& name, const std::string& body) {
  return fmt::format(".p2align 8\n.type {0},@function\n{0}:\n{1}\n.size {0}, . - {0}\n", name, body);
}

std::string addressOf(const std::string& name) {
  return fmt::format(
      "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, {0}@rel32@lo+4\ns_addc_u32 s5, s5, {0}@rel32@hi+12\n", name);
}

const std::string kCall = "s_swappc_b64 s[30:31], s[4:5]\n";
const std::string kReturn = "s_setpc_b64 s[30:31]";
const std::string kImage = "image_load v0, v0, s[0:7] dmask:1\n";

struct Verdict {
  std::vector<std::string> unsupported;
  std::vector<std::string> refusals;  // of the lifter, in the kernel's first function
};

Verdict judge(const std::string& kernel, const std::string& others = "", const std::string& directives = "") {
  const std::string file = assembleObject(function("kernel", kernel) + others, {"kernel"}, directives);
  const isa::CodeObject object(std::as_bytes(std::span(file)));
  Verdict verdict{lift::findUnsupported(object).at(0), {}};
  for (const ir::Trap& trap : lift::makeProgram(object, object.kernels()[0])->entry().traps) {
    if (trap.kind == ir::Trap::Kind::Unsupported) verdict.refusals.push_back(trap.message);
  }
  return verdict;
}

TEST(Unsupported, IsWhatTheLifterRefuses) {
  for (const auto& [code, name] : std::vector<std::pair<std::string, std::string>>{
           {kImage, "image_load"},
           {"v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3] cbsz:1 abid:2", "v_mfma_f32_4x4x1f32"},
           {".long 0xffffffff", ".long 0xffffffff"},
           {".long 0xd97d0000, 0", "ds_append"},  // with gds

           {"s_mov_b32 s0, ttmp0", "s_mov_b32"},
           {"s_sendmsg 10", "s_sendmsg"},
           {"s_getreg_b32 s0, hwreg(HW_REG_TRAPSTS)", "s_getreg_b32"},
           {"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 3", "s_setreg_imm32_b32"},
           {"s_set_gpr_idx_on s0, gpr_idx(SRC0)\ns_cbranch_scc0 0\ns_set_gpr_idx_off", "s_set_gpr_idx_on"},
       }) {
    const Verdict verdict = judge(code + "\ns_endpgm");
    EXPECT_THAT(verdict.unsupported, ElementsAre(name));
    EXPECT_THAT(verdict.refusals, ElementsAre(HasSubstr(name)));
  }
}

TEST(Unsupported, IncludesWhatFollowsARefusedInstruction) {
  EXPECT_THAT(judge(kImage + "s_sethalt 1\n" + kImage + "s_endpgm").unsupported,
              ElementsAre("image_load", "s_sethalt"));
}

TEST(Unsupported, IncludesTheDescriptorsRoundingMode) {
  const Verdict verdict = judge("s_endpgm", "", ".amdhsa_float_round_mode_32 3");
  EXPECT_THAT(verdict.unsupported, ElementsAre(HasSubstr("rounding")));
  EXPECT_EQ(verdict.refusals, verdict.unsupported);
}

TEST(Unsupported, LeavesOutCodeThatCannotBeReached) {
  EXPECT_THAT(judge("s_branch done\n" + kImage + "done: s_endpgm\n" + kImage).unsupported, IsEmpty());
  EXPECT_THAT(judge("s_trap 2\n" + kImage).unsupported, IsEmpty());
  EXPECT_THAT(judge("s_nop 0", function("next", kImage)).unsupported, IsEmpty());
}

TEST(Unsupported, FollowsCallsAndReturns) {
  const std::string functions =
      function("fine", kReturn) + function("inner", kImage + kReturn) +
      function("outer", addressOf("outer") + kCall + addressOf("inner") + kCall + kReturn);
  EXPECT_THAT(judge(addressOf("fine") + kCall + "s_endpgm", functions).unsupported, IsEmpty());
  EXPECT_THAT(judge(addressOf("outer") + kCall + "s_endpgm", functions).unsupported,
              ElementsAre("image_load"));
  EXPECT_THAT(judge(addressOf("fine") + kCall + "s_sethalt 1", functions).unsupported,
              ElementsAre("s_sethalt"));
  EXPECT_THAT(judge("s_load_dwordx2 s[4:5], s[0:1], 0\n" + kCall + "s_endpgm", functions).unsupported,
              ElementsAre("image_load"));
}

}  // namespace
}  // namespace wavetank::test
