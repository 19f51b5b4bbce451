// A kernel, with the arguments that have been set for its next launch.
#pragma once

#include <vector>

#include "api/opencl/program.h"
#include "api/opencl/request.h"
#include "runtime/kernel.h"

namespace wavetank::opencl {

// As the specification has it, only one thread at a time may set its arguments.
class Kernel : public ObjectOf<Kernel, cl_kernel> {
 public:
  static constexpr ObjectType kType{"a kernel", CL_INVALID_KERNEL};

  Kernel(std::shared_ptr<Program> program, std::shared_ptr<runtime::Kernel> code);
  ~Kernel() override { program_->countKernels(-1); }

  Program& program() const { return *program_; }
  const runtime::Kernel& code() const { return *code_; }

  size_t argumentCount() const { return arguments_.size(); }
  const isa::KernelArgument& declaration(cl_uint index) const;
  void setArgument(cl_uint index, size_t size, const void* value);

  // The kernel's own, and that of the arguments so far.
  uint64_t localBytes() const;

  // All but the sizes. The request keeps the buffers.
  runtime::LaunchCommand prepareLaunch(Request& request) const;

 private:
  struct Argument {
    const isa::KernelArgument* declared = nullptr;
    bool isSet = false;
    size_t localBytes = 0;
    std::weak_ptr<Buffer> buffer{};  // to set an argument does not retain it
  };

  // Returns where it ends. `bytes` may be null, and otherwise gets the address of each argument.
  uint64_t layOutLocalMemory(std::byte* bytes) const;

  const std::shared_ptr<Program> program_;
  const std::shared_ptr<runtime::Kernel> code_;
  std::vector<Argument> arguments_;
  std::vector<std::byte> bytes_;
};

}  // namespace wavetank::opencl
