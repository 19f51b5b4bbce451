// A folder that repeats a compiler's crash without the program, its files or a GPU.
#pragma once

#include <set>

#include "clc/isolation/incident.h"
#include "clc/isolation/scratch.h"
#include "clc/isolation/steps.h"
#include "clc/isolation/toolchain.h"

namespace wavetank::clc {

// Within a build's folder and its bundle: the headers that the program passed as strings.
constexpr const char* kHeadersFolder = "headers";
// Within a bundle: each included file, under its absolute path.
constexpr const char* kIncludesFolder = "includes";

enum class Action : uint8_t { Build, Compile, Link, Library };

// All that decides a build's commands, apart from the compiler.
struct Job {
  std::string language;  // "OpenCL" or "HIP"
  Action action = Action::Build;
  std::string gpu{};
  std::vector<std::string> extensions{};
  std::string options{};                  // as the program gave them
  std::filesystem::path programFolder{};  // what their paths are relative to
  std::vector<std::string> inputs{};      // in the build's folder: one source, or bitcode
  std::string headerFolder{};             // within kHeadersFolder; empty without such headers

  bool hasSource() const { return action == Action::Build || action == Action::Compile; }
};

struct Bundle {
  Job job;
  Toolchain toolchain;
  Limits limits;
  Crash crash;
  bool intermittent = false;
};

// Saves the runner's crash under `cacheFolder`, or failing that among the temporary files. `files` are those
// that the build's folder began with. Adds an account to `log`.
Incident saveCrash(const Bundle& bundle, const StepRunner& runner, Files files,
                   const std::set<std::filesystem::path>& includes, const std::filesystem::path& cacheFolder,
                   std::string& log);

// Throws Error, naming what is wrong, unless the folder holds a whole bundle of this version.
Bundle readBundle(const std::filesystem::path& folder);

// Only the description, bundle.json.
void writeManifest(const std::filesystem::path& folder, const Bundle& bundle, const std::vector<Step>& steps);

// Makes the bundle's headers and included files, and the job's inputs, appear in another folder.
void linkBundle(const std::filesystem::path& bundle, const Job& job, const std::filesystem::path& folder);

// A script that runs the steps in the folder that it is in.
void writeScript(const std::filesystem::path& script, const Toolchain& toolchain,
                 const std::vector<Step>& steps);

}  // namespace wavetank::clc
