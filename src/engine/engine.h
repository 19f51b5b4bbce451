// Runs kernels. An engine knows the IR and nothing of AMD's instructions or of any API.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "ir/observer.h"
#include "ir/program.h"

namespace wavetank::engine {

enum class Mode : uint8_t { Auto, Interp, Cpu };

struct Settings {
  Mode mode = Mode::Auto;
  uint32_t threads = 1;
  std::filesystem::path compiler;  // the wavetank-compiler executable
  std::filesystem::path cacheDir;  // empty for no cache
  uint64_t cacheSize = UINT64_MAX;
};

struct Launch {
  std::array<uint32_t, 3> gridSize{1, 1, 1};   // in work-items, none 0; the last groups may be partial
  std::array<uint32_t, 3> groupSize{1, 1, 1};  // at most 1024 work-items in all
  uint32_t localBytes = 0;                     // LDS for each group, at most 64 KiB
  uint32_t privateBytes = 0;                   // for each work-item, its call stack included
  uint32_t residentWaves = 1;                  // how many must be able to wait for each other

  // The values of the ir::Inputs of these names.
  uint64_t arguments = 0;
  uint64_t dispatchPacket = 0;
  uint64_t queue = 0;
  uint64_t dispatchId = 0;
  uint64_t imageBase = 0;

  // Serves ir::Op::Interrupt, on the thread of the wave that asked. Several may ask at once.
  std::function<void()> onInterrupt;
  // Called again and again while all the groups of some thread seem to be waiting. May be empty.
  std::function<void()> onPolling;

  ir::LaunchObserver* observer = nullptr;  // needed if the program is instrumented
};

// Why a launch stopped early.
struct Fault {
  enum class Kind : uint8_t {
    Memory,            // touched `address`, which is unmapped or read-only
    PrivateMemory,     // went outside its private memory, as on a stack overflow
    Abort,             // ir::Trap::Kind::Abort
    Unsupported,       // ir::Trap::Kind::Unsupported
    MisalignedAtomic,  // at `address`; only a card minds
  };
  Kind kind = Kind::Memory;
  std::optional<uint64_t> pc;       // an offset into the image
  std::optional<uint64_t> address;  // the CPU does not tell one that is not canonical
  bool isWrite = false;
  std::array<uint32_t, 3> group{};
  uint32_t wave = 0;
  std::string message;  // of a Trap
};

struct Outcome {
  std::optional<Fault> fault;
  bool interpreted = false;  // both are set if the launch changed engines
  bool compiled = false;
};

// A program, with all that the engine has made of it.
class Kernel {
 public:
  virtual ~Kernel() = default;

  // Returns when the launch is over. The calling thread does part of the work, so it must be one of
  // wavetank's own, with the default floating-point environment. Launches from different threads
  // overlap, and each makes progress. Throws Error if a forced engine cannot serve.
  virtual Outcome run(const Launch& launch) = 0;
};

// Safe to use from many threads. It must outlive its kernels.
class Engine {
 public:
  virtual ~Engine() = default;

  // Quick: the work is left to the first launch. The name is for messages.
  virtual std::unique_ptr<Kernel> load(std::string name, std::unique_ptr<ir::Program> program) = 0;
};

// Starts no thread and no process until a launch needs one.
std::unique_ptr<Engine> makeCpuEngine(const Settings& settings);

// Whether any launch is held up while its code is optimised or compiled.
bool isPreparingCode();

// The vector extension that compiled kernels would use here ("avx512", "avx2"), or empty if the host has
// neither and only the interpreter can serve.
std::string hostVectorExtension();

}  // namespace wavetank::engine
