#include "clc/reduce/paste.h"

#include <fstream>

#include "clc/isolation/includes.h"
#include "support/text.h"

namespace wavetank::clc {
namespace {

namespace fs = std::filesystem;

class Paster {
 public:
  explicit Paster(const Trial& trial) : bundle_(trial.folder), searchPath_(trial.recipe()->searchPath()) {}

  // Paths are as the compiler saw them.
  void paste(const fs::path& file) {
    if (!pasted_.insert(file).second) return;
    std::ifstream lines(copyOf(file));
    for (std::string line; std::getline(lines, line);) {
      if (const fs::path included = resolve(includedName(line), file); !included.empty()) {
        paste(included);
      } else if (trimmed(line) != "#pragma once") {
        text_ += line + '\n';
      }
    }
  }

  const std::string& text() const { return text_; }

 private:
  fs::path copyOf(const fs::path& file) const {
    return file.is_absolute() ? bundle_ / kIncludesFolder / file.relative_path() : bundle_ / file;
  }

  fs::path resolve(const std::string& name, const fs::path& from) const {
    if (name.empty()) return {};
    std::vector<fs::path> folders = {from.parent_path()};
    folders.insert(folders.end(), searchPath_.begin(), searchPath_.end());
    for (const fs::path& folder : folders) {
      fs::path path = (folder / name).lexically_normal();
      std::error_code ignored;
      if (is_regular_file(copyOf(path), ignored)) return path;
    }
    return {};
  }

  fs::path bundle_;
  std::vector<std::string> searchPath_;
  std::set<fs::path> pasted_;
  std::string text_;
};

}  // namespace

std::string pasteIncludes(const Trial& trial) {
  Paster paster(trial);
  paster.paste(trial.bundle.job.inputs.front());
  return paster.text();
}

}  // namespace wavetank::clc
