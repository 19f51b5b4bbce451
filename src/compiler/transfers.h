// Moves one chunk's data, for each pattern of addresses. A load gives its Parts; a store gives nothing.
#pragma once

#include "compiler/alternatives.h"
#include "compiler/values.h"

namespace wavetank::compiler {

class Transfers {
 public:
  using Results = Alternatives::Results;

  // A Scalar load has no chunk.
  Transfers(Values& values, ir::Value access, const Chunk* chunk);

  llvm::Value* mask() const;       // a vector of i1
  llvm::Value* allActive() const;  // an i1
  llvm::Value* anyActive() const;
  // Whether a vector of i1 is true in every active lane.
  llvm::Value* holdsWhereActive(llvm::Value* truths) const;

  // Every lane has the same address. Loads give scalars.
  Results single(llvm::Value* pointer, llvm::Value* harmless);

  // Addresses rise by `stride` bytes. Null if that needs a gather, else what must hold to call `strided`.
  llvm::Value* conditionForStride(int64_t stride) const;
  Results strided(llvm::Value* pointer, int64_t stride);

  bool canScatter() const;
  Results scattered(llvm::Value* pointers);

  // In private memory, from the first word.
  Results privateRows(llvm::Value* row);
  Results privateScattered(llvm::Value* pointers);

  // The lanes' bytes side by side, as the services have them.
  Results unpackFrom(llvm::Value* buffer) { return stridedLoad(buffer, bytes_); }
  void packInto(llvm::Value* buffer);

 private:
  struct Piece {
    ir::Value value;
    uint32_t offset;
    uint32_t bytes;
  };

  bool isLoad() const { return node_.op == ir::Op::Load; }
  bool isOwnMemory() const { return node_.access().space == ir::Space::Local; }
  llvm::Type* memoryType(const Piece& piece) const { return b_.getIntNTy(piece.bytes * 8); }
  llvm::Value* widened(llvm::Value* loaded) const;
  llvm::Value* data(const Piece& piece) const;
  llvm::Value* word(uint32_t offset) const;
  Results fromWords(llvm::function_ref<llvm::Value*(uint32_t offset)> wordAt) const;
  Results stridedLoad(llvm::Value* pointer, int64_t stride);
  void scatter(llvm::Value* vector, llvm::Value* pointers);
  void maskedStore(llvm::Value* vector, llvm::Value* pointer, bool mayRewrite);
  void singleStore(llvm::Value* pointer);

  Values& values_;
  Builder& b_;
  const Plan& plan_;
  const ir::Node& node_;
  const Chunk* chunk_;
  uint32_t bytes_;
  llvm::SmallVector<Piece> pieces_;
};

}  // namespace wavetank::compiler
