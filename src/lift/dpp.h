// Data-parallel primitives: an instruction's first source comes from another lane.
#pragma once

#include "lift/wave.h"

namespace wavetank::lift {

// A lane has no source if the pattern points outside its row or the wave, or at an inactive lane. With
// bound_ctrl it then reads 0; without, it is not written.
class DppMove {
 public:
  DppMove(Wave& wave, const isa::Dpp& dpp);

  Expr fetch(Expr lanes) const;
  Expr writtenLanes() const { return writtenLanes_; }

 private:
  bool boundCtrl_;
  Expr sourceLane_;
  Expr hasSource_;
  Expr writtenLanes_;
};

}  // namespace wavetank::lift
