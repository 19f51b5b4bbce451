// The few types and constants of NVIDIA's driver API that wavetank uses, so that no CUDA toolkit is needed.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace wavetank::cuda {

enum class Result : uint32_t {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NotInitialized = 3,
  Deinitialized = 4,
  StubLibrary = 34,
  NoDevice = 100,
  InvalidPtx = 218,
  OperatingSystem = 304,
  NotReady = 600,
  IllegalAddress = 700,
  LaunchTimeout = 702,
  AlreadyRegistered = 712,
  HardwareStackError = 714,
  IllegalInstruction = 715,
  MisalignedAddress = 716,
  InvalidAddressSpace = 717,
  InvalidPc = 718,
  LaunchFailed = 719,
  NotSupported = 801,
};

using Address = uint64_t;
struct Context;
struct Event;
struct Function;
struct Link;
struct Module;
struct Stream;

enum class DeviceAttribute : uint32_t {
  Multiprocessors = 16,
  ThreadsPerMultiprocessor = 39,
  CapabilityMajor = 75,
  CapabilityMinor = 76,
  SharedBytesByOptIn = 97,
  VirtualMemory = 102,
};

enum class FunctionAttribute : uint32_t { StaticSharedBytes = 1, MaxDynamicSharedBytes = 8 };
enum class JitOption : uint32_t { ErrorLog = 5, ErrorLogBytes = 6 };
enum class JitInput : uint32_t { Ptx = 1 };
enum class MemoryType : uint32_t { Host = 1, Device = 2 };

constexpr unsigned kStreamNonBlocking = 1;
constexpr unsigned kEventDisableTiming = 2;
constexpr unsigned kRegisterDeviceMap = 2;
constexpr unsigned kRegisterReadOnly = 8;

// In blocks.
constexpr std::array<uint32_t, 3> kMaxGrid{0x7fff'ffff, 0xffff, 0xffff};

// CUDA_MEMCPY2D
struct Copy2D {
  struct Side {
    size_t x = 0;
    size_t y = 0;
    MemoryType type = MemoryType::Host;
    void* host = nullptr;
    Address device = 0;
    void* array = nullptr;
    size_t pitch = 0;
  };
  Side from;
  Side to;
  size_t width = 0;
  size_t height = 0;
};

// CUmemLocation
struct Location {
  uint32_t type = 1;  // a device
  int device = 0;
};

// CUmemAllocationProp
struct AllocationProperties {
  uint32_t type = 1;  // resident, as opposed to managed
  uint32_t exportedAs = 0;
  Location location;
  void* windowsMetadata = nullptr;
  std::array<uint8_t, 8> flags{};
};

// CUmemAccessDesc
struct AccessRights {
  Location location;
  uint32_t flags = 3;  // read and write
};

}  // namespace wavetank::cuda
