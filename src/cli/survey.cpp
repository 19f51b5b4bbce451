#include "cli/survey.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <map>

#include "isa/bundle.h"
#include "isa/target.h"
#include "lift/lift.h"
#include "support/busy_line.h"
#include "support/cpus.h"
#include "support/demangle.h"

namespace wavetank::cli {
namespace {

std::vector<KernelSummary> summarizeObject(isa::Bytes code, bool supported, std::string_view filter) {
  const isa::CodeObject object(code);
  const std::vector<isa::Kernel>& kernels = object.kernels();
  const auto isWanted = [&](const isa::Kernel& kernel) { return matches(kernel.name, filter); };
  std::vector<std::vector<std::string>> unsupported(kernels.size());
  if (supported && std::ranges::any_of(kernels, isWanted)) unsupported = lift::findUnsupported(object);

  std::vector<KernelSummary> summaries;
  for (size_t i = 0; i < kernels.size(); ++i) {
    const isa::Kernel& kernel = kernels[i];
    if (!isWanted(kernel)) continue;
    summaries.push_back({kernel.name, kernel.sgprCount, kernel.vgprCount, kernel.agprCount,
                         kernel.descriptor.groupSegmentSize, kernel.descriptor.privateSegmentSize,
                         std::move(unsupported[i])});
  }
  return summaries;
}

}  // namespace

bool matches(const std::string& symbol, std::string_view filter) {
  return symbol.find(filter) != std::string::npos || demangle(symbol).find(filter) != std::string::npos;
}

std::vector<Target> findTargets(isa::Bytes file) {
  const std::vector<std::string_view> gpus = lift::supportedGpus();
  std::map<std::string, Target> byName;
  for (const std::vector<isa::BundleEntry>& bundle : isa::findBundles(file)) {
    for (const isa::BundleEntry& entry : bundle) {
      Target& target = byName[entry.target];
      target.name = entry.target;
      target.gpu = entry.gpu();
      target.supported = std::ranges::find(gpus, isa::baseGpu(entry.gpu())) != gpus.end();
      target.objects.push_back(entry.code);
      target.owners.push_back(entry.owner);
    }
  }
  std::vector<Target> targets;
  targets.reserve(byName.size());
  for (auto& [name, target] : byName) targets.push_back(std::move(target));
  std::ranges::stable_sort(
      targets, {}, [&](const Target& target) { return std::ranges::find(gpus, isa::baseGpu(target.gpu)); });
  return targets;
}

std::vector<KernelSummary> summarize(const Target& target, std::string_view filter) {
  std::vector<std::vector<KernelSummary>> byObject(target.objects.size());
  std::atomic<size_t> next = 0;
  BusyLine busy("examining " + target.name);
  const auto work = [&] {
    for (size_t i = next++; i < byObject.size(); i = next++) {
      busy.update(fmt::format("examining {}, code object {} of {}", target.name, i + 1, byObject.size()));
      byObject[i] = summarizeObject(target.objects[i], target.supported, filter);
    }
  };
  std::vector<std::future<void>> workers(std::min<size_t>(usableCpus(), byObject.size()));
  for (auto& worker : workers) worker = std::async(std::launch::async, work);
  for (auto& worker : workers) worker.get();

  std::vector<KernelSummary> kernels;
  for (auto& summaries : byObject) std::ranges::move(summaries, std::back_inserter(kernels));
  return kernels;
}

}  // namespace wavetank::cli
