// The clang commands that turn OpenCL C into a code object.
#pragma once

#include "clc/build_options.h"
#include "clc/isolation/bundle.h"

namespace wavetank::clc {

constexpr const char* kLanguage = "OpenCL";

// An empty source, which must be in the build's folder. clang 15 links bitcode only into a source.
constexpr const char* kStubFile = "link-stub.cl";

// Throws InvalidOptions if the job's are, and Error if the device libraries do not know its GPU.
class Recipe {
 public:
  Recipe(Job job, Toolchain toolchain);

  const CodeOptions& codeOptions() const { return options_.code; }
  std::vector<std::string> searchPath() const;

  // Source to unoptimised bitcode, whose line tables place the source in `shownFolder`.
  Step frontEnd(const std::filesystem::path& shownFolder = ".") const;

  // Source to source that includes nothing, and has only the macros of OpenCL's own header.
  Step preprocess() const;

  // The job's bitcode, or the front end's, to one module.
  Step merge() const;

  // The same to a library or a code object. `bitcode` is the contents of those files.
  std::vector<Step> backEnd(std::string_view bitcode) const;

  // All of it, or as far as the step named, without the cache. Returns whether that succeeded.
  bool run(StepRunner& runner, std::string_view lastStep) const;

  // Whether the device libraries have it.
  bool knows(const std::string& gpu) const;

 private:
  using Arguments = std::vector<std::string>;

  Arguments common() const;
  Arguments forSource() const;
  Arguments linking(const std::vector<std::string>& modules) const;
  Arguments deviceLibraries() const;
  Arguments pointerStyle() const;
  std::vector<std::string> modules() const;
  std::vector<Step> bindPrintf() const;
  bool hasLibrary(std::string_view name) const;
  int codeObjectVersion() const;

  Job job_;
  Toolchain toolchain_;
  BuildOptions options_;
};

}  // namespace wavetank::clc
