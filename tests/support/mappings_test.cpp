#include "support/mappings.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

namespace wavetank {
namespace {

TEST(Mappings, KeepTheSpacesInAPath) {
  const Mapping mapping = parseMapping("7f00a000-7f00c000 r-xp 00002000 fe:01 4711       /opt/my apps/a-b.so")
                              .value_or(Mapping{});
  EXPECT_EQ(mapping.start, 0x7f00a000);
  EXPECT_EQ(mapping.end, 0x7f00c000);
  EXPECT_TRUE(mapping.isReadable && !mapping.isWritable && mapping.hasInode);
  EXPECT_EQ(mapping.path, "/opt/my apps/a-b.so");
}

TEST(Mappings, TakeNoOtherNameForAPath) {
  const Mapping mapping = parseMapping("1000-2000 rw-p 00000000 00:00 0    [anon:a/b]").value_or(Mapping{});
  EXPECT_TRUE(mapping.isWritable && !mapping.hasInode);
  EXPECT_EQ(mapping.path, "");
}

TEST(Mappings, RefuseABrokenLine) {
  for (const char* line : {"", "1000-2000 rw-p", "2000-1000 rw-p 0 0:0 0", "10g0-2000 rw-p 0 0:0 0"})
    EXPECT_FALSE(parseMapping(line)) << line;
}

TEST(Mappings, ListAPageWithRightsOfItsOwn) {
  constexpr size_t kPage = 4096;
  char* pages = static_cast<char*>(mmap(nullptr, 3 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + kPage, kPage, PROT_READ), 0);
  const auto middle = reinterpret_cast<uintptr_t>(pages + kPage);
  Mapping last;
  EXPECT_TRUE(visitMappings([&](const Mapping& mapping) { return (last = mapping).end <= middle; }));
  EXPECT_EQ(last.start, middle);
  EXPECT_EQ(last.end, middle + kPage);
  EXPECT_TRUE(last.isReadable && !last.isWritable);
  munmap(pages, 3 * kPage);
}

}  // namespace
}  // namespace wavetank
