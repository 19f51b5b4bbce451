// The lines of source round a report's locations.
#pragma once

#include <map>
#include <string>

#include "report/finding.h"

namespace wavetank::report {

constexpr uint32_t kLinesAround = 3;

struct Excerpts {
  std::map<uint32_t, std::string> lines;   // by number
  std::map<uint32_t, std::string> hashes;  // of those that locations name
};

// By file, as the files are now. Those that cannot be read are left out, and so are those that are not named
// as source code is: a report from elsewhere must not get a private file into a page.
std::map<std::string, Excerpts> excerptsOf(const Report& report);

// One line, on the same terms. Empty if it cannot be read.
std::string sourceLine(const std::string& file, uint32_t line);

// For Location::lineHash. Spaces and comments do not count.
std::string hashOfLineText(std::string text);

}  // namespace wavetank::report
