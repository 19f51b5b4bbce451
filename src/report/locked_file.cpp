#include "report/locked_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include "support/error.h"
#include "support/text.h"

namespace wavetank::report {
namespace {

bool isStillAt(const OpenFile& file, const std::filesystem::path& path) {
  struct stat opened{};
  struct stat named{};
  return ::fstat(file.descriptor(), &opened) == 0 && ::stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

}  // namespace

std::filesystem::path prepareOutput(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::path target = weakly_canonical(absolute(path), error);
  if (!error) create_directories(target.parent_path(), error);
  std::error_code ignored;
  if (error || (exists(target, ignored) && !is_regular_file(target, ignored))) {
    throw Error(fmt::format("cannot write {}: {}", printable(path.native()),
                            error ? error.message() : "it is not a regular file"));
  }
  return target;
}

LockedFile::LockedFile(const std::filesystem::path& path) {
  // The writer before us may replace the very file whose lock we wait for.
  do {
    file_.emplace(path, O_RDWR | O_CREAT);
    file_->lock();
  } while (!isStillAt(*file_, path));
}

}  // namespace wavetank::report
