#include "compiler/region_code.h"

#include <llvm/Analysis/VectorUtils.h>

#include <map>

#include "compiler/loop_phi.h"

namespace wavetank::compiler {
namespace {

using ir::BlockId;
using ir::Op;

class RegionCode {
 public:
  RegionCode(Values& values, Nodes& nodes, const Region& region)
      : values_(values),
        nodes_(nodes),
        b_(values.builder()),
        plan_(values.plan()),
        f_(plan_.function),
        region_(region) {}

  void emit() {
    for (const ir::Value input : region_.inputs) values_.fetchForWave(input);
    std::vector<ir::Value> masks;
    llvm::copy_if(region_.outputs, std::back_inserter(masks),
                  [&](ir::Value value) { return plan_[value].needsWord || plan_[value].isPartial; });
    const Carried words =
        emitLaneLoop(b_, plan_.lanes * region_.interleave, Carried(masks.size(), b_.getInt64(0)),
                     [&](llvm::Value* lane, Carried collected) {
                       runChunks(lane);
                       for (size_t i = 0; i < masks.size(); i++)
                         collected[i] = b_.CreateOr(collected[i], wordHere(masks[i]));
                       return collected;
                     });
    for (size_t i = 0; i < masks.size(); i++) values_.defineWord(masks[i], words[i]);
    for (const ir::Value output : region_.outputs) {
      if (plan_.isKeptWhole(output)) values_.storeForWave(output, values_.scalar(output));
    }
  }

 private:
  void runChunks(llvm::Value* firstLane) {
    chunks_.resize(region_.interleave);
    for (size_t i = 0; i < chunks_.size(); i++) {
      chunks_[i].firstLane = b_.CreateAdd(firstLane, b_.getInt64(i * plan_.lanes));
      chunks_[i].follows = i != 0;
      for (const ir::Value input : region_.inputs) values_.fetchForChunk(input, chunks_[i]);
    }
    for (const BlockId block : region_.loop.blocks) declare(block);
    starts_[region_.exit] = newBlock();
    leave(region_.entry, region_.loop.header);
    for (const BlockId block : region_.loop.blocks) emitBlock(block);
    for (auto& [instance, phi] : phis_) phi.complete();

    b_.SetInsertPoint(starts_[region_.exit]);
    for (const ir::Value output : region_.outputs) {
      if (plan_.isKeptWhole(output)) continue;
      for (const Chunk& chunk : chunks_)
        values_.storeForChunk(output, chunk, values_.held(output, output, &chunk));
    }
  }

  llvm::BasicBlock* newBlock() {
    return llvm::BasicBlock::Create(b_.getContext(), "", b_.GetInsertBlock()->getParent());
  }

  // Once for each chunk, or once with none.
  void forEachInstance(ir::Value value, llvm::function_ref<void(Chunk*)> visit) {
    if (plan_[value].form == Form::Unused || plan_[value].isRemade) return;
    if (!isPerChunk(plan_[value].form)) return visit(nullptr);
    for (Chunk& chunk : chunks_) visit(&chunk);
  }

  void declare(BlockId block) {
    llvm::BasicBlock* start = starts_[block] = newBlock();
    for (const ir::Value phi : f_[block].phis) {
      forEachInstance(phi, [&](Chunk* chunk) {
        const auto made = phis_.try_emplace({phi, chunk}, values_.heldType(phi), start);
        values_.define(phi, chunk, made.first->second.value());
      });
    }
  }

  void leave(BlockId from, BlockId to) {
    const size_t position = f_[to].positionOf(from);
    for (const ir::Value phi : f_[to].phis) {
      forEachInstance(phi, [&](Chunk* chunk) {
        llvm::Value* incoming = values_.held(f_[phi].args[position], phi, chunk);
        phis_.at({phi, chunk}).add(incoming, b_.GetInsertBlock());
      });
    }
    b_.CreateBr(starts_[to]);
  }

  void emitBlock(BlockId id) {
    const ir::Block& block = f_[id];
    b_.SetInsertPoint(starts_[id]);
    for (const ir::Value phi : block.phis) feedPartials(phi);
    for (const ir::Value value : llvm::ArrayRef(block.body).drop_back()) {
      if (f_[value].op == Op::AnyActive)
        values_.define(value, nullptr, anyActiveHere(f_[value].args[0]));
      else
        forEachInstance(value, [&](Chunk* chunk) { nodes_.emit(value, chunk); });
      feedPartials(value);
    }
    if (block.successors.size() == 1) return leave(id, block.successors[0]);
    b_.CreateCondBr(values_.scalar(f_[block.body.back()].args[0]), starts_[block.successors[0]],
                    starts_[block.successors[1]]);
  }

  void feedPartials(ir::Value mask) {
    if (plan_[mask].feedsPartial) values_.defineWord(mask, wordHere(mask));
  }

  // With the bits of the running chunks alone.
  llvm::Value* wordHere(ir::Value mask) {
    const auto lanes = static_cast<uint32_t>(plan_.lanes * chunks_.size());
    const auto placed = [&](llvm::Value* bits) {
      return b_.CreateShl(b_.CreateZExt(bits, b_.getInt64Ty()), chunks_[0].firstLane);
    };
    if (plan_[mask].isPartial)
      return b_.CreateAnd(values_.word(mask), placed(llvm::Constant::getAllOnesValue(b_.getIntNTy(lanes))));
    if (plan_.hasMaskRegisters && chunks_.size() > 1) {
      llvm::SmallVector<llvm::Value*> vectors;
      for (const Chunk& chunk : chunks_) vectors.push_back(values_.vector(mask, chunk));
      return placed(b_.CreateBitCast(llvm::concatenateVectors(b_, vectors), b_.getIntNTy(lanes)));
    }
    llvm::Value* word = b_.getInt64(0);
    for (const Chunk& chunk : chunks_) word = collectBits(values_, word, mask, chunk);
    return word;
  }

  llvm::Value* anyActiveHere(ir::Value mask) {
    if (plan_[mask].isPartial && region_.loop.contains(f_[mask].block))
      return b_.CreateIsNotNull(wordHere(mask));
    llvm::Value* active = values_.vector(mask, chunks_[0]);
    for (const Chunk& chunk : llvm::ArrayRef(chunks_).drop_front())
      active = b_.CreateOr(active, values_.vector(mask, chunk));
    return b_.CreateIsNotNull(b_.CreateBitCast(active, b_.getIntNTy(plan_.lanes)));
  }

  Values& values_;
  Nodes& nodes_;
  Builder& b_;
  const Plan& plan_;
  const ir::Function& f_;
  const Region& region_;
  std::vector<Chunk> chunks_;
  std::map<BlockId, llvm::BasicBlock*> starts_;
  std::map<std::pair<ir::Value, Chunk*>, LoopPhi> phis_;
};

}  // namespace

void emitRegion(Values& values, Nodes& nodes, const Region& region) {
  RegionCode(values, nodes, region).emit();
}

llvm::Value* collectBits(Values& values, llvm::Value* word, ir::Value mask, const Chunk& chunk) {
  Builder& b = values.builder();
  return b.CreateOr(word,
                    b.CreateShl(b.CreateZExt(values.bits(mask, chunk), b.getInt64Ty()), chunk.firstLane));
}

}  // namespace wavetank::compiler
