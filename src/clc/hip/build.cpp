#include "clc/hip/build.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "clc/builder.h"
#include "clc/hip/installation.h"
#include "clc/hip/recipe.h"
#include "support/text.h"

namespace wavetank::clc::hip {
namespace {

namespace fs = std::filesystem;

// The program's own name for its source, as far as that is safe among the build's other files.
std::string fileNameFor(const std::string& given) {
  std::string name = fs::path(given).filename();
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-'; }, '_');
  name.erase(0, name.find_first_not_of("-."));
  if (name.empty() || name.size() > 100 || name.starts_with("reduced")) return "source-string.hip";
  const fs::path extension = fs::path(name).extension();
  return extension == ".hip" || extension == ".cu" || extension == ".cpp" ? name : name + ".hip";
}

std::string holderOf(size_t expression) { return fmt::format("__wavetank_name_{}_", expression); }

// Taking each address makes the compiler instantiate the template, and write down its symbol.
std::string textWithNames(const Source& source) {
  std::string text = source.text;
  if (!source.nameExpressions.empty()) text += "\n\n#line 1 \"name expressions\"\n";
  for (size_t i = 0; std::string_view expression : source.nameExpressions) {
    expression = trimmed(expression);
    if (expression.starts_with('&')) expression.remove_prefix(1);
    text += fmt::format("static __attribute__((device, used)) const void* {} = (const void*)&{};\n",
                        holderOf(i++), expression);
  }
  return text;
}

// In the module's text, a holder's definition is a line that starts with its symbol and then names one other.
std::string symbolHeldBy(const std::string& holder, std::string_view listing) {
  for (size_t at = listing.find(holder); at != listing.npos; at = listing.find(holder, at + 1)) {
    const size_t start = listing.rfind('\n', at) + 1;
    std::string_view rest = listing.substr(at, listing.find('\n', at) - at);
    if (listing[start] != '@' || listing.find(' ', start) < at || rest.find('@') == rest.npos) continue;
    rest.remove_prefix(rest.find('@') + 1);
    return std::string(rest.substr(0, rest.find_first_of(" ,)")));
  }
  return "";
}

// Takes out the options that choose the GPU or mean nothing today, and notes -fgpu-rdc.
Arguments takeTarget(Job& job, const Arguments& options) {
  Arguments rest;
  for (const std::string& word : options) {
    if (word.starts_with("--offload-arch=") || word.starts_with("--gpu-architecture=")) {
      job.gpu = word.substr(word.find('=') + 1);
    } else if (word != "-hip-pch") {
      if (word == "-fgpu-rdc") job.action = Action::Compile;
      rest.push_back(word);
    }
  }
  return rest;
}

// What AMD's hiprtc sets before the program's options.
Arguments defaultsFor(const Prelude& prelude) {
  Arguments words = {prelude.release >= 7 ? "-std=c++17" : "-std=c++14", "-Wno-gnu-line-marker",
                     fmt::format("--hip-version={}.0", prelude.release)};
  if (!prelude.includes.empty()) append(words, {"-isystem", prelude.includes});
  return words;
}

Request sourceRequest(const Source& source, const Arguments& options, const Target& target,
                      Prelude& prelude) {
  const std::string name = fileNameFor(source.name);
  Request request{{.language = kLanguage, .gpu = target.gpu, .inputs = {name}},
                  {{name, textWithNames(source)}},
                  {{kPreludeFile, std::move(prelude.text)}}};
  Arguments words = defaultsFor(prelude);
  append(words, takeTarget(request.job, options));
  request.job.options = joinOptions(words);
  std::vector<Header> headers = source.headers;
  for (Header& header : headers) header.name = fs::path(header.name).relative_path();
  addHeaders(request, headers);
  // Left out where it cannot matter, so that such a build is found in the cache from any folder.
  const auto namesFile = [](const std::string& word) {
    return word.starts_with("-I") || word.starts_with("-i");
  };
  std::error_code ignored;
  if (source.text.find("include") != std::string::npos || std::ranges::any_of(options, namesFile))
    request.job.programFolder = fs::current_path(ignored);
  if (!source.nameExpressions.empty()) request.inquiry = {listModule(request.job.gpu)};
  return request;
}

// `makeRequest` is given the header. The module's text is left in `listing`.
template <typename MakeRequest>
Result perform(const Target& target, const Options& run, std::string& listing,
               const MakeRequest& makeRequest) {
  Status failure = Status::NoCompiler;
  try {
    Prelude prelude = findPrelude(target.release);
    failure = Status::Failure;
    Request request = makeRequest(prelude);
    const BinaryKind kind =
        request.job.action == Action::Compile ? BinaryKind::Object : BinaryKind::Executable;
    failure = Status::NoCompiler;
    const Toolchain toolchain = chooseToolchain(run.compiler, {run.compilerSeconds, run.compilerMemory},
                                                prelude.release, request.job.gpu);
    Built built = runBuild(std::move(request), toolchain, run);
    if (!built.output && prelude.release != target.release)
      built.log +=
          fmt::format("wavetank: note: libhiprtc-builtins.so.{} was not found, so the header is that of {}\n",
                      target.release, prelude.library.string());
    listing = std::move(built.listing);
    return {built.output ? Status::Success : Status::Failure, kind, std::move(built.output).value_or(""),
            std::move(built.log), std::move(built.incident)};
  } catch (const std::runtime_error& error) {
    if (dynamic_cast<const InvalidOptions*>(&error)) failure = Status::InvalidOptions;
    return {.status = failure, .log = describeFailure(error)};
  }
}

}  // namespace

Compiled compile(const Source& source, const Arguments& options, const Target& target, const Options& run) {
  std::string listing;
  Compiled compiled{perform(target, run, listing, [&](Prelude& prelude) {
    return sourceRequest(source, options, target, prelude);
  })};
  for (size_t i = 0; const std::string& expression : source.nameExpressions) {
    if (std::string symbol = symbolHeldBy(holderOf(i++), listing); !symbol.empty())
      compiled.loweredNames.emplace(expression, std::move(symbol));
  }
  return compiled;
}

Result link(const std::vector<std::string>& modules, const Arguments& options, const Target& target,
            const Options& run) {
  std::string listing;
  return perform(target, run, listing, [&](const Prelude& /*prelude*/) {
    if (modules.empty()) throw Error("there is nothing to link");
    Request request{
        {.language = kLanguage, .action = Action::Link, .gpu = target.gpu, .options = joinOptions(options)},
        {}};
    for (const std::string& module : modules)
      request.files[request.job.inputs.emplace_back(fmt::format("input-{}.bc", request.files.size() + 1))] =
          module;
    return request;
  });
}

}  // namespace wavetank::clc::hip
