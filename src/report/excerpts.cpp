#include "report/excerpts.h"

#include <algorithm>
#include <array>
#include <set>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace wavetank::report {
namespace {

constexpr size_t kLargestSource = size_t{32} << 20;
constexpr size_t kLongestLine = 400;

constexpr auto kSourceEndings = std::to_array<std::string_view>(
    {".c",   ".c++", ".cc",  ".cl",  ".clh", ".cp",  ".cpp", ".cu",  ".cuh", ".cxx", ".def", ".f",
     ".f03", ".f08", ".f90", ".f95", ".h",   ".h++", ".hh",  ".hip", ".hpp", ".hxx", ".icc", ".inc",
     ".inl", ".ipp", ".jl",  ".ocl", ".pyx", ".rs",  ".s",   ".tcc", ".tpp", ".txx"});

std::optional<std::string> readSource(const std::string& file) {
  std::error_code error;
  const std::filesystem::path path = std::filesystem::canonical(file, error);
  const std::string ending = lowerCase(path.extension().native());
  if (std::ranges::count(kSourceEndings, ending) == 0 || !is_regular_file(path, error)) return std::nullopt;
  try {
    return readFile(path, kLargestSource);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string shownForm(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
  return validUtf8(line.substr(0, kLongestLine)) + (line.size() > kLongestLine ? "..." : "");
}

Excerpts cutExcerpts(std::string_view source, const std::set<uint32_t>& wanted) {
  Excerpts excerpts;
  for (uint32_t number = 1; !source.empty(); ++number) {
    const std::string_view line = source.substr(0, source.find('\n'));
    source.remove_prefix(std::min(line.size() + 1, source.size()));
    const auto nearest = wanted.lower_bound(number - std::min(number, kLinesAround));
    if (nearest == wanted.end()) break;
    if (*nearest <= number + kLinesAround) excerpts.lines[number] = shownForm(line);
    if (wanted.contains(number)) excerpts.hashes[number] = hashOfLineText(std::string(line));
  }
  return excerpts;
}

}  // namespace

std::map<std::string, Excerpts> excerptsOf(const Report& report) {
  std::map<std::string, std::set<uint32_t>> wanted;
  for (const Finding& finding : report.findings) {
    for (const Location& location : finding.locations)
      if (location.frame.line != 0) wanted[location.frame.file].insert(location.frame.line);
  }
  std::map<std::string, Excerpts> byFile;
  for (const auto& [file, lines] : wanted) {
    if (const std::optional<std::string> source = readSource(file))
      byFile[file] = cutExcerpts(*source, lines);
  }
  return byFile;
}

std::string sourceLine(const std::string& file, uint32_t line) {
  return cutExcerpts(readSource(file).value_or(""), {line}).lines[line];
}

std::string hashOfLineText(std::string text) {
  text.erase(std::min(text.find("//"), text.size()));
  std::erase_if(text, [](char c) { return c == ' ' || c == '\t' || c == '\r'; });
  return stableHash(text);
}

}  // namespace wavetank::report
