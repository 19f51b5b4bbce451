#include "isa/msgpack.h"

namespace wavetank::isa {

Bytes MsgpackReader::take(uint64_t size) {
  if (size > rest_.size()) throwDamaged("the kernel metadata ends early");
  const Bytes taken = rest_.first(size);
  rest_ = rest_.subspan(size);
  return taken;
}

uint64_t MsgpackReader::readBigEndian(unsigned size) {
  uint64_t value = 0;
  for (const std::byte byte : take(size)) value = value << 8 | std::to_integer<uint64_t>(byte);
  return value;
}

MsgpackReader::Head MsgpackReader::readHead() {
  const uint64_t tag = readBigEndian(1);
  // Within a family of tags, each is twice as wide as the one before.
  const auto width = [tag](uint64_t firstTag, unsigned firstWidth) { return firstWidth << (tag - firstTag); };
  if (tag <= 0x7f) return {Type::Unsigned, tag};
  if (tag <= 0x8f) return {Type::Map, tag & 0xf};
  if (tag <= 0x9f) return {Type::Array, tag & 0xf};
  if (tag <= 0xbf) return {Type::String, tag & 0x1f};
  if (tag == 0xc0 || tag >= 0xe0) return {Type::Other, 0};  // nil, a small negative number
  if (tag == 0xc1) throwDamaged("the kernel metadata is not MessagePack");
  if (tag <= 0xc3) return {Type::Bool, tag & 1};
  if (tag <= 0xc6) return {Type::Other, readBigEndian(width(0xc4, 1))};      // binary
  if (tag <= 0xc9) return {Type::Other, readBigEndian(width(0xc7, 1)) + 1};  // extension
  if (tag <= 0xcb) return {Type::Other, width(0xca, 4)};                     // float
  if (tag <= 0xcf) return {Type::Unsigned, readBigEndian(width(0xcc, 1))};
  if (tag <= 0xd3) return {Type::Other, width(0xd0, 1)};      // signed
  if (tag <= 0xd8) return {Type::Other, width(0xd4, 1) + 1};  // extension of a fixed size
  if (tag <= 0xdb) return {Type::String, readBigEndian(width(0xd9, 1))};
  if (tag <= 0xdd) return {Type::Array, readBigEndian(width(0xdc, 2))};
  return {Type::Map, readBigEndian(width(0xde, 2))};
}

uint64_t MsgpackReader::expect(Type type) {
  const Head head = readHead();
  if (head.type != type) throwDamaged("a value in the kernel metadata has the wrong type");
  return head.value;
}

void MsgpackReader::skip() {
  for (uint64_t pending = 1; pending > 0; --pending) {
    const Head head = readHead();
    if (head.type == Type::String || head.type == Type::Other) take(head.value);
    if (head.type == Type::Array) pending += head.value;
    if (head.type == Type::Map) pending += 2 * head.value;
    if (pending - 1 > rest_.size()) throwDamaged("the kernel metadata ends early");
  }
}

}  // namespace wavetank::isa
