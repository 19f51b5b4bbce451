// What the engine and the compiler process say to each other, and what the disk cache keeps.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/host.h"

namespace wavetank::engine::jit {

struct Request {
  VectorExtension extension = VectorExtension::Avx2;
  bool prefetchesLoads = false;  // outside loops
  // In every aligned run of this many lanes, LocalIdX counts up from a multiple of it and the other ids
  // stay the same. A power of two.
  uint32_t rowLanes = 1;
  std::string function;  // from ir::serialize
};

// Position-independent code that needs no symbol. Its start is a CompiledEntry.
struct MachineCode {
  std::string image;  // to be aligned to a page
  uint32_t frameBytes = 0;
};

std::string encode(const Request& request);
std::string encode(const MachineCode& code);

// These throw Error if the bytes end early.
Request decodeRequest(std::string_view bytes);
MachineCode decodeMachineCode(std::string_view bytes);

// A reply is one of these letters, then encoded MachineCode or the reason for the failure.
constexpr char kCompiled = 'C';
constexpr char kFailed = 'F';

// Whole messages over a socket. They fail if the other side has gone, or sends nothing for `timeoutMs`
// (-1 for no limit).
bool sendMessage(int socket, std::string_view message);
std::optional<std::string> receiveMessage(int socket, int timeoutMs);

}  // namespace wavetank::engine::jit
