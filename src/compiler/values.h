// The LLVM values that stand for the IR's values, in whichever form a user needs them.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "compiler/arithmetic.h"
#include "compiler/plan.h"

namespace wavetank::compiler {

// One chunk, while its code is being written.
struct Chunk {
  llvm::Value* firstLane = nullptr;  // an i64
  llvm::DenseMap<uint32_t, llvm::Value*> values;
  bool follows = false;  // whether it runs each node straight after another chunk has
};

// Everything is an integer, or a vector of them. A value must be defined or fetched before it is used.
class Values {
 public:
  Values(const Plan& plan, Builder& builder, llvm::Function& function);

  const Plan& plan() const { return plan_; }
  Builder& builder() { return b_; }
  llvm::Type* scalarType(ir::Type type) const;
  llvm::FixedVectorType* vectorType(llvm::Type* element) const;
  llvm::Type* heldType(ir::Value value) const;  // what `define` takes and `held` gives

  // A Scalar or Word is defined once, with no chunk; the others in each chunk.
  void define(ir::Value value, Chunk* chunk, llvm::Value* held);
  void defineWord(ir::Value mask, llvm::Value* word) { wave_[index(mask)] = word; }
  void forgetWave() { wave_.clear(); }

  // Bring a value from the frame, unless it is at hand. The first does nothing for a value that is not
  // kept whole, and must come before the second.
  void fetchForWave(ir::Value value);
  void fetchForChunk(ir::Value value, Chunk& chunk);
  void storeForWave(ir::Value value, llvm::Value* whole);
  void storeForChunk(ir::Value value, const Chunk& chunk, llvm::Value* held);

  llvm::Value* scalar(ir::Value value) const;                 // lane 0 of a Scalar, or a word
  llvm::Value* word(ir::Value mask);                          // any mask that is at hand for the wave
  llvm::Value* first(ir::Value value, const Chunk& chunk);    // the chunk's first lane
  llvm::Value* vector(ir::Value value, const Chunk& chunk);   // a mask is a vector of i1
  llvm::Value* bits(ir::Value mask, const Chunk& chunk);      // an integer with a bit for each lane
  llvm::Value* laneAt(ir::Value value, llvm::Value* lane);    // of any B32, by an i32 below the wave's size
  llvm::Value* lanesAt(ir::Value value, llvm::Value* lanes);  // the same for a vector of lane numbers
  llvm::Value* through(const Window& window, ir::Value shuffle, const Chunk& chunk);
  // `value`, converted to be held as `like` is.
  llvm::Value* held(ir::Value value, ir::Value like, const Chunk* chunk);
  llvm::Value* hold(llvm::Value* vector);  // a vector in the form that `define` takes

  // Writes the ir::Lanes of a value that is complete for the wave, with its elements in `spare` if need be.
  void describe(ir::Value value, llvm::Value* lanes, llvm::Value* spare);

  // Reads a node that has no operands.
  llvm::Value* leaf(ir::Value value, const Chunk* chunk);

  llvm::Value* laneNumbers(llvm::Type* element, uint64_t stride) const;  // 0, stride, 2 stride...
  llvm::Value* waveField(size_t offset) { return offsetBy(waveArgument_, offset); }
  llvm::Value* readWave(llvm::Type* type, size_t offset) { return b_.CreateLoad(type, waveField(offset)); }
  llvm::Value* readGroup(llvm::Type* type, size_t offset);
  // `offset` is within engine::Services.
  llvm::Value* callService(size_t offset, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments);
  llvm::Value* registerAddress(const ir::Node& node);
  llvm::Value* offsetBy(llvm::Value* pointer, uint64_t bytes) {
    return b_.CreatePtrAdd(pointer, b_.getInt64(bytes));
  }
  llvm::Value* temporary(uint64_t bytes);  // on the stack, aligned to 64

 private:
  llvm::Value* slot(ir::Value value) { return offsetBy(frameArgument_, plan_.slots.offsets[index(value)]); }
  llvm::Value* placeIn(ir::Value value, const Chunk& chunk);
  llvm::Value* arrayOf(ir::Value value);
  llvm::Value* signsOf(ir::Value mask, const Chunk& chunk);
  llvm::Value* spread(llvm::Value* first, int64_t stride);

  const Plan& plan_;
  const ir::Function& f_;
  Builder& b_;
  llvm::Function& function_;
  llvm::Value* waveArgument_;
  llvm::Value* frameArgument_;
  llvm::Value* groupArgument_;
  llvm::DenseMap<uint32_t, llvm::Value*> wave_;
};

}  // namespace wavetank::compiler
