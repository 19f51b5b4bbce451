// The layout is that of "Compression and Decompression" in clang's ClangOffloadBundler.
#include "isa/compression.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <new>

namespace wavetank::isa {
namespace {

constexpr uint64_t kLargestBundle = uint64_t{16} << 30;
constexpr uint64_t kLargestGrowth = 256;
constexpr uint16_t kZlib = 0;
constexpr uint16_t kZstd = 1;

struct Header {
  uint64_t packedSize;
  uint64_t plainSize;
  uint64_t size;
};

// The sizes follow the magic, the format and the method, and are followed by eight bytes of a hash.
template <typename Size>
Header readSizes(Bytes packed) {
  constexpr std::string_view kWhat = "a compressed bundle's header";
  return {readAt<Size>(packed, 8, kWhat), readAt<Size>(packed, 8 + sizeof(Size), kWhat),
          16 + 2 * sizeof(Size)};
}

Header readHeader(Bytes packed) {
  const auto format = readAt<uint16_t>(packed, 4, "a compressed bundle's format");
  if (format == 2) return readSizes<uint32_t>(packed);
  if (format == 3) return readSizes<uint64_t>(packed);
  throw Error(fmt::format(
      "compressed offload bundles of format {} are not supported; rebuild with --no-offload-compress",
      format));
}

// Loaded only when needed, so that a program which brings its own copy of the library gets that one.
void* importFrom(const char* library, const char* name) {
  void* handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  void* address = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (address == nullptr) throw Error(fmt::format("a compressed offload bundle needs {}", library));
  return address;
}
#define WAVETANK_IMPORT(library, name) reinterpret_cast<decltype(&(name))>(importFrom(library, #name))

// Each returns whether it filled `plain`.
bool unpackZlib(Bytes packed, std::span<std::byte> plain) {
  static const auto kUncompress = WAVETANK_IMPORT("libz.so.1", uncompress);
  uLongf size = plain.size();
  const int status = kUncompress(reinterpret_cast<Bytef*>(plain.data()), &size,
                                 reinterpret_cast<const Bytef*>(packed.data()), packed.size());
  return (status == Z_OK || status == Z_BUF_ERROR) && size == plain.size();
}

bool unpackZstd(Bytes packed, std::span<std::byte> plain, bool whole) {
  constexpr const char* kLibrary = "libzstd.so.1";
  static const auto kDecompress = WAVETANK_IMPORT(kLibrary, ZSTD_decompress);
  static const auto kCreate = WAVETANK_IMPORT(kLibrary, ZSTD_createDCtx);
  static const auto kFree = WAVETANK_IMPORT(kLibrary, ZSTD_freeDCtx);
  static const auto kStream = WAVETANK_IMPORT(kLibrary, ZSTD_decompressStream);
  if (whole) return kDecompress(plain.data(), plain.size(), packed.data(), packed.size()) == plain.size();
  const std::unique_ptr<ZSTD_DCtx, decltype(kFree)> context(kCreate(), kFree);
  ZSTD_inBuffer input{packed.data(), packed.size(), 0};
  ZSTD_outBuffer output{plain.data(), plain.size(), 0};
  if (context) kStream(context.get(), &output, &input);
  return output.pos == plain.size();
}

}  // namespace

Unpacked unpackBundle(Bytes packed, SpareRoom& spare, uint64_t limit) {
  const Header header = readHeader(packed);
  const Bytes data = slice(slice(packed, 0, header.packedSize, "a compressed bundle"), header.size,
                           header.packedSize - header.size, "a compressed bundle's data");
  const auto method = readAt<uint16_t>(packed, 6, "a compressed bundle's method");
  if (method != kZlib && method != kZstd)
    throw Error(fmt::format("an offload bundle is compressed by method {}, not by zlib or zstd", method));
  const uint64_t size = std::min(header.plainSize, limit);
  const uint64_t excess = size - std::min(size, data.size() * kLargestGrowth);
  if (size > kLargestBundle || excess > spare.bytes)
    throw Error(fmt::format("a compressed bundle of {} bytes claims to hold {}, which is over the limit",
                            header.packedSize, size));
  spare.bytes -= excess;
  const std::shared_ptr<std::byte[]> owner(new (std::nothrow) std::byte[size]);
  if (!owner) throw Error(fmt::format("there is no memory for the {} bytes of a compressed bundle", size));
  const std::span plain(owner.get(), size);
  if (!(method == kZlib ? unpackZlib(data, plain) : unpackZstd(data, plain, size == header.plainSize)))
    throwDamaged("a compressed bundle does not unpack");
  return {owner, plain, header.packedSize};
}

}  // namespace wavetank::isa
