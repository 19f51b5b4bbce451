// A kernel of a loaded module, and the layout of its arguments.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "isa/code_object.h"
#include "runtime/export.h"

namespace wavetank::engine {
class Kernel;
}

namespace wavetank::runtime {

class Module;

struct Parameter {
  uint32_t offset = 0;
  uint32_t size = 0;
};

// An argument that the runtime supplies. Those of other kinds are zero.
struct HiddenArgument {
  enum class Kind : uint8_t {
    BlockCount,
    GroupSize,
    Remainder,
    GridOffset,
    GridDimensions,
    DynamicLocalBytes,
    HostcallBuffer,
    PrintfBuffer,
    Heap,
    GridSync,
    Queue,
    LocalAperture,
    PrivateAperture,
  };
  Kind kind = Kind::BlockCount;
  uint8_t axis = 0;
  Parameter place{};
};

// Safe to use from many threads.
class WAVETANK_EXPORT Kernel {
 public:
  static constexpr uint32_t kMaxArgumentBytes = 1 << 20;

  // Throws Error if the metadata makes no sense.
  Kernel(Module& module, const isa::Kernel& info);
  ~Kernel();

  Module& module() const { return module_; }
  const isa::Kernel& info() const { return info_; }
  const std::string& displayName() const;  // demangled
  uint32_t maxGroupSize() const { return maxGroupSize_; }

  // The arguments that the program passes, and the bytes that they span.
  std::span<const Parameter> parameters() const { return parameters_; }
  uint32_t explicitBytes() const { return explicitBytes_; }

  std::span<const HiddenArgument> hiddenArguments() const { return hidden_; }
  uint32_t argumentBytes() const { return argumentBytes_; }

  // Whether it prints through a buffer that is read afterwards, rather than by calling the host.
  bool usesPrintfBuffer() const { return usesPrintfBuffer_; }

  // Hands it to the engine on the first call.
  engine::Kernel& executable();

  // What a backend without such an engine keeps with the kernel. The first call makes it.
  template <class Kept>
  Kept& kept() {
    std::call_once(keptMade_, [this] { kept_ = std::make_shared<Kept>(); });
    return *static_cast<Kept*>(kept_.get());
  }

 private:
  Module& module_;
  const isa::Kernel& info_;
  std::vector<Parameter> parameters_;
  std::vector<HiddenArgument> hidden_;
  uint32_t maxGroupSize_ = 0;
  uint32_t explicitBytes_ = 0;
  uint32_t argumentBytes_ = 0;
  bool usesPrintfBuffer_ = false;

  mutable std::once_flag demangled_;
  mutable std::string displayName_;
  std::once_flag loaded_;
  std::unique_ptr<engine::Kernel> executable_;
  std::once_flag keptMade_;
  std::shared_ptr<void> kept_;
};

}  // namespace wavetank::runtime
