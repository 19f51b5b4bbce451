// Entry point: what the device says of itself.
#include <fmt/format.h>

#include <array>
#include <optional>

#include "api/opencl/answer.h"
#include "api/opencl/platform.h"
#include "clc/build.h"
#include "runtime/printf_buffer.h"
#include "runtime/runtime.h"

namespace wavetank::opencl {
namespace {

using runtime::Runtime;

constexpr cl_uint kAmdVendorId = 0x1002;
constexpr size_t kMaxParameterBytes = 1024;
constexpr cl_device_fp_config kIeeeArithmetic = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST |
                                                CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;

// Booleans and enumerations too.
std::optional<cl_uint> wordOf(cl_device_info name, const runtime::GpuModel& gpu) {
  switch (name) {
    case CL_DEVICE_VENDOR_ID: return kAmdVendorId;
    case CL_DEVICE_MAX_COMPUTE_UNITS: return gpu.computeUnits;
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return gpu.clockMHz;
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return 3;
    case CL_DEVICE_ADDRESS_BITS: return 64;
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return kBaseAlignment * 8;
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return kBaseAlignment;
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return CL_READ_WRITE_CACHE;
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return 64;
    case CL_DEVICE_LOCAL_MEM_TYPE: return CL_LOCAL;
    case CL_DEVICE_MAX_CONSTANT_ARGS: return kMaxParameterBytes / sizeof(cl_mem);
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT: return gpu.fixedFeatures.find("sramecc+") != std::string::npos;
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE: return clc::compilerAvailable(Runtime::get().options());
    case CL_DEVICE_REFERENCE_COUNT: return 1;

    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: return CL_TRUE;
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
    case CL_DEVICE_IMAGE_SUPPORT: return CL_FALSE;
    case CL_DEVICE_MAX_READ_IMAGE_ARGS:
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_SAMPLERS:
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES: return 0;

    // As many as fill a lane's register.
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR: return 4;
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT: return 2;
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: return 1;
    default: return std::nullopt;
  }
}

// Those of cl_amd_device_attribute_query.
std::optional<cl_uint> amdWordOf(cl_device_info name, const runtime::GpuModel& gpu) {
  switch (name) {
    case CL_DEVICE_WAVEFRONT_WIDTH_AMD: return gpu.waveSize;
    case CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD: return gpu.simdsPerUnit;
    case CL_DEVICE_SIMD_WIDTH_AMD: return gpu.waveSize / 4;  // an instruction takes four cycles
    case CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD: return 1;
    case CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD: return gpu.memoryBusBits / 32;
    case CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD: return 4;
    case CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD: return 256;
    case CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD: return gpu.localBytes;
    case CL_DEVICE_LOCAL_MEM_BANKS_AMD: return 32;
    case CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD: return CL_FALSE;
    case CL_DEVICE_GFXIP_MAJOR_AMD: return gpu.major;
    case CL_DEVICE_GFXIP_MINOR_AMD: return gpu.minor;
    case CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD: return 8;
    case CL_DEVICE_PCIE_ID_AMD: return 0;
    default: return std::nullopt;
  }
}

// Sizes and bit fields.
std::optional<cl_ulong> longOf(cl_device_info name, const runtime::GpuModel& gpu) {
  static_assert(sizeof(size_t) == sizeof(cl_ulong));
  switch (name) {
    case CL_DEVICE_TYPE: return CL_DEVICE_TYPE_GPU;
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD: return kMaxGroupSize;
    case CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD: return gpu.maxGroupSize;
    case CL_DEVICE_GLOBAL_MEM_SIZE: return Runtime::get().memory().deviceBytes();
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return gpu.l2CacheBytes;
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return maxBufferBytes();
    case CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD: return 16 << 10;
    case CL_DEVICE_LOCAL_MEM_SIZE: return gpu.localBytes;
    case CL_DEVICE_MAX_PARAMETER_SIZE: return kMaxParameterBytes;
    case CL_DEVICE_PRINTF_BUFFER_SIZE: return runtime::PrintfBuffer::kBytes;
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return 1;
    case CL_DEVICE_QUEUE_PROPERTIES: return kQueueProperties;
    case CL_DEVICE_EXECUTION_CAPABILITIES: return CL_EXEC_KERNEL;
    case CL_DEVICE_HALF_FP_CONFIG:
    case CL_DEVICE_DOUBLE_FP_CONFIG: return kIeeeArithmetic;
    case CL_DEVICE_SINGLE_FP_CONFIG: {
      // Before gfx9 the compiler flushes them.
      const cl_device_fp_config lacking = gpu.major < 9 ? CL_FP_DENORM : 0;
      return (kIeeeArithmetic | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) & ~lacking;
    }
    case CL_DEVICE_PROFILING_TIMER_OFFSET_AMD: {
      const auto offset = std::chrono::system_clock::now().time_since_epoch() -
                          std::chrono::steady_clock::now().time_since_epoch();
      return std::chrono::nanoseconds(offset).count();
    }
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
    case CL_DEVICE_PARTITION_PROPERTIES:
    case CL_DEVICE_PARTITION_TYPE:
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH:
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return 0;
    default: return std::nullopt;
  }
}

std::optional<std::string> textOf(cl_device_info name, const runtime::GpuModel& gpu) {
  switch (name) {
    case CL_DEVICE_NAME: return std::string(gpu.target);
    case CL_DEVICE_BOARD_NAME_AMD: return std::string(gpu.productName);
    case CL_DEVICE_VENDOR: return std::string(kVendor);
    case CL_DEVICE_PROFILE: return "FULL_PROFILE";
    case CL_DEVICE_VERSION: return std::string(kVersion);
    case CL_DEVICE_OPENCL_C_VERSION: return "OpenCL C 1.2 ";
    case CL_DRIVER_VERSION: return WAVETANK_VERSION;
    case CL_DEVICE_BUILT_IN_KERNELS: return "";
    case CL_DEVICE_EXTENSIONS:
      return fmt::format("{} cl_amd_device_attribute_query", fmt::join(languageExtensions(), " "));
    default: return std::nullopt;
  }
}

// cl_device_topology_amd, which not every release of the headers has.
struct Topology {
  cl_uint type = 1;  // CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD
  std::array<cl_char, 17> unused{};
  cl_char bus = 1;
  cl_char device = 0;
  cl_char function = 0;
};

void describeDevice(cl_device_info name, const Answer& answer) {
  const runtime::GpuModel& gpu = Runtime::get().gpu();
  if (const auto word = wordOf(name, gpu)) return answer.value<cl_uint>(*word);
  if (const auto word = amdWordOf(name, gpu)) return answer.value<cl_uint>(*word);
  if (const auto number = longOf(name, gpu)) return answer.value<cl_ulong>(*number);
  if (const auto text = textOf(name, gpu)) return answer.text(*text);
  switch (name) {
    case CL_DEVICE_PLATFORM: return answer.value<cl_platform_id>(thePlatform());
    case CL_DEVICE_PARENT_DEVICE: return answer.value<cl_device_id>(nullptr);
    case CL_DEVICE_TOPOLOGY_AMD: return answer.value<Topology>({});
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return answer.list<size_t>(std::array<size_t, 3>{gpu.maxGroupSize, gpu.maxGroupSize, gpu.maxGroupSize});
    case CL_DEVICE_GLOBAL_FREE_MEMORY_AMD: {
      // In all, and in the largest block. Some programs leave room only for the first.
      const size_t kibibytes = Runtime::get().memory().freeBytes(0) >> 10;
      if (answer.to && answer.room == sizeof kibibytes) return answer.value<size_t>(kibibytes);
      return answer.list<size_t>(std::array{kibibytes, kibibytes});
    }
    default: Answer::unknown();
  }
}

}  // namespace

const std::vector<std::string>& languageExtensions() {
  static const auto* const names = new std::vector<std::string>{"cl_khr_byte_addressable_store",
                                                                "cl_khr_fp16",
                                                                "cl_khr_fp64",
                                                                "cl_khr_global_int32_base_atomics",
                                                                "cl_khr_global_int32_extended_atomics",
                                                                "cl_khr_local_int32_base_atomics",
                                                                "cl_khr_local_int32_extended_atomics",
                                                                "cl_khr_int64_base_atomics",
                                                                "cl_khr_int64_extended_atomics",
                                                                "cl_amd_media_ops",
                                                                "cl_amd_media_ops2"};
  return *names;
}

uint64_t maxBufferBytes() { return Runtime::get().memory().deviceBytes(); }

CL_API cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void* value,
                              size_t* size) {
  return call([&] {
    expectDevice(device);
    describeDevice(name, {room, value, size});
  });
}

}  // namespace wavetank::opencl
