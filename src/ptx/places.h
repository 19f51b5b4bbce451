// Turns an access's address into one that the card can use, and keeps strays away from it.
#pragma once

#include "ptx/values.h"

namespace wavetank::ptx {

// Where one half of the wave makes an access.
class Place {
 public:
  // The bytes that it touches, counted from its address.
  struct Extent {
    uint32_t first = 0;
    uint32_t end = 0;
  };

  // `isAligned` is whether the access is known to need no test of its alignment.
  Place(Values& values, ir::Value access, uint32_t half, Extent extent, bool isAligned);

  // The threads that are to go ahead.
  const Operand& mask() const { return mask_; }
  // Those that reach private memory through a flat address.
  const Operand& isFlatPrivate() const { return isFlatPrivate_; }
  // As an instruction spells it: ".global", or nothing for a generic address.
  std::string_view space() const { return space_; }

  Operand at(uint32_t offset, uint32_t bytes);
  Operand genericAddress(uint32_t offset);
  Operand isMultipleOf(uint32_t alignment, uint32_t offset);
  // As the AMD code had it.
  Operand flatAddress(uint32_t offset);

 private:
  Operand address() { return values_.readInRegister(node_.args[0], half_); }
  Operand plus(const Operand& base, ir::Type type, int64_t step);
  bool isKnownToEndBy(uint32_t size) const;
  void askPermission();
  void inGlobal();
  void inLocal(bool isAligned);
  void inPrivate();
  void testPrivate();
  void inFlat();

  Values& values_;
  Writer& w_;
  const ir::Node& node_;
  ir::Access access_;
  uint32_t half_;
  Extent extent_;
  Operand mask_;
  Operand isFlatPrivate_ = kFalse;
  std::string_view space_;
  Operand base_;
  int64_t offset_;
  bool clamps_ = false;
};

}  // namespace wavetank::ptx
