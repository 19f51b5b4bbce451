// Entry points: building, compiling and linking. Each is done by the time it returns, callback and all.
#include <fmt/core.h>

#include "api/opencl/platform.h"
#include "api/opencl/program.h"
#include "clc/finding.h"
#include "runtime/runtime.h"

namespace wavetank::opencl {
namespace {

using runtime::Runtime;
using BuildCallback = void(cl_program, void*);

// Each of the three calls has its own names for the same failures.
struct Codes {
  cl_int invalidOptions;
  cl_int noCompiler;
  cl_int failure;
};
constexpr Codes kBuildCodes{CL_INVALID_BUILD_OPTIONS, CL_COMPILER_NOT_AVAILABLE, CL_BUILD_PROGRAM_FAILURE};
constexpr Codes kCompileCodes{CL_INVALID_COMPILER_OPTIONS, CL_COMPILER_NOT_AVAILABLE,
                              CL_COMPILE_PROGRAM_FAILURE};
constexpr Codes kLinkCodes{CL_INVALID_LINKER_OPTIONS, CL_LINKER_NOT_AVAILABLE, CL_LINK_PROGRAM_FAILURE};

clc::Target target() { return {std::string(Runtime::get().gpu().target), languageExtensions()}; }

std::string textOf(const char* options) { return options ? options : ""; }

// Loads the result, which may turn it into a failure.
Build buildFrom(clc::Result& result, const char* options) {
  if (result.incident) clc::reportIncident(*result.incident);
  Build build{.status = CL_BUILD_ERROR, .options = textOf(options), .log = result.log};
  if (result.status != clc::Status::Success) return build;
  try {
    if (result.kind == clc::BinaryKind::Executable) build.module = loadExecutable(result.binary);
  } catch (const Error& error) {
    result.status = clc::Status::Failure;
    build.log += fmt::format("error: {}\n", error.what());
    return build;
  }
  build.status = CL_BUILD_SUCCESS;
  build.type = binaryTypeOf(result.kind);
  build.binary = std::move(result.binary);
  return build;
}

void expectSuccess(const clc::Result& result, const Codes& codes) {
  const std::string_view firstLine = std::string_view(result.log).substr(0, result.log.find('\n'));
  switch (result.status) {
    case clc::Status::Success: return;
    case clc::Status::InvalidOptions: reject(codes.invalidOptions, firstLine);
    case clc::Status::NoCompiler:
      printMessage(fmt::format("error: {}: {}", runningCall, firstLine));
      failSilently(codes.noCompiler);
    case clc::Status::Failure: failSilently(codes.failure);
  }
}

clc::Result buildBinary(const Build& previous) {
  expect(!previous.binary.empty(), CL_INVALID_BINARY, "the program has neither source nor a binary");
  if (previous.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
    return {.status = clc::Status::Success, .binary = previous.binary};
  return clc::link(std::array<std::string_view, 1>{previous.binary}, "", target(), Runtime::get().options());
}

std::vector<clc::Header> headersOf(cl_uint count, const cl_program* programs, const char** names) {
  expect(count == 0 ? !programs && !names : programs && names, CL_INVALID_VALUE,
         "the lists of headers and their length disagree");
  std::vector<clc::Header> headers;
  for (cl_uint index = 0; index < count; ++index) {
    const auto header = Program::from(programs[index]);
    expect(header->source().has_value(), CL_INVALID_OPERATION, "a header has no source");
    expect(names[index] != nullptr, CL_INVALID_VALUE, "a header has no name");
    headers.push_back({names[index], *header->source()});
  }
  return headers;
}

clc::Result link(std::span<const cl_program> programs, const char* options) {
  std::vector<BuildRef> inputs;
  std::vector<std::string_view> binaries;
  for (cl_program program : programs) {
    const Build& input = *inputs.emplace_back(Program::from(program)->build());
    expect(
        input.type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT || input.type == CL_PROGRAM_BINARY_TYPE_LIBRARY,
        CL_INVALID_OPERATION, "an input is neither a compiled object nor a library");
    binaries.emplace_back(input.binary);
  }
  return clc::link(binaries, textOf(options), target(), Runtime::get().options());
}

}  // namespace

CL_API cl_int clBuildProgram(cl_program handle, cl_uint count, const cl_device_id* devices,
                             const char* options, BuildCallback* notify, void* data) {
  return call([&] {
    const auto program = Program::from(handle);
    expectDevices(count, devices);
    expectCallback(notify, data);
    clc::Result result;
    program->rebuild([&](const Build& previous) {
      result = program->source()
                   ? clc::build({*program->source(), textOf(options)}, target(), Runtime::get().options())
                   : buildBinary(previous);
      return buildFrom(result, options);
    });
    if (notify) notify(handle, data);
    expectSuccess(result, kBuildCodes);
  });
}

CL_API cl_int clCompileProgram(cl_program handle, cl_uint count, const cl_device_id* devices,
                               const char* options, cl_uint headerCount, const cl_program* headers,
                               const char** headerNames, BuildCallback* notify, void* data) {
  return call([&] {
    const auto program = Program::from(handle);
    expectDevices(count, devices);
    expectCallback(notify, data);
    expect(program->source().has_value(), CL_INVALID_OPERATION, "the program has no source");
    const clc::Source source{*program->source(), textOf(options),
                             headersOf(headerCount, headers, headerNames)};
    clc::Result result;
    program->rebuild([&](const Build& /*previous*/) {
      result = clc::compile(source, target(), Runtime::get().options());
      return buildFrom(result, options);
    });
    if (notify) notify(handle, data);
    expectSuccess(result, kCompileCodes);
  });
}

// A link that fails still gives a program, which holds the log.
CL_API cl_program clLinkProgram(cl_context context, cl_uint count, const cl_device_id* devices,
                                const char* options, cl_uint inputCount, const cl_program* inputs,
                                BuildCallback* notify, void* data, cl_int* status) {
  cl_program linked = nullptr;
  const cl_int code = call([&] {
    ContextRef owner = Context::from(context);
    expectDevices(count, devices);
    expectCallback(notify, data);
    expect(inputCount != 0 && inputs, CL_INVALID_VALUE, "there is nothing to link");
    clc::Result result = link({inputs, inputCount}, options);
    if (result.status == clc::Status::Success || result.status == clc::Status::Failure) {
      linked =
          std::make_shared<Program>(std::move(owner), std::nullopt, buildFrom(result, options))->publish();
      if (notify) notify(linked, data);
    }
    expectSuccess(result, kLinkCodes);
  });
  if (status) *status = code;
  return linked;
}

}  // namespace wavetank::opencl
