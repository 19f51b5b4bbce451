// A kernel's functions, each optimised once and then interpreted or compiled.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "engine/engine.h"
#include "engine/interp/bytecode.h"
#include "engine/jit/jit.h"

namespace wavetank::engine {

// What the entry function may assume about every group of a launch.
struct GroupShape {
  bool fullWaves = false;
  bool flat = false;
  uint32_t rowLanes = 1;  // as in jit::Request

  static GroupShape of(const Launch& launch);
  auto operator<=>(const GroupShape&) const = default;
};

// Which lane registers some code has written.
struct RegisterUse {
  uint32_t end = 0;                                                    // past the highest
  std::array<uint64_t, ir::Registers::kVaryingCount / 64> checkers{};  // a bit for each in the upper half

  void add(uint32_t number) {
    end = std::max(end, number + 1);
    if (number >= ir::Registers::kVaryingCount)
      checkers[(number - ir::Registers::kVaryingCount) / 64] |= uint64_t{1} << number % 64;
  }
  // Of a function that has ended in a jump, which writes uniform registers in any case.
  void add(const RegisterUse& other) {
    end = std::max({end, other.end, 1U});
    for (size_t i = 0; i < checkers.size(); i++) checkers[i] |= other.checkers[i];
  }
};

struct Routine {
  ir::FunctionKey key;
  std::vector<ir::Trap> traps;
  RegisterUse written;
  bool polls = false;         // whether its waves are likely to wait for others
  bool synchronizes = false;  // whether a loop that calls it may be polling

  // A wave that enters the routine takes the compiled code if it is there by then.
  std::atomic<const jit::CompiledCode*> compiled = nullptr;
  interp::Bytecode bytecode;

  std::string request;                 // until it is sent
  std::atomic<int64_t> stepsUntilHot;  // the request goes when this passes 0
};

// Safe for many threads. Throws Error where a forced engine cannot serve.
class Routines {
 public:
  Routines(std::string name, std::unique_ptr<ir::Program> program, Mode mode, jit::Jit& jit);

  Routine& entry(GroupShape shape);
  Routine& at(uint64_t address, const ir::Registers& registers);

  // Counts interpreted steps, and has the routine compiled once that looks worth while.
  void charge(Routine& routine, uint64_t steps);

 private:
  struct Slot {
    std::mutex mutex;
    bool isMade = false;
    Routine routine;
  };

  template <class Key, class Make>
  Routine& findOrMake(std::map<Key, Slot>& slots, const Key& key, Make make);
  void prepare(Routine& routine, ir::Function function, GroupShape shape);

  // Shared with the Jit's thread, which may outlast the kernel.
  struct Store {
    std::map<GroupShape, Slot> entries;
    std::map<ir::FunctionKey, Slot> others;
  };

  std::string name_;
  std::unique_ptr<ir::Program> program_;
  Mode mode_;
  jit::Jit& jit_;
  std::mutex mutex_;
  std::shared_ptr<Store> store_ = std::make_shared<Store>();
  std::array<std::atomic<Routine*>, 512> recent_{};  // by a hash of the address, to spare Jumps the lock
};

}  // namespace wavetank::engine
