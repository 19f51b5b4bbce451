#include "report/suppressions.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace wavetank::report {
namespace {

// Not fnmatch, for which the brackets of "operator[]" would be a set.
bool matches(std::string_view glob, std::string_view name) {
  size_t star = glob.find('*');
  if (star == glob.npos) return glob == name;
  if (!name.starts_with(glob.substr(0, star))) return false;
  name.remove_prefix(star);
  glob.remove_prefix(star + 1);
  while ((star = glob.find('*')) != glob.npos) {
    const size_t found = name.find(glob.substr(0, star));
    if (found == name.npos) return false;
    name.remove_prefix(found + star);
    glob.remove_prefix(star + 1);
  }
  return name.ends_with(glob);
}

bool matchesFrame(std::string_view glob, const Frame& frame) {
  for (const std::string_view name : {frame.function, frame.file, frame.module}) {
    if (!name.empty() && matches(glob, name)) return true;
  }
  const std::string_view file = frame.file;
  return !file.empty() && matches(glob, file.substr(file.rfind('/') + 1));
}

// The '#' in a name such as "{lambda()#1}" starts no comment.
std::string_view withoutComment(std::string_view line) {
  for (size_t at = line.find('#'); at != line.npos; at = line.find('#', at + 1)) {
    if (at == 0 || line[at - 1] != ')') return line.substr(0, at);
  }
  return line;
}

}  // namespace

Suppressions::Rule Suppressions::parseRule(std::string_view line) {
  if (line.find('\0') != line.npos) throw Error("this is not text; save the file as UTF-8");
  const size_t colon = line.find(':');
  if (colon == line.npos) throw Error("expected kind:pattern, such as leak:make_table or *:third_party/");
  const std::string_view kind = trimmed(line.substr(0, colon));
  Rule rule{kind == "*" ? "" : std::string(infoOf(parseKind(kind)).name), ""};
  std::string_view pattern = trimmed(line.substr(colon + 1));
  if (pattern.size() >= 2 && pattern.front() == pattern.back() && (pattern[0] == '"' || pattern[0] == '\''))
    pattern = pattern.substr(1, pattern.size() - 2);
  if (pattern.empty()) throw Error("the pattern is missing; * matches everything");
  rule.glob = validUtf8(pattern);
  rule.glob = rule.glob.starts_with('^') ? rule.glob.substr(1) : '*' + rule.glob;
  rule.glob = rule.glob.ends_with('$') ? rule.glob.substr(0, rule.glob.size() - 1) : rule.glob + '*';
  return rule;
}

void Suppressions::add(std::string_view contents, std::string_view name) {
  const std::string text = decodeText(contents);
  size_t number = 1;
  for (size_t start = 0; start < text.size(); ++number) {
    const size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    const std::string_view line = trimmed(withoutComment(std::string_view(text).substr(start, end - start)));
    start = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    try {
      if (!line.empty()) rules_.push_back(parseRule(line));
    } catch (const Error& error) {
      throw Error(fmt::format("{}:{}: {}", printable(name), number, error.what()));
    }
  }
}

bool Suppressions::match(const Finding& finding) const {
  // An unsupported call or instruction is known by its name, which only the message has.
  const bool byMessage = finding.kind == infoOf(Kind::Unsupported).name;
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    if (!rule.kind.empty() && rule.kind != finding.kind) return false;
    if (matches(rule.glob, finding.kernel) || (byMessage && matches(rule.glob, finding.message))) return true;
    const auto inFrame = [&](const Frame& frame) { return matchesFrame(rule.glob, frame); };
    return std::ranges::any_of(finding.locations, [&](const Location& location) {
      return inFrame(location.frame) || std::ranges::any_of(location.stack, inFrame);
    });
  });
}

}  // namespace wavetank::report
