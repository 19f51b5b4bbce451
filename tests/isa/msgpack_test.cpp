// The encodings are from the MessagePack specification.
#include "isa/msgpack.h"

#include <vector>

#include "support/helpers.h"

namespace wavetank::isa {
namespace {

using Encoding = std::vector<uint8_t>;

MsgpackReader readerOf(const Encoding& encoding) { return MsgpackReader(std::as_bytes(std::span(encoding))); }

TEST(Msgpack, ReadsEachWidth) {
  const Encoding encoding = {0x7f, 0xcc, 0xff, 0xcd, 1, 2, 0xce, 1,    2,    3, 4,   0xcf, 1, 0,
                             0,    0,    0,    0,    0, 2, 0xa1, 'a',  0xd9, 1, 'b', 0xda, 0, 1,
                             'c',  0xdb, 0,    0,    0, 1, 'd',  0xc3, 0xdc, 1, 0,   0x83};
  MsgpackReader reader = readerOf(encoding);
  for (const uint64_t number : {0x7fUL, 0xffUL, 0x102UL, 0x1020304UL, 0x100000000000002UL}) {
    EXPECT_EQ(reader.readUnsigned(), number);
  }
  for (const char* text : {"a", "b", "c", "d"}) EXPECT_EQ(reader.readString(), text);
  EXPECT_TRUE(reader.readBool());
  EXPECT_EQ(reader.readArray(), 256);
  EXPECT_EQ(reader.readMap(), 3);
}

TEST(Msgpack, SkipsEachKindOfValue) {
  const std::vector<Encoding> values = {{0xc0},
                                        {0xff},
                                        {0xc5, 0, 1, 9},
                                        {0xc7, 1, 9, 9},
                                        {0xca, 9, 9, 9, 9},
                                        {0xd1, 9, 9},
                                        {0xd5, 9, 9, 9},
                                        {0x81, 0xa1, 'k', 0x92, 9, 0x90},
                                        {0xde, 0, 1, 9, 9}};
  for (Encoding encoding : values) {
    encoding.push_back(42);
    MsgpackReader reader = readerOf(encoding);
    reader.skip();
    EXPECT_EQ(reader.readUnsigned(), 42) << int{encoding.front()};
  }
}

TEST(Msgpack, DeepNestingUsesNoStack) {
  Encoding encoding(5'000'000, 0x91);
  encoding.insert(encoding.end(), {0xc0, 42});
  MsgpackReader reader = readerOf(encoding);
  reader.skip();
  EXPECT_EQ(reader.readUnsigned(), 42);
}

TEST(Msgpack, RefusesWrongTypesAndLengths) {
  EXPECT_THAT(([] { readerOf({0xa0}).readUnsigned(); }), test::failsWith("wrong type"));
  EXPECT_THAT(([] { readerOf({0xa2, 'a'}).readString(); }), test::failsWith("ends early"));
  EXPECT_THAT(([] { readerOf({0xdd, 0xff, 0xff, 0xff, 0xff, 0}).skip(); }), test::failsWith("ends early"));
}

}  // namespace
}  // namespace wavetank::isa
