// One way to write a vector instruction: its encoding, its operands and their modifiers.
#pragma once

#include "instructions/assembly/operation.h"

namespace wavetank::test {

// The bits of a register that SDWA or op_sel picks.
struct Field {
  int offset = 0;
  int width = 32;
};

struct Source {
  enum class Kind : u8 { Vector, Scalar, Constant };
  Kind kind = Kind::Vector;
  int number = 0;
  std::string constantText = {};
  u64 constant = 0;
  Field field = {};
  bool signExtends = false;
  bool absolute = false;
  bool negated = false;
};

struct Dpp {
  static constexpr int kNoLane = -1;
  static constexpr int kUnknownLane = -2;

  std::string control;
  std::function<int(int lane)> sourceLane;
  u32 rowMask = 15;
  u32 bankMask = 15;
  bool zeroIfMissing = false;  // bound_ctrl
};

enum class Encoding : u8 { Short, Long, Sdwa, Dpp };
enum class Unused : u8 { Pad, SignExtend, Preserve };

struct Form {
  Encoding encoding = Encoding::Long;
  std::vector<Source> sources;
  bool usesVcc = true;  // for masks, rather than s[16:17] as a result and s[28:29] as a source
  Field destination;
  Unused unused = Unused::Pad;
  bool opSel = false;
  bool clamp = false;
  double outputScale = 1;
  Dpp dpp;
  FloatMode mode = FloatMode::Default;
};

Row makeRow(const Operation& operation, const Form& form);

}  // namespace wavetank::test
