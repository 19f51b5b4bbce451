#include "clc/fields.h"

#include <charconv>

namespace wavetank::clc {

std::string packFields(const std::vector<std::string>& fields) {
  std::string bytes;
  for (const std::string& field : fields)
    bytes.append(std::to_string(field.size())).append(":").append(field);
  return bytes;
}

std::vector<std::string> unpackFields(std::string_view bytes) {
  std::vector<std::string> fields;
  while (!bytes.empty()) {
    size_t size = 0;
    const auto [end, error] = std::from_chars(bytes.begin(), bytes.end(), size);
    bytes.remove_prefix(end - bytes.begin());
    if (error != std::errc() || !bytes.starts_with(':') || size >= bytes.size()) return {};
    fields.emplace_back(bytes.substr(1, size));
    bytes.remove_prefix(size + 1);
  }
  return fields;
}

}  // namespace wavetank::clc
