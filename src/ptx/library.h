// The PTX that every kernel of a module shares: the rare paths, as functions.
#pragma once

#include <string>

namespace wavetank::ptx {

constexpr const char* kLocalMemory = "$lds";

// (LaunchBlock*, site, address): fills in the Stop. The caller then traps.
constexpr const char* kStopFunction = "$stop";
// (generic address, bytes up to 4) -> word, and (generic address, bytes, word). At any alignment.
constexpr const char* kLoadFunction = "$load";
constexpr const char* kStoreFunction = "$store";
// (LaunchBlock*, its bytes, flat address, bytes, private bytes, access site, half, call stack or 0)
// -> 1, or else 0 after counting a Miss.
constexpr const char* kPermitFunction = "$permit";

std::string library();

}  // namespace wavetank::ptx
