#include "support/cache_folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <string>
#include <tuple>
#include <vector>

#include "support/error.h"
#include "support/files.h"

namespace wavetank {
namespace {

namespace fs = std::filesystem;

constexpr std::array kAreaNames{"cpu", "hip", "nvidia", "opencl", "sources"};
constexpr const char* kDraftsFolder = ".wavetank-drafts";
// Has a byte for each block that the entries take. Appending needs no lock, and reading it only a stat.
constexpr const char* kTallyFile = ".wavetank-tally";
constexpr uint64_t kBlock = 4096;
// Far longer than any writer needs a draft, or than anyone waits for a lock.
constexpr time_t kAbandonedSeconds = 600;
// Spares many processes that start together from all writing to one inode.
constexpr time_t kRecentSeconds = 60;

struct Entry {
  std::tuple<time_t, long> lastUse;
  uint64_t blocks = 0;
  fs::path path;
};

bool isOwnFolder(const fs::path& folder, struct stat& status) {
  return ::lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::geteuid();
}

bool makePrivateFolder(const fs::path& folder) {
  ::mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  return isOwnFolder(folder, status) && ((status.st_mode & (S_IRWXG | S_IRWXO)) == 0 ||
                                         ::chmod(folder.c_str(), status.st_mode & S_IRWXU) == 0);
}

std::vector<Entry> entriesOf(const fs::path& folder);

// It has no blocks if another process has just removed it.
Entry measure(const fs::path& path) {
  struct stat status{};
  if (::lstat(path.c_str(), &status) != 0) return {{std::time(nullptr), 0}, 0, path};
  Entry entry{{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, (status.st_size + kBlock - 1) / kBlock, path};
  if (S_ISDIR(status.st_mode))
    for (const Entry& inner : entriesOf(path)) entry.blocks += inner.blocks;
  return entry;
}

std::vector<Entry> entriesOf(const fs::path& folder) {
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator next(folder, error), end; !error && next != end; next.increment(error))
    entries.push_back(measure(next->path()));
  return entries;
}

void discard(const Entry& entry) {
  std::error_code ignored;
  remove_all(entry.path, ignored);
}

// The folder may have been the user's own before it became a cache.
bool isNamedByHash(const Entry& entry) {
  const std::string name = entry.path.filename();
  return (name.size() == 12 || name.size() == 32) && name.find_first_not_of("0123456789abcdef") == name.npos;
}

// Returns the blocks that are left. It makes some room to spare, so that it is seldom needed.
uint64_t shrink(const fs::path& root, uint64_t mostBlocks) {
  std::vector<Entry> entries;
  for (const char* area : kAreaNames) {
    if (struct stat status{}; isOwnFolder(root / area, status))
      std::ranges::copy_if(entriesOf(root / area), std::back_inserter(entries), isNamedByHash);
  }
  uint64_t blocks = 0;
  for (const Entry& entry : entries) blocks += entry.blocks;
  if (blocks <= mostBlocks) return blocks;
  std::ranges::sort(entries, {}, &Entry::lastUse);
  for (auto oldest = entries.begin(); blocks > mostBlocks - mostBlocks / 8; ++oldest) {
    discard(*oldest);
    blocks -= oldest->blocks;
  }
  return blocks;
}

uint64_t sizeOf(const OpenFile& file) {
  struct stat status{};
  return ::fstat(file.descriptor(), &status) == 0 ? status.st_size : 0;
}

}  // namespace

fs::path CacheFolder::pathOf(Area area) const { return root / kAreaNames.at(static_cast<size_t>(area)); }

fs::path CacheFolder::prepare(Area area) const {
  if (root.empty()) return {};
  std::error_code ignored;
  create_directories((root / "").parent_path().parent_path(), ignored);
  ::mkdir(root.c_str(), S_IRWXU);
  fs::path drafts = root / kDraftsFolder;
  if (!makePrivateFolder(pathOf(area)) || !makePrivateFolder(drafts)) return {};
  for (const Entry& entry : entriesOf(drafts))
    if (std::get<0>(entry.lastUse) < std::time(nullptr) - kAbandonedSeconds) discard(entry);
  return drafts;
}

void CacheFolder::charge(const fs::path& entry) const try {
  OpenFile tally(root / kTallyFile, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK);
  const std::string marks(measure(entry).blocks, '\0');
  const uint64_t before = sizeOf(tally);
  const bool isCounted = fitsFileLimit(before + marks.size()) &&
                         ::write(tally.descriptor(), marks.data(), marks.size()) == std::ssize(marks);
  const auto isOver = [&] { return sizeOf(tally) > limit / kBlock; };
  // Whoever holds the lock looks again afterwards, for the sake of those who did not wait for it.
  for (bool isDue = before == 0 || !isCounted || isOver(); isDue; isDue = isOver()) {
    OpenFile turn(root / kTallyFile, O_WRONLY | O_NOFOLLOW | O_NONBLOCK);
    if (!turn.tryLock()) return;
    const uint64_t atStart = sizeOf(tally);
    const uint64_t left = shrink(root, limit / kBlock);
    const uint64_t blocks = left + std::max(sizeOf(tally), atStart) - atStart;
    if (!fitsFileLimit(blocks) || ::ftruncate(tally.descriptor(), static_cast<off_t>(blocks)) != 0) return;
  }
} catch (const Error&) {
  shrink(root, limit / kBlock);
}

void CacheFolder::noteUse(const fs::path& entry) {
  struct stat status{};
  if (::stat(entry.c_str(), &status) == 0 && status.st_mtime < std::time(nullptr) - kRecentSeconds)
    ::utimensat(AT_FDCWD, entry.c_str(), nullptr, AT_SYMLINK_NOFOLLOW);
}

}  // namespace wavetank
