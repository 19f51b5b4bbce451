#include "support/mapped_file.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include "support/helpers.h"

namespace wavetank {
namespace {

TEST(MappedFile, ShowsTheContentsEvenAfterAMove) {
  const test::TemporaryFolder folder;
  MappedFile first(folder.write("file", "abc"));
  const MappedFile second(std::move(first));
  EXPECT_THAT(second.bytes(), testing::ElementsAre(std::byte{'a'}, std::byte{'b'}, std::byte{'c'}));
  EXPECT_TRUE(MappedFile(folder.write("empty", "")).bytes().empty());
}

TEST(MappedFile, RefusesWhatIsNotAFile) {
  const test::TemporaryFolder folder;
  ASSERT_EQ(mkfifo((folder.path() / "pipe").c_str(), 0600), 0);
  EXPECT_THAT([&] { return MappedFile(folder.path() / "absent"); }, test::failsWith("absent: No such file"));
  EXPECT_THAT([&] { return MappedFile(folder.path()); }, test::failsWith("not a regular file"));
  EXPECT_THAT([&] { return MappedFile(folder.path() / "pipe"); }, test::failsWith("not a regular file"));
}

TEST(ReadableLength, CrossesMappingsAndStopsAtAnUnreadableOne) {
  constexpr size_t kPage = 4096;
  auto* pages = static_cast<char*>(mmap(nullptr, 3 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages, kPage, PROT_READ), 0);
  ASSERT_EQ(mprotect(pages + kPage, kPage, PROT_READ | PROT_WRITE), 0);
  EXPECT_EQ(readableLength(pages + 10), 2 * kPage - 10);
  EXPECT_EQ(readableLength(pages + 2 * kPage), 0);
  EXPECT_EQ(readableLength(nullptr), 0);
  munmap(pages, 3 * kPage);
}

}  // namespace
}  // namespace wavetank
