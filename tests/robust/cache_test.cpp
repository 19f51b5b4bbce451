// The disk cache under crowds, kills and limits. Damaged entries are in engine/compiling_test.cpp.
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "support/disk_cache.h"
#include "support/helpers.h"

namespace wavetank::test {
namespace {

namespace fs = std::filesystem;
using Area = CacheFolder::Area;
using namespace std::chrono_literals;

class Cache : public testing::Test {
 protected:
  static constexpr uint64_t kLimit = 1 << 20;

  static std::string key(int number) { return hashOf(std::to_string(number)); }
  static std::string contents(int number, size_t size = 100'000) { return std::string(size, char(number)); }
  static void age(const fs::path& path, std::chrono::hours by) {
    last_write_time(path, fs::file_time_type::clock::now() - by);
  }

  // Returns how many of them ended with something other than success.
  static int inProcesses(int count, const std::function<bool(int)>& work) {
    std::vector<pid_t> children;
    for (int index = 0; index < count; ++index)
      if (children.emplace_back(fork()) == 0) _exit(work(index) ? 0 : 1);
    int failed = 0;
    for (int status = 0; const pid_t child : children)
      failed += waitpid(child, &status, 0) != child || status != 0;
    return failed;
  }

  uint64_t bytesKept() const {
    uint64_t bytes = 0;
    for (const fs::directory_entry& file : fs::recursive_directory_iterator(root))
      bytes += file.is_regular_file() ? file.file_size() : 0;
    return bytes;
  }

  const TemporaryFolder folder;
  const fs::path root = folder.path() / "deep/cache";
  const fs::path drafts = root / ".wavetank-drafts";
  const DiskCache cache{{root, kLimit}, Area::Cpu};
};

TEST_F(Cache, ACrowdMakesEachEntryOnce) {
  const auto obtainAll = [&](int process) {
    for (int step = 0; step < 4; ++step) {
      const int number = (process + step) % 4;
      const std::shared_ptr<void> turn = cache.read(key(number)) ? nullptr : cache.takeTurn(key(number));
      if (!cache.read(key(number))) {
        std::ofstream(folder.path() / "made", std::ios::app) << 'x';
        cache.write(key(number), contents(number));
      }
      if (cache.read(key(number)) != contents(number)) return false;
    }
    return true;
  };
  EXPECT_EQ(inProcesses(64, obtainAll), 0);
  EXPECT_EQ(file_size(folder.path() / "made"), 4U);
  EXPECT_TRUE(is_empty(drafts));
}

TEST_F(Cache, ACrowdKeepsToTheLimitAndReadsOnlyWholeEntries) {
  const auto writeAndRead = [&](int number) {
    cache.write(key(number), contents(number));
    return cache.read(key(number / 2)).value_or(contents(number / 2)) == contents(number / 2);
  };
  EXPECT_EQ(inProcesses(64, writeAndRead), 0);
  cache.write(key(64), contents(64));
  EXPECT_THAT(bytesKept(), testing::AllOf(testing::Gt(kLimit / 2), testing::Le(kLimit)));
}

TEST_F(Cache, WhatWasUsedLongestAgoGoesFirstFromAnyArea) {
  const DiskCache sources({root, kLimit}, Area::Sources);
  const fs::path source = sources.keepFolder(
      key(99), [&](const fs::path& draft) { std::ofstream(draft / "source.cl") << contents(99); });
  age(source, 50h);
  const std::array strangers{folder.write(root / "crashes" / key(98) / "bundle.json", "{}"),
                             folder.write(root / "cpu/notes.txt", "mine")};
  for (const fs::path& path : {strangers[0], strangers[0].parent_path(), strangers[1]}) age(path, 100h);
  for (int number = 0; number < 9; ++number) {
    cache.write(key(number), contents(number));
    age(root / "cpu" / key(number), 20h - number * 1h);
  }
  ASSERT_TRUE(exists(source / "source.cl"));
  ASSERT_TRUE(cache.read(key(0)));

  cache.write(key(9), contents(9));
  EXPECT_FALSE(exists(source));
  EXPECT_FALSE(cache.read(key(1)));
  for (const int number : {0, 3, 8, 9}) EXPECT_TRUE(cache.read(key(number))) << number;
  for (const fs::path& path : strangers) EXPECT_TRUE(exists(path)) << path;
}

TEST_F(Cache, EntriesFromBeforeThereWasALimitCount) {
  for (int number = 0; number < 20; ++number) folder.write(root / "opencl" / key(number), contents(number));
  cache.write(key(20), contents(20, 10));
  EXPECT_LE(bytesKept(), kLimit);
}

TEST_F(Cache, AKilledWriterHoldsNobodyUpAndItsLitterGoes) {
  const auto dieInMidWrite = [&](int /*process*/) {
    const std::shared_ptr<void> turn = cache.takeTurn(key(1));
    cache.keepFolder(key(1), [](const fs::path& draft) {
      std::ofstream(draft / "half") << "half";
      raise(SIGKILL);
    });
    return true;
  };
  EXPECT_EQ(inProcesses(2, dieInMidWrite), 2);
  EXPECT_TRUE(is_empty(root / "cpu"));
  ASSERT_FALSE(is_empty(drafts));
  for (const fs::path& litter : fs::directory_iterator(drafts)) age(litter, 1h);
  cache.write(key(2), contents(2));
  EXPECT_TRUE(is_empty(drafts));
}

TEST_F(Cache, ALimitOnFilesEndsNoProgram) {
  const auto writeUnderLimit = [&](int /*process*/) {
    constexpr rlimit kNothing{0, 0};
    setrlimit(RLIMIT_FSIZE, &kNothing);
    cache.write(key(1), contents(1));
    return !cache.read(key(1));
  };
  EXPECT_EQ(inProcesses(1, writeUnderLimit), 0);
}

TEST_F(Cache, IsPrivateWhateverTheMask) {
  const mode_t mask = umask(0);
  cache.write(key(1), contents(1));
  permissions(root / "cpu", fs::perms::all);
  cache.write(key(2), contents(2));
  umask(mask);
  for (const fs::path& path : {root, root / "cpu", drafts, root / "cpu" / key(1)})
    EXPECT_EQ(status(path).permissions() & ~fs::perms::owner_all, fs::perms::none) << path;
}

}  // namespace
}  // namespace wavetank::test
