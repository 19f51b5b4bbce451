// OpenCL C to AMDGPU machine code, by the real compiler in processes of its own. Safe for many threads.
// Whatever the source, the options or the compiler do wrong comes back in the Result.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "clc/isolation/incident.h"
#include "support/options.h"

namespace wavetank::clc {

// An executable is a plain code object. It always has line tables, and its metadata always has the names,
// types and qualifiers of arguments. One that prints has `amdhsa.printf` and a `hidden_printf_buffer`.
enum class BinaryKind : uint8_t { Object, Library, Executable };

enum class Status : uint8_t {
  Success,
  InvalidOptions,  // CL_INVALID_BUILD_OPTIONS and its like
  NoCompiler,      // CL_COMPILER_NOT_AVAILABLE
  Failure,         // CL_BUILD_PROGRAM_FAILURE and its like: an error in the source, a crash or a hang
};

struct Target {
  std::string gpu;                        // "gfx90a"
  std::vector<std::string> extensions{};  // those that the source may use; empty for all that clang knows
};

struct Header {
  std::string name;  // as it is included
  std::string text;
};

struct Source {
  std::string text;
  std::string options{};  // as the program gave them
  std::vector<Header> headers{};
};

struct Result {
  Status status = Status::Failure;
  BinaryKind kind = BinaryKind::Executable;
  std::string binary{};
  std::string log{};
  // Also set if a retry succeeded. The caller passes it to `reportIncident`, in clc/finding.h.
  std::optional<Incident> incident{};
};

// `run` gives the compiler, its limits and the cache's folder.
Result build(const Source& source, const Target& target, const Options& run);
Result compile(const Source& source, const Target& target, const Options& run);

// Objects and libraries to an executable, or with -create-library to a library.
Result link(std::span<const std::string_view> binaries, std::string_view options, const Target& target,
            const Options& run);

struct BinaryInfo {
  BinaryKind kind;
  std::string gpu;
};

// Nothing unless it is an AMDGPU code object, or an undamaged object or library from `compile` or `link`.
std::optional<BinaryInfo> identify(std::string_view binary);

// Whether a compiler and its device libraries are installed. Starts no process.
bool compilerAvailable(const Options& run);

}  // namespace wavetank::clc
