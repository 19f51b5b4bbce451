#include "support/json_limits.h"

#include <fmt/core.h>

#include "support/error.h"

namespace wavetank {

void checkJsonLimits(std::string_view text, std::string_view subject) {
  int depth = 0;
  size_t values = 0;
  bool inString = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') inString = !inString;
    if (inString) {
      i += c == '\\';
      continue;
    }
    const bool opens = c == '[' || c == '{';
    depth += opens - (c == ']' || c == '}');
    values += opens || c == ',';
    if (depth > kMaxJsonNesting)
      throw Error(fmt::format("{} is nested over the limit of {} levels", subject, kMaxJsonNesting));
    if (values > kMaxJsonValues)
      throw Error(
          fmt::format("{} is over the limit of {} million values", subject, kMaxJsonValues / 1'000'000));
  }
}

}  // namespace wavetank
