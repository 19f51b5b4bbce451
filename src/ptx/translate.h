// Turns a program into PTX for NVIDIA's driver. It knows the IR, and no AMD instruction.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ir/program.h"

namespace wavetank::ptx {

// The text needs PTX 8.1, which came with CUDA 12.1, and a card of compute capability 7.0.
constexpr int kOldestDriver = 12010;
constexpr int kOldestCard = 70;
constexpr uint32_t kMaxParameterBytes = 32764;

// What holds for every launch that a translation serves. The default serves any.
struct Shape {
  uint32_t maxGroupSize = 1024;
  std::array<uint32_t, 3> maxSize{1024, 1024, 1024};  // of a group along each axis
  bool fullWaves = false;
  bool flatGroups = false;
  bool wholeGroups = false;

  auto operator<=>(const Shape&) const = default;
};
Shape shapeOf(std::array<uint32_t, 3> gridSize, std::array<uint32_t, 3> groupSize);
// Different for different shapes, for the keys of a cache.
std::string describe(const Shape& shape);

// The dynamic shared memory to launch with. It ends on a whole access, so that stray loads can be kept
// inside.
constexpr uint32_t sharedBytesFor(uint32_t localBytes) {
  return localBytes == 0 ? 16 : (localBytes + 15) / 16 * 16;
}

struct Options {
  std::string entryName = "kernel";  // a PTX identifier
  uint32_t argumentBytes = 0;        // hidden ones included
  uint32_t fixedLocalBytes = 0;      // every launch has at least this much LDS
  uint32_t privateBytes = 0;         // for each work-item, its call stack included
  Shape shape{};
  bool trustsAlignment = false;  // may count on aligned arguments; see Translation::serves
  bool checked = false;          // refuses accesses outside LaunchBlock::ranges, LDS or private memory
};

struct StopSite {
  enum class Kind : uint8_t { Abort, Unsupported, PrivateMemory, MisalignedAtomic };
  Kind kind = Kind::Abort;
  uint32_t pc = 0;
  std::string message;  // of the first two
};

struct AccessSite {
  ir::Op op = ir::Op::Load;
  uint32_t pc = 0;
  uint32_t bytes = 0;
};

// The argument word at `offset` must be a multiple of `alignment`.
struct AlignedWord {
  uint32_t offset = 0;
  uint32_t alignment = 1;
};

struct Translation {
  std::string text;  // to follow `moduleHeader`
  uint32_t parameterBytes = 0;
  std::vector<StopSite> stops;
  std::vector<AccessSite> accesses;  // if checked
  std::vector<AlignedWord> alignedWords;
  bool callsHost = false;  // the host must poll for its calls while it runs
  bool mayWait = false;    // for what the host or another kernel writes

  // If not, the launch needs a translation without `trustsAlignment`.
  bool serves(std::span<const std::byte> arguments) const;
};

// What a module holds once, before any number of kernels with different names.
std::string moduleHeader();

// Throws Error if the arguments do not fit kMaxParameterBytes. The image must be loaded at a multiple of 256.
Translation translate(const ir::Program& program, const Options& options);

}  // namespace wavetank::ptx
