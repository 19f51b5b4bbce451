// Entry points: texture objects.
#include "api/hip/texture.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <mutex>

#include "api/hip/allocation.h"
#include "api/hip/call.h"
#include "api/hip/context.h"
#include "api/hip/handles.h"
#include "api/hip/properties.h"
#include "runtime/align.h"

namespace wavetank::hip {
namespace {

// A texture object points to an image's descriptor and a sampler's. That of a buffer is four words.
constexpr size_t kObjectBytes = 128;
using BufferDescriptor = std::array<uint32_t, 4>;

struct Texture {
  hipResourceDesc resource;
  hipTextureDesc sampling;
  runtime::AllocationRef object;
};

struct Textures {
  std::mutex mutex;
  std::map<hipTextureObject_t, Texture> all;
};

struct DriverFormat {
  hipArray_Format format;
  int bits;
  hipChannelFormatKind kind;
};
constexpr DriverFormat kDriverFormats[] = {{HIP_AD_FORMAT_UNSIGNED_INT8, 8, hipChannelFormatKindUnsigned},
                                           {HIP_AD_FORMAT_UNSIGNED_INT16, 16, hipChannelFormatKindUnsigned},
                                           {HIP_AD_FORMAT_UNSIGNED_INT32, 32, hipChannelFormatKindUnsigned},
                                           {HIP_AD_FORMAT_SIGNED_INT8, 8, hipChannelFormatKindSigned},
                                           {HIP_AD_FORMAT_SIGNED_INT16, 16, hipChannelFormatKindSigned},
                                           {HIP_AD_FORMAT_SIGNED_INT32, 32, hipChannelFormatKindSigned},
                                           {HIP_AD_FORMAT_HALF, 16, hipChannelFormatKindFloat},
                                           {HIP_AD_FORMAT_FLOAT, 32, hipChannelFormatKindFloat}};

hipArray_Format formatOf(const hipChannelFormatDesc& channels) {
  for (const auto& [format, bits, kind] : kDriverFormats)
    if (bits == channels.x && kind == channels.f) return format;
  reject(hipErrorInvalidValue, "a channel must be an integer of 8, 16 or 32 bits, a half or a float");
}

unsigned countOf(const hipChannelFormatDesc& channels) {
  const auto& [x, y, z, w, kind] = channels;
  formatOf(channels);
  if (y == 0 && z == 0 && w == 0) return 1;
  if (y == x && z == w && (z == 0 || z == x)) return z == 0 ? 2 : 4;
  reject(hipErrorInvalidValue, "an element must have 1, 2 or 4 channels of one width");
}

// The last word of the descriptor: DST_SEL, NUM_FORMAT and DATA_FORMAT.
uint32_t formatWord(const hipChannelFormatDesc& channels, hipTextureReadMode readMode) {
  constexpr uint32_t kDataFormats[3][3] = {{1, 3, 10}, {2, 5, 12}, {4, 11, 14}};  // by width, then count
  constexpr uint32_t kSelections[3] = {01004, 01054, 07654};  // a missing channel is 0, but for the last
  constexpr uint32_t kUnorm = 0;
  constexpr uint32_t kUint = 4;
  constexpr uint32_t kFloat = 7;
  const unsigned count = countOf(channels);
  const bool isNormalized = readMode == hipReadModeNormalizedFloat && channels.x < 32;
  const uint32_t number =
      channels.f == hipChannelFormatKindFloat
          ? kFloat
          : (isNormalized ? kUnorm : kUint) + (channels.f == hipChannelFormatKindSigned ? 1 : 0);
  return kSelections[count / 2] | number << 12 | kDataFormats[channels.x / 16][count / 2] << 15;
}

BufferDescriptor descriptorFor(const hipResourceDesc& resource, hipTextureReadMode readMode) {
  const auto& [pointer, channels, size] = resource.res.linear;
  const uintptr_t base = runtime::addressOf(pointer);
  const auto stride = static_cast<uint32_t>(bytesOf(channels));
  if (base % kPitchAlignment != 0)
    reject(hipErrorInvalidValue, "the pointer is not a multiple of textureAlignment");
  expect(size != 0 && size / stride <= kMaxLinearTextureWidth);
  allocationHolding(pointer, size);
  const auto elements = static_cast<uint32_t>(size / stride);
  const bool countsBytes = gpu().major == 8;
  return {static_cast<uint32_t>(base), static_cast<uint32_t>(base >> 32) | stride << 16,
          countsBytes ? elements * stride : elements, formatWord(channels, readMode)};
}

Texture textureFor(hipTextureObject_t handle) {
  auto& textures = global<Textures>();
  const std::lock_guard lock(textures.mutex);
  const auto found = textures.all.find(handle);
  if (found == textures.all.end()) reject(hipErrorInvalidValue, "the texture is null or has been destroyed");
  return found->second;
}

// Only arrays have views.
void refuseView(hipTextureObject_t texture) {
  textureFor(texture);
  fail(hipErrorInvalidValue);
}

}  // namespace

size_t bytesOf(const hipChannelFormatDesc& channels) { return countOf(channels) * channels.x / 8; }

hipChannelFormatDesc channelsOf(hipArray_Format format, unsigned count) {
  const auto* found = std::ranges::find(kDriverFormats, format, &DriverFormat::format);
  expect(found != std::end(kDriverFormats) && count >= 1 && count <= 4);
  const auto bitsOf = [&](unsigned channel) { return channel < count ? found->bits : 0; };
  return {bitsOf(0), bitsOf(1), bitsOf(2), bitsOf(3), found->kind};
}

unsigned driverFlags(hipTextureReadMode readMode, int isNormalized, int isSrgb) {
  return (readMode == hipReadModeElementType ? HIP_TRSF_READ_AS_INTEGER : 0) |
         (isNormalized != 0 ? HIP_TRSF_NORMALIZED_COORDINATES : 0) | (isSrgb != 0 ? HIP_TRSF_SRGB : 0);
}

hipTextureObject_t createTexture(const hipResourceDesc& resource, const hipTextureDesc& sampling) {
  expect(resource.resType >= hipResourceTypeArray && resource.resType <= hipResourceTypePitch2D &&
         resource.res.linear.devPtr);
  if (resource.resType != hipResourceTypeLinear) failUnsupported("image textures");
  if (sampling.sRGB != 0) failUnsupported("sRGB textures");
  const BufferDescriptor descriptor = descriptorFor(resource, sampling.readMode);
  const runtime::AllocationRef object = memory().allocateUnlisted(kObjectBytes);
  expect(object != nullptr, hipErrorOutOfMemory);
  memory().storage().initialize({object->base, kObjectBytes}, [&](std::span<std::byte> zeros) {
    std::memcpy(zeros.data(), descriptor.data(), sizeof descriptor);
  });
  const auto handle = reinterpret_cast<hipTextureObject_t>(runtime::pointerTo(object->base));
  auto& textures = global<Textures>();
  const std::lock_guard lock(textures.mutex);
  textures.all.emplace(handle, Texture{resource, sampling, object});
  return handle;
}

// AMD's runtime frees the object as hipFree does, which waits for the device.
void destroyTexture(hipTextureObject_t texture) {
  if (!texture) return;
  textureFor(texture);
  runtime::hostWaits(currentContext().device(), runtime::HostWait::SideEffect, thisThread.call);
  runtime::Runtime::get().synchronize();
  auto& textures = global<Textures>();
  const std::lock_guard lock(textures.mutex);
  textures.all.erase(texture);
}

hipResourceDesc resourceOf(hipTextureObject_t texture) { return textureFor(texture).resource; }

HIP_API hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

HIP_API hipError_t hipDeviceGetTexture1DLinearMaxWidth(size_t* width, const hipChannelFormatDesc* channels,
                                                       int device) {
  return call([&] {
    countOf(required(channels));
    required(width) = propertiesOf(device).maxTexture1DLinear;
  });
}

HIP_API hipError_t hipCreateTextureObject(hipTextureObject_t* texture, const hipResourceDesc* resource,
                                          const hipTextureDesc* sampling, const hipResourceViewDesc* view) {
  return call([&] {
    expect(texture && resource && sampling && (!view || resource->resType < hipResourceTypeLinear));
    *texture = createTexture(*resource, *sampling);
  });
}

HIP_API hipError_t hipDestroyTextureObject(hipTextureObject_t texture) {
  return call([&] { destroyTexture(texture); }, givingUp());
}

HIP_API hipError_t hipGetTextureObjectResourceDesc(hipResourceDesc* resource, hipTextureObject_t texture) {
  return call([&] { required(resource) = resourceOf(texture); });
}

HIP_API hipError_t hipGetTextureObjectTextureDesc(hipTextureDesc* sampling, hipTextureObject_t texture) {
  return call([&] { required(sampling) = textureFor(texture).sampling; });
}

HIP_API hipError_t hipGetTextureObjectResourceViewDesc(hipResourceViewDesc* /*view*/,
                                                       hipTextureObject_t texture) {
  return call([&] { refuseView(texture); });
}

HIP_API hipError_t hipTexObjectCreate(hipTextureObject_t* texture, const HIP_RESOURCE_DESC* given,
                                      const HIP_TEXTURE_DESC* how, const HIP_RESOURCE_VIEW_DESC* view) {
  return call([&] {
    expect(texture && given && how && (!view || given->resType < hipResourceTypeLinear));
    const auto& [pointer, format, count, size] = given->res.linear;
    hipResourceDesc resource{given->resType, {.linear = {pointer, {}, size}}};
    if (given->resType == hipResourceTypeLinear) resource.res.linear.desc = channelsOf(format, count);
    hipTextureDesc sampling{{},
                            how->filterMode,
                            readModeOf(how->flags),
                            (how->flags & HIP_TRSF_SRGB) != 0,
                            {},
                            (how->flags & HIP_TRSF_NORMALIZED_COORDINATES) != 0,
                            how->maxAnisotropy,
                            how->mipmapFilterMode,
                            how->mipmapLevelBias,
                            how->minMipmapLevelClamp,
                            how->maxMipmapLevelClamp};
    std::ranges::copy(how->addressMode, sampling.addressMode);
    std::ranges::copy(how->borderColor, sampling.borderColor);
    *texture = createTexture(resource, sampling);
  });
}

HIP_API hipError_t hipTexObjectDestroy(hipTextureObject_t texture) {
  return call([&] { destroyTexture(texture); }, givingUp());
}

HIP_API hipError_t hipTexObjectGetResourceDesc(HIP_RESOURCE_DESC* resource, hipTextureObject_t texture) {
  return call([&] {
    const auto [pointer, channels, size] = resourceOf(texture).res.linear;
    required(resource) = {
        hipResourceTypeLinear, {.linear = {pointer, formatOf(channels), countOf(channels), size}}, 0};
  });
}

HIP_API hipError_t hipTexObjectGetTextureDesc(HIP_TEXTURE_DESC* how, hipTextureObject_t texture) {
  return call([&] {
    const hipTextureDesc sampling = textureFor(texture).sampling;
    required(how) = {{},
                     sampling.filterMode,
                     driverFlags(sampling.readMode, sampling.normalizedCoords, sampling.sRGB),
                     sampling.maxAnisotropy,
                     sampling.mipmapFilterMode,
                     sampling.mipmapLevelBias,
                     sampling.minMipmapLevelClamp,
                     sampling.maxMipmapLevelClamp,
                     {},
                     {}};
    std::ranges::copy(sampling.addressMode, how->addressMode);
    std::ranges::copy(sampling.borderColor, how->borderColor);
  });
}

HIP_API hipError_t hipTexObjectGetResourceViewDesc(HIP_RESOURCE_VIEW_DESC* /*view*/,
                                                   hipTextureObject_t texture) {
  return call([&] { refuseView(texture); });
}

}  // namespace wavetank::hip
