#include "clc/hip/recipe.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "clc/hip/installation.h"

namespace wavetank::clc::hip {
namespace {

constexpr std::string_view kVersionOption = "-mcode-object-version=";
const Arguments kPlainMessages = {"-fno-crash-diagnostics", "-fno-color-diagnostics"};

Arguments forBitcode(const char* language, const std::string& gpu) {
  Arguments arguments = {"-x", language, "-target", "amdgcn-amd-amdhsa", "-mcpu=" + gpu, "-nogpulib"};
  append(arguments, kPlainMessages);
  return arguments;
}

class HipRecipe final : public Recipe {
 public:
  HipRecipe(const Job& job, const Toolchain& toolchain) : Recipe(job, toolchain) {
    if (const std::string lack = whatIsLacking(toolchain_, job_.gpu); !lack.empty()) throw Error(lack);
    // Libraries that do not know version 6 may also be older than the final form of version 5.
    version_ = toolchain_.hasLibrary("oclc_abi_version_600") || !toolchain_.hasLibrary("oclc_abi_version_400")
                   ? 5
                   : 4;
    if (job_.gpu.find("generic") != std::string::npos) version_ = 6;
    code_.exactDivide = true;
    readOptions(splitJoinedOptions(job_.options));
  }

  std::string_view extension() const override { return "hip"; }

  bool knows(const std::string& gpu) const override { return whatIsLacking(toolchain_, gpu).empty(); }

  Step preprocess() const override {
    Step step{"preprocessor", forSource("-imacros"), "flat.hip", true};
    append(step.arguments, {"-E", "-P"});
    return step;
  }

  Step merge() const override {
    Step step{"linking of modules", linking(), "merged.bc"};
    append(step.arguments, {"-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes"});
    return step;
  }

  std::vector<Step> backEnd(std::string_view /*bitcode*/) const override {
    Step step{"back end", linking(), kBackEndOutput};
    // A source's module has its libraries already, and is the whole program.
    append(step.arguments,
           job_.hasSource() ? Arguments{"-mllvm", "-amdgpu-internalize-symbols"} : libraries());
    step.arguments.emplace_back("-Wl,--no-undefined");
    return {step};
  }

 private:
  Arguments libraries() const { return deviceLibraries({"hip"}, version_); }

  Arguments translation() const override {
    Arguments arguments = forSource("-include");
    append(arguments, libraries());
    // Findings need line tables, whatever the options say.
    append(arguments, {"--no-gpu-bundle-output", fullDebugInformation_ ? "-g" : "-gline-tables-only"});
    return arguments;
  }

  Arguments forSource(const char* takingPrelude) const {
    Arguments arguments = {"-x",
                           "hip",
                           "--cuda-device-only",
                           "--offload-arch=" + job_.gpu,
                           "-nogpuinc",
                           "-nogpulib",
                           "-D__HIPCC_RTC__",
                           "-O3",
                           takingPrelude,
                           kPreludeFile,
                           fmt::format("{}{}", kVersionOption, version_)};
    append(arguments, kPlainMessages);
    for (const std::string& folder : searchPath()) arguments.push_back("-I" + folder);
    append(arguments, forFrontEnd_);
    arguments.push_back(job_.inputs.front());
    return arguments;
  }

  Arguments linking() const {
    Arguments arguments = forBitcode("c", job_.gpu);
    append(arguments, {fmt::format("-O{}", code_.level), fmt::format("{}{}", kVersionOption, version_)});
    // The stub must not contradict the version that the modules were built for.
    append(arguments, {"-Xclang", fmt::format("{}none", kVersionOption)});
    append(arguments, forBackEnd_);
    append(arguments, linkedIntoStub(modules()));
    return arguments;
  }

  // Options go to clang as they are, but for paths, since it runs in another folder.
  void readOptions(const Arguments& words) {
    constexpr auto kPathOptions =
        std::to_array<std::string_view>({"-I", "-isystem", "-iquote", "-idirafter"});
    for (size_t i = 0; i < words.size(); ++i) {
      const std::string& word = words[i];
      const auto next = [&] {
        if (++i == words.size()) throw InvalidOptions(fmt::format("the option '{}' needs a value", word));
        return words[i];
      };
      const auto* flag =
          std::ranges::find_if(kPathOptions, [&](auto name) { return word.starts_with(name); });
      if (flag != kPathOptions.end()) {
        const std::string path = job_.programFolder / (word == *flag ? next() : word.substr(flag->size()));
        *flag == "-I" ? includeFolders_.push_back(path) : append(forFrontEnd_, {std::string(*flag), path});
      } else if (word == "-mllvm") {
        append(forBackEnd_, {word, next()});
      } else if (word == "-Xclang") {
        append(forFrontEnd_, {word, next()});
      } else {
        noteSwitch(word);
        forFrontEnd_.push_back(word);
        if (!job_.hasSource() || word.starts_with("-Rpass")) forBackEnd_.push_back(word);
      }
    }
  }

  void noteSwitch(std::string_view word) {
    const auto follow = [&](bool& setting, std::string_view name) {
      if (word == fmt::format("-f{}", name)) setting = true;
      if (word == fmt::format("-fno-{}", name)) setting = false;
    };
    for (const char* name : {"fast-math", "finite-math-only"}) follow(code_.finiteOnly, name);
    for (const char* name : {"fast-math", "unsafe-math-optimizations"}) follow(code_.unsafeMath, name);
    for (const char* name : {"gpu-flush-denormals-to-zero", "cuda-flush-denormals-to-zero"})
      follow(code_.flushDenormals, name);
    follow(code_.exactDivide, "hip-fp32-correctly-rounded-divide-sqrt");
    if (word == "-Ofast") code_.finiteOnly = code_.unsafeMath = true;
    if (word.starts_with("-O")) code_.level = levelOf(word.substr(2));
    if (word.starts_with(kVersionOption)) version_ = word.back() - '0';
    if (word == "-g" || word.starts_with("-ggdb")) fullDebugInformation_ = true;
  }

  static int levelOf(std::string_view name) {
    if (name == "0") return 0;
    if (name.empty() || name == "1" || name == "g") return 1;
    return name == "2" || name == "s" || name == "z" ? 2 : 3;
  }

  int version_ = 0;
  bool fullDebugInformation_ = false;
  Arguments forFrontEnd_;
  Arguments forBackEnd_;
};

}  // namespace

std::string joinOptions(const Arguments& words) {
  std::string text;
  for (const std::string& word : words) {
    if (!text.empty()) text += ' ';
    for (const char c : word) text += c == ' ' || c == '\\' ? std::string{'\\', c} : std::string{c};
  }
  return text;
}

Arguments splitJoinedOptions(std::string_view text) {
  Arguments words(1);
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == ' ')
      words.emplace_back();
    else
      words.back() += text[i] == '\\' && i + 1 < text.size() ? text[++i] : text[i];
  }
  std::erase(words, "");
  return words;
}

std::unique_ptr<Recipe> makeRecipe(const Job& job, const Toolchain& toolchain) {
  return std::make_unique<HipRecipe>(job, toolchain);
}

Step listModule(const std::string& gpu) {
  Step step{"listing of names", forBitcode("ir", gpu), "front-end.ll"};
  append(step.arguments, {"-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", kFrontEndOutput});
  return step;
}

}  // namespace wavetank::clc::hip
