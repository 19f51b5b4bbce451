#include "runtime/printf_format.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <optional>
#include <string_view>

#include "runtime/align.h"

namespace wavetank::runtime {
namespace {

// Widths and precisions are cut to this, so that a stray argument cannot ask for gigabytes.
constexpr int kMaxField = 1 << 20;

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
Conversion takeConversion(std::string_view& text, Arguments& arguments) {
  Conversion conversion;
  conversion.flags = takeWhile(text, "-+ #0'");
  conversion.width = takeField(text, arguments);
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    conversion.precision = takeField(text, arguments);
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

}  // namespace

std::string formatPrintf(std::span<const uint64_t> words) {
  Arguments arguments(words);
  const std::string format = arguments.string().value_or("");
  std::string output;
  for (std::string_view rest = format;;) {
    const size_t percent = rest.find('%');
    output += rest.substr(0, percent);
    if (percent == std::string_view::npos) return output;
    const std::string_view written = rest.substr(percent);
    rest = written.substr(1);
    const Conversion conversion = takeConversion(rest, arguments);
    output +=
        convert(conversion, arguments).value_or(std::string(written.substr(0, written.size() - rest.size())));
  }
}

}  // namespace wavetank::runtime
