#include "runtime/card/card_backend.h"

#include <fmt/format.h>

#include "report/policy.h"
#include "report/sink.h"
#include "runtime/card/card_stream.h"

namespace wavetank::runtime {
namespace {

void noteChecksThatAreOff() {
  const report::KindSet unseen = report::unseenKinds(EngineChoice::Nvidia);
  std::vector<std::string_view> names;
  for (size_t kind = 0; kind < unseen.size(); ++kind)
    if (unseen[kind]) names.push_back(report::infoOf(static_cast<report::Kind>(kind)).name);
  report::noteReducedCoverage(
      fmt::format("these checks are off with the nvidia engine: {}, and deadlock inside kernels",
                  fmt::join(names, ", ")));
}

class CardBackend final : public Backend {
 public:
  explicit CardBackend(const Options& options)
      : card_([this](std::string_view cause) { suspects_.stopAtFault(cause); }),
        storage_(card_),
        launcher_(card_, storage_, {options.cacheDir, options.cacheSize}) {
    if (options.check) noteChecksThatAreOff();
  }

  Traits traits() const override {
    const cuda::CardInfo& info = card_.info();
    return {.memoryBytes = info.memoryBytes,
            .computeUnits = info.multiprocessors,
            .residentWaves = info.residentThreads / ptx::kWarpSize,
            .sharesAddresses = false,
            .givesFootprints = false};
  }

  bool isCompiling() const override { return KernelCache::isAnyBusy(); }
  Storage& storage() override { return storage_; }

  std::unique_ptr<Executor> makeExecutor(Device& device) override {
    return std::make_unique<CardStream>(card_, launcher_, suspects_, device);
  }

  float millisecondsBetween(const Timestamp& start, const Timestamp& end) override {
    return card_.millisecondsBetween(static_cast<cuda::Event*>(start.event.get()),
                                     static_cast<cuda::Event*>(end.event.get()));
  }

 private:
  Suspects suspects_;
  Card card_;
  CardStorage storage_;
  Launcher launcher_;
};

}  // namespace

std::unique_ptr<Backend> makeCardBackend(const Options& options) {
  return std::make_unique<CardBackend>(options);
}

}  // namespace wavetank::runtime
