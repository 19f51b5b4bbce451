// The one platform, and its one device.
#pragma once

#include <string>
#include <vector>

#include "api/opencl/call.h"

namespace wavetank::opencl {

constexpr std::string_view kVendor = "Advanced Micro Devices, Inc.";
constexpr std::string_view kVersion = "OpenCL 1.2 wavetank " WAVETANK_VERSION;

// For a kernel that requires no size of its own, as the compiler assumes.
constexpr size_t kMaxGroupSize = 256;
constexpr size_t kBaseAlignment = 128;  // of sub-buffers, in bytes
constexpr cl_command_queue_properties kQueueProperties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

cl_platform_id thePlatform();
cl_device_id theDevice();

void expectDevice(cl_device_id device);
// Null and 0 stand for all the devices.
void expectDevices(cl_uint count, const cl_device_id* devices);
// That devices of this type include ours.
void expectDeviceType(cl_device_type type);

// The extensions of OpenCL C.
const std::vector<std::string>& languageExtensions();
uint64_t maxBufferBytes();

}  // namespace wavetank::opencl
