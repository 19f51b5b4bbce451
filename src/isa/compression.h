// Offload bundles that clang's --offload-compress has packed.
#pragma once

#include <memory>

#include "isa/bytes.h"

namespace wavetank::isa {

constexpr std::string_view kCompressedMagic = "CCOB";

struct Unpacked {
  std::shared_ptr<const std::byte[]> owner;
  Bytes bytes;              // the plain bundle
  uint64_t packedSize = 0;  // with the header
};

// Code grows by a small factor, but a table of zeros by any. So that a small file cannot fill the memory, all
// of its bundles together may have only so many bytes beyond that factor.
struct SpareRoom {
  uint64_t bytes = uint64_t{1} << 30;
};

// Stops after `limit` bytes of the plain bundle. Throws Error.
Unpacked unpackBundle(Bytes packed, SpareRoom& spare, uint64_t limit = UINT64_MAX);

}  // namespace wavetank::isa
