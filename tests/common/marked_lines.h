// Finds the lines of a test's source that a comment marks, such as `// BUG name`.
#pragma once

#include <cstdint>
#include <fstream>
#include <set>
#include <string>

namespace wavetank::test {

inline std::set<uint32_t> markedLines(const std::string& path, const std::string& mark,
                                      const std::string& name) {
  std::set<uint32_t> lines;
  std::ifstream source(path);
  const std::string comment = "// " + mark;
  const std::string word = " " + name + " ";
  uint32_t number = 1;
  for (std::string line; std::getline(source, line); ++number)
    if ((line + " ").find(word, line.find(comment)) != std::string::npos) lines.insert(number);
  return lines;
}

}  // namespace wavetank::test
