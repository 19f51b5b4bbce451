// MUBUF loads that convert by the format in their descriptor, which is how tex1Dfetch reads linear memory.

#include <array>

#include "isa/disassemble.h"
#include "lift/access.h"
#include "lift/semantics.h"

namespace wavetank::lift {
namespace {

using isa::Instruction;

// A DATA_FORMAT whose channels are all of one width.
struct DataFormat {
  uint32_t code;
  uint32_t channels;
  uint32_t channelBytes;
};
constexpr DataFormat kDataFormats[] = {{1, 1, 1},  {2, 1, 2},  {3, 2, 1},  {4, 1, 4},  {5, 2, 2},
                                       {10, 4, 1}, {11, 2, 4}, {12, 4, 2}, {13, 3, 4}, {14, 4, 4}};

// Bit 0 of the first six says that the channel is signed.
enum NumberFormat : uint8_t { kUnorm, kSnorm, kUscaled, kSscaled, kUint, kSint, kFloat = 7 };

// What DST_SEL can ask for. The channels follow the first.
constexpr uint32_t kSelectOne = 1;
constexpr uint32_t kSelectFirstChannel = 4;

class FormatLoad {
 public:
  FormatLoad(Wave& wave, const Instruction& in)
      : wave_(wave),
        in_(in),
        settings_(BufferDescriptor(wave, in.base).words[3]),
        number_(bitField(settings_, 12, 3)),
        channels_(wave.b32(0)),
        channelBytes_(wave.b32(0)) {
    for (const DataFormat& format : kDataFormats) {
      const Expr matches = equal(bitField(settings_, 15, 4), format.code);
      channels_ = select(matches, format.channels, channels_);
      channelBytes_ = select(matches, format.channelBytes, channelBytes_);
    }
  }

  void run() {
    wave_.builder().trapIf(equal(channels_, 0).value, {ir::Trap::Kind::Unsupported,
                                                       isa::toText(in_) + " of a packed or invalid format"});
    const std::array<Expr, 4> words = loadElement();
    std::array<Expr, 4> channels;
    for (uint32_t i = 0; i < channels.size(); ++i) channels[i] = converted(channelIn(words, i));
    const Expr isInteger = equal(number_, +kUint) | equal(number_, +kSint);
    Words results;
    for (uint32_t i = 0; i < registerCount(in_.dst.type); ++i) {
      const Expr choice = bitField(settings_, 3 * i, 3);
      Expr result = select(equal(choice, kSelectOne), select(isInteger, 1, choice.withNumber(1)), 0);
      for (uint32_t channel = 0; channel < channels.size(); ++channel)
        result = select(equal(choice, kSelectFirstChannel + channel), channels[channel], result);
      results.push_back(result);
    }
    writeWords(wave_, in_.dst, {}, results);
  }

 private:
  // Zeros beyond its end, and outside the buffer.
  std::array<Expr, 4> loadElement() {
    const Expr size = channels_ * channelBytes_;
    const auto loadIf = [&](Expr isWanted, uint32_t firstByte, uint32_t bytes) {
      Place place = placeInBuffer(wave_, in_, firstByte, bytes);
      place.mask = place.mask & isWanted;
      return select(place.mask, load(wave_, place, bytes)[0], 0);
    };
    std::array<Expr, 4> words;
    for (uint32_t i = 0; i < words.size(); ++i) words[i] = loadIf(~lessUnsigned(size, 4 * i + 4), 4 * i, 4);
    for (const uint32_t bytes : {1, 2}) words[0] = words[0] | loadIf(equal(size, bytes), 0, bytes);
    return words;
  }

  Expr channelIn(const std::array<Expr, 4>& words, uint32_t index) const {
    return select(equal(channelBytes_, 4), words[index],
                  select(equal(channelBytes_, 2), bitField(words[index / 2], 16 * (index % 2), 16),
                         bitField(words[0], 8 * index, 8)));
  }

  Expr converted(Expr bits) const {
    const Expr isSigned = testBit(number_, 0);
    const Expr spareBits = wave_.b32(32) - (channelBytes_ << 3);
    const Expr integer = select(isSigned, shiftRightSigned(bits << spareBits, spareBits), bits);
    const Expr scaled =
        select(isSigned, apply(Op::SignedToFloat, integer), apply(Op::UnsignedToFloat, integer));
    const Expr largest = wave_.b32(UINT32_MAX) >> (spareBits + (number_ & 1));
    const Expr normalized =
        fmax(apply(Op::FDiv, scaled, apply(Op::UnsignedToFloat, largest)), bits.withNumber(-1));
    const Expr floating = select(equal(channelBytes_, 2), apply(Op::HalfToFloat, bits), bits);
    return select(lessUnsigned(number_, +kUint), select(lessUnsigned(number_, +kUscaled), normalized, scaled),
                  select(equal(number_, +kFloat), floating, integer));
  }

  Wave& wave_;
  const Instruction& in_;
  Expr settings_;
  Expr number_;
  Expr channels_;
  Expr channelBytes_;
};

}  // namespace

void addFormatLoads(SemanticsTable& table) {
  table.add(prefixed("buffer_load_format_", "x xy xyz xyzw"),
            {[](Wave& wave, const Instruction& in) { FormatLoad(wave, in).run(); },
             [](const Instruction& in) { return !in.lds; }});
}

}  // namespace wavetank::lift
