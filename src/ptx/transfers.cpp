// Loads and stores. AMD's may have any alignment, where the card's must have that of their size.
#include <fmt/format.h>

#include <algorithm>

#include "ptx/library.h"
#include "ptx/places.h"

namespace wavetank::ptx {
namespace {

using ir::Node;
using ir::Op;
using ir::Space;
using ir::Type;
using ir::Value;

constexpr uint32_t kWord = 4;

// One half's access. It has a register for each word, or for its one or two bytes.
class Transfer {
 public:
  Transfer(Values& values, Value access, std::vector<Operand> words, bool mayPoll)
      : values_(values),
        w_(values.writer),
        value_(access),
        node_(values.function[access]),
        access_(node_.access()),
        alignment_(values.facts.alignment(node_)),
        words_(std::move(words)),
        unit_(std::min<uint32_t>(access_.bytes, kWord)),
        isLoad_(node_.op == Op::Load),
        mayPoll_(mayPoll) {
    while (words_.back().empty()) words_.pop_back();
    while (words_[first_ / kWord].empty()) first_ += kWord;
    end_ = words_.size() * unit_;
  }

  void write(uint32_t half) {
    const bool isAligned = alignment_.allows(0, unit_);
    Place place(values_, value_, half, {first_, end_}, isAligned);
    for (Operand& word : words_) {
      // A register that is not written on every path would stay alive all the way back.
      if (isLoad_ && !word.empty() && (place.mask() != kTrue || !isAligned)) w_.move(Type::B32, word, "0");
    }
    const Operand fits = isAligned ? kTrue : place.isMultipleOf(unit_, 0);
    const Operand mask = w_.both(place.mask(), fits);
    if (triesWhole(isAligned)) {
      wholeOrWords(place, mask);
    } else {
      pieces(place, mask, isAligned ? alignment_ : Alignment{unit_, 0});
    }
    if (isAligned) return values_.facts.rely(node_.args[0], widest_, values_.kernel.alignedWords());
    w_.asideIf(w_.both(place.mask(), w_.negate(fits)), [&] { byteByByte(place); });
  }

 private:
  // Eight bytes may be an atomic variable, which must not be torn. Otherwise it is for speed: a pointer of
  // which nothing is known most likely suits its access.
  bool triesWhole(bool isAligned) const {
    const uint32_t bytes = end_ - first_;
    if (access_.space == Space::Private || access_.bytes != bytes) return false;
    if (access_.space == Space::Local) return false;
    return bytes == 2 * kWord ? !alignment_.allows(0, bytes) : bytes == kWidestAccess && !isAligned;
  }

  void wholeOrWords(Place& place, const Operand& mask) {
    const Operand isWhole = place.isMultipleOf(end_, 0);
    for (Operand& word : words_) {
      if (isLoad_ && !word.empty() && mask == kTrue) w_.move(Type::B32, word, "0");
    }
    piece(place, w_.both(mask, isWhole), 0, end_);
    pieces(place, w_.both(mask, w_.negate(isWhole)), {kWord, 0});
  }

  void pieces(Place& place, const Operand& mask, Alignment alignment) {
    for (uint32_t offset = first_, bytes = 0; offset < end_; offset += bytes) {
      bytes = unit_;
      if (words_[offset / kWord].empty()) continue;
      while (bytes < kWidestAccess && offset + 2 * bytes <= end_ && alignment.allows(offset, 2 * bytes))
        bytes *= 2;
      widest_ = std::max(widest_, bytes);
      piece(place, mask, offset, bytes);
    }
  }

  std::string instruction(const Place& place) const {
    const std::string space(place.space());
    const bool isCoherent = (access_.flags & ir::kCoherent) != 0;
    if (access_.space == Space::Private || (!isCoherent && !mayPoll_)) {
      const bool isConstant = (access_.flags & ir::kScalar) != 0 && space == ".global";
      return isLoad_ ? "ld" + space + (isConstant ? ".nc" : "") : "st" + space;
    }
    return (isLoad_ ? "ld.volatile" : "st.volatile") + space;
  }

  void piece(Place& place, const Operand& mask, uint32_t offset, uint32_t bytes) {
    std::vector<Operand> words;
    for (uint32_t at = offset; at < offset + bytes; at += kWord)
      words.push_back(words_[at / kWord].empty() ? w_.fresh(Type::B32) : words_[at / kWord]);
    const std::string name = instruction(place) + (bytes <= kWord ? fmt::format(".u{}", 8 * bytes)
                                                                  : fmt::format(".v{}.u32", words.size()));
    const Operand data = words.size() == 1 ? words[0] : fmt::format("{{{}}}", fmt::join(words, ", "));
    const Operand address = place.at(offset, bytes);
    w_.opIf(mask, name, {isLoad_ ? data : address, isLoad_ ? address : data});
  }

  void byteByByte(Place& place) {
    for (uint32_t offset = first_; offset < end_; offset += kWord) {
      const Operand& word = words_[offset / kWord];
      if (word.empty()) continue;
      const Operand address = place.genericAddress(offset);
      if (isLoad_) {
        w_.callIf(kTrue, word, kLoadFunction, {address, number(unit_)});
      } else {
        w_.callIf(kTrue, "", kStoreFunction, {address, number(unit_), word});
      }
    }
  }

  Values& values_;
  Writer& w_;
  Value value_;
  const Node& node_;
  ir::Access access_;
  Alignment alignment_;
  std::vector<Operand> words_;  // empty where a loaded word is not used
  uint32_t unit_;
  bool isLoad_;
  bool mayPoll_;
  uint32_t first_ = 0;
  uint32_t end_ = 0;
  uint32_t widest_ = 1;
};

// Compilers read past the last argument, to load a round number of words.
Operand parameterWord(Kernel& kernel, int64_t offset, uint32_t bytes) {
  if (offset + bytes > kernel.parameterBytes()) return kernel.writer().b32("mov.b32", {"0"});
  return kernel.writer().b32(fmt::format("ld.param.u{}", 8 * bytes), {memory(kParameter, offset)});
}

}  // namespace

void writeLoad(Values& values, Value load, std::span<const Value> parts, bool mayPoll) {
  if (parts.empty()) return;
  Writer& writer = values.writer;
  const ir::Function& f = values.function;
  const uint32_t bytes = f[load].access().bytes;
  const std::optional<int64_t> inParameter = parameterOffset(f, f[load]);
  for (const uint32_t half : values.halvesOf(load)) {
    std::vector<Operand> words((bytes + kWord - 1) / kWord);
    for (const Value part : parts) {
      for (uint32_t at = f[part].imm; at < f[part].imm + ir::bitWidth(f[part].type) / 8; at += kWord) {
        words[at / kWord] = inParameter
                                ? parameterWord(values.kernel, *inParameter + at, std::min(bytes, kWord))
                                : writer.fresh(Type::B32);
      }
    }
    if (!inParameter) Transfer(values, load, words, mayPoll).write(half);
    for (const Value part : parts) {
      const size_t first = f[part].imm / kWord;
      const Operand whole =
          f[part].type == Type::B64 ? writer.pack(words[first], words[first + 1]) : words[first];
      writer.move(f[part].type, values.home(part, half), whole);
    }
  }
}

void writeStore(Values& values, Value store) {
  for (const uint32_t half : values.halvesOf(store)) {
    std::vector<Operand> words;
    for (const Value data : std::span(values.function[store].args).subspan(2)) {
      const Operand whole = values.readInRegister(data, half);
      if (values.function[data].type == Type::B32) {
        words.push_back(whole);
      } else {
        std::ranges::copy(values.writer.unpack(whole), std::back_inserter(words));
      }
    }
    Transfer(values, store, std::move(words), false).write(half);
  }
}

}  // namespace wavetank::ptx
