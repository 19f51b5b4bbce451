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

// Stops after `limit` bytes of the plain bundle. Throws Error.
Unpacked unpackBundle(Bytes packed, uint64_t limit = UINT64_MAX);

}  // namespace wavetank::isa
