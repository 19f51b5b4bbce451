#include "clc/build.h"

#include <fmt/format.h>

#include <algorithm>

#include "clc/build_cache.h"
#include "clc/fields.h"
#include "clc/module.h"
#include "clc/recipe.h"
#include "support/files.h"
#include "support/text.h"

namespace wavetank::clc {
namespace {

namespace fs = std::filesystem;

// A name that no program is likely to include, since this file would be found first.
constexpr const char* kSourceFile = "source-string.cl";

struct Request {
  Job job;
  Files files;
};

// One build, in a folder of its own.
class Builder {
 public:
  Builder(Request request, const Toolchain& toolchain, const Options& run)
      : bundle_{std::move(request.job), toolchain, {run.compilerSeconds, run.compilerMemory}, {}},
        files_(std::move(request.files)),
        recipe_(bundle_.job, toolchain),
        identity_(toolchain.identity()),
        cacheRoot_(run.cacheDir),
        cacheFolder_(run.cacheDir.empty() ? "" : run.cacheDir / "opencl"),
        runner_(toolchain.path, folder_.path(), bundle_.limits, kAttempts),
        includes_(folder_.path(), recipe_.searchPath()) {}

  Result run() {
    writeFiles(folder_.path(), files_);
    writeFiles(folder_.path(), {{kStubFile, ""}});
    const Job& job = bundle_.job;
    std::optional<std::string> output = job.hasSource() ? runFrontEnd() : runBackEnd(files_);
    if (output && job.action == Action::Build) output = runBackEnd({{recipe_.frontEnd().output, *output}});

    Result result{.kind = job.action == Action::Compile   ? BinaryKind::Object
                          : job.action == Action::Library ? BinaryKind::Library
                                                          : BinaryKind::Executable,
                  .log = runner_.log()};
    if (runner_.crash()) result.incident = saveBundle(result.log);
    if (!output) return result;
    result.status = Status::Success;
    result.binary = result.kind == BinaryKind::Executable
                        ? std::move(*output)
                        : encodeModule({result.kind, job.gpu, recipe_.codeOptions(), std::move(*output)});
    return result;
  }

 private:
  std::optional<std::string> runFrontEnd() {
    const Step step = recipe_.frontEnd(keepSources());
    CacheEntry entry(cacheFolder_, identity_, {step}, files_);
    if (std::optional<Product> known = entry.read()) {
      runner_.skip(step, known->log);
      writeFiles(folder_.path(), {{step.output, known->output}});
      used_ = std::move(known->includes);
      return std::move(known->output);
    }
    std::optional<std::string> bitcode = runner_.run(step);
    const bool listed = includes_.readListing();
    used_ = includes_.used();
    if (bitcode && listed) entry.write({*bitcode, runner_.log(), used_}, includes_.deciding());
    return bitcode;
  }

  std::optional<std::string> runBackEnd(const Files& modules) {
    std::string bitcode;
    for (const auto& [name, contents] : modules) bitcode += contents;
    const std::vector<Step> steps = recipe_.backEnd(bitcode);
    CacheEntry entry(cacheFolder_, identity_, steps, modules);
    if (std::optional<Product> known = entry.read()) {
      for (const Step& step : steps) runner_.skip(step, &step == &steps.back() ? known->log : "");
      return std::move(known->output);
    }
    const size_t logged = runner_.log().size();
    std::optional<std::string> output;
    for (const Step& step : steps) {
      output = runner_.run(step);
      if (!output) return std::nullopt;
    }
    entry.write({*output, runner_.log().substr(logged)});
    return output;
  }

  // Findings name lines of a source that was only a string, so it is kept where users can open it.
  fs::path keepSources() const {
    if (cacheFolder_.empty()) return ".";
    std::vector<std::string> parts;
    for (const auto& [name, contents] : files_) parts.insert(parts.end(), {name, contents});
    fs::path folder = cacheRoot_ / "sources" / hashOf(packFields(parts)).substr(0, 12);
    std::error_code ignored;
    if (exists(folder, ignored)) return folder;
    try {
      const Scratch draft(folder.parent_path());
      writeFiles(draft.path(), files_);
      rename(draft.path(), folder, ignored);  // another build may have been first
      return folder;
    } catch (const Error&) {
      return ".";
    }
  }

  Incident saveBundle(std::string& log) {
    bundle_.crash = *runner_.crash();
    bundle_.intermittent = !runner_.endedByCrash();
    if (bundle_.job.hasSource()) used_.merge(includes_.mentioned(files_));
    Files files = files_;
    files[kStubFile] = "";
    return saveCrash(bundle_, runner_, std::move(files), used_, cacheRoot_, log);
  }

  Bundle bundle_;
  const Files files_;
  const Recipe recipe_;
  const std::string identity_;
  const fs::path cacheRoot_;
  const fs::path cacheFolder_;
  const BuildFolder folder_;
  StepRunner runner_;
  Includes includes_;
  std::set<fs::path> used_;
};

// A name may begin with "../", so the folder that is searched lies deep enough to hold them all.
void addHeaders(Request& request, const std::vector<Header>& headers) {
  if (headers.empty()) return;
  ptrdiff_t depth = 0;
  for (const Header& header : headers) {
    const fs::path name = fs::path(header.name).lexically_normal();
    if (name.is_absolute() || !name.has_filename() || name.filename() == "." || name.filename() == "..")
      throw Error(fmt::format("a header's name must be a relative path to a file, and '{}' is not",
                              printable(header.name)));
    depth = std::max(depth, std::count(name.begin(), name.end(), ".."));
  }
  fs::path folder = kHeadersFolder;
  for (; depth > 0; --depth) folder /= "_";
  request.job.headerFolder = folder;
  request.files[folder / ".keep"] = "";
  // Of several with one name, the first counts.
  for (const Header& header : headers)
    request.files.emplace((folder / header.name).lexically_normal(), header.text);
}

Request sourceRequest(Action action, const Source& source, const Target& target) {
  Request request{{kLanguage, action, target.gpu, target.extensions, source.options},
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
  Request request{{kLanguage, createsLibrary(options) ? Action::Library : Action::Link, target.gpu}, {}};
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

template <typename MakeRequest>
Result perform(const Options& run, const MakeRequest& makeRequest) {
  Status failure = Status::Failure;
  try {
    Request request = makeRequest();
    failure = Status::NoCompiler;
    const Toolchain toolchain = findToolchain(run.compiler, {run.compilerSeconds, run.compilerMemory});
    failure = Status::Failure;
    return Builder(std::move(request), toolchain, run).run();
  } catch (const std::runtime_error& error) {
    if (dynamic_cast<const InvalidOptions*>(&error)) failure = Status::InvalidOptions;
    return {.status = failure, .log = fmt::format("wavetank: error: {}\n", error.what())};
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
