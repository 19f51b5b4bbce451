// The interpreter and the compiled engine, behind the one interface.
#include "engine/dispatch.h"
#include "engine/engine.h"

namespace wavetank::engine {
namespace {

class CpuKernel final : public Kernel {
 public:
  CpuKernel(std::string name, std::unique_ptr<ir::Program> program, Mode mode, jit::Jit& jit,
            HelperPool& pool)
      : routines_(std::move(name), std::move(program), mode, jit), pool_(pool) {}

  Outcome run(const Launch& launch) override {
    using Seconds = std::chrono::duration<float>;
    Dispatch dispatch(launch, routines_, pool_);
    const auto groups = static_cast<float>(dispatch.groupCount());
    const auto began = std::chrono::steady_clock::now();
    Outcome outcome = dispatch.run(Seconds(secondsEachGroup_ * groups) < kBriefLaunch);
    secondsEachGroup_.store(Seconds(std::chrono::steady_clock::now() - began).count() / groups,
                            std::memory_order_relaxed);
    return outcome;
  }

 private:
  Routines routines_;
  HelperPool& pool_;
  std::atomic<float> secondsEachGroup_ = 1;  // in the last launch
};

class CpuEngine final : public Engine {
 public:
  explicit CpuEngine(const Settings& settings)
      : mode_(settings.mode), jit_(settings), pool_(std::max(settings.threads, 1U) - 1) {}

  std::unique_ptr<Kernel> load(std::string name, std::unique_ptr<ir::Program> program) override {
    return std::make_unique<CpuKernel>(std::move(name), std::move(program), mode_, jit_, pool_);
  }

 private:
  Mode mode_;
  jit::Jit jit_;
  HelperPool pool_;
};

}  // namespace

std::unique_ptr<Engine> makeCpuEngine(const Settings& settings) {
  return std::make_unique<CpuEngine>(settings);
}

}  // namespace wavetank::engine
