#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/emit_ptx.h"
#include "cli/survey.h"
#include "ir/optimize.h"
#include "ir/print.h"
#include "isa/disassemble.h"
#include "isa/target.h"
#include "lift/lift.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/mapped_file.h"

namespace wavetank::cli {
namespace {

using Json = nlohmann::ordered_json;

struct Listing {
  Target target;
  std::vector<KernelSummary> kernels;

  size_t failures() const {
    return std::ranges::count_if(kernels,
                                 [](const KernelSummary& kernel) { return !kernel.unsupported.empty(); });
  }
};

void printJson(std::span<const Listing> listings) {
  Json targets = Json::array();
  for (const auto& [target, summaries] : listings) {
    Json kernels = Json::array();
    for (const KernelSummary& kernel : summaries) {
      kernels.push_back({{"name", kernel.name},
                         {"sgprs", kernel.sgprs},
                         {"vgprs", kernel.vgprs},
                         {"agprs", kernel.agprs},
                         {"lds", kernel.ldsBytes},
                         {"scratch", kernel.scratchBytes},
                         {"unsupported", kernel.unsupported}});
    }
    targets.push_back({{"gpu", target.gpu},
                       {"target", target.name},
                       {"supported", target.supported},
                       {"kernels", std::move(kernels)}});
  }
  const Json document = {{"version", 1}, {"targets", std::move(targets)}};
  fmt::print("{}\n", document.dump(2, ' ', false, Json::error_handler_t::replace));
}

std::string verdict(const Listing& listing) {
  if (!listing.target.supported) return "this GPU is not supported";
  return listing.failures() == 0 ? "nothing unsupported" : fmt::format("{} cannot run", listing.failures());
}

void printText(std::span<const Listing> listings) {
  if (listings.empty()) fmt::print("no GPU code\n");
  for (const Listing& listing : listings) {
    const size_t count = listing.kernels.size();
    fmt::print("{}: {} kernel{}, {}\n", listing.target.name, count, count == 1 ? "" : "s", verdict(listing));
    // Supported targets come first, and the others would only repeat their kernels.
    if (count == 0 || (!listing.target.supported && listings.front().target.supported)) continue;
    fmt::print("  SGPRs VGPRs AGPRs    LDS scratch  kernel\n");
    for (const KernelSummary& kernel : listing.kernels) {
      fmt::print("  {:5} {:5} {:5} {:6} {:7}  {}\n", kernel.sgprs, kernel.vgprs, kernel.agprs,
                 kernel.ldsBytes, kernel.scratchBytes, demangle(kernel.name));
      if (!kernel.unsupported.empty())
        fmt::print("{:37}unsupported: {}\n", "", fmt::join(kernel.unsupported, ", "));
    }
  }
}

void printAssembly(const isa::CodeObject& object, std::string_view filter) {
  for (const isa::Symbol& function : object.functions()) {
    if (!matches(function.name, filter)) continue;
    fmt::print("\n{}:\n", function.name);
    for (uint64_t address = function.address; address < function.address + function.size;) {
      const isa::Disassembly instruction = isa::disassemble(object, address);
      if (instruction.size == 0) break;
      fmt::print("  {:6x}:  {}\n", address, instruction.text);
      address += instruction.size;
    }
  }
}

void printIr(const isa::CodeObject& object, std::string_view filter) {
  for (const isa::Kernel& kernel : object.kernels()) {
    if (!matches(kernel.name, filter)) continue;
    ir::Function function = lift::makeProgram(object, kernel)->entry();
    ir::optimize(function);
    fmt::print("\n{}:\n{}", kernel.name, ir::print(function));
  }
}

void printCode(std::span<const Listing> listings, const InspectRequest& request) {
  if (request.emit == "ptx") {
    if (!listings.empty() && listings.front().target.supported)
      printPtx(listings.front().target, request.kernel);
    return;
  }
  const auto print = request.emit == "asm" ? printAssembly : printIr;
  for (const Listing& listing : listings) {
    if (!listing.target.supported) continue;
    fmt::print("; {}\n", listing.target.name);
    for (const isa::Bytes code : listing.target.objects) print(isa::CodeObject(code), request.kernel);
  }
}

int exitStatus(std::span<const Listing> listings, const InspectRequest& request) {
  if (listings.empty() || listings.front().target.supported) {
    return std::ranges::any_of(listings, &Listing::failures) ? 1 : 0;
  }
  std::vector<std::string_view> names;
  for (const Listing& listing : listings) names.push_back(listing.target.name);
  printMessage(fmt::format("{} holds code only for {}{}; rebuild it with --offload-arch={}",
                           request.file.string(), fmt::join(names, ", "),
                           std::ranges::all_of(names, isa::isRdna) ? ", and wavetank runs no RDNA code" : "",
                           lift::supportedGpus().front()));
  return 1;
}

}  // namespace

int inspect(const InspectRequest& request) {
  if (!request.emit.empty() && request.emit != "asm" && request.emit != "ir" && request.emit != "ptx") {
    throw Error(fmt::format("bad value '{}' for --emit: expected asm, ir or ptx", request.emit));
  }
  const MappedFile file(request.file);
  std::vector<Listing> listings;
  try {
    for (const Target& target : findTargets(file.bytes())) {
      if (request.gpu.empty() || target.gpu == request.gpu)
        listings.push_back({target, summarize(target, request.kernel)});
    }
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", request.file.string(), error.what()));
  }
  if (!request.gpu.empty() && listings.empty())
    throw Error(fmt::format("{} holds no code for {}", request.file.string(), request.gpu));
  const auto isEmpty = [](const Listing& listing) { return listing.kernels.empty(); };
  if (!request.kernel.empty() && std::ranges::all_of(listings, isEmpty)) {
    throw Error(fmt::format("no kernel in {} has '{}' in its name", request.file.string(), request.kernel));
  }
  if (request.json) {
    printJson(listings);
  } else if (request.emit.empty()) {
    printText(listings);
  } else {
    printCode(listings, request);
  }
  return exitStatus(listings, request);
}

}  // namespace wavetank::cli
