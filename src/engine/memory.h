// Memory accesses one lane at a time: any space, any addresses. The interpreter always comes here, and
// compiled code when it finds no pattern in the addresses.
#pragma once

#include "engine/wave.h"

namespace wavetank::engine {

// `access` is an ir::Access. Bit i of `mask` and `addresses[i]` belong to lane `firstLane + i`, and so do the
// access's bytes at `data + i * bytes`. An aligned run of 8 bytes is never torn.
void loadLanes(Wave* wave, uint64_t access, uint64_t mask, const uint64_t* addresses, void* data,
               uint32_t firstLane);
void storeLanes(Wave* wave, uint64_t access, uint64_t mask, const uint64_t* addresses, void* data,
                uint32_t firstLane);

// `data` holds each lane's first operand, and takes its result. The second operands are this much further.
constexpr size_t kSecondOperandOffset = size_t{8} * ir::kWaveSize;
void atomicLanes(Wave* wave, uint64_t access, uint64_t mask, const uint64_t* addresses, void* data,
                 uint32_t firstLane);

// The word of lane 0 that holds this private address. Faults if the access is outside private memory.
std::byte* privateWord(const Wave& wave, uint32_t address, uint32_t bytes);

uint64_t readClock(uint64_t ticksEachMicrosecond);
void interruptHost(Wave* wave);
const ir::Answers* observe(Wave* wave, uint64_t imm, const ir::Lanes* operands, uint64_t count);

constexpr Services kServices{loadLanes, storeLanes, atomicLanes, readClock, interruptHost, observe};

}  // namespace wavetank::engine
