#include "clc/isolation/bundle.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "support/disk_cache.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/files.h"
#include "support/json_limits.h"
#include "support/text.h"

namespace wavetank::clc {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr uint64_t kVersion = 1;
constexpr const char* kManifestFile = "bundle.json";
constexpr size_t kLargestManifest = size_t{64} << 20;
constexpr auto kActions = std::to_array<std::string_view>({"build", "compile", "link", "library"});

std::string textOf(const Json& json, int indent = 1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

// With the overlay, a file is found under its old path however the source or an option spells that.
void addIncludes(Files& files, const std::set<fs::path>& includes) {
  Json roots = Json::array();
  for (const fs::path& include : includes) {
    const fs::path path = include.lexically_normal();
    const fs::path copy = kIncludesFolder / path.relative_path();
    std::error_code ignored;
    const bool comesWithClang = path.native().find("/lib/clang/") != std::string::npos;
    if (comesWithClang || files.contains(copy) || !is_regular_file(include, ignored)) continue;
    try {
      files[copy] = readFile(include, kLargestFile);
    } catch (const Error&) {
      continue;  // the compiler cannot have read it either
    }
    roots.push_back({{"type", "file"}, {"name", path.native()}, {"external-contents", copy.native()}});
  }
  if (roots.empty()) return;
  // clang reads the keys in order, so "roots" must follow "overlay-relative", as it does in the alphabet. It
  // would take a line break after the version for part of the number.
  files[kOverlayFile] = textOf(
      {{"overlay-relative", true}, {"roots", roots}, {"use-external-names", false}, {"version", 0}}, -1);
}

std::string nameFor(const Bundle& bundle, const Files& files) {
  const Job& job = bundle.job;
  std::string all = fmt::format("{}\n{}\n{}\n{}\n{}\n{}", job.gpu, job.options, static_cast<int>(job.action),
                                bundle.toolchain.identity(), bundle.crash.signature, bundle.intermittent);
  for (const auto& [name, contents] : files) all += name.native() + hashOf(contents);
  return hashOf(all).substr(0, 12);
}

void fill(const fs::path& folder, const Bundle& bundle, const std::vector<Step>& steps, const Files& files) {
  writeFiles(folder, files);
  writeFiles(folder, {{"output.txt", bundle.crash.output}});
  writeScript(folder / "repeat.sh", bundle.toolchain, steps);
  writeManifest(folder, bundle, steps);
}

// Others see a whole bundle or none. One that is there already may hold the work of `reduce`, and stays.
fs::path store(const Bundle& bundle, const std::vector<Step>& steps, const Files& files,
               const fs::path& place) {
  const Scratch draft(place.parent_path());
  fill(draft.path(), bundle, steps, files);
  std::error_code taken;
  rename(draft.path(), place, taken);
  readBundle(place);
  return place;
}

fs::path storeAnywhere(const Bundle& bundle, const std::vector<Step>& steps, const Files& files,
                       const fs::path& cacheFolder, const std::string& name, std::string& log) {
  try {
    if (!cacheFolder.empty()) return store(bundle, steps, files, cacheFolder / "crashes" / name);
  } catch (const std::exception& error) {
    log += fmt::format("wavetank: note: {}\n", error.what());
  }
  try {
    fs::path folder = makeUniqueFolder(temporaryFolder(), "wavetank-crash-");
    fill(folder, bundle, steps, files);
    return folder;
  } catch (const std::exception& error) {
    log += fmt::format("wavetank: note: no bundle was saved: {}\n", error.what());
    return {};
  }
}

std::string messageFor(const Bundle& bundle, const std::string& name) {
  const Crash& crash = bundle.crash;
  const std::string what = fmt::format("the {} compiler's {} {}", bundle.job.language, crash.step, crash.how);
  // Findings fold by their message: each failed build is shown, and those that a retry saved are counted.
  if (bundle.intermittent)
    return fmt::format("{} for {}, but not when it was run again", what, bundle.job.gpu);
  return fmt::format("{} for {}{}, so build {} failed", what, bundle.job.gpu,
                     crash.overLimit ? "" : fmt::format(" {} times in a row", kAttempts), name);
}

// A part of the manifest, with its name for messages.
class Field {
 public:
  Field(const Json& value, std::string name) : value_(value), name_(std::move(name)) {}

  Field operator[](const std::string& key) const {
    expect(value_.is_object(), "an object");
    const std::string name = name_.empty() ? key : name_ + "." + key;
    if (!value_.contains(key)) throw Error(name + " is missing");
    return {value_.at(key), name};
  }

  std::string text() const {
    expect(value_.is_string(), "text");
    return value_.get<std::string>();
  }

  uint64_t number(uint64_t most) const {
    expect(value_.is_number_unsigned() && value_ > 0 && value_ <= most, "a whole number, 1 or more");
    return value_.get<uint64_t>();
  }

  bool flag() const {
    expect(value_.is_boolean(), "true or false");
    return value_.get<bool>();
  }

  // One that can be taken neither for an option nor for a path that leaves the folder.
  std::string name() const {
    std::string word = text();
    const bool plain =
        lowerCase(word).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.:+") == word.npos;
    expect(plain && word.find_first_not_of("-.") == 0, "a plain name");
    return word;
  }

  std::vector<std::string> names() const {
    expect(value_.is_array(), "a list");
    std::vector<std::string> words;
    for (const Json& item : value_) words.push_back(Field(item, "each of " + name_).name());
    return words;
  }

  void expect(bool holds, std::string_view what) const {
    if (!holds) throw Error(fmt::format("{} should be {}", name_.empty() ? kManifestFile : name_, what));
  }

 private:
  const Json& value_;
  std::string name_;
};

Job readJob(const Field& root) {
  const auto* action = std::ranges::find(kActions, root["action"].text());
  root["action"].expect(action != kActions.end(), "build, compile, link or library");
  Job job{.language = root["language"].text(),
          .action = static_cast<Action>(action - kActions.begin()),
          .gpu = root["gpu"].name(),
          .extensions = root["extensions"].names(),
          .options = root["options"].text(),
          .programFolder = root["programFolder"].text(),
          .inputs = root["inputs"].names(),
          .headerFolder = root["headerFolder"].text()};
  root["inputs"].expect(job.hasSource() ? job.inputs.size() == 1 : !job.inputs.empty(),
                        job.hasSource() ? "one file" : "one file or more");
  root["headerFolder"].expect(job.headerFolder.empty() || job.headerFolder.starts_with(kHeadersFolder),
                              "empty or within headers/");
  return job;
}

Json readJson(const fs::path& file) {
  const std::string text = readFile(file, kLargestManifest);
  checkJsonLimits(text, file.filename().native());
  return Json::parse(text, nullptr, false);
}

Bundle readManifest(const fs::path& file) {
  const Json json = readJson(file);
  if (json.is_discarded()) throw Error(fmt::format("{} is not valid JSON", kManifestFile));
  const Field root(json, "");
  if (const uint64_t version = root["version"].number(UINT64_MAX); version != kVersion)
    throw Error(fmt::format("it is of version {}, and this wavetank reads version {}", version, kVersion));
  const Field compiler = root["compiler"];
  const Field crash = root["crash"];
  return {readJob(root),
          {compiler["path"].text(), compiler["realPath"].text(), compiler["version"].text(),
           compiler["deviceLibraries"].text()},
          {static_cast<uint32_t>(root["limits"]["seconds"].number(UINT32_MAX)),
           root["limits"]["memory"].number(UINT64_MAX)},
          {crash["step"].text(), crash["how"].text(), crash["cause"].text(), crash["signature"].text()},
          crash["intermittent"].flag()};
}

// Without its copy, the compiler would report a header as missing, and the crash would seem to be gone.
void checkOverlay(const fs::path& folder) {
  if (!exists(folder / kOverlayFile)) return;
  const Json overlay = readJson(folder / kOverlayFile);
  if (!overlay.contains("roots")) throw Error(fmt::format("{} is damaged", kOverlayFile));
  for (const Json& entry : overlay.at("roots")) {
    const std::string copy = Field(entry, kOverlayFile)["external-contents"].text();
    if (!is_regular_file(folder / copy)) throw Error(printable(copy) + " is missing");
  }
}

}  // namespace

Incident saveCrash(const Bundle& bundle, const StepRunner& runner, Files files,
                   const std::set<fs::path>& includes, const fs::path& cacheFolder, std::string& log) {
  addIncludes(files, includes);
  const std::string name = nameFor(bundle, files);
  Incident incident{messageFor(bundle, name), bundle.toolchain.description(), bundle.crash.cause, {}};
  log += fmt::format("wavetank: {}: {}\n  compiler: {}\n", bundle.intermittent ? "warning" : "error",
                     incident.message, incident.compiler);
  incident.bundle = storeAnywhere(bundle, runner.steps(), files, cacheFolder, name, log);
  if (!incident.bundle.empty())
    log += fmt::format("  to shrink it and look for ways round: wavetank reduce {}\n",
                       shellWord(incident.bundle.native()));
  if (!bundle.intermittent) log += bundle.crash.output;
  return incident;
}

Bundle readBundle(const fs::path& folder) {
  try {
    if (!is_directory(folder)) throw Error("it is not a folder");
    if (!is_regular_file(folder / kManifestFile)) throw Error(fmt::format("{} is missing", kManifestFile));
    Bundle bundle = readManifest(folder / kManifestFile);
    for (const std::string& input : bundle.job.inputs) {
      if (!is_regular_file(folder / input)) throw Error(input + " is missing");
    }
    checkOverlay(folder);
    return bundle;
  } catch (const std::exception& error) {
    throw Error(fmt::format("cannot use the bundle {}: {}", printable(folder.native()), error.what()));
  }
}

void writeManifest(const fs::path& folder, const Bundle& bundle, const std::vector<Step>& steps) {
  const auto& [job, toolchain, limits, crash, intermittent] = bundle;
  Json commands = Json::array();
  for (const Step& step : steps) {
    std::vector<std::string> command = step.allArguments(exists(folder / kOverlayFile));
    command.insert(command.begin(), toolchain.path);
    commands.push_back(command);
  }
  const Json json = {{"version", kVersion},
                     {"language", job.language},
                     {"action", kActions.at(static_cast<size_t>(job.action))},
                     {"gpu", job.gpu},
                     {"extensions", job.extensions},
                     {"options", job.options},
                     {"programFolder", job.programFolder.native()},
                     {"inputs", job.inputs},
                     {"headerFolder", job.headerFolder},
                     {"compiler",
                      {{"path", toolchain.path.native()},
                       {"realPath", toolchain.realPath.native()},
                       {"version", toolchain.version},
                       {"deviceLibraries", toolchain.libraries.native()},
                       {"libraryPath", environmentValue("LD_LIBRARY_PATH")}}},
                     {"limits", {{"seconds", limits.seconds}, {"memory", limits.memory}}},
                     {"crash",
                      {{"step", crash.step},
                       {"how", crash.how},
                       {"cause", crash.cause},
                       {"signature", crash.signature},
                       {"intermittent", intermittent}}},
                     {"commands", commands}};
  replaceFile(folder / kManifestFile, textOf(json));
}

void linkBundle(const fs::path& bundle, const Job& job, const fs::path& folder) {
  std::vector<std::string> names = job.inputs;
  names.insert(names.end(), {kHeadersFolder, kIncludesFolder, kOverlayFile});
  for (const std::string& name : names) {
    if (exists(bundle / name) && !exists(folder / name))
      create_symlink(absolute(bundle / name), folder / name);
  }
}

void writeScript(const fs::path& script, const Toolchain& toolchain, const std::vector<Step>& steps) {
  std::string text = fmt::format(
      "#!/bin/sh\n# Repeats the build that crashed. CLANG=PATH picks another compiler.\n"
      "set -e\ncd \"$(dirname \"$0\")\"\n[ -n \"${{CLANG:-}}\" ] || CLANG={}\n",
      shellWord(toolchain.path.native()));
  for (const Step& step : steps) {
    text += fmt::format("\n# The {}\n\"$CLANG\"", step.name);
    for (const std::string& argument : step.allArguments(exists(script.parent_path() / kOverlayFile)))
      text += ' ' + shellWord(argument);
    text += '\n';
  }
  replaceFile(script, text);
  permissions(script, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
              fs::perm_options::add);
}

}  // namespace wavetank::clc
