#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include "cli/commands.h"
#include "support/error.h"
#include "support/options.h"

namespace wavetank::cli {
namespace {

constexpr auto kMissingCommands = std::to_array<std::string_view>({"check", "report", "reduce"});

// Where the program's own command line starts. CLI11 never sees that part, so it cannot take any of it.
size_t findProgram(std::span<char*> words) {
  size_t next = 2;
  while (next < words.size() && words[next][0] == '-') {
    const std::string_view word = words[next++];
    if (word == "--") break;
    const bool takesValue = std::ranges::any_of(optionSpecs(), [&](const OptionSpec& spec) {
      return !spec.valueName.empty() && spec.flag() == word;
    });
    if (takesValue && next < words.size()) ++next;
  }
  return next;
}

void exportOption(const OptionSpec& spec, const std::string& value) {
  Options parsed;
  spec.apply(parsed, value, spec.flag());
  // The program may change its folder before it uses the GPU.
  const std::string exported = spec.valueName == "DIR" ? std::filesystem::absolute(value).string() : value;
  ::setenv(spec.variable().c_str(), exported.c_str(), 1);
}

CLI::App* addRun(CLI::App& app) {
  CLI::App* command = app.add_subcommand("run", "Run a HIP program: run [OPTIONS] [--] PROGRAM [ARGS...]");
  command->footer("Each option is also a variable: --cache-dir is WAVETANK_CACHE_DIR.");
  for (const OptionSpec& spec : optionSpecs()) {
    const std::string help(spec.help);
    CLI::Option* option = spec.valueName.empty() ? command->add_flag(spec.flag(), help)
                                                 : command->add_option(spec.flag(), CLI::callback_t(), help);
    option->type_name(std::string(spec.valueName))->take_last();
    option->each([&spec](const std::string& value) { exportOption(spec, value); });
    if (spec.parse == nullptr) option->group("");
  }
  return command;
}

CLI::App* addInspect(CLI::App& app, InspectRequest& request) {
  CLI::App* command =
      app.add_subcommand("inspect", "List a file's GPU targets, its kernels, and what cannot run");
  CLI::Option* json = command->add_flag("--json", request.json, "Print JSON");
  command->add_option("--emit", request.emit, "Print the kernels' machine code, or wavetank's IR")
      ->type_name("asm|ir")
      ->excludes(json);
  command->add_option("--kernel", request.kernel, "Only kernels whose names hold this text");
  command->add_option("FILE", request.file, "A program, shared library, offload bundle or code object")
      ->required();
  return command;
}

int dispatch(std::span<char*> words) {
  CLI::App app("Runs programs built for AMD GPUs on a machine without one.", "wavetank");
  app.set_version_flag("--version", "wavetank " WAVETANK_VERSION);
  app.require_subcommand(0, 1);
  InspectRequest request;
  const CLI::App* runCommand = addRun(app);
  const CLI::App* inspectCommand = addInspect(app, request);
  const CLI::App* doctorCommand =
      app.add_subcommand("doctor", "Show what wavetank found here, and what is missing");

  const std::string_view name = words.size() > 1 ? words[1] : "";
  if (std::ranges::find(kMissingCommands, name) != kMissingCommands.end()) {
    throw Error(fmt::format("`wavetank {}` is not available yet", name));
  }
  const size_t program = name == "run" ? findProgram(words) : words.size();
  const bool endsInDashes = name == "run" && std::string_view(words[program - 1]) == "--";
  try {
    app.parse(static_cast<int>(endsInDashes ? program - 1 : program), words.data());
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    throw Error(fmt::format("{} (see --help)", error.what()));
  }

  if (runCommand->parsed()) return run(words.subspan(program));
  if (inspectCommand->parsed()) return inspect(request);
  if (doctorCommand->parsed()) return doctor();
  fmt::print(stderr, "{}", app.help());
  return kExitFailure;
}

}  // namespace
}  // namespace wavetank::cli

int main(int argc, char** argv) {
  try {
    const int status = wavetank::cli::dispatch({argv, static_cast<size_t>(argc)});
    if (std::fflush(stdout) != 0) throw wavetank::Error("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    wavetank::fatal(error.what());
  }
}
