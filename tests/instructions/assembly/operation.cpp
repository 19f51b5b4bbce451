// Which forms of an operation are tested.

#include "instructions/assembly/operation.h"

#include <fmt/core.h>

#include <algorithm>

#include "instructions/assembly/form.h"

namespace wavetank::test {
namespace {

using Kind = Source::Kind;

constexpr Field kFields[] = {{0, 8}, {8, 8}, {16, 8}, {24, 8}, {0, 16}, {16, 16}, {0, 32}};

std::vector<Dpp> makeDppControls() {
  std::vector<Dpp> controls;
  const auto add = [&](std::string text, std::function<int(int)> source) {
    controls.push_back({std::move(text), std::move(source)});
  };
  for (const int pattern : {0x00, 0x1b, 0x4e, 0xb1, 0xe4, 0xf9, 0x93, 0xff}) {
    const auto source = [=](int lane) { return (lane & ~3) + (pattern >> 2 * (lane % 4) & 3); };
    add(fmt::format("quad_perm:[{},{},{},{}]", source(0), source(1), source(2), source(3)), source);
  }
  for (int n = 0; n < 16; ++n) {
    add(fmt::format("row_newbcast:{}", n), [=](int lane) { return lane / 16 * 16 + n; });
    if (n == 0) continue;
    add(fmt::format("row_shl:{}", n), [=](int lane) { return lane % 16 + n < 16 ? lane + n : Dpp::kNoLane; });
    add(fmt::format("row_shr:{}", n), [=](int lane) { return lane % 16 >= n ? lane - n : Dpp::kNoLane; });
    add(fmt::format("row_ror:{}", n), [=](int lane) { return lane / 16 * 16 + (lane + 16 - n) % 16; });
  }
  add("wave_shl:1", [](int lane) { return lane < 63 ? lane + 1 : Dpp::kNoLane; });
  add("wave_shr:1", [](int lane) { return lane > 0 ? lane - 1 : Dpp::kNoLane; });
  add("wave_rol:1", [](int lane) { return (lane + 1) % 64; });
  add("wave_ror:1", [](int lane) { return (lane + 63) % 64; });
  add("row_mirror", [](int lane) { return lane ^ 15; });
  add("row_half_mirror", [](int lane) { return lane ^ 7; });
  add("row_bcast:15", [](int lane) { return lane >= 16 ? lane / 16 * 16 - 1 : Dpp::kUnknownLane; });
  add("row_bcast:31", [](int lane) { return lane >= 32 ? 31 : Dpp::kUnknownLane; });
  return controls;
}

const std::vector<Dpp>& dppControls() {
  static const std::vector<Dpp> kControls = makeDppControls();
  return kControls;
}

class Forms {
 public:
  explicit Forms(const Operation& operation) : operation_(operation), random_(operation.name) {}

  Form plain() const {
    Form form;
    if (operation_.has(kShort) && !operation_.name.ends_with(" clamp")) form.encoding = Encoding::Short;
    for (size_t i = 0; i < operation_.sources.size(); ++i)
      form.sources.push_back({Kind::Vector, 4 + 4 * static_cast<int>(i)});
    if (operation_.has(kAccumulates)) form.sources.back().number = 0;
    if (operation_.has(kKeepsHigh) || operation_.has(kUnknownHigh)) {
      form.destination = {0, 16};
      form.unused = Unused::Preserve;
    }
    return form;
  }

  Form vop3() const {
    Form form = plain();
    form.encoding = Encoding::Long;
    form.usesVcc = false;
    return form;
  }

  // No vector register, so the result is the same in all lanes. Only one source may be a scalar register.
  Form uniform() {
    Form form = vop3();
    for (int i = 0; i < namedSources(); ++i) form.sources[i] = inlineConstant(operation_.sources[i]);
    if (!readsMask()) form.sources[random_.below(namedSources())] = {Kind::Scalar, 20};
    return form;
  }

  Form withConstant() {
    Form form = plain();
    const bool literal = form.encoding == Encoding::Short && !readsMask() && random_.oneIn(2);
    const int position =
        form.encoding == Encoding::Short ? 0 : static_cast<int>(random_.below(namedSources()));
    const Type type = operation_.sources[position];
    form.sources[position] = literal ? literalConstant(type) : inlineConstant(type);
    // The result also overwrites a source.
    if (namedSources() > 1 && !operation_.has(kAccumulates)) form.sources[position == 0 ? 1 : 0].number = 0;
    return form;
  }

  Form modified(Form form) {
    for (int i = 0; i < namedSources(); ++i) {
      if (!isFloat(operation_.sources[i])) continue;
      const u32 choice = 1 + random_.below(3);
      form.sources[i].absolute = bit(choice, 0);
      form.sources[i].negated = bit(choice, 1);
    }
    return form;
  }

  // Outside graphics mode the output modifier does nothing (LLVM's SIFoldOperands).
  Form scaled(FloatMode mode) {
    constexpr double kScales[] = {0.5, 2, 4};
    Form form = vop3();
    form.outputScale = random_.pick(kScales);
    form.mode = mode;
    return form;
  }

  Form opSel(bool highResult) {
    Form form = vop3();
    form.opSel = true;
    for (size_t i = 0; i < form.sources.size(); ++i) {
      if (widthOf(operation_.sources[i]) == 16)
        form.sources[i].field = {(i % 2 == 0) == highResult ? 16 : 0, 16};
    }
    if (highResult && widthOf(operation_.result) == 16) form.destination.offset = 16;
    return form;
  }

  Form sdwa() {
    Form form = random_.oneIn(2) ? plain() : modified(plain());
    form.encoding = Encoding::Sdwa;
    for (int i = 0; i < namedSources(); ++i) {
      form.sources[i].field = field(operation_.sources[i]);
      form.sources[i].signExtends = !isFloat(operation_.sources[i]) && random_.oneIn(2);
    }
    if (!readsMask() && random_.oneIn(4)) form.sources[0] = {Kind::Scalar, 20, {}, 0, form.sources[0].field};
    if (operation_.result == Type::Bool) form.usesVcc = random_.oneIn(2);
    form.destination = field(operation_.result);
    form.unused = static_cast<Unused>(random_.below(3));
    if (isFloat(operation_.result) && form.unused == Unused::SignExtend) form.unused = Unused::Pad;
    if (widthOf(operation_.result) == 16 && form.destination.width == 32) form.unused = Unused::Pad;
    return form;
  }

  Form dpp(const Dpp& control, bool masked) {
    Form form = random_.oneIn(2) ? plain() : modified(plain());
    form.encoding = Encoding::Dpp;
    form.dpp = control;
    form.dpp.zeroIfMissing = masked == random_.oneIn(4);
    if (masked) {
      form.dpp.rowMask = 1 + random_.below(15);
      form.dpp.bankMask = 1 + random_.below(15);
      // A long shift could leave no lane to write, and so nothing to check.
      if (control.control.starts_with("row_sh")) form.dpp.bankMask |= 9;
    }
    return form;
  }

  Form anyDpp() {
    const Dpp control = random_.pick(dppControls());
    return dpp(control, random_.oneIn(2));
  }

 private:
  bool readsMask() const { return operation_.sources.back() == Type::Bool; }

  int namedSources() const {
    return static_cast<int>(operation_.sources.size()) - (readsMask() || operation_.has(kAccumulates));
  }

  Field field(Type type) {
    if (type == Type::F32) return {};
    return type == Type::F16 ? kFields[4 + random_.below(3)] : random_.pick(kFields);
  }

  Source inlineConstant(Type type) {
    constexpr double kFloats[] = {0, 0.5, -0.5, 1, -1, 2, -2, 4, -4};
    constexpr i64 kIntegers[] = {0, 1, -1, 2, 5, 8, 16, 24, 31, 32, 64, -16};
    if (isFloat(type)) {
      const double value = random_.pick(kFloats);
      return {Kind::Constant, 0, fmt::format("{:.1f}", value), roundTo(type, value)};
    }
    const i64 value = random_.pick(kIntegers);
    return {Kind::Constant, 0, std::to_string(value), static_cast<u64>(value)};
  }

  // A literal is the high half of a double.
  Source literalConstant(Type type) {
    const u64 bits =
        isFloat(type) ? roundTo(type, -3.25) : random_.next() & lowBits(std::min(widthOf(type), 31));
    return {Kind::Constant, 0, hex(type == Type::F64 ? bits >> 32 : bits), bits};
  }

  const Operation& operation_;
  Random random_;
};

bool isNarrow(const Operation& operation) {
  const auto narrow = [](Type type) { return widthOf(type) <= 32; };
  return narrow(operation.result) && std::ranges::all_of(operation.sources, narrow);
}

}  // namespace

void addPlainForm(Rows& rows, const Operation& operation) {
  const Forms forms(operation);
  rows.push_back(makeRow(operation, Random(operation.name).oneIn(2) ? forms.plain() : forms.vop3()));
}

void addForms(Rows& rows, const Operation& operation) {
  Forms forms(operation);
  const auto add = [&](const Form& form) { rows.push_back(makeRow(operation, form)); };
  add(forms.plain());
  if (operation.has(kNoModifiers)) return;
  add(forms.uniform());
  if (operation.sources.size() > 1) add(forms.withConstant());
  if (std::ranges::any_of(operation.sources, isFloat) || isFloat(operation.result)) {
    Form form = forms.modified(forms.vop3());
    form.clamp = isFloat(operation.result) && Random(operation.name).oneIn(2);
    add(form);
  }
  if (operation.has(kFlushes)) {
    Form form = forms.plain();
    form.mode = FloatMode::Graphics;
    add(form);
    if (operation.result == Type::F32) {
      add(forms.scaled(FloatMode::Graphics));
      if (operation.sources.size() == 2) add(forms.scaled(FloatMode::Default));
    }
  }
  if (operation.has(kOpSel)) {
    add(forms.opSel(false));
    add(forms.opSel(true));
  }
  if (forms.plain().encoding != Encoding::Short || !isNarrow(operation)) return;
  if (!operation.has(kAccumulates)) add(forms.sdwa());
  if (operation.result != Type::Bool) add(forms.anyDpp());
}

void addEverySdwaForm(Rows& rows, const Operation& operation) {
  Forms forms(operation);
  for (const Field destination : kFields) {
    for (const Unused unused : {Unused::Pad, Unused::SignExtend, Unused::Preserve}) {
      Form form = forms.sdwa();
      form.destination = destination;
      form.unused = unused;
      form.sources[0].field = kFields[rows.size() % std::size(kFields)];
      rows.push_back(makeRow(operation, form));
    }
  }
}

void addEveryDppForm(Rows& rows, const Operation& operation) {
  Forms forms(operation);
  for (const Dpp& control : dppControls()) {
    if (!isNarrow(operation) && control.control != "row_newbcast:3") continue;
    for (const bool masked : {false, true}) rows.push_back(makeRow(operation, forms.dpp(control, masked)));
  }
}

}  // namespace wavetank::test
