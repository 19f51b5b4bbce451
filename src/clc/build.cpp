#include "clc/build.h"

#include <fmt/format.h>

#include "clc/builder.h"
#include "clc/module.h"
#include "clc/opencl_recipe.h"

namespace wavetank::clc {
namespace {

namespace fs = std::filesystem;

// A name that no program is likely to include, since this file would be found first.
constexpr const char* kSourceFile = "source-string.cl";

Request sourceRequest(Action action, const Source& source, const Target& target) {
  Request request{{kOpenCl, action, target.gpu, target.extensions, source.options},
                  {{kSourceFile, source.text}}};
  request.job.inputs = {kSourceFile};
  addHeaders(request, source.headers);
  // Left out where it cannot matter, so that such a build is found in the cache from any folder.
  std::error_code ignored;
  if (source.text.find("include") != std::string::npos || source.options.find("-I") != std::string::npos)
    request.job.programFolder = fs::current_path(ignored);
  parseBuildOptions(source.options, request.job.programFolder);
  return request;
}

Request linkRequest(std::span<const std::string_view> binaries, std::string_view options,
                    const Target& target) {
  Request request{{kOpenCl, createsLibrary(options) ? Action::Library : Action::Link, target.gpu}, {}};
  std::optional<CodeOptions> code;
  for (const std::string_view binary : binaries) {
    const size_t number = request.job.inputs.size() + 1;
    std::optional<Module> module = decodeModule(binary);
    if (!module) throw Error(fmt::format("input {} is neither a compiled object nor a library", number));
    if (module->gpu != target.gpu)
      throw Error(fmt::format("input {} was compiled for {}, not {}", number, module->gpu, target.gpu));
    code = code ? code->with(module->code) : module->code;
    request.files[request.job.inputs.emplace_back(fmt::format("input-{}.bc", number))] =
        std::move(module->bitcode);
  }
  if (!code) throw Error("there is nothing to link");
  request.job.options = fmt::format("{}", fmt::join(code->arguments(), " "));
  return request;
}

Result resultOf(const Job& job, Built built) {
  Result result{.kind = job.action == Action::Compile   ? BinaryKind::Object
                        : job.action == Action::Library ? BinaryKind::Library
                                                        : BinaryKind::Executable,
                .log = std::move(built.log),
                .incident = std::move(built.incident)};
  if (!built.output) return result;
  result.status = Status::Success;
  result.binary =
      result.kind == BinaryKind::Executable
          ? std::move(*built.output)
          : encodeModule({result.kind, job.gpu, parseBuildOptions(job.options, job.programFolder).code,
                          std::move(*built.output)});
  return result;
}

template <typename MakeRequest>
Result perform(const Options& run, const MakeRequest& makeRequest) {
  Status failure = Status::Failure;
  try {
    Request request = makeRequest();
    failure = Status::NoCompiler;
    const Toolchain toolchain = findToolchain(run.compiler, {run.compilerSeconds, run.compilerMemory});
    failure = Status::Failure;
    const Job job = request.job;
    return resultOf(job, runBuild(std::move(request), toolchain, run));
  } catch (const std::runtime_error& error) {
    if (dynamic_cast<const InvalidOptions*>(&error)) failure = Status::InvalidOptions;
    return {.status = failure, .log = describeFailure(error)};
  }
}

}  // namespace

Result build(const Source& source, const Target& target, const Options& run) {
  return perform(run, [&] { return sourceRequest(Action::Build, source, target); });
}

Result compile(const Source& source, const Target& target, const Options& run) {
  return perform(run, [&] { return sourceRequest(Action::Compile, source, target); });
}

Result link(std::span<const std::string_view> binaries, std::string_view options, const Target& target,
            const Options& run) {
  return perform(run, [&] { return linkRequest(binaries, options, target); });
}

bool compilerAvailable(const Options& run) {
  const std::vector<fs::path> compilers =
      run.compiler.empty() ? installedCompilers() : std::vector{run.compiler};
  return !compilers.empty() && !findDeviceLibraries(compilers.front()).empty();
}

}  // namespace wavetank::clc
