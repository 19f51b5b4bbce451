// The checker's findings about calls, for the API libraries, which cannot reach the checker itself.
#pragma once

#include <optional>
#include <string_view>

#include "runtime/command.h"
#include "runtime/export.h"
#include "runtime/host_memory.h"

namespace wavetank::runtime {

// One side of a copy or fill. The box is not empty, and its span does not overflow.
struct TransferSide {
  uintptr_t pointer = 0;  // as the program gave it
  const Region& region;
  const Extent& extent;
  Access access = Access::Read;
};

// None reports anything under `run`. See check/calls/call_findings.h.
class WAVETANK_EXPORT CallChecks {
 public:
  explicit CallChecks(std::string_view call);

  bool isOn() const { return isOn_; }

  // The region with its allocation, if it has one. Nothing, after a finding, if the side runs off that or
  // cannot be touched.
  std::optional<Region> locate(const TransferSide& side) const;
  // For a box within its allocation. False, after a finding, if some of it is read-only.
  bool mayWrite(const Region& region, const Extent& extent) const;

  void strayTransfer(const TransferSide& side) const;
  void inaccessible(const TransferSide& side) const;
  void checkPieces(const TransferSide& side) const;
  void staleNode(const TransferSide& side, report::TraceRef node) const;

  void invalidFree(uintptr_t pointer) const;
  void wrongFree(const Allocation& allocation, std::string_view rightCall) const;
  // The code is empty for a mistake that the call itself does not return.
  void invalidCall(std::string_view code, std::string_view reason, std::string_view hint) const;
  void nullArgument(std::string_view code) const;
  void unknownPointer(std::string_view code, uintptr_t pointer) const;
  void outOfMemory() const;
  // For memory that a GPU is to use, but that is pageable.
  void pageable(uintptr_t pointer, std::string_view what) const;
  // From now on, commands that have fences must have the right ones.
  void checkFences() const;
  // One that the runtime accepts is a finding only with --pedantic.
  void zeroSize(bool isRefused) const;

 private:
  std::string_view call_;
  bool isOn_;
};

}  // namespace wavetank::runtime
