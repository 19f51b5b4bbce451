#include "clc/builder.h"

#include <fmt/core.h>

#include <algorithm>

#include "clc/build_cache.h"
#include "clc/fields.h"
#include "clc/opencl_recipe.h"
#include "clc/recipe.h"
#include "support/text.h"

namespace wavetank::clc {
namespace {

namespace fs = std::filesystem;

std::string hashOfFiles(const Files& files) {
  std::vector<std::string> parts;
  for (const auto& [name, contents] : files) parts.insert(parts.end(), {name, contents});
  return hashOf(packFields(parts));
}

// One build, in a folder of its own.
class Builder {
 public:
  Builder(Request request, const Toolchain& toolchain, const Options& run)
      : bundle_{std::move(request.job), toolchain, {run.compilerSeconds, run.compilerMemory}, {}},
        files_(std::move(request.files)),
        prelude_(std::move(request.prelude)),
        inquiry_(std::move(request.inquiry)),
        recipe_(makeRecipe(bundle_.job, toolchain)),
        identity_(toolchain.identity() + hashOfFiles(prelude_)),
        cacheFolder_{run.cacheDir, run.cacheSize},
        cache_(cacheFolder_,
               bundle_.job.language == kOpenCl ? CacheFolder::Area::OpenCl : CacheFolder::Area::Hip),
        runner_(toolchain.path, folder_.path(), bundle_.limits, kAttempts),
        includes_(folder_.path(), recipe_->searchPath()) {}

  Built run() {
    for (const Files& files : {files_, prelude_, Files{{kStubFile, ""}}}) writeFiles(folder_.path(), files);
    const Job& job = bundle_.job;
    Built built{job.hasSource() ? runFrontEnd() : runBackEnd(files_)};
    if (built.output && job.hasSource()) {
      const Files module = {{kFrontEndOutput, *built.output}};
      if (!inquiry_.empty()) {
        built.listing = runSteps(inquiry_, module).value_or("");
        if (built.listing.empty()) built.output.reset();
      }
      if (built.output && job.action == Action::Build) built.output = runBackEnd(module);
    }
    built.log = runner_.log();
    if (runner_.crash()) built.incident = saveBundle(built.log);
    return built;
  }

 private:
  std::optional<std::string> runFrontEnd() {
    const Step step = recipe_->frontEnd(keepSources());
    CacheEntry entry(cache_, identity_, {step}, files_);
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
    return runSteps(recipe_->backEnd(bitcode), modules);
  }

  std::optional<std::string> runSteps(const std::vector<Step>& steps, const Files& modules) {
    CacheEntry entry(cache_, identity_, steps, modules);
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
    const auto fill = [&](const fs::path& draft) { writeFiles(draft, files_); };
    const fs::path folder = DiskCache(cacheFolder_, CacheFolder::Area::Sources)
                                .keepFolder(hashOfFiles(files_).substr(0, 12), fill);
    return folder.empty() ? "." : folder;
  }

  Incident saveBundle(std::string& log) {
    bundle_.crash = *runner_.crash();
    bundle_.intermittent = !runner_.endedByCrash();
    if (bundle_.job.hasSource()) used_.merge(includes_.mentioned(files_));
    Files files = files_;
    files.insert(prelude_.begin(), prelude_.end());
    files[kStubFile] = "";
    return saveCrash(bundle_, runner_, std::move(files), used_, cacheFolder_.root, log);
  }

  Bundle bundle_;
  const Files files_;
  const Files prelude_;
  const std::vector<Step> inquiry_;
  const std::unique_ptr<const Recipe> recipe_;
  const std::string identity_;
  const CacheFolder cacheFolder_;
  const DiskCache cache_;
  const BuildFolder folder_;
  StepRunner runner_;
  Includes includes_;
  std::set<fs::path> used_;
};

}  // namespace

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

Built runBuild(Request request, const Toolchain& toolchain, const Options& run) {
  return Builder(std::move(request), toolchain, run).run();
}

std::string describeFailure(const std::exception& error) {
  return fmt::format("wavetank: error: {}\n", error.what());
}

}  // namespace wavetank::clc
