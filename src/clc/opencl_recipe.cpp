#include "clc/opencl_recipe.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace wavetank::clc {
namespace {

constexpr const char* kBoundOutput = "printf.bc";
// Its pass for printf finds a format only through a typed pointer, and deletes the other calls in silence.
constexpr int kClangWithWeakPrintf = 15;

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

class OpenClRecipe final : public Recipe {
 public:
  OpenClRecipe(const Job& job, const Toolchain& toolchain)
      : Recipe(job, toolchain), options_(parseBuildOptions(job.options, job.programFolder)) {
    code_ = options_.code;
    includeFolders_ = options_.includeFolders;
    if (!knows(job.gpu))
      throw Error(
          fmt::format("the device libraries in {} do not know {}", toolchain.libraries.string(), job.gpu));
  }

  std::string_view extension() const override { return "cl"; }
  Step preprocess() const override;
  Step merge() const override;
  std::vector<Step> backEnd(std::string_view bitcode) const override;

  bool knows(const std::string& gpu) const override {
    return gpu.starts_with("gfx") && toolchain_.hasLibrary("oclc_isa_version_" + gpu.substr(3));
  }

 private:
  Arguments translation() const override;
  Arguments common() const;
  Arguments forSource() const;
  Arguments linking(const std::vector<std::string>& modules) const;
  Arguments pointerStyle() const;
  std::vector<Step> bindPrintf() const;

  // Debian 12's libraries are older than the final form of version 5.
  int codeObjectVersion() const {
    return toolchain_.hasLibrary("oclc_abi_version_500") && !toolchain_.hasLibrary("oclc_abi_version_400")
               ? 5
               : 4;
  }

  BuildOptions options_;
};

Arguments OpenClRecipe::common() const {
  Arguments arguments = {"-x", "cl", "-target", "amdgcn-amd-amdhsa", "-mcpu=" + job_.gpu};
  append(arguments,
         {fmt::format("-mcode-object-version={}", codeObjectVersion()), "-nogpulib", "-nostdlibinc",
          "-gline-tables-only", "-fno-crash-diagnostics", "-fno-color-diagnostics"});
  append(arguments, options_.code.arguments());
  if (options_.quiet) arguments.emplace_back("-w");
  return arguments;
}

Arguments OpenClRecipe::pointerStyle() const {
  return toolchain_.major() == kClangWithWeakPrintf ? Arguments{"-Xclang", "-no-opaque-pointers"}
                                                    : Arguments();
}

Arguments OpenClRecipe::forSource() const {
  Arguments arguments = common();
  append(arguments, {"-cl-std=" + options_.standard, "-D__OPENCL_VERSION__=120"});
  if (!job_.extensions.empty())
    append(arguments, {"-Xclang", fmt::format("-cl-ext=-all,+{}", fmt::join(job_.extensions, ",+"))});
  append(arguments, options_.others);
  for (const std::string& folder : searchPath()) arguments.push_back("-I" + folder);
  arguments.push_back(job_.inputs.front());
  return arguments;
}

Arguments OpenClRecipe::linking(const std::vector<std::string>& modules) const {
  Arguments arguments = common();
  arguments.emplace_back("-cl-no-stdinc");
  append(arguments, linkedIntoStub(modules));
  return arguments;
}

Arguments OpenClRecipe::translation() const {
  Arguments arguments = forSource();
  arguments.emplace_back("-cl-kernel-arg-info");
  append(arguments, pointerStyle());
  return arguments;
}

Step OpenClRecipe::preprocess() const {
  Step step{"preprocessor", forSource(), "flat.cl", true};
  append(step.arguments, {"-E", "-P", "-cl-no-stdinc"});
  return step;
}

Step OpenClRecipe::merge() const {
  Step step{"linking of modules", linking(modules()), "merged.bc"};
  append(step.arguments, {"-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes"});
  append(step.arguments, pointerStyle());
  return step;
}

// An LLVM pass turns each printf into stores to a buffer. It must run before the device libraries come in:
// they define a printf that does nothing, and what the stores need is taken from them only if it is used.
std::vector<Step> OpenClRecipe::bindPrintf() const {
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

std::vector<Step> OpenClRecipe::backEnd(std::string_view bitcode) const {
  if (job_.action == Action::Library) return {merge()};
  // Bitcode holds the names of its symbols as plain bytes. A false match only costs time.
  const bool prints = bitcode.find("printf") != bitcode.npos;
  std::vector<Step> steps = prints ? bindPrintf() : std::vector<Step>();
  Step& last = steps.emplace_back(
      Step{"back end", linking(prints ? Arguments{kBoundOutput} : modules()), kBackEndOutput});
  append(last.arguments, deviceLibraries({"opencl"}, codeObjectVersion()));
  append(last.arguments, {"-mllvm", "-amdgpu-internalize-symbols", "-Wl,--no-undefined"});
  return steps;
}

}  // namespace

std::unique_ptr<Recipe> makeOpenClRecipe(const Job& job, const Toolchain& toolchain) {
  return std::make_unique<OpenClRecipe>(job, toolchain);
}

}  // namespace wavetank::clc
