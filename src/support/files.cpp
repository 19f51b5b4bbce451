#include "support/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <sstream>

#include "support/environment.h"
#include "support/error.h"
#include "support/text.h"

namespace wavetank {
namespace {

[[noreturn]] void failTo(std::string_view action, const std::filesystem::path& path) {
  const std::string cause = std::generic_category().message(errno);
  throw Error(fmt::format("cannot {} {}: {}", action, printable(path.native()), cause));
}

}  // namespace

OpenFile::OpenFile(const std::filesystem::path& path, int flags)
    : path_(path), descriptor_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) failTo((flags & O_ACCMODE) == O_RDONLY ? "read" : "write", path);
}

OpenFile::~OpenFile() {
  // Closing is not enough if another thread has forked meanwhile.
  if (locked_) ::flock(descriptor_, LOCK_UN);
  ::close(descriptor_);
}

void OpenFile::writeAt(size_t offset, std::string_view bytes) const {
  if (!fitsFileLimit(offset + bytes.size())) {
    errno = EFBIG;
    failTo("write", path_);
  }
  while (!bytes.empty()) {
    const ssize_t written = ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) failTo("write", path_);
    bytes.remove_prefix(written);
    offset += written;
  }
}

void OpenFile::lock() {
  while (::flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) continue;
  locked_ = true;
}

bool OpenFile::tryLock() {
  locked_ = ::flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
  return locked_;
}

bool fitsFileLimit(size_t size) {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

std::string readFile(const std::filesystem::path& path, size_t limit) {
  constexpr size_t kPiece = 1 << 16;
  const OpenFile file(path, O_RDONLY);
  struct stat status{};
  ::fstat(file.descriptor(), &status);
  std::string contents;
  while (static_cast<size_t>(status.st_size) <= limit && contents.size() <= limit) {
    const size_t size = contents.size();
    contents.resize(size + kPiece);
    const ssize_t got = ::read(file.descriptor(), contents.data() + size, kPiece);
    if (got < 0 && errno != EINTR) failTo("read", path);
    contents.resize(got > 0 ? size + got : size);
    if (got == 0) return contents;
  }
  throw Error(fmt::format("{} is over the limit of {} MiB", printable(path.native()), limit >> 20));
}

void replaceFile(const std::filesystem::path& path, std::string_view contents) {
  const std::filesystem::path draft =
      path.parent_path() / fmt::format(".wavetank-{}-{}", stableHash(path.native()), ::getpid());
  try {
    OpenFile(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW).writeAt(0, contents);
    if (::rename(draft.c_str(), path.c_str()) != 0) failTo("write", path);
  } catch (const Error&) {
    const int cause = errno;
    ::unlink(draft.c_str());
    errno = cause;
    failTo("write", path);
  }
}

std::filesystem::path findExecutable(std::string_view name) {
  const auto ifRuns = [](const std::filesystem::path& path) {
    std::error_code ignored;
    const bool runs = is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0;
    return runs ? absolute(path, ignored) : std::filesystem::path();
  };
  if (name.find('/') != name.npos) return ifRuns(name);
  std::istringstream folders{std::string(environmentValue("PATH"))};
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (std::filesystem::path found = ifRuns(std::filesystem::path(folder) / name); !found.empty())
      return found;
  }
  return {};
}

}  // namespace wavetank
