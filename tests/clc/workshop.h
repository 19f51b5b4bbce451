// A folder with an empty cache, and scripts that stand in for the compiler.
#pragma once

#include "clc/build.h"
#include "clc/isolation/process.h"
#include "clc/isolation/scratch.h"
#include "clc/isolation/toolchain.h"
#include "cli/shell.h"
#include "isa/code_object.h"
#include "support/files.h"

namespace wavetank::test {

namespace fs = std::filesystem;
using clc::Result;
using clc::Status;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kKernel = "kernel void fill(global int* out) { out[0] = 1; }\n";

class Workshop : public testing::Test {
 protected:
  Workshop() { run.cacheDir = folder.path() / "cache"; }

  Result build(const std::string& source, const std::string& options = "",
               const std::string& gpu = "gfx90a") const {
    return clc::build({source, options}, {gpu}, run);
  }

  // Runs `script` before the real compiler, except for --version. $HERE is the test's folder.
  void wrapCompiler(const std::string& script) {
    run.compiler =
        folder.write("wrapped clang", "#!/bin/sh\nCLANG=" + quoted(clc::installedCompilers().at(0)) +
                                          " HERE=" + quoted(folder.path()) +
                                          "\n[ \"$1\" = --version ] && exec \"$CLANG\" --version\n" + script +
                                          "\nexec \"$CLANG\" \"$@\"\n");
    permissions(run.compiler, fs::perms::owner_all);
  }

  static std::string quoted(const fs::path& path) { return clc::shellWord(path.native()); }
  static std::string contentsOf(const fs::path& file) { return readFile(file, clc::kLargestFile); }

  TemporaryFolder folder;
  Options run;
};

inline isa::Bytes bytesOf(const Result& result) { return std::as_bytes(std::span(result.binary)); }

// The log, if the build failed.
inline std::vector<std::string> kernelsOf(const Result& result) {
  if (result.status != Status::Success) return {result.log};
  const isa::CodeObject code(bytesOf(result));
  std::vector<std::string> names;
  for (const isa::Kernel& kernel : code.kernels()) names.push_back(kernel.name);
  return names;
}

inline auto endsAs(Status status, const std::string& message) {
  return AllOf(testing::Field(&Result::status, status), testing::Field(&Result::log, HasSubstr(message)));
}

}  // namespace wavetank::test

namespace wavetank::clc {

inline void PrintTo(const Result& result, std::ostream* stream) {
  *stream << "status " << static_cast<int>(result.status) << ", log: " << result.log;
}

}  // namespace wavetank::clc
