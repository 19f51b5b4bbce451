#include "fuzz/targets.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "api/hiprtc/link_inputs.h"
#include "clc/build_options.h"
#include "clc/fields.h"
#include "clc/hip/recipe.h"
#include "clc/isolation/bundle.h"
#include "clc/isolation/includes.h"
#include "clc/module.h"
#include "clc/opencl_recipe.h"
#include "cli/redirect/hip_abi.h"
#include "cli/redirect/library_file.h"
#include "ir/optimize.h"
#include "ir/print.h"
#include "ir/serialize.h"
#include "isa/bundle.h"
#include "isa/disassemble.h"
#include "isa/elf_file.h"
#include "isa/source_lines.h"
#include "lift/lift.h"
#include "lift/program.h"
#include "report/baseline.h"
#include "report/excerpts.h"
#include "report/journal.h"
#include "report/policy.h"
#include "report/suppressions.h"
#include "report/timeline_file.h"
#include "report/views.h"
#include "runtime/printf_format.h"
#include "runtime/printf_records.h"
#include "runtime/visible_devices.h"
#include "support/cpus.h"
#include "support/demangle.h"
#include "support/disk_cache.h"
#include "support/files.h"
#include "support/job.h"
#include "support/mappings.h"
#include "support/text.h"

namespace wavetank::fuzz {
namespace {

isa::Bytes bytesOf(std::string_view input) { return std::as_bytes(std::span(input)); }

// For inputs of several parts.
std::string_view takePart(std::string_view& input, char end) {
  const std::string_view part = input.substr(0, input.find(end));
  input.remove_prefix(std::min(part.size() + 1, input.size()));
  return part;
}

// For parsers that take a path.
std::filesystem::path scratchFile(const char* name, std::string_view contents) {
  static const clc::Scratch kFolder;
  clc::writeFiles(kFolder.path(), {{name, std::string(contents)}});
  return kFolder.path() / name;
}

void readBundles(std::string_view input) {
  for (const std::vector<isa::BundleEntry>& bundle : isa::findBundles(bytesOf(input))) {
    if (const isa::BundleEntry* entry = isa::selectEntry(bundle, "gfx90a", false))
      isa::CodeObject(entry->code).imageSize();
  }
  if (isa::ElfFile::hasMagic(bytesOf(input))) isa::ElfFile(bytesOf(input)).neededLibraries();
}

void readCodeObject(std::string_view input) {
  constexpr uint64_t kLargestImageToLoad = 1 << 20;
  const isa::CodeObject object(bytesOf(input));
  for (const isa::Kernel& kernel : object.kernels()) {
    withoutSignature(demangle(kernel.name));
    require(!object.codeAt(kernel.entryAddress).empty(), "a kernel has no code");
    for (const isa::KernelArgument& argument : kernel.arguments)
      require(uint64_t{argument.offset} + argument.size <= kernel.kernargSize, "an argument lies outside");
    lift::makeProgram(object, kernel)->pointedToFunctions();
  }
  for (const isa::Symbol& variable : object.variables())
    require(variable.address + variable.size <= object.imageSize(), "a variable lies outside the image");
  lift::findUnsupported(object);
  if (object.imageSize() > kLargestImageToLoad) return;
  std::vector<std::byte> image(object.imageSize());
  object.load(image);
}

void readSourceLines(std::string_view input) {
  constexpr uint64_t kPlacesEachFunction = 8;
  const isa::CodeObject object(bytesOf(input));
  isa::SourceLines lines(bytesOf(input));
  for (const isa::Symbol& function : object.functions()) {
    for (uint64_t place = 0; place < kPlacesEachFunction; ++place)
      lines.framesAt(function.address + function.size / kPlacesEachFunction * place);
  }
}

// The input is a word that picks the GPU and the assumptions, a kernel descriptor, and machine code.
void liftCode(std::string_view input) {
  const auto choices = isa::readAt<uint32_t>(bytesOf(input), 0, "the choices");
  isa::Kernel kernel;
  kernel.descriptor = isa::readAt<isa::KernelDescriptor>(bytesOf(input), sizeof choices, "the descriptor");
  const isa::Bytes code = bytesOf(input).subspan(sizeof choices + sizeof kernel.descriptor);
  const isa::Gpu& gpu = isa::knownGpus()[(choices & 0xff) % isa::knownGpus().size()];
  const auto isChosen = [&](int bit) { return (choices >> (8 + bit) & 1) != 0; };

  for (isa::Bytes rest = code; !rest.empty();) rest = rest.subspan(isa::disassemble(gpu.name(), rest).size);
  const auto at = [&](uint64_t address) { return code.subspan(std::min(address, code.size())); };
  const auto program = lift::makeProgram({.gpu = &gpu, .at = at, .hasSramEcc = isChosen(0)}, kernel);
  ir::Function function = isChosen(1) ? program->function({}) : program->entry();
  ir::optimize(function, {.fullWaves = isChosen(2), .flatGroups = isChosen(3)}, {},
               {.drains = isChosen(4), .loadMasks = isChosen(5)});
  ir::print(function);
  const std::string stored = ir::serialize(function);
  require(ir::serialize(ir::deserialize(stored)) == stored, "a function changes on its way to the compiler");
}

void readSuppressions(std::string_view input) {
  report::Suppressions suppressions;
  suppressions.add(input, "input");
  const report::Frame frame{.function = "Queue::flush", .file = "/src/third_party/md.hip", .line = 21};
  suppressions.match({.kind = "leak", .locations = {{.frame = frame, .stack = {frame}}}, .kernel = "step"});
}

void useReport(const report::Report& read) {
  report::Baseline baseline;
  baseline.add(read);
  for (const report::Finding& finding : read.findings) {
    baseline.claim(finding);
    toText(finding, {.colour = true, .folder = "/src"});
    repeatText(finding, {});
  }
  report::Merger merger;
  merger.add(read);
  merger.add(read);
  summaryText(merger.take(), {});
  toHtml(read, "/src");
  require(toJson(report::parseReport(toSarif(read, "/src"))) == toJson(read), "SARIF loses part of a report");
}

void readReport(std::string_view input) { useReport(report::parseReport(input)); }

void readJournal(std::string_view input) {
  if (const auto contents = report::readJournal(scratchFile("journal", input))) useReport(contents->report);
}

// A file that a process is asked to add its events to.
void joinTimeline(std::string_view input) {
  report::TimelineFile file(scratchFile("timeline.json", input));
  file.epoch();
  file.append("{}");
}

void readSourceText(std::string_view input) {
  const std::string file = scratchFile("source.hip", input);
  report::Report findings;
  for (const uint32_t line : {1, 9})
    findings.findings.push_back({.locations = {{.frame = {.file = file, .line = line}}}});
  report::excerptsOf(findings);
  const std::string text = validUtf8(decodeText(input));
  require(validUtf8(text) == text, "mended text is not UTF-8");
  require(printable(input).find_first_of("\n\r\x1b") == std::string::npos, "a control character is shown");
  while (!input.empty()) clc::includedName(takePart(input, '\n'));
}

// Every command that the job could need. None is run.
std::vector<clc::Step> stepsOf(const clc::Job& job) {
  static const clc::Toolchain kToolchain{
      .version = "clang version 15", .libraries = scratchFile("oclc_isa_version_90a.bc", "").parent_path()};
  const std::unique_ptr<clc::Recipe> recipe = clc::makeRecipe(job, kToolchain);
  std::vector<clc::Step> steps = recipe->backEnd("printf");
  if (job.hasSource()) steps.insert(steps.end(), {recipe->frontEnd(), recipe->preprocess()});
  return steps;
}

// The GPU, and then an option on each line.
void readHiprtcOptions(std::string_view input) {
  const std::string gpu(takePart(input, '\n'));
  clc::Arguments words;
  while (!input.empty()) words.emplace_back(takePart(input, '\n'));
  const std::string joined = clc::hip::joinOptions(words);
  std::erase(words, "");
  require(clc::hip::splitJoinedOptions(joined) == words, "options change on their way to the compiler");
  for (const clc::Action action : {clc::Action::Build, clc::Action::Link})
    stepsOf(
        {.language = clc::hip::kLanguage, .action = action, .gpu = gpu, .options = joined, .inputs = {"in"}});
}

void readLinkInput(std::string_view input) { hiprtc::modulesIn(input, "gfx90a", false); }

// What clCreateProgramWithBinary is given. Mutation cannot forge the seal, so each line becomes a sealed
// field too.
void readProgramBinary(std::string_view input) {
  clc::identify(input);
  std::vector<std::string> fields;
  while (!input.empty()) fields.emplace_back(takePart(input, '\n'));
  const std::string body = clc::packFields(fields);
  clc::identify("wavetank OpenCL module 1\n" + clc::packFields({hashOf(body), body}));
}

// As a log, as a listing of IR, and as a list of included files.
void readCompilerOutput(std::string_view input) {
  clc::diagnose("front end", {.code = 1, .output = std::string(input)}, {});
  static const auto kSteps = stepsOf({.language = clc::kOpenCl, .gpu = "gfx90a", .inputs = {"in"}});
  for (const clc::Step& step : kSteps)
    if (step.check) step.check(input);
  clc::Includes includes(scratchFile("included.txt", input).parent_path(), {"headers"});
  includes.readListing();
  includes.used();
}

// A line for each variable.
void readEnvironment(std::string_view input) {
  constexpr uint32_t kSlots = 8;
  for (const char* name : {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES",
                           "SLURM_NODEID", "SLURM_STEP_TASKS_PER_NODE", "SLURM_PROCID", "SLURM_JOB_ID"}) {
    const std::string value(takePart(input, '\n'));
    value.empty() ? ::unsetenv(name) : ::setenv(name, value.c_str(), 1);
  }
  const runtime::VisibleDevices visible = runtime::findVisibleDevices(kSlots, true);
  require(visible.picked <= kSlots && std::ranges::is_permutation(visible.slots, visible.byDriver),
          "a GPU is lost, or seen twice");
  require(ranksOnThisHost() > 0, "a host has no ranks");
  rankOfProcess();
  jobName();
}

// The manifest, then a form feed and the overlay.
void readCrashBundle(std::string_view input) {
  scratchFile("source-string.cl", "");
  scratchFile("bundle.json", takePart(input, '\f'));
  stepsOf(clc::readBundle(scratchFile(clc::kOverlayFile, input).parent_path()).job);
}

void printHip(std::string_view input) {
  std::vector<uint64_t> words(input.size() / sizeof(uint64_t) + 1);
  input.copy(reinterpret_cast<char*>(words.data()), input.size());
  runtime::formatPrintf(words);
}

// A line for each format, an empty line, and the records.
void printBuffer(std::string_view input) {
  std::vector<std::string_view> formats;
  while (!formats.emplace_back(takePart(input, '\n')).empty()) continue;
  formats.pop_back();
  runtime::printRecords(formats, input, [](const std::string& /*text*/, std::FILE* /*stream*/) {});
}

void readBuildOptions(std::string_view input) {
  clc::unpackFields(input);
  if (input.starts_with("-create-library")) {
    clc::createsLibrary(input);
  } else {
    clc::parseBuildOptions(input, "/work").code.arguments();
  }
}

// Lines of NAME=VALUE.
void readRunOptions(std::string_view input) {
  Options options;
  while (!input.empty()) {
    std::string_view value = takePart(input, '\n');
    const auto spec = std::ranges::find(optionSpecs(), takePart(value, '='), &OptionSpec::name);
    if (spec == optionSpecs().end()) throw Error("there is no such option");
    for (const std::string& item : spec->repeatable ? splitList(value) : std::vector{std::string(value)})
      spec->apply(options, item, spec->flag());
  }
  report::wantedKinds(options);
}

// What the redirector learns from a host library's file.
void readLibrary(std::string_view input) {
  std::string path = scratchFile("libamdhip64.so", input);
  const redirect::LibraryFile file(path.c_str());
  file.tlsBytes();
  redirect::Text soname;
  file.getString(DT_SONAME, soname);
  redirect::isHiprtc(soname.data());
  std::array<char*, 1> environment{};
  link_map library{};
  library.l_name = path.data();
  redirect::abiOfInstalled("libamdhip64.so", library, environment.data());
}

// The list of mappings; then, after a form feed each, the list of control groups and a quota.
void readKernelFiles(std::string_view input) {
  for (std::string_view lines = takePart(input, '\f'); !lines.empty();) {
    if (const std::optional<Mapping> mapping = parseMapping(takePart(lines, '\n')))
      require(mapping->start < mapping->end, "a mapping is empty");
  }
  const std::filesystem::path membership = scratchFile("cgroup", takePart(input, '\f'));
  scratchFile("cpu/cpu.cfs_period_us", input.substr(input.size() / 2));
  scratchFile("cpu/cpu.cfs_quota_us", input);
  require(cgroupCpuLimit(membership, scratchFile("cpu.max", input).parent_path()) != 0U,
          "no CPU may be used");
}

constexpr auto kTargets = std::to_array<Target>({{"bundle", readBundles},
                                                 {"code-object", readCodeObject},
                                                 {"source-lines", readSourceLines},
                                                 {"lifter", liftCode},
                                                 {"suppressions", readSuppressions},
                                                 {"report", readReport},
                                                 {"journal", readJournal},
                                                 {"crash-bundle", readCrashBundle},
                                                 {"printf", printHip},
                                                 {"printf-buffer", printBuffer},
                                                 {"build-options", readBuildOptions},
                                                 {"hiprtc-options", readHiprtcOptions},
                                                 {"link-input", readLinkInput},
                                                 {"program-binary", readProgramBinary},
                                                 {"compiler-output", readCompilerOutput},
                                                 {"source-text", readSourceText},
                                                 {"timeline", joinTimeline},
                                                 {"environment", readEnvironment},
                                                 {"library", readLibrary},
                                                 {"kernel-files", readKernelFiles},
                                                 {"run-options", readRunOptions}});

}  // namespace

bool Target::accepts(std::string_view input) const {
  try {
    read(input);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::span<const Target> targets() { return kTargets; }

}  // namespace wavetank::fuzz
