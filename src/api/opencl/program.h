// Source, or a binary, and what its latest build made of it.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "api/opencl/context.h"
#include "clc/build.h"
#include "runtime/module.h"

namespace wavetank::opencl {

// It never changes; a new build replaces it.
struct Build {
  cl_build_status status = CL_BUILD_NONE;
  std::string options{};
  std::string log{};
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  std::string binary{};
  std::shared_ptr<runtime::Module> module{};  // once an executable is built
};
using BuildRef = std::shared_ptr<const Build>;

// Safe to use from many threads.
class Program : public ObjectOf<Program, cl_program> {
 public:
  static constexpr ObjectType kType{"a program", CL_INVALID_PROGRAM};

  Program(ContextRef context, std::optional<std::string> source, Build build = {})
      : context_(std::move(context)),
        source_(std::move(source)),
        build_(std::make_shared<Build>(std::move(build))) {}

  const ContextRef& context() const { return context_; }
  const std::optional<std::string>& source() const { return source_; }

  BuildRef build() const;
  // Fails the call if the program is being built, or has kernels.
  void rebuild(const std::function<Build(const Build& previous)>& make);

  // Fails the call unless an executable has been built.
  std::shared_ptr<runtime::Module> executable() const;
  void countKernels(int more) { kernels_ += more; }

 private:
  void setBuild(BuildRef build);

  const ContextRef context_;
  const std::optional<std::string> source_;
  std::atomic<int> kernels_ = 0;

  mutable std::mutex mutex_;
  BuildRef build_;
};

cl_program_binary_type binaryTypeOf(clc::BinaryKind kind);

// Throws Error if the code object is damaged.
std::shared_ptr<runtime::Module> loadExecutable(std::string_view binary);

}  // namespace wavetank::opencl
