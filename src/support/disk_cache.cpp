#include "support/disk_cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <thread>

#include "support/error.h"
#include "support/files.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace wavetank {
namespace {

constexpr off_t kLargestEntry = off_t{1} << 30;

// It covers the key too, so that an entry under another's name is damaged.
std::string sealOf(const std::string& key, std::string_view contents) {
  return hashOf(key + hashOf(contents));
}

}  // namespace

std::string hashOf(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::optional<std::string> DiskCache::read(const std::string& key) const {
  if (folder_.root.empty()) return std::nullopt;
  const std::filesystem::path path = folder_.pathOf(area_) / key;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
  if (file < 0) return std::nullopt;
  struct stat status{};
  const bool trusted = fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid() &&
                       (status.st_mode & (S_IWGRP | S_IWOTH)) == 0 && status.st_size <= kLargestEntry;
  std::string entry(trusted ? status.st_size : 0, '\0');
  const bool whole = ::read(file, entry.data(), entry.size()) == std::ssize(entry);
  close(file);
  const size_t sealSize = key.size();
  if (!whole || entry.size() < sealSize) return std::nullopt;
  std::string contents = entry.substr(sealSize);
  if (!entry.starts_with(sealOf(key, contents))) return std::nullopt;
  CacheFolder::noteUse(path);
  return contents;
}

std::shared_ptr<void> DiskCache::takeTurn(const std::string& key) const {
  using namespace std::chrono_literals;
  const std::filesystem::path drafts = folder_.prepare(area_);
  if (drafts.empty()) return nullptr;
  const std::filesystem::path path = drafts / (key + ".lock");
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
  if (file < 0) return nullptr;
  // The holder may be stopped in a debugger.
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  while (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
         std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(20ms);
  return {nullptr, [file, path](void* /*nothing*/) {
            unlink(path.c_str());
            flock(file, LOCK_UN);  // a forked child may hold the descriptor too
            close(file);
          }};
}

void DiskCache::write(const std::string& key, std::string_view contents) const {
  const std::string entry = sealOf(key, contents).append(contents);
  if (entry.size() > folder_.limit || !fitsFileLimit(entry.size())) return;
  const std::filesystem::path drafts = folder_.prepare(area_);
  if (drafts.empty()) return;
  // Readers see the whole entry or none of it.
  std::string draft = drafts / "XXXXXX";
  const int file = mkostemp(draft.data(), O_CLOEXEC);
  if (file < 0) return;
  const bool whole = ::write(file, entry.data(), entry.size()) == std::ssize(entry);
  const std::filesystem::path place = folder_.pathOf(area_) / key;
  if (close(file) == 0 && whole && rename(draft.c_str(), place.c_str()) == 0) {
    folder_.charge(place);
  } else {
    unlink(draft.c_str());
  }
}

std::filesystem::path DiskCache::keepFolder(
    const std::string& key, const std::function<void(const std::filesystem::path&)>& fill) const {
  if (folder_.root.empty()) return {};
  const std::filesystem::path place = folder_.pathOf(area_) / key;
  std::error_code error;
  if (!exists(place, error)) {
    const std::filesystem::path drafts = folder_.prepare(area_);
    std::string draft = drafts / "XXXXXX";
    if (drafts.empty() || mkdtemp(draft.data()) == nullptr) return {};
    bool isPlaced = false;
    try {
      fill(draft);
      isPlaced = rename(draft.c_str(), place.c_str()) == 0;  // another process may have been first
    } catch (const Error&) {
      isPlaced = false;
    }
    if (isPlaced) {
      folder_.charge(place);
    } else {
      std::filesystem::remove_all(draft, error);
    }
  }
  CacheFolder::noteUse(place);
  return exists(place, error) ? place : std::filesystem::path();
}

}  // namespace wavetank
