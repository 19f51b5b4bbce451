// Branches, calls, barriers, messages and hardware registers.

#include "isa/disassemble.h"
#include "lift/semantics.h"
#include "lift/wave.h"

namespace wavetank::lift {
namespace {

using isa::HwRegField;
using isa::Instruction;

constexpr uint32_t kInterruptMessage = 1;

Expr anyActive(Wave& wave) { return apply(Op::AnyActive, wave.exec()); }
Expr anyVcc(Wave& wave) { return isSet(wave.read({isa::kVcc, isa::OperandType::B64})); }

void addBranch(SemanticsTable& table, std::string_view names, Expr (*condition)(Wave&)) {
  table.add(names, [condition](Wave& wave, const Instruction&) { wave.branchIf(condition(wave)); });
}

void call(Wave& wave, const Instruction& in, Expr target) {
  wave.write(in.dst, wave.nextAddress());
  wave.jump(target, ir::JumpKind::Call);
}

void trap(Wave& wave, const Instruction& in) {
  if (!isDebugTrap(in)) wave.trap(ir::Trap::Kind::Abort, isa::toText(in));
}

Expr hardwareRegister(Wave& wave, uint32_t id) {
  if (id == HwRegField::kMemoryBases) return wave.b32(ir::kLocalAperture | (ir::kPrivateAperture >> 16));
  if (id == HwRegField::kDieId) return wave.input(ir::Input::GroupIdX) & 7;
  if (id == HwRegField::kHwId) {
    // Groups take turns on 4 engines of 16 compute units, and waves on a unit's 4 SIMDs.
    const Expr group = wave.input(ir::Input::GroupIdX);
    const Expr place = wave.input(ir::Input::WaveInGroup);
    return (place >> 2) | ((place & 3) << 4) | ((group & 15) << 8) | (bitField(group, 4, 2) << 13);
  }
  Expr mode = wave.b32(0);
  for (const ModeField& field : kModeFields) mode = mode | (wave.get(field.variable) << field.offset);
  return mode;
}

void getRegister(Wave& wave, const Instruction& in) {
  const HwRegField field(in.immediate);
  wave.write(in.dst, bitField(hardwareRegister(wave, field.id), field.offset, field.width));
}

bool canGetRegister(const Instruction& in) {
  const uint32_t id = HwRegField(in.immediate).id;
  return id == HwRegField::kMode || id == HwRegField::kHwId ||
         (id == HwRegField::kMemoryBases && in.gpu->has(isa::kGfx9)) ||
         (id == HwRegField::kDieId && in.gpu->has(isa::kCdna3));
}

void setMode(Wave& wave, const Instruction& in) {
  const HwRegField field(in.immediate);
  const Expr bits = (wave.read(in.src[1]) << field.offset) & field.mask();
  if ((field.mask() & kRoundingBits) != 0 && in.src[1].code != isa::kLiteral) {
    wave.builder().trapIf(isSet(bits & kRoundingBits).value,
                          {ir::Trap::Kind::Unsupported, isa::toText(in) + " with a directed rounding mode"});
  }
  for (const auto& [variable, offset, width] : kModeFields) {
    const uint32_t all = (1U << width) - 1;
    const uint32_t written = (field.mask() >> offset) & all;
    if (written != 0)
      wave.set(variable, (wave.get(variable) & (all & ~written)) | bitField(bits, offset, width));
  }
}

bool canSetRegister(const Instruction& in) {
  const HwRegField field(in.immediate);
  return field.id == HwRegField::kMode && ((in.literal << field.offset) & field.mask() & kRoundingBits) == 0;
}

void setIndex(Wave& wave, const Instruction& in) {
  wave.set(isa::kM0, insertField(wave.get(isa::kM0), 0, 8, wave.read(in.src[0])));
}

void setIndexMode(Wave& wave, const Instruction& in) {
  wave.set(isa::kM0, insertField(wave.get(isa::kM0), 12, 4, wave.b32(in.immediate)));
  if (wave.indexedOperands != 0) wave.indexedOperands = kIndexingOn | (in.immediate & 15);
}

void startIndexing(Wave& wave, const Instruction& in) {
  wave.indexedOperands = kIndexingOn;
  setIndex(wave, in);
  setIndexMode(wave, in);
}

void addJumps(SemanticsTable& table) {
  addBranch(table, "s_branch", [](Wave& wave) { return wave.boolean(true); });
  addBranch(table, "s_cbranch_scc0", [](Wave& wave) { return ~wave.get(kSccVariable); });
  addBranch(table, "s_cbranch_scc1", [](Wave& wave) { return wave.get(kSccVariable); });
  addBranch(table, "s_cbranch_vccz", [](Wave& wave) { return ~anyVcc(wave); });
  addBranch(table, "s_cbranch_vccnz", anyVcc);
  addBranch(table, "s_cbranch_execz", [](Wave& wave) { return ~anyActive(wave); });
  addBranch(table, "s_cbranch_execnz", anyActive);
  addBranch(table,
            "s_cbranch_cdbgsys s_cbranch_cdbguser s_cbranch_cdbgsys_or_user s_cbranch_cdbgsys_and_user",
            [](Wave& wave) { return wave.boolean(false); });

  table.add("s_getpc_b64", {[](Wave& wave, const Instruction& in) { wave.write(in.dst, wave.nextAddress()); },
                            nullptr, Role::ReadsPc});
  table.add("s_setpc_b64",
            [](Wave& wave, const Instruction& in) { wave.jump(wave.read(in.src[0]), ir::JumpKind::Other); });
  table.add("s_swappc_b64", [](Wave& wave, const Instruction& in) { call(wave, in, wave.read(in.src[0])); });
  table.add("s_call_b64", [](Wave& wave, const Instruction& in) {
    call(wave, in, wave.input(ir::Input::ImageBase) + in.target(wave.pc()));
  });
  table.add("s_endpgm", [](Wave& wave, const Instruction&) { wave.end(); });
  table.add("s_trap", trap);
}

}  // namespace

void addControl(SemanticsTable& table) {
  addJumps(table);
  table.add("s_barrier", [](Wave& wave, const Instruction&) { wave.builder().barrier(); });
  table.add("s_waitcnt", [](Wave& wave, const Instruction&) { wave.drain(); });
  table.add("s_sleep", [](Wave& wave, const Instruction&) { wave.builder().sleep(); });
  table.add("s_sendmsg", {[](Wave& wave, const Instruction&) { wave.builder().interrupt(); },
                          [](const Instruction& in) { return in.immediate == kInterruptMessage; }});

  // These only change timing, caches of read-only data, or what a profiler sees.
  table.add(
      "s_nop s_wakeup s_setprio s_icache_inv s_incperflevel s_decperflevel s_ttracedata "
      "s_atc_probe s_atc_probe_buffer s_dcache_discard s_dcache_discard_x2 v_nop v_clrexcp ds_nop",
      [](Wave&, const Instruction&) {});

  table.add("s_getreg_b32", {getRegister, canGetRegister});
  table.add("s_setreg_b32 s_setreg_imm32_b32", {setMode, canSetRegister, Role::SetsMode});

  table.add("s_set_gpr_idx_on", {startIndexing, nullptr, Role::StartsIndexing});
  table.add("s_set_gpr_idx_off",
            {[](Wave& wave, const Instruction&) { wave.indexedOperands = 0; }, nullptr, Role::EndsIndexing});
  table.add("s_set_gpr_idx_idx", setIndex);
  table.add("s_set_gpr_idx_mode", setIndexMode);
}

}  // namespace wavetank::lift
