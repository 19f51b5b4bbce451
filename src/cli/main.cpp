#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "cli/commands.h"
#include "cli/syntax.h"
#include "support/error.h"
#include "support/options.h"

namespace wavetank::cli {
namespace {

constexpr const char* kProgramOperands = "[--] PROGRAM [ARGS...]";
constexpr const char* kGenerated = "man|bash|zsh|fish";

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

void exportOption(const OptionSpec& spec, const std::vector<std::string>& values) {
  Options parsed;
  for (const std::string& value : values) spec.apply(parsed, value, spec.flag());
  std::string exported = spec.repeatable ? joinList({values.begin(), values.end()}) : values.back();
  // The program may change its folder before it uses the GPU.
  if (spec.name == "cache-dir") exported = parsed.cacheDir;
  if (spec.name == "compiler") exported = parsed.compiler;
  if (spec.name == "checks") exported = fmt::format("{}", fmt::join(values, ","));
  ::setenv(spec.variable().c_str(), exported.c_str(), 1);
}

CLI::App* addRun(CLI::App& app, const std::string& name, std::string_view purpose) {
  CLI::App* command =
      app.add_subcommand(name, fmt::format("{}: {} [OPTIONS] {}", purpose, name, kProgramOperands));
  command->footer("Each option is also a variable: --cache-dir is WAVETANK_CACHE_DIR.");
  for (const OptionSpec& spec : optionSpecs()) {
    const std::string help(spec.help);
    CLI::Option* option = spec.valueName.empty() ? command->add_flag(spec.flag(), help)
                                                 : command->add_option(spec.flag(), CLI::callback_t(), help);
    option->type_name(std::string(spec.valueName))->take_all();
  }
  return command;
}

void exportOptions(const CLI::App& command) {
  for (const OptionSpec& spec : optionSpecs()) {
    const std::vector<std::string>& values = command.get_option(spec.flag())->results();
    if (!values.empty()) exportOption(spec, values);
  }
}

CLI::App* addReport(CLI::App& app, ReportRequest& request) {
  CLI::App* command = app.add_subcommand("report", "Merge reports, and print or convert them");
  command
      ->add_option("-o,--output", request.outputs,
                   "Write a .json, .sarif or .html file, and not text (repeatable)")
      ->type_name("FILE")
      ->allow_extra_args(false);
  command->add_option("REPORT", request.inputs, "Reports that wavetank wrote")->required();
  return command;
}

CLI::App* addInspect(CLI::App& app, InspectRequest& request) {
  CLI::App* command =
      app.add_subcommand("inspect", "List a file's GPU targets, its kernels, and what cannot run");
  CLI::Option* json = command->add_flag("--json", request.json, "Print JSON");
  command->add_option("--gpu", request.gpu, "Only the code for this GPU, such as gfx900")->type_name("NAME");
  command->add_option("--emit", request.emit, "Print the kernels' machine code, wavetank's IR, or PTX")
      ->type_name("asm|ir|ptx")
      ->excludes(json);
  command->add_option("--kernel", request.kernel, "Only kernels whose names hold this text")
      ->type_name("TEXT");
  command->add_option("FILE", request.file, "A program, shared library, offload bundle or code object")
      ->required();
  return command;
}

CLI::App* addReduce(CLI::App& app, ReduceRequest& request) {
  CLI::App* command =
      app.add_subcommand("reduce", "Shrink a saved compiler crash, and look for ways round it");
  const auto share = [&](const std::string& name, const char* valueName, const char* help) {
    const auto keep = [&request, name](const std::string& value) { request.options[name] = value; };
    command->add_option_function<std::string>("--" + name, keep, help)->type_name(valueName);
  };
  share("compiler", "PATH", "The clang to run (default: the bundle's)");
  share("compiler-timeout", "SECONDS", "When it counts as hung (default: the bundle's)");
  share("compiler-memory", "SIZE", "The most memory that it may use (default: the bundle's)");
  share("threads", "N", "Candidates to try at once (default: the CPUs that the process may use)");
  command->add_option("--time-limit", request.seconds, "Stop after this long, and keep the smallest so far")
      ->type_name("SECONDS");
  command->add_option("--judge", request.judge)->group("");
  command->add_option("BUNDLE", request.bundle, "The folder that a compiler-crash finding names")->required();
  return command;
}

CLI::App* addGenerate(CLI::App& app, std::string& what) {
  CLI::App* command = app.add_subcommand("generate", "Print the man page, or the completions for a shell");
  command->add_option("WHAT", what)->type_name(kGenerated)->required();
  return command;
}

CommandSyntax syntaxOf(const CLI::App& app) {
  const std::string description = app.get_description();
  CommandSyntax command{app.get_name(), description.substr(0, description.find(':')), ""};
  if (command.runsProgram()) command.operands = kProgramOperands;
  for (const CLI::Option* option : app.get_options()) {
    if (option == app.get_help_ptr() || option->get_group().empty()) continue;
    const std::string valueName = option->get_type_name();
    if (option->get_positional()) {
      command.operands = valueName.find('|') != valueName.npos ? valueName : option->get_name();
      if (option->get_expected_max() > 1) command.operands += "...";
    } else {
      const std::string letter = option->get_snames().empty() ? "" : option->get_snames().front();
      command.options.push_back({option->get_lnames().at(0), letter, valueName, option->get_description()});
    }
  }
  return command;
}

// From the parser itself, so that none of these can fall behind it.
int generate(const CLI::App& app, std::string_view what) {
  const auto make = what == "man"    ? manPage
                    : what == "bash" ? bashCompletion
                    : what == "zsh"  ? zshCompletion
                    : what == "fish" ? fishCompletion
                                     : nullptr;
  if (!make) throw Error(fmt::format("cannot generate '{}': expected {}", what, kGenerated));
  Syntax syntax;
  for (const CLI::App* command : app.get_subcommands({})) syntax.push_back(syntaxOf(*command));
  fmt::print("{}", make(syntax));
  return 0;
}

int dispatch(std::span<char*> words) {
  CLI::App app("Runs programs built for AMD GPUs on a machine without one.", "wavetank");
  app.set_version_flag("--version", "wavetank " WAVETANK_VERSION);
  app.require_subcommand(0, 1);
  InspectRequest request;
  ReportRequest reports;
  ReduceRequest reduction;
  addRun(app, "run", "Run a GPU program");
  addRun(app, "check", "Run a GPU program with every check on");
  const CLI::App* reportCommand = addReport(app, reports);
  const CLI::App* inspectCommand = addInspect(app, request);
  const CLI::App* reduceCommand = addReduce(app, reduction);
  const CLI::App* doctorCommand =
      app.add_subcommand("doctor", "Show what wavetank found here, and what is missing");
  std::string generated;
  const CLI::App* generateCommand = addGenerate(app, generated);

  const std::string_view name = words.size() > 1 ? words[1] : "";
  const bool runs = name == "run" || name == "check";
  const size_t program = runs ? findProgram(words) : words.size();
  const bool endsInDashes = runs && std::string_view(words[program - 1]) == "--";
  try {
    app.parse(static_cast<int>(endsInDashes ? program - 1 : program), words.data());
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    throw Error(fmt::format("{} (see --help)", error.what()));
  }

  if (runs) {
    exportOptions(*app.get_subcommand(std::string(name)));
    return run(words.subspan(program), name == "check");
  }
  if (reportCommand->parsed()) return mergeReports(reports);
  if (inspectCommand->parsed()) return inspect(request);
  if (reduceCommand->parsed()) return reduce(reduction);
  if (doctorCommand->parsed()) return doctor();
  if (generateCommand->parsed()) return generate(app, generated);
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
