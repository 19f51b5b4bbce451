// usage: fuzz_replay [DIR]
// Gives each target its seeds, which it must accept; the inputs that once broke it, which it must survive;
// and bombs, which it must refuse within 2 GiB. With DIR, writes the first two kinds to DIR/<target> instead.
#include <fmt/core.h>
#include <sys/resource.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <map>
#include <random>

#include "clc/isolation/scratch.h"
#include "fuzz/targets.h"
#include "isa/bundle.h"
#include "isa/bytes.h"
#include "isa/disassemble.h"
#include "isa/opcode.h"
#include "report/journal.h"
#include "report/timeline_file.h"
#include "report/views.h"
#include "support/files.h"

namespace wavetank::fuzz {
namespace {

namespace fs = std::filesystem;

// By "<target>/<name>". A name that begins with "found-" is no seed.
using Inputs = clc::Files;

std::string contentsOf(const fs::path& file) { return readFile(file, clc::kLargestFile); }

template <class Plain>
std::string imageOf(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string compressedBundle(uint16_t method, uint64_t plainSize, const std::string& data) {
  constexpr uint16_t kFormat = 3;
  constexpr uint64_t kHeaderSize = 32;
  return "CCOB" + imageOf(kFormat) + imageOf(method) + imageOf(kHeaderSize + data.size()) +
         imageOf(plainSize) + imageOf(uint64_t{0}) + data;
}

std::string byZstd(const std::string& plain) {
  std::string data(ZSTD_compressBound(plain.size()), '\0');
  data.resize(ZSTD_compress(data.data(), data.size(), plain.data(), plain.size(), 1));
  return data;
}

std::string byZlib(const std::string& plain) {
  uLongf size = compressBound(plain.size());
  std::string data(size, '\0');
  compress(reinterpret_cast<Bytef*>(data.data()), &size, reinterpret_cast<const Bytef*>(plain.data()),
           plain.size());
  return data.substr(0, size);
}

void addKernels(Inputs& inputs, const std::string& name, const isa::CodeObject& object) {
  constexpr size_t kLongestCode = 1024;
  const auto gpu = static_cast<uint32_t>(&isa::gpuNamed(object.gpu()) - isa::knownGpus().data());
  for (const isa::Kernel& kernel : object.kernels()) {
    inputs[fmt::format("lifter/{}-{}-{}", name, object.gpu(), kernel.name)] =
        imageOf(gpu) + imageOf(kernel.descriptor) +
        std::string(isa::asText(object.codeAt(kernel.entryAddress)).substr(0, kLongestCode));
  }
}

// Mutation alone is slow to find opcodes. A computed jump follows each, so that its results are not dropped.
Inputs withEachMnemonic(Inputs inputs) {
  constexpr int kDraws = 1'000'000;
  constexpr uint32_t kSetPc = 0xbe801d00;
  constexpr uint32_t kNotKernelEntry = 0x200;
  std::mt19937_64 random;
  for (int draw = 0; draw < kDraws; ++draw) {
    const auto gpu = static_cast<uint32_t>(draw % isa::knownGpus().size());
    // The longer encodings start with two ones, and have many bits that must be 0.
    const uint64_t word = (random() & (random() | 0xffff0000)) | (random() % 4 == 0 ? 0 : 0xc0000000);
    const auto [text, size] =
        isa::disassemble(isa::knownGpus()[gpu].name(), std::as_bytes(std::span(&word, 1)));
    inputs.try_emplace("lifter/" + text.substr(0, text.find(' ')),
                       imageOf(gpu | kNotKernelEntry) + imageOf(isa::KernelDescriptor{}) +
                           imageOf(word).substr(0, size) + imageOf(kSetPc));
  }
  return inputs;
}

void addBinaries(Inputs& inputs) {
  for (const fs::path path :
       {"isa/sample-program", "isa/sample-v4", "isa/sample-v5", "hip/scenarios-other-gpus"}) {
    const std::string name = path.filename();
    const std::string file = contentsOf(BUILT / path);
    const std::vector<isa::BundleEntry> entries = isa::findBundles(std::as_bytes(std::span(file))).at(0);
    for (const isa::BundleEntry& entry : entries) addKernels(inputs, name, isa::CodeObject(entry.code));
    if (path.parent_path() != "isa") continue;
    inputs["bundle/" + name] = file;
    inputs["code-object/" + name] = inputs["source-lines/" + name] = isa::asText(entries.at(0).code);
  }
  const std::string& plain = inputs["bundle/sample-v4"];
  std::string bitcode = plain;
  bitcode.replace(bitcode.find("\177ELF"), 4, "BC\xc0\xde");
  inputs["link-input/archive"] =
      fmt::format("!<arch>\n{:48}{:<10}`\nab{:48}{:<10}`\n{}", "/", 2, "a.bc/", bitcode.size(), bitcode);
  inputs["bundle/compressed"] =
      compressedBundle(0, plain.size(), byZlib(plain)) + compressedBundle(1, plain.size(), byZstd(plain));
}

void addReports(Inputs& inputs) {
  inputs["suppressions/version-1"] = contentsOf(TESTS "/report/fixtures/version-1.supp");
  inputs["report/version-1"] = contentsOf(TESTS "/report/fixtures/version-1.json");
  const report::Report sample = report::parseReport(inputs["report/version-1"]);
  inputs["report/sarif"] = toSarif(sample, "/src");

  const clc::Scratch folder;
  report::Journal journal(folder.path(), 0);
  journal.append(sample.findings.at(1));
  journal.appendNote(sample.notes.at(0));
  inputs["journal/two-records"] = contentsOf(*fs::directory_iterator(folder.path()));

  report::TimelineFile(folder.path() / "timeline.json").append("{}");
  inputs["timeline/one-process"] = contentsOf(folder.path() / "timeline.json");
}

Inputs gather() {
  Inputs inputs;
  const fs::path kept = TESTS "/fuzz/inputs";
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(kept))
    if (file.is_regular_file()) inputs[file.path().lexically_relative(kept)] = contentsOf(file);
  addBinaries(inputs);
  inputs["library/small"] = contentsOf(SMALL_LIBRARY);
  addReports(inputs);
  return inputs;
}

std::string repeated(std::string text, size_t bytes) {
  const size_t wanted = bytes / text.size() * text.size();
  while (text.size() < wanted) text.append(text, 0, wanted - text.size());
  return text;
}

// Read without a limit, each would take gigabytes.
Inputs bombs() {
  constexpr size_t kMiB = 1 << 20;
  const std::string mebibyte = byZstd("__CLANG_OFFLOAD_BUNDLE__" + std::string(kMiB - 24, '\0'));
  return {{"bundle/zeros", compressedBundle(1, 1536 * kMiB, repeated(mebibyte, 1536 * mebibyte.size()))},
          {"bundle/entries", "__CLANG_OFFLOAD_BUNDLE__" + imageOf(uint64_t{1} << 40)},
          {"report/depth", repeated("[", 32 * kMiB)},
          {"report/locations", R"({"version":1,"findings":[{"kind":"leak","severity":"error","locations":[)" +
                                   repeated("{},", 32 * kMiB) + "{}]}]}"},
          {"crash-bundle/depth", repeated("[", 60 * kMiB)},
          {"crash-bundle/overlay",
           contentsOf(TESTS "/fuzz/inputs/crash-bundle/build") + repeated("[", 60 * kMiB)}};
}

const Target& targetOf(const fs::path& name) {
  const auto target = std::ranges::find(targets(), name.parent_path().native(), &Target::name);
  if (target == targets().end()) throw Error(name.native() + " is for no target");
  return *target;
}

void replay(const Inputs& inputs) {
  constexpr rlimit kCap{rlim_t{2} << 30, rlim_t{2} << 30};
  setrlimit(RLIMIT_AS, &kCap);
  std::map<std::string_view, int> seeds;
  for (const auto& [name, input] : inputs) {
    printText(name.native() + '\n');
    if (name.filename().native().starts_with("found-")) {
      targetOf(name).accepts(input);
    } else {
      targetOf(name).read(input);
      ++seeds[targetOf(name).name];
    }
  }
  if (seeds.size() != targets().size()) throw Error("a target has no seed");
  for (const auto& [name, bomb] : bombs()) {
    printText(name.native() + '\n');
    if (targetOf(name).accepts(bomb)) throw Error("the bomb was accepted");
  }
}

}  // namespace
}  // namespace wavetank::fuzz

int main(int count, char** arguments) {
  using namespace wavetank;
  try {
    count > 1 ? clc::writeFiles(arguments[1], fuzz::withEachMnemonic(fuzz::gather()))
              : fuzz::replay(fuzz::gather());
    return 0;
  } catch (const std::exception& error) {
    printMessage(error.what());
    return 1;
  }
}
