// The ways in which a vector memory instruction names its bytes.
#pragma once

#include "instructions/assembly/row.h"

namespace wavetank::test {

// v4 holds each lane's offset into its window of Memory, and v5 says which window for a flat access.
struct Addressing {
  std::string prefix;  // of the mnemonic
  std::string setup;   // instructions that make the address
  std::string address;
  std::string tail;                // the operands after the data
  u32 windows;                     // a bit for each Window that lanes may choose
  u32 recordBytes = kWindowBytes;  // beyond them a buffer reads as zero and drops stores

  // Either of `result` and `data` may be empty.
  std::string text(const std::string& operation, const std::string& result, const std::string& data,
                   const std::string& modifiers = "") const;

  // Null for a lane that is out of range.
  u8* locate(const Wave& in, Memory& memory, int lane) const;
};

enum Window : u8 { kGlobal, kLocal, kScratch };

std::vector<Addressing> globalAddressings();
std::vector<Addressing> flatAddressings(u32 windows);
std::vector<Addressing> scratchAddressings();
std::vector<Addressing> bufferAddressings();
Addressing localAddressing();

enum class Sharing : u8 { Never, Often };

// Chooses windows and offsets, in a different pattern from wave to wave. Inactive lanes get wild offsets.
void chooseAddresses(Case c, const Addressing& addressing, u32 size, u32 alignment, Sharing sharing);

}  // namespace wavetank::test
