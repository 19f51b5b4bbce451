#include "clc/recipe.h"

#include <fmt/core.h>

#include "clc/hip/recipe.h"
#include "clc/isolation/includes.h"
#include "clc/opencl_recipe.h"
#include "support/files.h"
#include "support/text.h"

namespace wavetank::clc {

void append(Arguments& to, const Arguments& more) { to.insert(to.end(), more.begin(), more.end()); }

std::string processorOf(std::string_view target) { return std::string(target.substr(0, target.find(':'))); }

std::vector<std::string> Recipe::searchPath() const {
  std::vector<std::string> folders;
  if (!job_.headerFolder.empty()) folders.push_back(job_.headerFolder);
  append(folders, includeFolders_);
  if (!job_.programFolder.empty()) folders.push_back(job_.programFolder);
  return folders;
}

std::vector<std::string> Recipe::modules() const {
  return job_.hasSource() ? std::vector<std::string>{kFrontEndOutput} : job_.inputs;
}

Arguments Recipe::linkedIntoStub(const std::vector<std::string>& modules) {
  Arguments arguments = {"-fdebug-compilation-dir=.", kStubFile};
  for (const std::string& module : modules)
    append(arguments, {"-Xclang", "-mlink-bitcode-file", "-Xclang", module});
  return arguments;
}

// The driver would name the same files, but before the modules, when nothing needs them yet.
Arguments Recipe::deviceLibraries(Arguments names, int codeObjectVersion) const {
  const auto choice = [](std::string_view name, bool on) {
    return fmt::format("oclc_{}_{}", name, on ? "on" : "off");
  };
  // Before gfx9, denormal floats are slow, and clang flushes them unasked.
  append(names, {"ocml", "ockl", choice("daz_opt", code_.flushDenormals || job_.gpu.starts_with("gfx8")),
                 choice("unsafe_math", code_.unsafeMath), choice("finite_only", code_.finiteOnly),
                 choice("correctly_rounded_sqrt", code_.exactDivide),
                 choice("wavefrontsize64", !job_.gpu.starts_with("gfx1")),
                 fmt::format("oclc_abi_version_{}00", codeObjectVersion),
                 toolchain_.libraryFor(processorOf(job_.gpu))});
  Arguments arguments;
  for (const std::string& name : names) {
    // Releases of ROCm differ in which switches they have.
    if (toolchain_.hasLibrary(name))
      append(arguments,
             {"-Xclang", "-mlink-builtin-bitcode", "-Xclang", toolchain_.libraries / (name + ".bc")});
  }
  return arguments;
}

Step Recipe::frontEnd(const std::filesystem::path& shownFolder) const {
  Step step{"front end", translation(), kFrontEndOutput, true};
  append(step.arguments, {"-fdebug-compilation-dir=" + shownFolder.string(), "-c", "-emit-llvm", "-Xclang",
                          "-disable-llvm-passes"});
  append(step.arguments, includeListingArguments());
  return step;
}

bool Recipe::run(StepRunner& runner, std::string_view lastStep) const {
  if (job_.hasSource()) {
    const Step step = frontEnd();
    if (!runner.run(step)) return false;
    if (job_.action == Action::Compile || step.name == lastStep) return true;
  }
  std::string bitcode;
  for (const std::string& module : modules()) bitcode += readFile(runner.folder() / module, kLargestFile);
  for (const Step& step : backEnd(bitcode)) {
    if (!runner.run(step)) return false;
    if (step.name == lastStep) break;
  }
  return true;
}

std::unique_ptr<Recipe> makeRecipe(const Job& job, const Toolchain& toolchain) {
  if (job.language == kOpenCl) return makeOpenClRecipe(job, toolchain);
  if (job.language == hip::kLanguage) return hip::makeRecipe(job, toolchain);
  throw Error(fmt::format("cannot build the language '{}'", printable(job.language)));
}

}  // namespace wavetank::clc
