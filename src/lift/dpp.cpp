#include "lift/dpp.h"

namespace wavetank::lift {
namespace {

using enum isa::Dpp::Kind;

constexpr uint64_t kEveryRow = 0x0001'0001'0001'0001;

Expr sourceLane(Expr lane, const isa::Dpp& dpp) {
  switch (dpp.kind) {
    case QuadPerm: return (lane & ~3) | ((lane.withBits(dpp.amount) >> ((lane & 3) << 1)) & 3);
    case RowShl:
    case WaveShl:
    case WaveRol: return lane + dpp.amount;
    case RowShr:
    case WaveShr:
    case WaveRor: return lane - dpp.amount;
    case RowRor: return (lane & ~15) | ((lane - dpp.amount) & 15);
    case RowMirror: return lane ^ 15;
    case RowHalfMirror: return lane ^ 7;
    case RowBcast: return dpp.amount == 15 ? (lane & ~15) - 1 : lane.withBits(31);
    case RowNewBcast: break;
  }
  return (lane & ~15) | dpp.amount;
}

uint64_t lanesInRange(const isa::Dpp& dpp) {
  switch (dpp.kind) {
    case RowShl: return kEveryRow * (0xffffU >> dpp.amount);
    case RowShr: return kEveryRow * ((0xffffU << dpp.amount) & 0xffff);
    case WaveShl: return UINT64_MAX >> 1;
    case WaveShr: return UINT64_MAX << 1;
    case RowBcast: return UINT64_MAX << (dpp.amount + 1);
    default: return UINT64_MAX;
  }
}

uint64_t enabledLanes(const isa::Dpp& dpp) {
  uint64_t lanes = 0;
  for (uint32_t quad = 0; quad < 16; ++quad) {
    if (((dpp.rowMask >> (quad / 4)) & (dpp.bankMask >> (quad % 4)) & 1) != 0)
      lanes |= uint64_t{15} << (4 * quad);
  }
  return lanes;
}

// Shifts, the usual case, need only scalar work.
Expr sourceIsActive(Wave& wave, const isa::Dpp& dpp, Expr lane) {
  switch (dpp.kind) {
    case RowShl:
    case WaveShl: return apply(Op::LaneMask, wave.execBits() >> dpp.amount);
    case RowShr:
    case WaveShr: return apply(Op::LaneMask, wave.execBits() << dpp.amount);
    default: return isSet(apply(Op::Shuffle, select(wave.exec(), 1, 0), lane));
  }
}

}  // namespace

DppMove::DppMove(Wave& wave, const isa::Dpp& dpp)
    : boundCtrl_(dpp.boundCtrl),
      sourceLane_(sourceLane(wave.laneId(), dpp)),
      hasSource_(sourceIsActive(wave, dpp, sourceLane_) & apply(Op::LaneMask, wave.b64(lanesInRange(dpp)))),
      writtenLanes_(wave.exec() & apply(Op::LaneMask, wave.b64(enabledLanes(dpp)))) {
  if (!boundCtrl_) writtenLanes_ = writtenLanes_ & hasSource_;
}

Expr DppMove::fetch(Expr lanes) const {
  const Expr moved = apply(Op::Shuffle, lanes, sourceLane_);
  return boundCtrl_ ? select(hasSource_, moved, 0) : moved;
}

}  // namespace wavetank::lift
