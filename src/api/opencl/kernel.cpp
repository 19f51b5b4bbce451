// Entry points: making kernels, setting their arguments, and asking about them.
#include "api/opencl/kernel.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "api/opencl/answer.h"
#include "api/opencl/platform.h"
#include "runtime/align.h"
#include "runtime/runtime.h"

namespace wavetank::opencl {
namespace {

bool isBuffer(const isa::KernelArgument& argument) { return argument.kind == "global_buffer"; }
bool isLocal(const isa::KernelArgument& argument) { return argument.kind == "dynamic_shared_pointer"; }

void store(std::byte* bytes, const isa::KernelArgument& argument, uint64_t value) {
  std::memcpy(bytes + argument.offset, &value, std::min<size_t>(argument.size, sizeof value));
}

void expectSize(cl_uint index, size_t given, size_t wanted) {
  if (given != wanted)
    reject(CL_INVALID_ARG_SIZE, fmt::format("argument {} takes {} bytes, not {}", index, wanted, given));
}

std::string attributesOf(const isa::Kernel& kernel) {
  std::vector<std::string> attributes;
  if (kernel.requiredGroupSize[0] != 0)
    attributes.push_back(fmt::format("reqd_work_group_size({})", fmt::join(kernel.requiredGroupSize, ",")));
  if (kernel.groupSizeHint[0] != 0)
    attributes.push_back(fmt::format("work_group_size_hint({})", fmt::join(kernel.groupSizeHint, ",")));
  if (!kernel.vectorTypeHint.empty())
    attributes.push_back(fmt::format("vec_type_hint({})", kernel.vectorTypeHint));
  return fmt::format("{}", fmt::join(attributes, " "));
}

cl_kernel_arg_address_qualifier addressQualifierOf(const isa::KernelArgument& argument) {
  if (argument.addressSpace == "global") return CL_KERNEL_ARG_ADDRESS_GLOBAL;
  if (argument.addressSpace == "constant") return CL_KERNEL_ARG_ADDRESS_CONSTANT;
  return argument.addressSpace == "local" ? CL_KERNEL_ARG_ADDRESS_LOCAL : CL_KERNEL_ARG_ADDRESS_PRIVATE;
}

cl_kernel_arg_type_qualifier typeQualifierOf(const isa::KernelArgument& argument) {
  return (argument.isConst ? CL_KERNEL_ARG_TYPE_CONST : 0) |
         (argument.isRestrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
         (argument.isVolatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

}  // namespace

Kernel::Kernel(std::shared_ptr<Program> program, std::shared_ptr<runtime::Kernel> code)
    : program_(std::move(program)), code_(std::move(code)), bytes_(code_->explicitBytes()) {
  for (const isa::KernelArgument& argument : code_->info().arguments)
    if (!argument.kind.starts_with("hidden_")) arguments_.push_back({&argument});
  program_->countKernels(1);
}

const isa::KernelArgument& Kernel::declaration(cl_uint index) const {
  if (index >= arguments_.size())
    reject(CL_INVALID_ARG_INDEX, fmt::format("kernel {} has no argument {}", code_->displayName(), index));
  return *arguments_[index].declared;
}

void Kernel::setArgument(cl_uint index, size_t size, const void* value) {
  const isa::KernelArgument& declared = declaration(index);
  Argument& argument = arguments_[index];
  if (isLocal(declared)) {
    expect(value == nullptr, CL_INVALID_ARG_VALUE, "a local argument takes only a size");
    expect(size != 0, CL_INVALID_ARG_SIZE, "a local argument cannot have 0 bytes");
    argument.localBytes = std::min<size_t>(size, UINT32_MAX);
  } else if (isBuffer(declared)) {
    expectSize(index, size, sizeof(cl_mem));
    cl_mem handle = nullptr;
    if (value) std::memcpy(static_cast<void*>(&handle), value, size);
    const BufferRef buffer = handle ? Buffer::from(handle) : nullptr;
    argument.buffer = buffer;
    store(bytes_.data(), declared, buffer ? buffer->storage()->address() : 0);
  } else if (declared.kind == "by_value") {
    expect(value != nullptr, CL_INVALID_ARG_VALUE, "the value is null");
    expectSize(index, size, declared.size);
    std::memcpy(bytes_.data() + declared.offset, value, size);
  } else if (declared.kind == "sampler") {
    expectSize(index, size, sizeof(cl_sampler));
    reject(CL_INVALID_SAMPLER, "the device has no images, so there are no samplers");
  } else {
    failUnsupported(declared.kind + " arguments");
  }
  argument.isSet = true;
}

uint64_t Kernel::layOutLocalMemory(std::byte* bytes) const {
  uint64_t end = code_->info().descriptor.groupSegmentSize;
  for (const Argument& argument : arguments_) {
    if (argument.localBytes == 0) continue;
    end = runtime::alignUp(end, argument.declared->pointeeAlignment);
    if (bytes) store(bytes, *argument.declared, end);
    end += argument.localBytes;
  }
  return end;
}

uint64_t Kernel::localBytes() const { return layOutLocalMemory(nullptr); }

runtime::LaunchCommand Kernel::prepareLaunch(Request& request) const {
  for (size_t index = 0; index < arguments_.size(); ++index) {
    const Argument& argument = arguments_[index];
    if (!argument.isSet)
      reject(CL_INVALID_KERNEL_ARGS,
             fmt::format("argument {} of kernel {} is not set", index, code_->displayName()));
    // The address of one that was released stays, so that `check` can name the line that uses it.
    if (const BufferRef buffer = argument.buffer.lock()) request.keep(buffer->storage());
  }
  runtime::LaunchCommand launch{.kernel = code_, .arguments = bytes_, .isOpenCl = true};
  const uint64_t local = layOutLocalMemory(launch.arguments.data());
  if (const uint32_t limit = runtime::Runtime::get().gpu().localBytes; local > limit)
    reject(CL_OUT_OF_RESOURCES,
           fmt::format("the kernel needs {} bytes of local memory, and the limit is {}", local, limit));
  launch.dynamicLocalBytes = local - code_->info().descriptor.groupSegmentSize;
  return launch;
}

CL_API cl_kernel clCreateKernel(cl_program handle, const char* name, cl_int* status) {
  return create(status, [&] {
    auto program = Program::from(handle);
    const auto module = program->executable();
    expect(name != nullptr, CL_INVALID_VALUE, "the name is null");
    auto code = module->findKernel(name);
    if (!code) reject(CL_INVALID_KERNEL_NAME, fmt::format("the program has no kernel {}", name));
    return std::make_shared<Kernel>(std::move(program), std::move(code))->publish();
  });
}

CL_API cl_int clCreateKernelsInProgram(cl_program handle, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  return call([&] {
    const auto program = Program::from(handle);
    const auto module = program->executable();
    expect(!kernels || room >= module->kernels().size(), CL_INVALID_VALUE,
           "there is too little room for the kernels");
    if (count) *count = module->kernels().size();
    if (!kernels) return;
    std::vector<std::shared_ptr<Kernel>> made;  // all or none
    for (const isa::Kernel& kernel : module->kernels())
      made.push_back(std::make_shared<Kernel>(program, module->findKernel(kernel.name)));
    std::ranges::transform(made, kernels, &Kernel::publish);
  });
}

CL_API cl_int clRetainKernel(cl_kernel kernel) {
  return call([&] { Kernel::from(kernel)->retain(); });
}

CL_API cl_int clReleaseKernel(cl_kernel kernel) {
  return call([&] { Kernel::toRelease(kernel)->release(); }, givingUp());
}

CL_API cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  return call([&] { Kernel::from(kernel)->setArgument(index, size, value); });
}

CL_API cl_int clGetKernelInfo(cl_kernel handle, cl_kernel_info name, size_t room, void* value, size_t* size) {
  return call([&] {
    const auto kernel = Kernel::from(handle);
    const Answer answer{room, value, size};
    switch (name) {
      case CL_KERNEL_FUNCTION_NAME: return answer.text(kernel->code().info().name);
      case CL_KERNEL_NUM_ARGS: return answer.value<cl_uint>(kernel->argumentCount());
      case CL_KERNEL_REFERENCE_COUNT: return answer.value<cl_uint>(kernel->references());
      case CL_KERNEL_CONTEXT: return answer.value<cl_context>(kernel->program().context()->handle());
      case CL_KERNEL_PROGRAM: return answer.value<cl_program>(kernel->program().handle());
      case CL_KERNEL_ATTRIBUTES: return answer.text(attributesOf(kernel->code().info()));
      default: Answer::unknown();
    }
  });
}

CL_API cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, size_t room,
                                 void* value, size_t* size) {
  return call([&] {
    const auto kernel = Kernel::from(handle);
    const isa::KernelArgument& argument = kernel->declaration(index);
    if (argument.typeName.empty()) failSilently(CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    const Answer answer{room, value, size};
    switch (name) {
      case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return answer.value<cl_uint>(addressQualifierOf(argument));
      case CL_KERNEL_ARG_ACCESS_QUALIFIER: return answer.value<cl_uint>(CL_KERNEL_ARG_ACCESS_NONE);
      case CL_KERNEL_ARG_TYPE_QUALIFIER: return answer.value<cl_bitfield>(typeQualifierOf(argument));
      case CL_KERNEL_ARG_TYPE_NAME: return answer.text(argument.typeName);
      case CL_KERNEL_ARG_NAME: return answer.text(argument.name);
      default: Answer::unknown();
    }
  });
}

CL_API cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name,
                                       size_t room, void* value, size_t* size) {
  return call([&] {
    const auto kernel = Kernel::from(handle);
    if (device) expectDevice(device);
    const isa::Kernel& info = kernel->code().info();
    const auto [x, y, z] = info.requiredGroupSize;
    const Answer answer{room, value, size};
    switch (name) {
      case CL_KERNEL_WORK_GROUP_SIZE: return answer.value<size_t>(kernel->code().maxGroupSize());
      case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return answer.list<size_t>(std::array<size_t, 3>{x, y, z});
      case CL_KERNEL_LOCAL_MEM_SIZE: return answer.value<cl_ulong>(kernel->localBytes());
      case CL_KERNEL_PRIVATE_MEM_SIZE: return answer.value<cl_ulong>(info.descriptor.privateSegmentSize);
      case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return answer.value<size_t>(runtime::Runtime::get().gpu().waveSize);
      default: Answer::unknown();
    }
  });
}

}  // namespace wavetank::opencl
