#include "clc/recipe.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "clc/isolation/includes.h"
#include "support/files.h"
#include "support/text.h"

namespace wavetank::clc {
namespace {

constexpr const char* kFrontEndOutput = "front-end.bc";
constexpr const char* kBoundOutput = "printf.bc";
// Its pass for printf finds a format only through a typed pointer, and deletes the other calls in silence.
constexpr int kClangWithWeakPrintf = 15;

void append(std::vector<std::string>& to, const std::vector<std::string>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

// In textual IR with typed pointers, a literal is a constant expression and anything else is a register.
std::string findLostPrints(std::string_view ir) {
  constexpr std::string_view kCall = " @printf(";
  std::istringstream lines{std::string(ir)};
  std::string function;
  std::string errors;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("define ")) {
      const size_t name = line.find('@') + 1;
      function = line.substr(name, line.find('(', name) - name);
    }
    const size_t call = line.starts_with("  ") ? line.find(kCall) : line.npos;
    if (call == line.npos) continue;
    const size_t literal = line.find(" getelementptr ", call);
    if (literal < line.find('%', call)) continue;
    errors += fmt::format("error: in {}, the format of a printf is not a string literal\n", function);
  }
  return errors;
}

}  // namespace

Recipe::Recipe(Job job, Toolchain toolchain)
    : job_(std::move(job)),
      toolchain_(std::move(toolchain)),
      options_(parseBuildOptions(job_.options, job_.programFolder)) {
  if (job_.language != kLanguage)
    throw Error(fmt::format("cannot build the language '{}'", printable(job_.language)));
  if (!knows(job_.gpu))
    throw Error(
        fmt::format("the device libraries in {} do not know {}", toolchain_.libraries.string(), job_.gpu));
}

bool Recipe::knows(const std::string& gpu) const {
  return gpu.starts_with("gfx") && hasLibrary("oclc_isa_version_" + gpu.substr(3));
}

bool Recipe::hasLibrary(std::string_view name) const {
  return exists(toolchain_.libraries / fmt::format("{}.bc", name));
}

// Debian 12's libraries are older than the final form of version 5.
int Recipe::codeObjectVersion() const {
  return hasLibrary("oclc_abi_version_500") && !hasLibrary("oclc_abi_version_400") ? 5 : 4;
}

std::vector<std::string> Recipe::searchPath() const {
  std::vector<std::string> folders;
  if (!job_.headerFolder.empty()) folders.push_back(job_.headerFolder);
  append(folders, options_.includeFolders);
  if (!job_.programFolder.empty()) folders.push_back(job_.programFolder);
  return folders;
}

std::vector<std::string> Recipe::modules() const {
  return job_.hasSource() ? std::vector<std::string>{kFrontEndOutput} : job_.inputs;
}

Recipe::Arguments Recipe::common() const {
  Arguments arguments = {"-x", "cl", "-target", "amdgcn-amd-amdhsa", "-mcpu=" + job_.gpu};
  append(arguments,
         {fmt::format("-mcode-object-version={}", codeObjectVersion()), "-nogpulib", "-nostdlibinc",
          "-gline-tables-only", "-fno-crash-diagnostics", "-fno-color-diagnostics"});
  append(arguments, options_.code.arguments());
  if (options_.quiet) arguments.emplace_back("-w");
  return arguments;
}

Recipe::Arguments Recipe::pointerStyle() const {
  return toolchain_.major() == kClangWithWeakPrintf ? Arguments{"-Xclang", "-no-opaque-pointers"}
                                                    : Arguments();
}

Recipe::Arguments Recipe::forSource() const {
  Arguments arguments = common();
  append(arguments, {"-cl-std=" + options_.standard, "-D__OPENCL_VERSION__=120"});
  if (!job_.extensions.empty())
    append(arguments, {"-Xclang", fmt::format("-cl-ext=-all,+{}", fmt::join(job_.extensions, ",+"))});
  append(arguments, options_.others);
  for (const std::string& folder : searchPath()) arguments.push_back("-I" + folder);
  arguments.push_back(job_.inputs.front());
  return arguments;
}

Recipe::Arguments Recipe::linking(const std::vector<std::string>& modules) const {
  Arguments arguments = common();
  append(arguments, {"-cl-no-stdinc", "-fdebug-compilation-dir=.", kStubFile});
  for (const std::string& module : modules)
    append(arguments, {"-Xclang", "-mlink-bitcode-file", "-Xclang", module});
  return arguments;
}

// The driver would name the same files, but before the modules, when nothing needs them yet.
Recipe::Arguments Recipe::deviceLibraries() const {
  const CodeOptions& code = options_.code;
  const auto choice = [](std::string_view name, bool on) {
    return fmt::format("oclc_{}_{}", name, on ? "on" : "off");
  };
  // Before gfx9, denormal floats are slow, and clang flushes them unasked.
  const bool flushes = code.flushDenormals || job_.gpu.starts_with("gfx8");
  Arguments arguments;
  for (const std::string& name :
       Arguments{"opencl", "ocml", "ockl", choice("daz_opt", flushes), choice("unsafe_math", code.unsafeMath),
                 choice("finite_only", code.finiteOnly), choice("correctly_rounded_sqrt", code.exactDivide),
                 choice("wavefrontsize64", true), "oclc_isa_version_" + job_.gpu.substr(3),
                 fmt::format("oclc_abi_version_{}00", codeObjectVersion())}) {
    // Releases of ROCm differ in which switches they have.
    if (hasLibrary(name))
      append(arguments,
             {"-Xclang", "-mlink-builtin-bitcode", "-Xclang", toolchain_.libraries / (name + ".bc")});
  }
  return arguments;
}

Step Recipe::frontEnd(const std::filesystem::path& shownFolder) const {
  Step step{"front end", forSource(), kFrontEndOutput, true};
  append(step.arguments, {"-cl-kernel-arg-info", "-fdebug-compilation-dir=" + shownFolder.string(), "-c",
                          "-emit-llvm", "-Xclang", "-disable-llvm-passes"});
  append(step.arguments, pointerStyle());
  append(step.arguments, includeListingArguments());
  return step;
}

Step Recipe::preprocess() const {
  Step step{"preprocessor", forSource(), "flat.cl", true};
  append(step.arguments, {"-E", "-P", "-cl-no-stdinc"});
  return step;
}

Step Recipe::merge() const {
  Step step{"linking of modules", linking(modules()), "merged.bc"};
  append(step.arguments, {"-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes"});
  append(step.arguments, pointerStyle());
  return step;
}

// An LLVM pass turns each printf into stores to a buffer. It must run before the device libraries come in:
// they define a printf that does nothing, and what the stores need is taken from them only if it is used.
std::vector<Step> Recipe::bindPrintf() const {
  std::vector<Step> steps;
  if (toolchain_.major() <= kClangWithWeakPrintf) {
    Step& listing = steps.emplace_back(merge());
    listing.output = "merged.ll";
    std::ranges::replace(listing.arguments, std::string("-c"), std::string("-S"));
    listing.check = findLostPrints;
  }
  // -O0 would leave the pass until it is too late.
  Step& binding = steps.emplace_back(Step{"lowering of printf", linking(modules()), kBoundOutput});
  append(binding.arguments, {"-O1", "-c", "-emit-llvm"});
  append(binding.arguments, pointerStyle());
  return steps;
}

std::vector<Step> Recipe::backEnd(std::string_view bitcode) const {
  if (job_.action == Action::Library) return {merge()};
  // Bitcode holds the names of its symbols as plain bytes. A false match only costs time.
  const bool prints = bitcode.find("printf") != bitcode.npos;
  std::vector<Step> steps = prints ? bindPrintf() : std::vector<Step>();
  Step& last = steps.emplace_back(
      Step{"back end", linking(prints ? Arguments{kBoundOutput} : modules()), "program.co"});
  append(last.arguments, deviceLibraries());
  append(last.arguments, {"-mllvm", "-amdgpu-internalize-symbols", "-Wl,--no-undefined"});
  return steps;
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

}  // namespace wavetank::clc
