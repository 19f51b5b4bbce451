// Plain loads that stand together and do not depend on each other. One Observe asks about them all.
#pragma once

#include <vector>

#include "check/kernel/protocol.h"

namespace wavetank::check {

struct LoadRun {
  struct Row {
    uint8_t own = 0;  // as `rowOfTags` has it
    uint8_t inRun = 0;
  };
  struct Load {
    uint32_t pc = 0;
    Question question;
    uint32_t number = 0;  // in the run
    std::vector<Row> rows;
  };
  struct Operands {
    uint32_t address = 0;  // their positions
    uint32_t mask = 0;
    uint32_t index = 0;  // if the loads are indexed
    uint32_t scale = 0;  // itself

    bool operator==(const Operands&) const = default;
  };
  // Loads that differ only in their offsets and sizes, the lowest first.
  struct Family : Operands {
    std::vector<Load> loads;
  };

  std::vector<Family> families;
};

// Keeps the run for good, and gives its Observe's imm. That depends on the run alone, so compiled code suits
// any process. Both are safe for many threads.
uint64_t enterLoadRun(LoadRun run);
const LoadRun& loadRunOf(uint64_t imm);

}  // namespace wavetank::check
