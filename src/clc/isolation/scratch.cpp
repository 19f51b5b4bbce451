#include "clc/isolation/scratch.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace wavetank::clc {

namespace fs = std::filesystem;

void writeFiles(const fs::path& folder, const Files& files) {
  for (const auto& [name, contents] : files) {
    const fs::path path = folder / name;
    std::error_code reportedByOpen;
    create_directories(path.parent_path(), reportedByOpen);
    OpenFile(path, O_WRONLY | O_CREAT | O_TRUNC).writeAt(0, contents);
  }
}

fs::path makeUniqueFolder(const fs::path& parent, std::string_view prefix) {
  std::error_code reportedBelow;
  create_directories(parent, reportedBelow);
  std::string path = parent / fmt::format("{}XXXXXX", prefix);
  if (mkdtemp(path.data()) != nullptr) return path;
  const std::string cause = std::generic_category().message(errno);
  throw Error(fmt::format("cannot make a folder in {}: {}", printable(parent.native()), cause));
}

fs::path temporaryFolder() {
  std::error_code error;
  const fs::path folder = fs::canonical(fs::temp_directory_path(error), error);
  return error ? "/tmp" : folder;
}

Scratch::~Scratch() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

}  // namespace wavetank::clc
