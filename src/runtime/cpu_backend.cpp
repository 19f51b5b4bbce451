#include "engine/engine.h"
#include "runtime/backend.h"
#include "runtime/execute.h"

namespace wavetank::runtime {
namespace {

class CpuExecutor final : public Executor {
 public:
  explicit CpuExecutor(Device& device) : device_(device) {}

  check::Footprint execute(const Command& command, uint64_t number) override {
    return executeOnHost(command, device_, number);
  }

 private:
  Device& device_;
};

class CpuBackend final : public Backend {
 public:
  bool isCompiling() const override { return engine::isPreparingCode(); }
  Storage& storage() override { return Storage::ofProcess(); }

  std::unique_ptr<Executor> makeExecutor(Device& device) override {
    return std::make_unique<CpuExecutor>(device);
  }

  float millisecondsBetween(const Timestamp& start, const Timestamp& end) override {
    return std::chrono::duration<float, std::milli>(end.time - start.time).count();
  }
};

}  // namespace

std::unique_ptr<Backend> makeCpuBackend() { return std::make_unique<CpuBackend>(); }

}  // namespace wavetank::runtime
