#include "runtime/printf_records.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <unordered_map>
#include <vector>

#include "runtime/align.h"
#include "runtime/printf_format.h"
#include "support/error.h"

namespace wavetank::runtime {
namespace {

struct Format {
  std::vector<uint32_t> argumentBytes;
  uint64_t recordBytes = sizeof(uint32_t);
  std::string text;
};

template <typename Number>
Number firstOf(std::string_view bytes) {
  Number number = 0;
  bytes.copy(reinterpret_cast<char*>(&number), sizeof number);
  return number;
}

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
std::unordered_map<uint32_t, Format> readFormats(PrintfTable table) {
  std::unordered_map<uint32_t, Format> formats;
  for (std::string_view entry : table) {
    Format& format = formats[takeNumber(entry)];
    for (uint32_t left = takeNumber(entry); left > 0; --left)
      format.recordBytes += format.argumentBytes.emplace_back(takeNumber(entry));
    format.text = unescape(entry);
  }
  return formats;
}

std::string textOf(const Format& format, std::string_view record) {
  std::vector<std::string_view> arguments;
  record.remove_prefix(sizeof(uint32_t));
  for (const uint32_t bytes : format.argumentBytes) {
    arguments.push_back(record.substr(0, bytes));
    record.remove_prefix(bytes);
  }
  return formatOpenClPrintf(format.text, arguments);
}

uint64_t printOpenClRecords(PrintfTable table, std::string_view& records, const PrintText& print) {
  const auto formats = readFormats(table);
  while (records.size() >= sizeof(uint32_t)) {
    const auto format = formats.find(firstOf<uint32_t>(records));
    if (format == formats.end() || format->second.recordBytes > records.size()) break;
    print(textOf(format->second, records), stdout);
    records.remove_prefix(format->second.recordBytes);
  }
  uint64_t largest = 0;
  for (const auto& [number, format] : formats) largest = std::max(largest, format.recordBytes);
  return largest;
}

// HIP's entries read "0:0:hash,text". OpenCL's numbers start from 1.
constexpr std::string_view kHipEntry = "0:0:";

std::unordered_map<uint64_t, std::string> readHipFormats(PrintfTable table) {
  std::unordered_map<uint64_t, std::string> formats;
  for (std::string_view entry : table) {
    if (!entry.starts_with(kHipEntry)) continue;
    uint64_t hash = 0;
    std::from_chars(entry.data() + kHipEntry.size(), entry.data() + entry.size(), hash, 16);
    std::string& text = formats[hash] = entry.substr(entry.find(',') + 1);
    text.resize(alignUp(text.size() + 1, sizeof(uint64_t)));
  }
  return formats;
}

// After a control word comes what a hostcall would pass, but with a hash in place of a literal format.
uint64_t printHipRecords(PrintfTable table, std::string_view& records, const PrintText& print) {
  constexpr uint32_t kToStandardError = 1;
  constexpr uint32_t kHashed = 2;
  const auto formats = readHipFormats(table);
  uint64_t largest = 0;
  while (records.size() >= sizeof(uint32_t)) {
    const auto control = firstOf<uint32_t>(records);
    const uint64_t size = control >> 2;
    if (size < sizeof control + sizeof(uint64_t) || size > records.size()) break;
    std::string message(records.substr(sizeof control, size - sizeof control));
    if ((control & kHashed) != 0) {
      const auto format = formats.find(firstOf<uint64_t>(message));
      if (format == formats.end()) break;
      message.replace(0, sizeof(uint64_t), format->second);
    }
    std::vector<uint64_t> words(divideUp(message.size(), sizeof(uint64_t)));
    std::memcpy(words.data(), message.data(), message.size());
    print(formatPrintf(words), (control & kToStandardError) != 0 ? stderr : stdout);
    records.remove_prefix(size);
    largest = std::max(largest, size);
  }
  return largest;
}

}  // namespace

uint64_t printRecords(PrintfTable table, std::string_view& records, const PrintText& print) {
  const bool isHip = !table.empty() && table.front().starts_with(kHipEntry);
  return isHip ? printHipRecords(table, records, print) : printOpenClRecords(table, records, print);
}

}  // namespace wavetank::runtime
