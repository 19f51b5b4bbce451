#include "clc/reduce/ways_round.h"

#include <fmt/core.h>

#include "support/text.h"

namespace wavetank::clc {

namespace {

bool canBuild(const Job& job, const Toolchain& toolchain) {
  try {
    return makeRecipe(job, toolchain) != nullptr;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::vector<Variant> variantsOf(const Trial& trial, const std::vector<std::string>& gpus) {
  const Job& job = trial.bundle.job;
  std::vector<Variant> variants;
  const auto add = [&](std::string change) -> Bundle& {
    return variants.emplace_back(Variant{std::move(change), trial}).trial.bundle;
  };
  // The highest level first, since it is the one that users would rather have.
  for (int level = 3; level >= 0; --level) {
    if (level != trial.recipe()->codeOptions().level)
      add(fmt::format("option -O{}", level)).job.options += fmt::format(" -O{}", level);
  }
  for (const std::string& gpu : gpus) {
    // Bitcode is bound to its GPU.
    if (job.hasSource() && gpu != processorOf(job.gpu) && trial.recipe()->knows(gpu))
      add("GPU " + gpu).job.gpu = gpu;
  }
  for (const std::filesystem::path& compiler : installedCompilers()) {
    const Toolchain toolchain = findToolchain(compiler, trial.bundle.limits);
    if (toolchain.realPath != trial.bundle.toolchain.realPath && canBuild(job, toolchain))
      add("compiler " + toolchain.description()).toolchain = toolchain;
  }
  return variants;
}

std::string describeVariants(const std::vector<Variant>& variants) {
  std::string text;
  for (const auto& [response, heading] : {std::pair(Response::Builds, "Each of these avoids the crash"),
                                          std::pair(Response::SameCrash, "These crash in the same way"),
                                          std::pair(Response::OtherCrash, "These crash in another way"),
                                          std::pair(Response::Errors, "These stop at an error")}) {
    std::string rows;
    for (const Variant& variant : variants) {
      if (variant.response == response) rows += fmt::format("  {}\n", printable(variant.change));
    }
    if (!rows.empty()) text += fmt::format("{}:\n{}", heading, rows);
    if (rows.empty() && response == Response::Builds) text += "No way round was found.\n";
  }
  return text;
}

}  // namespace wavetank::clc
