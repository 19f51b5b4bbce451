// Collects the text of one kernel, and hands out its registers and labels.
#pragma once

#include <array>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

#include "ir/ir.h"

namespace wavetank::ptx {

// A register, a constant or an address, as PTX spells it.
using Operand = std::string;
using Operands = std::initializer_list<std::string_view>;

// Every kernel starts by setting these predicates.
constexpr const char* kTrue = "%true";
constexpr const char* kFalse = "%false";

constexpr const char* kWholeWarp = "0xffffffff";

Operand number(uint64_t bits);
Operand memory(std::string_view base, int64_t offset = 0);
// Appends the type's width: "add.s" becomes "add.s32" or "add.s64".
std::string sized(std::string_view stem, ir::Type type);

class Writer {
 public:
  Operand fresh(ir::Type type);
  std::string freshLabel();

  void op(std::string_view name, Operands operands = {}) { opIf(kTrue, name, operands); }
  void opIf(std::string_view predicate, std::string_view name, Operands operands = {});
  // The same, into a fresh register.
  Operand make(ir::Type type, std::string_view name, Operands sources);
  Operand b32(std::string_view name, Operands sources) { return make(ir::Type::B32, name, sources); }
  Operand b64(std::string_view name, Operands sources) { return make(ir::Type::B64, name, sources); }
  Operand test(std::string_view name, Operands sources) { return make(ir::Type::Bool, name, sources); }

  void move(ir::Type type, std::string_view to, std::string_view from);
  Operand both(const Operand& a, const Operand& b);
  Operand negate(const Operand& a);
  Operand pack(std::string_view low, std::string_view high);
  std::array<Operand, 2> unpack(std::string_view wide);
  // `result` is empty for a function that has none.
  void callIf(std::string_view predicate, std::string_view result, std::string_view function,
              Operands arguments);

  void syncWarp() { op("bar.warp.sync", {kWholeWarp}); }

  void place(std::string_view label);
  // Branches to what `write` writes, which stands at the end of the kernel, out of the usual path's way.
  // Threads that reach its end come back here.
  void asideIf(std::string_view predicate, const std::function<void()>& write);

  // The declarations, then the instructions.
  std::string finish() const;

 private:
  std::string text_;
  std::string asides_;
  std::array<uint32_t, 4> registerCounts_{};  // by ir::Type
  uint32_t labelCount_ = 0;
};

}  // namespace wavetank::ptx
