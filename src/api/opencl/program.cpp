// Entry points: making programs, and asking about them.
#include "api/opencl/program.h"

#include <fmt/core.h>

#include "api/opencl/answer.h"
#include "api/opencl/platform.h"
#include "runtime/runtime.h"

namespace wavetank::opencl {
namespace {

// Programs keep binaries in caches of their own, and fall back to the source, so a bad one is no finding.
std::optional<Build> fromBinary(std::string_view binary) {
  const std::optional<clc::BinaryInfo> info = clc::identify(binary);
  if (!info || info->gpu != runtime::Runtime::get().gpu().target) return std::nullopt;
  try {
    if (info->kind == clc::BinaryKind::Executable) loadExecutable(binary);
  } catch (const Error& error) {
    printMessage(fmt::format("warning: {}: {}", runningCall, error.what()));
    return std::nullopt;
  }
  return Build{.type = binaryTypeOf(info->kind), .binary = std::string(binary)};
}

std::string kernelNames(const runtime::Module& module) {
  std::string names;
  for (const isa::Kernel& kernel : module.kernels())
    names.append(names.empty() ? "" : ";").append(kernel.name);
  return names;
}

// The answer's room holds the pointer to where the binary goes.
void copyBinary(const std::string& binary, const Answer& answer) {
  answer.reserve(sizeof(char*));
  if (char* to = answer.to ? *static_cast<char**>(answer.to) : nullptr) binary.copy(to, binary.size());
}

}  // namespace

cl_program_binary_type binaryTypeOf(clc::BinaryKind kind) {
  switch (kind) {
    case clc::BinaryKind::Object: return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
    case clc::BinaryKind::Library: return CL_PROGRAM_BINARY_TYPE_LIBRARY;
    case clc::BinaryKind::Executable: break;
  }
  return CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

std::shared_ptr<runtime::Module> loadExecutable(std::string_view binary) {
  return runtime::Module::fromBytes(std::as_bytes(std::span(binary)), "an OpenCL program");
}

BuildRef Program::build() const {
  const std::lock_guard lock(mutex_);
  return build_;
}

void Program::setBuild(BuildRef build) {
  const std::lock_guard lock(mutex_);
  build_.swap(build);
}

void Program::rebuild(const std::function<Build(const Build& previous)>& make) {
  expect(kernels_ == 0, CL_INVALID_OPERATION, "the program still has kernels");
  std::unique_lock lock(mutex_);
  const BuildRef previous = build_;
  expect(previous->status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION, "the program is being built");
  build_ = std::make_shared<Build>(Build{.status = CL_BUILD_IN_PROGRESS});
  lock.unlock();
  try {
    setBuild(std::make_shared<Build>(make(*previous)));
  } catch (...) {
    setBuild(previous);
    throw;
  }
}

std::shared_ptr<runtime::Module> Program::executable() const {
  std::shared_ptr<runtime::Module> module = build()->module;
  expect(module != nullptr, CL_INVALID_PROGRAM_EXECUTABLE,
         "the program has not been built, or its build failed");
  return module;
}

CL_API cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings,
                                            const size_t* lengths, cl_int* status) {
  return create(status, [&] {
    ContextRef owner = Context::from(context);
    expect(count != 0 && strings, CL_INVALID_VALUE, "there is no source");
    std::string source;
    for (cl_uint index = 0; index < count; ++index) {
      expect(strings[index] != nullptr, CL_INVALID_VALUE, "a string of the source is null");
      const size_t length = lengths && lengths[index] != 0 ? lengths[index] : SIZE_MAX;
      // Many programs count the terminator, or give the size of a larger array.
      source.append(strings[index], strnlen(strings[index], length));
    }
    return std::make_shared<Program>(std::move(owner), std::move(source))->publish();
  });
}

CL_API cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                            const size_t* lengths, const unsigned char** binaries,
                                            cl_int* verdicts, cl_int* status) {
  return create(status, [&] {
    ContextRef owner = Context::from(context);
    expect(count != 0 && lengths && binaries, CL_INVALID_VALUE, "there is no binary");
    expectDevices(count, devices);
    std::optional<Build> build;
    for (cl_uint index = 0; index < count; ++index) {
      const bool isGiven = lengths[index] != 0 && binaries[index];
      if (isGiven) build = fromBinary({reinterpret_cast<const char*>(binaries[index]), lengths[index]});
      if (verdicts) verdicts[index] = !isGiven ? CL_INVALID_VALUE : build ? CL_SUCCESS : CL_INVALID_BINARY;
      expect(isGiven, CL_INVALID_VALUE, "a binary is null or empty");
      if (!build) failSilently(CL_INVALID_BINARY);
    }
    return std::make_shared<Program>(std::move(owner), std::nullopt, std::move(*build))->publish();
  });
}

CL_API cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint count,
                                                    const cl_device_id* devices, const char* /*names*/,
                                                    cl_int* status) {
  return create(status, [&]() -> cl_program {
    Context::from(context);
    expectDevices(count, devices);
    reject(CL_INVALID_VALUE, "the device has no built-in kernels");
  });
}

CL_API cl_int clRetainProgram(cl_program program) {
  return call([&] { Program::from(program)->retain(); });
}

CL_API cl_int clReleaseProgram(cl_program program) {
  return call([&] { Program::toRelease(program)->release(); }, givingUp());
}

CL_API cl_int clGetProgramInfo(cl_program handle, cl_program_info name, size_t room, void* value,
                               size_t* size) {
  return call([&] {
    const auto program = Program::from(handle);
    const Answer answer{room, value, size};
    switch (name) {
      case CL_PROGRAM_REFERENCE_COUNT: return answer.value<cl_uint>(program->references());
      case CL_PROGRAM_CONTEXT: return answer.value<cl_context>(program->context()->handle());
      case CL_PROGRAM_NUM_DEVICES: return answer.value<cl_uint>(1);
      case CL_PROGRAM_DEVICES: return answer.value<cl_device_id>(theDevice());
      case CL_PROGRAM_SOURCE: return answer.text(program->source().value_or(""));
      case CL_PROGRAM_BINARY_SIZES: return answer.value<size_t>(program->build()->binary.size());
      case CL_PROGRAM_BINARIES: return copyBinary(program->build()->binary, answer);
      case CL_PROGRAM_NUM_KERNELS: return answer.value<size_t>(program->executable()->kernels().size());
      case CL_PROGRAM_KERNEL_NAMES: return answer.text(kernelNames(*program->executable()));
      default: Answer::unknown();
    }
  });
}

CL_API cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name,
                                    size_t room, void* value, size_t* size) {
  return call([&] {
    const BuildRef build = Program::from(program)->build();
    expectDevice(device);
    const Answer answer{room, value, size};
    switch (name) {
      case CL_PROGRAM_BUILD_STATUS: return answer.value<cl_build_status>(build->status);
      case CL_PROGRAM_BUILD_OPTIONS: return answer.text(build->options);
      case CL_PROGRAM_BUILD_LOG: return answer.text(build->log);
      case CL_PROGRAM_BINARY_TYPE: return answer.value<cl_program_binary_type>(build->type);
      default: Answer::unknown();
    }
  });
}

}  // namespace wavetank::opencl
