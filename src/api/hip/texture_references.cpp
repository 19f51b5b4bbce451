// Entry points: texture references. Each is a variable on the host and one on the device, which binding
// fills.
#include <algorithm>
#include <map>
#include <mutex>

#include "api/hip/allocation.h"
#include "api/hip/call.h"
#include "api/hip/copies.h"
#include "api/hip/handles.h"
#include "api/hip/modules.h"
#include "api/hip/properties.h"
#include "api/hip/registry.h"
#include "api/hip/texture.h"
#include "runtime/align.h"

namespace wavetank::hip {
namespace {

// The host's side of those in modules, by the address of the device's.
struct ModuleReferences {
  std::mutex mutex;
  std::map<uintptr_t, textureReference> all;
};

void* deviceSideOf(const textureReference& reference) {
  auto& known = global<ModuleReferences>();
  std::unique_lock lock(known.mutex);
  for (const auto& [address, host] : known.all)
    if (&host == &reference) return runtime::pointerTo(address);
  lock.unlock();
  return partOfSymbol(&reference, 0, sizeof reference, runtime::Access::Write);
}

void unbind(textureReference& reference) {
  destroyTexture(reference.textureObject);
  reference.textureObject = nullptr;
}

// The texture starts at an aligned address, and the kernel must add `offset` to its own.
void bind(size_t* offset, textureReference& reference, const void* pointer,
          const hipChannelFormatDesc& channels, size_t size) {
  void* variable = deviceSideOf(reference);
  const runtime::AllocationRef allocation = allocationHolding(pointer);
  const uintptr_t address = runtime::addressOf(pointer);
  const size_t skipped = address % kPitchAlignment;
  if (skipped != 0 && !offset)
    reject(hipErrorInvalidValue, "the pointer is not aligned, and no offset is asked for");
  // The size is optional in HIP's templates, and is then as large as can be.
  size = std::min(size, allocation->base + allocation->size - address) + skipped;
  size = std::min(size, kMaxLinearTextureWidth * bytesOf(channels));
  hipTextureDesc sampling{};
  sampling.readMode = reference.readMode;
  sampling.sRGB = reference.sRGB;
  const hipTextureObject_t texture = createTexture(
      {hipResourceTypeLinear, {.linear = {runtime::pointerTo(address - skipped), channels, size}}}, sampling);
  unbind(reference);
  reference.textureObject = texture;
  enqueue(copyCommand({variable}, {&reference}, {sizeof reference}, hipMemcpyHostToDevice), nullptr,
          Stream::Wait::Yes);
  if (offset) *offset = skipped;
}

textureReference& writable(const textureReference* reference) {
  return required(const_cast<textureReference*>(reference));
}

template <class Reference>
auto& addressModeOf(Reference* reference, int dimension) {
  expect(dimension >= 0 && dimension < 3);
  return required(reference).addressMode[dimension];
}

}  // namespace

HIP_API hipError_t hipBindTexture(size_t* offset, const textureReference* reference, const void* pointer,
                                  const hipChannelFormatDesc* channels, size_t size) {
  return call([&] { bind(offset, writable(reference), pointer, required(channels), size); });
}

HIP_API hipError_t hipUnbindTexture(const textureReference* reference) {
  return call([&] { unbind(writable(reference)); }, givingUp());
}

// The offset is for the caller of hipBindTexture alone; AMD's runtime always answers 0.
HIP_API hipError_t hipGetTextureAlignmentOffset(size_t* offset, const textureReference* reference) {
  return call([&] {
    expect(reference != nullptr);
    required(offset) = 0;
  });
}

HIP_API hipError_t hipGetTextureReference(const textureReference** reference, const void* symbol) {
  return call([&] { required(reference) = static_cast<const textureReference*>(symbol); });
}

HIP_API hipError_t hipModuleGetTexRef(textureReference** reference, hipModule_t module, const char* name) {
  return call([&] {
    expect(reference != nullptr);
    const runtime::AllocationRef variable = variableOf(module, name);
    expect(variable->size == sizeof(textureReference), hipErrorNotFound);
    textureReference fresh{};  // NOLINT(bugprone-invalid-enum-default-initialization): set below
    fresh.readMode = hipReadModeNormalizedFloat;
    fresh.format = HIP_AD_FORMAT_FLOAT;
    fresh.numChannels = 1;
    auto& known = global<ModuleReferences>();
    const std::lock_guard lock(known.mutex);
    *reference = &known.all.try_emplace(variable->base, fresh).first->second;
  });
}

HIP_API hipError_t hipTexRefSetAddress(size_t* offset, textureReference* reference, hipDeviceptr_t pointer,
                                       size_t size) {
  return call([&] {
    expect(reference != nullptr);
    bind(offset, *reference, pointer, channelsOf(reference->format, reference->numChannels), size);
  });
}

HIP_API hipError_t hipTexRefGetAddress(hipDeviceptr_t* pointer, const textureReference* reference) {
  return call([&] { required(pointer) = resourceOf(required(reference).textureObject).res.linear.devPtr; });
}

HIP_API hipError_t hipTexRefSetFormat(textureReference* reference, hipArray_Format format, int channels) {
  return call([&] {
    required(reference).format = format;
    reference->numChannels = channels;
  });
}

HIP_API hipError_t hipTexRefGetFormat(hipArray_Format* format, int* channels,
                                      const textureReference* reference) {
  return call([&] {
    required(format) = required(reference).format;
    required(channels) = reference->numChannels;
  });
}

HIP_API hipError_t hipTexRefSetFlags(textureReference* reference, unsigned flags) {
  return call([&] {
    required(reference).readMode = readModeOf(flags);
    reference->normalized = (flags & HIP_TRSF_NORMALIZED_COORDINATES) != 0;
    reference->sRGB = (flags & HIP_TRSF_SRGB) != 0;
  });
}

HIP_API hipError_t hipTexRefGetFlags(unsigned* flags, const textureReference* reference) {
  return call([&] {
    expect(reference != nullptr);
    required(flags) = driverFlags(reference->readMode, reference->normalized, reference->sRGB);
  });
}

// A fetch from linear memory neither wraps nor filters, so these two settings are only kept.
HIP_API hipError_t hipTexRefSetAddressMode(textureReference* reference, int dimension,
                                           hipTextureAddressMode mode) {
  return call([&] { addressModeOf(reference, dimension) = mode; });
}

HIP_API hipError_t hipTexRefGetAddressMode(hipTextureAddressMode* mode, const textureReference* reference,
                                           int dimension) {
  return call([&] { required(mode) = addressModeOf(reference, dimension); });
}

HIP_API hipError_t hipTexRefSetFilterMode(textureReference* reference, hipTextureFilterMode mode) {
  return call([&] { required(reference).filterMode = mode; });
}

HIP_API hipError_t hipTexRefGetFilterMode(hipTextureFilterMode* mode, const textureReference* reference) {
  return call([&] { required(mode) = required(reference).filterMode; });
}

}  // namespace wavetank::hip
