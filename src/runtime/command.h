// What a queue can be asked to do. Commands are plain data, so they can be inspected and run again.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "report/trace.h"
#include "runtime/export.h"
#include "runtime/memory.h"

namespace wavetank::check {
struct Fences;
struct Work;
}  // namespace wavetank::check

namespace wavetank::runtime {

class Kernel;
class Queue;
class SignalWait;

// The moment at which a queue has finished its first `count` commands. Without a queue it has passed.
struct WAVETANK_EXPORT Point {
  std::shared_ptr<Queue> queue;
  uint64_t count = 0;
  std::shared_ptr<check::Work> work{};  // the checker's record of the last of them

  bool reached() const;
  // The checker learns nothing from this; see `hostWaits`.
  void wait() const;
};

// A schedule chooses its order better when it is told of them all at once.
WAVETANK_EXPORT void waitForAll(std::span<const Point> points);

struct LaunchCommand {
  std::shared_ptr<Kernel> kernel;
  std::array<uint32_t, 3> gridSize{};  // in work-items
  std::array<uint32_t, 3> groupSize{};
  uint32_t dynamicLocalBytes = 0;
  std::vector<std::byte> arguments{};  // Kernel::explicitBytes() of them
  bool anyOrder = false;               // it need not wait for the kernels just before it
  uintptr_t function = 0;              // the program's handle for the kernel
  std::array<uint64_t, 3> gridOffset{};
  uint16_t dimensions = 3;
  bool isOpenCl = false;  // the code object cannot tell, since HIP's name that language too
  uint64_t peers = 0;     // if checked: Device::peers at its submission

  // If the program has laid out all the arguments, hidden ones too: where they lie. The kernel reads them
  // there when it starts, and `arguments` is what they were at its submission.
  uintptr_t argumentAddress = 0;
  AllocationRef argumentMemory{};

  AllocationRef gridSync{};  // of a cooperative launch: a GridSync that no other launch uses
};

// A box of bytes: `depth` slices of `height` rows.
struct Extent {
  size_t width = 0;
  size_t height = 1;
  size_t depth = 1;

  bool empty() const { return width == 0 || height == 0 || depth == 0; }
};

// Where such a box lies.
struct Region {
  uintptr_t start = 0;
  size_t rowPitch = 0;
  size_t slicePitch = 0;
  AllocationRef allocation{};  // null for the program's pageable memory
};

struct CopyCommand {
  Region to;
  Region from;
  Extent extent;
};

struct FillCommand {
  Region to;
  Extent extent;
  uint32_t pattern = 0;
  uint32_t patternBytes = 1;  // 1, 2 or 4, and it divides the width
};

// When a marker's turn came, by the backend's clock.
struct Timestamp {
  std::chrono::steady_clock::time_point time;
  std::shared_ptr<void> event;  // a card's
};

// Both markers have been reached.
WAVETANK_EXPORT float millisecondsBetween(const Timestamp& start, const Timestamp& end);

// Does nothing but wait its turn, and note when that came.
struct MarkerCommand {
  std::shared_ptr<Timestamp> time;  // may be null
};

struct HostCommand {
  std::function<void()> function;
};

// The point from which a stream-ordered allocation may be used.
struct AllocateCommand {
  AllocationRef allocation;
};

// Keeps the pages of a freed allocation until the queue gets here.
struct ReleaseCommand {
  AllocationRef allocation;
};

// An aligned word of 4 or 8 bytes that queues signal through.
struct Word {
  AllocationRef allocation;
  uintptr_t address = 0;
  uint32_t bytes = 4;
};

struct WriteValueCommand {
  Word word;
  uint64_t value = 0;
};

// Holds the queue until `word & mask` and `value` meet the condition.
struct WaitValueCommand {
  enum class Condition : uint8_t { AtLeast, Equal, AnyBitInBoth, AnyBitInNeither };
  Word word;
  Condition condition = Condition::Equal;
  uint64_t value = 0;
  uint64_t mask = 0;
};

using Action = std::variant<MarkerCommand, LaunchCommand, CopyCommand, FillCommand, HostCommand,
                            AllocateCommand, ReleaseCommand, WriteValueCommand, WaitValueCommand>;

// When a command ran. `end` may be read once its point is reached.
struct Timing {
  std::atomic<std::chrono::steady_clock::time_point> start{};
  std::chrono::steady_clock::time_point end;
};

// Its calls come on the thread that runs the command.
class CommandObserver {
 public:
  virtual ~CommandObserver() = default;
  // Once all that it waits for is over. False drops the command.
  virtual bool starts(const Point& command) = 0;
  // Just before its point is reached. On a card, only a command with a Timing is really over by then.
  virtual void ended(const Point& command) = 0;
};

struct Command {
  const char* call = "";  // the API function that asked for it
  Action action;
  std::vector<Point> after{};        // besides the earlier commands of its own queue
  report::TraceRef trace = nullptr;  // of that call; null under `run`
  std::shared_ptr<Timing>
      timing{};  // may be null; commands that share one give their first start and last end
  std::vector<std::shared_ptr<const void>> uses{};  // kept alive until it has run
  // Something may wait for it after later commands have joined its queue. Every marker counts as such.
  bool isLandmark = false;
  std::shared_ptr<SignalWait> gate{};  // may be null; a marker waits for it once its turn has come
  std::shared_ptr<CommandObserver> observer{};
  const check::Fences* fences =
      nullptr;  // only if the program chose them; it need outlive only the submission
};

}  // namespace wavetank::runtime
