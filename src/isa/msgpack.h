// Reads MessagePack in place. Building a document first would cost more than all the rest of loading.
#pragma once

#include <cstdint>
#include <string_view>

#include "isa/bytes.h"

namespace wavetank::isa {

// Each call takes the next value, and throws Error if that is of another type or cut short.
class MsgpackReader {
 public:
  explicit MsgpackReader(Bytes data) : rest_(data) {}

  uint64_t readUnsigned() { return expect(Type::Unsigned); }
  bool readBool() { return expect(Type::Bool) != 0; }
  std::string_view readString() { return asText(take(expect(Type::String))); }

  // The number of elements, or of key and value pairs, that follow.
  uint64_t readArray() { return expect(Type::Array); }
  uint64_t readMap() { return expect(Type::Map); }

  // Any value, nested to any depth.
  void skip();

 private:
  enum class Type : uint8_t { Unsigned, Bool, String, Array, Map, Other };
  struct Head {
    Type type;
    uint64_t value;  // the number or count itself; for String and Other, the bytes that follow
  };

  Head readHead();
  uint64_t expect(Type type);
  uint64_t readBigEndian(unsigned size);
  Bytes take(uint64_t size);

  Bytes rest_;
};

}  // namespace wavetank::isa
