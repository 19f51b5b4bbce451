#include "cuda/driver.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>

#include "ptx/translate.h"
#include "support/error.h"

namespace wavetank::cuda {
namespace {

constexpr const char* kLibrary = "libcuda.so.1";

std::string releaseOf(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

std::string capabilityOf(int capability) { return fmt::format("{}.{}", capability / 10, capability % 10); }

template <class Signature>
void bind(void* library, const char* symbol, Entry<Signature>& entry) {
  entry.function = reinterpret_cast<Signature*>(dlsym(library, symbol));
  if (!entry.function)
    throw Error(fmt::format("the NVIDIA driver is too old: {} lacks {}", kLibrary, symbol));
}

std::string fileHolding(void* function) {
  Dl_info library{};
  if (dladdr(function, &library) == 0) return kLibrary;
  std::error_code ignored;
  return std::filesystem::canonical(library.dli_fname, ignored);
}

[[noreturn]] void failWithoutCard() {
  throw Error("there is no NVIDIA card: the driver finds none, or CUDA_VISIBLE_DEVICES hides it");
}

void expect(const Driver& driver, Result result, std::string_view call) {
  if (result == Result::NoDevice) failWithoutCard();
  if (result != Result::Success)
    throw Error(fmt::format("the NVIDIA driver cannot start: {} gives {}", call, driver.nameOf(result)));
}

}  // namespace

Driver Driver::open() {
  void* library = dlopen(kLibrary, RTLD_NOW | RTLD_LOCAL);
  if (!library) throw Error(fmt::format("there is no NVIDIA driver: {}", dlerror()));

  // The version comes first, since it explains a missing symbol.
  Driver driver;
  bind(library, "cuDriverGetVersion", driver.cuDriverGetVersion);
  driver.file = fileHolding(reinterpret_cast<void*>(driver.cuDriverGetVersion.function));
  if (driver.cuDriverGetVersion(&driver.version) == Result::StubLibrary)
    throw Error(fmt::format("there is no NVIDIA driver: {} is only the toolkit's stub", driver.file));
  if (driver.version < ptx::kOldestDriver)
    throw Error(fmt::format("the NVIDIA driver is too old: it is for CUDA {}, and {} or later is needed",
                            releaseOf(driver.version), releaseOf(ptx::kOldestDriver)));
#define CALL(name, suffix, ...) bind(library, #name #suffix, driver.name);
#include "cuda/calls.def"
#undef CALL
  expect(driver, driver.cuInit(0), "cuInit");
  return driver;
}

std::string Driver::nameOf(Result result) const {
  const char* name = nullptr;
  if (cuGetErrorName(result, &name) == Result::Success && name) return name;
  return fmt::format("error {}", static_cast<uint32_t>(result));
}

CardInfo findCard(const Driver& driver) {
  int count = 0;
  expect(driver, driver.cuDeviceGetCount(&count), "cuDeviceGetCount");
  if (count == 0) failWithoutCard();

  CardInfo card;
  expect(driver, driver.cuDeviceGet(&card.device, 0), "cuDeviceGet");
  std::array<char, 256> name{};
  expect(driver, driver.cuDeviceGetName(name.data(), name.size() - 1, card.device), "cuDeviceGetName");
  card.name = name.data();
  expect(driver, driver.cuDeviceTotalMem(&card.memoryBytes, card.device), "cuDeviceTotalMem");
  const auto ask = [&](DeviceAttribute attribute) {
    int value = 0;
    expect(driver, driver.cuDeviceGetAttribute(&value, attribute, card.device), "cuDeviceGetAttribute");
    return value;
  };
  card.capability = 10 * ask(DeviceAttribute::CapabilityMajor) + ask(DeviceAttribute::CapabilityMinor);
  if (card.capability < ptx::kOldestCard)
    throw Error(
        fmt::format("the NVIDIA card is too old: {} has compute capability {}, and {} or later is needed",
                    card.name, capabilityOf(card.capability), capabilityOf(ptx::kOldestCard)));
  if (ask(DeviceAttribute::VirtualMemory) == 0)
    throw Error(fmt::format("the NVIDIA card cannot serve: {} lacks virtual memory management", card.name));
  card.multiprocessors = ask(DeviceAttribute::Multiprocessors);
  card.residentThreads = card.multiprocessors * ask(DeviceAttribute::ThreadsPerMultiprocessor);
  card.sharedBytes = ask(DeviceAttribute::SharedBytesByOptIn);
  return card;
}

std::string describe(const Driver& driver, const CardInfo& card) {
  return fmt::format("{} (compute capability {}, {} GiB), with a driver for CUDA {}", card.name,
                     capabilityOf(card.capability), card.memoryBytes >> 30, releaseOf(driver.version));
}

}  // namespace wavetank::cuda
