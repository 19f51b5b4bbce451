// Findings about an API call, made on the thread that is in it.
#pragma once

#include <cstdint>
#include <string_view>

#include "check/heap.h"

namespace wavetank::check {

// One side of a copy, or the target of a fill: `depth` slices of `height` rows of `width` bytes.
struct Box {
  uintptr_t start = 0;
  size_t width = 0;
  size_t height = 1;
  size_t depth = 1;
  size_t rowPitch = 0;
  size_t slicePitch = 0;

  size_t span() const { return (depth - 1) * slicePitch + (height - 1) * rowPitch + width; }
  uintptr_t row(size_t y, size_t z) const { return start + y * rowPitch + z * slicePitch; }
};

struct Transfer {
  std::string_view call;
  uintptr_t pointer = 0;  // as the program gave it; the box may lie at an offset from it
  Box box;
  bool writes = false;
};

// For a transfer that the runtime refuses because the box is not inside a live allocation.
void reportStrayTransfer(const Transfer& transfer);
// For pageable memory that cannot all be touched.
void reportInaccessible(const Transfer& transfer, bool startsAccessible);
// For a transfer inside an allocation, which may still leave a piece of a pool.
void checkPieces(const Transfer& transfer);
// For a graph that is being launched, with a node whose memory has been freed since it was made at `node`.
void reportStaleNode(const Transfer& transfer, report::TraceRef node);

// For a pointer that is not the start of a live allocation which this call may free.
void reportInvalidFree(std::string_view call, uintptr_t pointer);
void reportWrongFree(std::string_view call, const Block& block, std::string_view rightCall);

void reportInvalidCall(std::string_view call, std::string_view code, std::string_view reason,
                       std::string_view hint);
void reportNullArgument(std::string_view call, std::string_view code);
// For a question about a pointer that is in no live allocation.
void reportIfFreed(std::string_view call, std::string_view code, uintptr_t pointer);
void reportZeroSize(std::string_view call, bool isRefused);

}  // namespace wavetank::check
