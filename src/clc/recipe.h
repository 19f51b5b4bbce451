// The clang commands that turn a job's source or bitcode into a code object. Each language has its own.
#pragma once

#include <memory>

#include "clc/build_options.h"
#include "clc/isolation/bundle.h"

namespace wavetank::clc {

// An empty source, which must be in the build's folder. clang 15 links bitcode only into a source.
constexpr const char* kStubFile = "link-stub.cl";
constexpr const char* kFrontEndOutput = "front-end.bc";
constexpr const char* kBackEndOutput = "program.co";

using Arguments = std::vector<std::string>;

void append(Arguments& to, const Arguments& more);

// "gfx90a" for "gfx90a:xnack-".
std::string processorOf(std::string_view target);

class Recipe {
 public:
  virtual ~Recipe() = default;

  const CodeOptions& codeOptions() const { return code_; }
  std::vector<std::string> searchPath() const;

  // That of its sources, without the dot.
  virtual std::string_view extension() const = 0;

  // Source to unoptimised bitcode, whose line tables place the source in `shownFolder`.
  Step frontEnd(const std::filesystem::path& shownFolder = ".") const;

  // Source to source that includes nothing, and leaves out the language's own header.
  virtual Step preprocess() const = 0;

  // The job's bitcode, or the front end's, to one module.
  virtual Step merge() const = 0;

  // The same to a library or a code object. `bitcode` is the contents of those files.
  virtual std::vector<Step> backEnd(std::string_view bitcode) const = 0;

  // All of it, or as far as the step named, without the cache. Returns whether that succeeded.
  bool run(StepRunner& runner, std::string_view lastStep) const;

  // Whether the compiler and its device libraries can build for it.
  virtual bool knows(const std::string& gpu) const = 0;

 protected:
  Recipe(Job job, Toolchain toolchain) : job_(std::move(job)), toolchain_(std::move(toolchain)) {}

  // The front end's own arguments, with the source.
  virtual Arguments translation() const = 0;

  std::vector<std::string> modules() const;
  static Arguments linkedIntoStub(const std::vector<std::string>& modules);

  // Those named, and the switches that suit the options.
  Arguments deviceLibraries(Arguments names, int codeObjectVersion) const;

  const Job job_;
  const Toolchain toolchain_;
  CodeOptions code_;
  std::vector<std::string> includeFolders_;  // absolute
};

// Throws InvalidOptions if the job's are, and Error if the toolchain cannot build for its GPU.
std::unique_ptr<Recipe> makeRecipe(const Job& job, const Toolchain& toolchain);

}  // namespace wavetank::clc
