#include "runtime/printf_format.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <optional>
#include <string_view>

#include "runtime/align.h"

namespace wavetank::runtime {
namespace {

// Widths and precisions are cut to this, so that a stray argument cannot ask for gigabytes.
constexpr int kMaxField = 1 << 20;
// Nor can many fields: a call's text ends with the one that takes it past this.
constexpr size_t kMaxText = size_t{16} << 20;

class Arguments {
 public:
  explicit Arguments(std::span<const uint64_t> words) : words_(words) {}

  std::optional<uint64_t> number() {
    if (words_.empty()) return std::nullopt;
    const uint64_t value = words_.front();
    words_ = words_.subspan(1);
    return value;
  }

  std::optional<std::string> string() {
    if (words_.empty()) return std::nullopt;
    const auto* start = reinterpret_cast<const char*>(words_.data());
    std::string text(start, strnlen(start, words_.size_bytes()));
    words_ = words_.subspan(std::min(text.size() / sizeof(uint64_t) + 1, words_.size()));
    return text;
  }

 private:
  std::span<const uint64_t> words_;
};

struct Conversion {
  std::string_view flags;
  int width = 0;
  int precision = -1;
  size_t elements = 0;  // of an OpenCL vector
  std::string_view length;
  char type = 0;
};

std::string_view takeWhile(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

int takeField(std::string_view& text, Arguments& arguments) {
  if (text.starts_with('*')) {
    text.remove_prefix(1);
    return std::clamp(static_cast<int>(arguments.number().value_or(0)), -kMaxField, kMaxField);
  }
  const std::string_view digits = takeWhile(text, "0123456789");
  int value = digits.empty() ? 0 : kMaxField;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return std::min(value, kMaxField);
}

// `text` starts after the percent sign.
Conversion takeConversion(std::string_view& text, Arguments& arguments, bool hasVectors) {
  Conversion conversion;
  conversion.flags = takeWhile(text, "-+ #0'");
  conversion.width = takeField(text, arguments);
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    conversion.precision = takeField(text, arguments);
  }
  if (hasVectors && text.starts_with('v')) {
    text.remove_prefix(1);
    conversion.elements = takeField(text, arguments);
  }
  conversion.length = takeWhile(text, "hlLqjzt");
  if (!text.empty()) {
    conversion.type = text.front();
    text.remove_prefix(1);
  }
  return conversion;
}

// The C library does the work, with a length modifier that is known to suit `value`.
template <class Value>
std::string print(const Conversion& conversion, std::string_view length, Value value) {
  const std::string format =
      std::string("%").append(conversion.flags).append("*.*").append(length) + conversion.type;
  const int size = std::snprintf(nullptr, 0, format.c_str(), conversion.width, conversion.precision, value);
  std::string text(std::max(size, 0), '\0');
  std::snprintf(text.data(), text.size() + 1, format.c_str(), conversion.width, conversion.precision, value);
  return text;
}

std::string printInteger(const Conversion& conversion, uint64_t value) {
  const std::string_view length = conversion.length;
  if (length.empty() || length == "h" || length == "hh")
    return print(conversion, length, static_cast<int>(value));
  return print(conversion, "l", value);
}

std::optional<std::string> convert(const Conversion& conversion, Arguments& arguments) {
  const auto isOneOf = [&](std::string_view types) {
    return types.find(conversion.type) != std::string::npos;
  };
  if (conversion.type == '%') return "%";
  if (conversion.type == 's') {
    const std::optional<std::string> text = arguments.string();
    return text ? std::optional(print(conversion, "", text->c_str())) : std::nullopt;
  }
  const std::optional<uint64_t> word = isOneOf("diouxXfFeEgGaAcpn") ? arguments.number() : std::nullopt;
  if (!word) return std::nullopt;
  if (isOneOf("diouxX")) return printInteger(conversion, *word);
  if (conversion.type == 'c') return print(conversion, "", static_cast<int>(*word));
  if (conversion.type == 'p') return print(conversion, "", static_cast<void*>(pointerTo(*word)));
  if (conversion.type == 'n') return "";
  return print(conversion, "", std::bit_cast<double>(*word));  // a GPU's long double is a double
}

// `convertOne` gives the text of a conversion, or nothing if it cannot.
template <class Convert>
std::string expand(std::string_view format, Arguments& fields, bool hasVectors, const Convert& convertOne) {
  std::string output;
  for (std::string_view rest = format;;) {
    if (output.size() > kMaxText) return output;
    const size_t percent = rest.find('%');
    output += rest.substr(0, percent);
    if (percent == std::string_view::npos) return output;
    const std::string_view written = rest.substr(percent);
    rest = written.substr(1);
    const Conversion conversion = takeConversion(rest, fields, hasVectors);
    output += convertOne(conversion).value_or(std::string(written.substr(0, written.size() - rest.size())));
  }
}

double widenHalf(uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

// The compiler stores a real number as narrowly as it can, whatever the format says.
std::optional<std::string> convertElement(const Conversion& conversion, std::string_view bytes) {
  uint64_t word = 0;
  if (bytes.empty() || bytes.size() > sizeof word) return std::nullopt;
  std::memcpy(&word, bytes.data(), bytes.size());
  if (std::string_view("fFeEgGaA").find(conversion.type) != std::string_view::npos) {
    if (bytes.size() == 2) word = std::bit_cast<uint64_t>(widenHalf(word));
    if (bytes.size() == 4) word = std::bit_cast<uint64_t, double>(std::bit_cast<float, uint32_t>(word));
  }
  Arguments number({&word, 1});
  return convert(conversion, number);
}

std::optional<std::string> convertStored(Conversion conversion, std::string_view bytes) {
  if (conversion.type == 's') return print(conversion, "", std::string(bytes).c_str());
  if (conversion.length == "hl") conversion.length = "";
  if (conversion.elements == 0) return convertElement(conversion, bytes);
  const size_t stride = bytes.size() / std::bit_ceil(conversion.elements);  // three take the room of four
  std::string text;
  for (size_t index = 0; index < conversion.elements && text.size() <= kMaxText; ++index) {
    const std::optional<std::string> element =
        convertElement(conversion, bytes.substr(index * stride, stride));
    if (!element) return std::nullopt;
    text.append(index == 0 ? "" : ",").append(*element);
  }
  return text;
}

}  // namespace

std::string formatPrintf(std::span<const uint64_t> words) {
  Arguments arguments(words);
  const std::string format = arguments.string().value_or("");
  return expand(format, arguments, false,
                [&](const Conversion& conversion) { return convert(conversion, arguments); });
}

std::string formatOpenClPrintf(std::string_view format, std::span<const std::string_view> arguments) {
  Arguments noFields({});  // the language has no `*`
  size_t next = 0;
  return expand(format, noFields, true, [&](const Conversion& conversion) -> std::optional<std::string> {
    if (conversion.type == '%') return "%";
    return next < arguments.size() ? convertStored(conversion, arguments[next++]) : std::nullopt;
  });
}

}  // namespace wavetank::runtime
