#include "clc/isolation/includes.h"

#include <fstream>

#include "support/text.h"

namespace wavetank::clc {
namespace {

namespace fs = std::filesystem;

constexpr const char* kListingFile = "included.txt";

// clang writes a path as the inside of a C string.
std::string unescaped(std::string_view line) {
  std::string path;
  for (size_t i = 0; i < line.size(); ++i) {
    const bool escapes = line[i] == '\\' && i + 1 < line.size();
    i += escapes;
    path += escapes && line[i] == 'n' ? '\n' : line[i];
  }
  return path;
}

}  // namespace

std::string includedName(std::string_view line) {
  for (const std::string_view word : {"#", "include"}) {
    line = trimmed(line);
    if (!line.starts_with(word)) return "";
    line.remove_prefix(word.size());
  }
  line = trimmed(line);
  if (!line.starts_with('"') && !line.starts_with('<')) return "";
  return std::string(line.substr(1, line.find(line[0] == '<' ? '>' : '"', 1) - 1));
}

std::vector<std::string> includeListingArguments() {
  return {"-Xclang", "-header-include-file", "-Xclang", kListingFile,
          "-Xclang", "-sys-header-deps",     "-Xclang", "-fshow-skipped-includes"};
}

bool Includes::readListing() {
  std::ifstream listing(folder_ / kListingFile);
  if (!listing) return false;
  for (std::string line; std::getline(listing, line);) listed_.insert(unescaped(line));
  return true;
}

void Includes::addIfOutside(std::set<fs::path>& paths, const fs::path& path) const {
  // Links may change the meaning of "..", so an absolute path stays as it is spelt.
  const fs::path full = path.is_absolute() ? path : (folder_ / path).lexically_normal();
  if (!full.native().starts_with(folder_.native() + '/')) paths.insert(full);
}

std::set<fs::path> Includes::used() const {
  std::set<fs::path> paths;
  for (const std::string& file : listed_) addIfOutside(paths, file);
  return paths;
}

// The list tells neither how a file was named nor who named it, so this pairs every name that is possible
// with every folder.
std::set<fs::path> Includes::deciding() const {
  std::set<std::string> folders(searchPath_.begin(), searchPath_.end());
  folders.insert(".");
  for (const std::string& file : listed_) folders.insert(fs::path(file).parent_path());
  std::set<std::string> names;
  for (const std::string& file : listed_) {
    for (const std::string& folder : folders) {
      const std::string prefix = folder.ends_with('/') ? folder : folder + '/';
      if (file.starts_with(prefix)) names.insert(file.substr(prefix.size()));
    }
  }
  std::set<fs::path> paths = used();
  for (const std::string& folder : folders) {
    for (const std::string& name : names) addIfOutside(paths, fs::path(folder) / name);
  }
  return paths;
}

fs::path Includes::resolve(const std::string& name, const fs::path& from) const {
  std::vector<fs::path> folders = {from.parent_path()};
  folders.insert(folders.end(), searchPath_.begin(), searchPath_.end());
  for (const fs::path& folder : folders) {
    std::error_code ignored;
    if (is_regular_file(folder_ / folder / name, ignored)) return folder / name;
  }
  return {};
}

std::set<fs::path> Includes::mentioned(const Files& files) const {
  std::vector<fs::path> pending(listed_.begin(), listed_.end());
  for (const auto& [name, contents] : files) pending.push_back(name);
  std::set<fs::path> paths;
  std::set<fs::path> scanned;
  while (!pending.empty()) {
    const fs::path file = std::move(pending.back());
    pending.pop_back();
    addIfOutside(paths, file);
    std::error_code ignored;
    const fs::path real = canonical(folder_ / file, ignored);
    if (!is_regular_file(real, ignored) || !scanned.insert(real).second) continue;
    std::ifstream lines(real);
    for (std::string line; std::getline(lines, line);) {
      const std::string name = includedName(line);
      if (fs::path found = name.empty() ? "" : resolve(name, file); !found.empty())
        pending.push_back(std::move(found));
    }
  }
  return paths;
}

}  // namespace wavetank::clc
