#include "support/mappings.h"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <string>

namespace wavetank {
namespace {

std::string_view takeField(std::string_view& line, char separator) {
  const std::string_view field = line.substr(0, line.find(separator));
  line.remove_prefix(std::min(field.size() + 1, line.size()));
  return field;
}

bool readAddress(std::string_view field, uintptr_t& address) {
  const auto [end, error] = std::from_chars(field.begin(), field.end(), address, 16);
  return error == std::errc() && end == field.end();
}

}  // namespace

std::optional<Mapping> parseMapping(std::string_view line) {
  Mapping mapping;
  if (!readAddress(takeField(line, '-'), mapping.start) || !readAddress(takeField(line, ' '), mapping.end))
    return std::nullopt;
  const std::string_view rights = takeField(line, ' ');
  takeField(line, ' ');  // the offset
  takeField(line, ' ');  // the device
  const std::string_view inode = takeField(line, ' ');
  if (mapping.start >= mapping.end || rights.size() < 2 || inode.empty()) return std::nullopt;
  mapping.isReadable = rights[0] == 'r';
  mapping.isWritable = rights[1] == 'w';
  mapping.hasInode = inode != "0";
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  if (line.starts_with('/')) mapping.path = line;
  return mapping;
}

bool visitMappings(const std::function<bool(const Mapping&)>& visit) {
  std::ifstream lines("/proc/self/maps");
  for (std::string line; std::getline(lines, line);) {
    const std::optional<Mapping> mapping = parseMapping(line);
    if (!mapping) return false;
    if (!visit(*mapping)) break;
  }
  return lines.is_open();
}

}  // namespace wavetank
