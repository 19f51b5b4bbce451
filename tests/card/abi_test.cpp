// Compares wavetank's declarations of the driver's interface with NVIDIA's header, where that is installed.
#include "cuda/abi.h"

#include <gtest/gtest.h>

#ifdef CUDA_HEADER
#include CUDA_HEADER

#include <string>
#include <type_traits>

// Recent headers go on to a second version of this call, which older drivers lack.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end);

namespace wavetank::cuda {
namespace {

// What matters of a parameter: its size, and that of the number or structure that it points to.
template <class T>
std::string passingOf() {
  using Target = std::remove_cv_t<std::remove_pointer_t<T>>;
  std::string text = (std::is_floating_point_v<Target> ? " float" : " ") + std::to_string(sizeof(T));
  if constexpr (std::is_pointer_v<T> && !std::is_void_v<Target> && requires { sizeof(Target); })
    text += "*" + std::to_string(sizeof(Target));
  return text;
}

template <class Returned, class... Parameters>
std::string signatureOf(Returned (* /*function*/)(Parameters...)) {
  return (passingOf<Returned>() + ... + passingOf<Parameters>());
}

#define TEXT(name) #name
#define EXPANDED(name) TEXT(name)

TEST(DriverAbi, CallsHaveTheHeadersSymbolsAndParameters) {
#define CALL(name, suffix, ...)                                         \
  EXPECT_EQ(signatureOf(static_cast<Result (*)(__VA_ARGS__)>(nullptr)), \
            signatureOf(static_cast<decltype(&name)>(nullptr)))         \
      << #name;                                                         \
  EXPECT_STREQ(#name #suffix, EXPANDED(name));
#include "cuda/calls.def"
#undef CALL
}

#define SAME(ours, theirs) EXPECT_EQ(static_cast<uint64_t>(ours), static_cast<uint64_t>(theirs))

TEST(DriverAbi, ResultsAreTheHeaders) {
  SAME(Result::Success, CUDA_SUCCESS);
  SAME(Result::InvalidValue, CUDA_ERROR_INVALID_VALUE);
  SAME(Result::OutOfMemory, CUDA_ERROR_OUT_OF_MEMORY);
  SAME(Result::NotInitialized, CUDA_ERROR_NOT_INITIALIZED);
  SAME(Result::Deinitialized, CUDA_ERROR_DEINITIALIZED);
  SAME(Result::StubLibrary, CUDA_ERROR_STUB_LIBRARY);
  SAME(Result::NoDevice, CUDA_ERROR_NO_DEVICE);
  SAME(Result::InvalidPtx, CUDA_ERROR_INVALID_PTX);
  SAME(Result::OperatingSystem, CUDA_ERROR_OPERATING_SYSTEM);
  SAME(Result::NotReady, CUDA_ERROR_NOT_READY);
  SAME(Result::IllegalAddress, CUDA_ERROR_ILLEGAL_ADDRESS);
  SAME(Result::LaunchTimeout, CUDA_ERROR_LAUNCH_TIMEOUT);
  SAME(Result::AlreadyRegistered, CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
  SAME(Result::HardwareStackError, CUDA_ERROR_HARDWARE_STACK_ERROR);
  SAME(Result::IllegalInstruction, CUDA_ERROR_ILLEGAL_INSTRUCTION);
  SAME(Result::MisalignedAddress, CUDA_ERROR_MISALIGNED_ADDRESS);
  SAME(Result::InvalidAddressSpace, CUDA_ERROR_INVALID_ADDRESS_SPACE);
  SAME(Result::InvalidPc, CUDA_ERROR_INVALID_PC);
  SAME(Result::LaunchFailed, CUDA_ERROR_LAUNCH_FAILED);
  SAME(Result::NotSupported, CUDA_ERROR_NOT_SUPPORTED);
}

TEST(DriverAbi, ConstantsAreTheHeaders) {
  SAME(DeviceAttribute::Multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  SAME(DeviceAttribute::ThreadsPerMultiprocessor, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  SAME(DeviceAttribute::CapabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  SAME(DeviceAttribute::CapabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  SAME(DeviceAttribute::SharedBytesByOptIn, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  SAME(DeviceAttribute::VirtualMemory, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED);
  SAME(FunctionAttribute::StaticSharedBytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  SAME(FunctionAttribute::MaxDynamicSharedBytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  SAME(JitOption::ErrorLog, CU_JIT_ERROR_LOG_BUFFER);
  SAME(JitOption::ErrorLogBytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
  SAME(JitInput::Ptx, CU_JIT_INPUT_PTX);
  SAME(MemoryType::Host, CU_MEMORYTYPE_HOST);
  SAME(MemoryType::Device, CU_MEMORYTYPE_DEVICE);
  SAME(kStreamNonBlocking, CU_STREAM_NON_BLOCKING);
  SAME(kEventDisableTiming, CU_EVENT_DISABLE_TIMING);
  SAME(kRegisterDeviceMap, CU_MEMHOSTREGISTER_DEVICEMAP);
  SAME(kRegisterReadOnly, CU_MEMHOSTREGISTER_READ_ONLY);
  SAME(Location().type, CU_MEM_LOCATION_TYPE_DEVICE);
  SAME(AllocationProperties().type, CU_MEM_ALLOCATION_TYPE_PINNED);
  SAME(AllocationProperties().exportedAs, CU_MEM_HANDLE_TYPE_NONE);
  SAME(AccessRights().flags, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
}

TEST(DriverAbi, LayoutsAreTheHeaders) {
  SAME(offsetof(Copy2D, from.type), offsetof(CUDA_MEMCPY2D, srcMemoryType));
  SAME(offsetof(Copy2D, from.host), offsetof(CUDA_MEMCPY2D, srcHost));
  SAME(offsetof(Copy2D, from.device), offsetof(CUDA_MEMCPY2D, srcDevice));
  SAME(offsetof(Copy2D, from.pitch), offsetof(CUDA_MEMCPY2D, srcPitch));
  SAME(offsetof(Copy2D, to.type), offsetof(CUDA_MEMCPY2D, dstMemoryType));
  SAME(offsetof(Copy2D, to.host), offsetof(CUDA_MEMCPY2D, dstHost));
  SAME(offsetof(Copy2D, to.device), offsetof(CUDA_MEMCPY2D, dstDevice));
  SAME(offsetof(Copy2D, to.pitch), offsetof(CUDA_MEMCPY2D, dstPitch));
  SAME(offsetof(Copy2D, width), offsetof(CUDA_MEMCPY2D, WidthInBytes));
  SAME(offsetof(Copy2D, height), offsetof(CUDA_MEMCPY2D, Height));
  SAME(offsetof(AllocationProperties, exportedAs), offsetof(CUmemAllocationProp, requestedHandleTypes));
  SAME(offsetof(AllocationProperties, location.device), offsetof(CUmemAllocationProp, location.id));
  SAME(offsetof(AllocationProperties, flags), offsetof(CUmemAllocationProp, allocFlags));
  SAME(offsetof(AccessRights, flags), offsetof(CUmemAccessDesc, flags));
}

}  // namespace
}  // namespace wavetank::cuda

#else

TEST(DriverAbi, IsTheHeaders) { GTEST_SKIP() << "cuda.h is not installed"; }

#endif
