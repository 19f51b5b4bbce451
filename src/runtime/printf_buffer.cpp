#include "runtime/printf_buffer.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <unordered_map>

#include "runtime/align.h"
#include "runtime/kernel.h"
#include "runtime/module.h"
#include "runtime/printf_format.h"
#include "runtime/runtime.h"

namespace wavetank::runtime {
namespace {

struct Header {
  uint32_t used = 0;      // by records
  uint32_t capacity = 0;  // with this header
};

struct Format {
  std::vector<uint32_t> argumentBytes;
  uint64_t recordBytes = sizeof(uint32_t);
  std::string text;
};

uint32_t takeNumber(std::string_view& entry) {
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(entry.data(), entry.data() + entry.size(), number);
  entry.remove_prefix(end - entry.data());
  if (error != std::errc() || !entry.starts_with(':')) throw Error("the table of printf formats is damaged");
  entry.remove_prefix(1);
  return number;
}

// The compiler escapes these, but not the backslash itself.
std::string unescape(std::string_view text) {
  using Escape = std::pair<std::string_view, char>;
  constexpr auto kEscapes = std::to_array<Escape>({{"\\a", '\a'},
                                                   {"\\b", '\b'},
                                                   {"\\f", '\f'},
                                                   {"\\n", '\n'},
                                                   {"\\r", '\r'},
                                                   {"\\v", '\v'},
                                                   {"\\72", ':'}});
  std::string plain;
  while (!text.empty()) {
    const auto* escape =
        std::ranges::find_if(kEscapes, [&](const Escape& known) { return text.starts_with(known.first); });
    plain += escape != kEscapes.end() ? escape->second : text.front();
    text.remove_prefix(escape != kEscapes.end() ? escape->first.size() : 1);
  }
  return plain;
}

// An entry reads "number:count:size:...:size:text".
std::unordered_map<uint32_t, Format> readFormats(const isa::CodeObject& object) {
  std::unordered_map<uint32_t, Format> formats;
  for (std::string_view entry : object.printfFormats()) {
    Format& format = formats[takeNumber(entry)];
    for (uint32_t left = takeNumber(entry); left > 0; --left)
      format.recordBytes += format.argumentBytes.emplace_back(takeNumber(entry));
    format.text = unescape(entry);
  }
  return formats;
}

void printRecord(const Format& format, std::string_view record) {
  std::vector<std::string_view> arguments;
  record.remove_prefix(sizeof(uint32_t));
  for (const uint32_t bytes : format.argumentBytes) {
    arguments.push_back(record.substr(0, bytes));
    record.remove_prefix(bytes);
  }
  const std::string text = formatOpenClPrintf(format.text, arguments);
  std::fwrite(text.data(), 1, text.size(), stdout);
}

}  // namespace

PrintfBuffer::PrintfBuffer(const Kernel& kernel)
    : kernel_(kernel),
      pages_(Runtime::get().memory().allocateUnlisted(sizeof(Header) + kBytes, Memory::Use::HostBuffer)) {
  if (!pages_) throw Error("no memory is left for the printf buffer");
  const Header header{.capacity = static_cast<uint32_t>(pages_->size)};
  std::memcpy(pointerTo(address()), &header, sizeof header);
}

void PrintfBuffer::print() const {
  Header header;
  std::memcpy(&header, pointerTo(address()), sizeof header);
  if (header.used == 0) return;
  const auto formats = readFormats(kernel_.module().object());
  const uint32_t used = std::min(header.used, kBytes);
  std::string_view records(reinterpret_cast<const char*>(pointerTo(address() + sizeof header)), used);
  while (records.size() >= sizeof(uint32_t)) {
    uint32_t number = 0;
    std::memcpy(&number, records.data(), sizeof number);
    const auto format = formats.find(number);
    if (format == formats.end() || format->second.recordBytes > records.size()) break;
    printRecord(format->second, records);
    records.remove_prefix(format->second.recordBytes);
  }
  std::fflush(stdout);

  const auto warn = [&](std::string_view cause) {
    printMessage(
        fmt::format("warning: printf output of kernel {} is lost: {}", kernel_.displayName(), cause));
  };
  if (!records.empty()) return warn("a record is unfinished, or its format is not in the code object");
  if (std::ranges::any_of(formats,
                          [&](const auto& entry) { return entry.second.recordBytes > kBytes - used; }))
    warn(fmt::format("the launch filled its buffer of {} MiB", kBytes >> 20));
}

}  // namespace wavetank::runtime
