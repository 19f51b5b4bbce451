// Tells the checker of each command, and of the bytes that it touched.
#pragma once

#include <cstdint>

#include "check/order/order.h"
#include "runtime/command.h"

namespace wavetank::runtime {

class Executor;

bool isChecked();
bool isPedantic();
check::Order& order();

// What is known of the command before it runs.
check::WorkInfo infoOf(const Command& command);

// The bytes that a copy, a fill, or a write or wait on a word will touch; of a launch, only arguments that
// lie in the program's memory.
check::Footprint footprintOf(const Command& command);

// As Executor::execute. A command whose memory has been freed is reported and dropped.
void executeChecked(const Command& command, const check::WorkRef& work, Executor& executor, uint64_t number);

}  // namespace wavetank::runtime
