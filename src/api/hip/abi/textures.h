// Textures.
#pragma once

#include "api/hip/abi/handles.h"

// NOLINTBEGIN(readability-identifier-naming)

constexpr unsigned HIP_TRSF_READ_AS_INTEGER = 0x1;
constexpr unsigned HIP_TRSF_NORMALIZED_COORDINATES = 0x2;
constexpr unsigned HIP_TRSF_SRGB = 0x10;

enum hipChannelFormatKind : int {
  hipChannelFormatKindSigned = 0,
  hipChannelFormatKindUnsigned = 1,
  hipChannelFormatKindFloat = 2,
  hipChannelFormatKindNone = 3,
};

struct hipChannelFormatDesc {
  int x;
  int y;
  int z;
  int w;
  hipChannelFormatKind f;
};

enum hipArray_Format : int {
  HIP_AD_FORMAT_UNSIGNED_INT8 = 1,
  HIP_AD_FORMAT_UNSIGNED_INT16 = 2,
  HIP_AD_FORMAT_UNSIGNED_INT32 = 3,
  HIP_AD_FORMAT_SIGNED_INT8 = 8,
  HIP_AD_FORMAT_SIGNED_INT16 = 9,
  HIP_AD_FORMAT_SIGNED_INT32 = 10,
  HIP_AD_FORMAT_HALF = 16,
  HIP_AD_FORMAT_FLOAT = 32,
};

enum hipResourceType : int {
  hipResourceTypeArray = 0,
  hipResourceTypeMipmappedArray = 1,
  hipResourceTypeLinear = 2,
  hipResourceTypePitch2D = 3,
};

enum hipTextureAddressMode : int {
  hipAddressModeWrap = 0,
  hipAddressModeClamp = 1,
  hipAddressModeMirror = 2,
  hipAddressModeBorder = 3,
};

enum hipTextureFilterMode : int {
  hipFilterModePoint = 0,
  hipFilterModeLinear = 1,
};

enum hipTextureReadMode : int {
  hipReadModeElementType = 0,
  hipReadModeNormalizedFloat = 1,
};

struct hipResourceDesc {
  hipResourceType resType;
  union {
    struct {
      hipArray* array;
    } array;
    struct {
      hipMipmappedArray* mipmap;
    } mipmap;
    struct {
      void* devPtr;
      hipChannelFormatDesc desc;
      size_t sizeInBytes;
    } linear;
    struct {
      void* devPtr;
      hipChannelFormatDesc desc;
      size_t width;
      size_t height;
      size_t pitchInBytes;
    } pitch2D;
  } res;
};

struct hipTextureDesc {
  hipTextureAddressMode addressMode[3];
  hipTextureFilterMode filterMode;
  hipTextureReadMode readMode;
  int sRGB;
  float borderColor[4];
  int normalizedCoords;
  unsigned maxAnisotropy;
  hipTextureFilterMode mipmapFilterMode;
  float mipmapLevelBias;
  float minMipmapLevelClamp;
  float maxMipmapLevelClamp;
};

struct textureReference {
  int normalized;
  hipTextureReadMode readMode;
  hipTextureFilterMode filterMode;
  hipTextureAddressMode addressMode[3];
  hipChannelFormatDesc channelDesc;
  int sRGB;
  unsigned maxAnisotropy;
  hipTextureFilterMode mipmapFilterMode;
  float mipmapLevelBias;
  float minMipmapLevelClamp;
  float maxMipmapLevelClamp;
  hipTextureObject_t textureObject;
  int numChannels;
  hipArray_Format format;
};

// NOLINTNEXTLINE(bugprone-tagged-union-member-count): the last member only gives it its size
struct HIP_RESOURCE_DESC {
  hipResourceType resType;
  union {
    struct {
      hipArray* hArray;
    } array;
    struct {
      hipMipmappedArray* hMipmappedArray;
    } mipmap;
    struct {
      hipDeviceptr_t devPtr;
      hipArray_Format format;
      unsigned numChannels;
      size_t sizeInBytes;
    } linear;
    struct {
      hipDeviceptr_t devPtr;
      hipArray_Format format;
      unsigned numChannels;
      size_t width;
      size_t height;
      size_t pitchInBytes;
    } pitch2D;
    struct {
      int reserved[32];
    } reserved;
  } res;
  unsigned flags;
};

struct HIP_TEXTURE_DESC {
  hipTextureAddressMode addressMode[3];
  hipTextureFilterMode filterMode;
  unsigned flags;
  unsigned maxAnisotropy;
  hipTextureFilterMode mipmapFilterMode;
  float mipmapLevelBias;
  float minMipmapLevelClamp;
  float maxMipmapLevelClamp;
  float borderColor[4];
  int reserved[12];
};

struct hipResourceViewDesc;
using HIP_RESOURCE_VIEW_DESC = struct HIP_RESOURCE_VIEW_DESC_st;

// NOLINTEND(readability-identifier-naming)
