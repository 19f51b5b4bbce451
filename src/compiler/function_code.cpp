#include "compiler/function_code.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SaveAndRestore.h>

#include <map>

#include "compiler/alternatives.h"
#include "compiler/entry.h"
#include "compiler/region_code.h"
#include "ir/observer.h"

namespace wavetank::compiler {
namespace {

using engine::Stop;
using engine::Wave;
using ir::BlockId;
using ir::Op;

// No LLVM value lives from one block to the next, so a wave can stop and go on at any of them.
class FunctionCode {
 public:
  FunctionCode(const Plan& plan, llvm::Function& function)
      : plan_(plan),
        f_(plan.function),
        function_(function),
        b_(function.getContext(), llvm::InstSimplifyFolder(function.getDataLayout())),
        values_(plan, b_, function),
        nodes_(values_) {}

  void emit() {
    b_.SetInsertPoint(newBlock());
    for (const BlockPlan& block : plan_.blocks) starts_.push_back(block.region ? nullptr : newBlock());
    for (const Region& region : plan_.regions) starts_[index(region.loop.header)] = newBlock();
    resumption_ = b_.CreateSwitch(values_.readWave(b_.getInt32Ty(), offsetof(Wave, resume)), starts_[0]);
    for (uint32_t i = 0; i < starts_.size(); i++) {
      if (starts_[i] == nullptr) continue;
      b_.SetInsertPoint(starts_[i]);
      values_.forgetWave();
      if (const auto region = plan_.blocks[i].region) {
        emitRegion(values_, nodes_, plan_.regions[*region]);
        b_.CreateBr(starts_[index(plan_.regions[*region].exit)]);
      } else {
        emitBlock(BlockId{i});
      }
    }
    for (const auto& [why, block] : stops_) {
      b_.SetInsertPoint(block);
      emitStop(values_, why);
    }
  }

 private:
  llvm::BasicBlock* newBlock() { return llvm::BasicBlock::Create(function_.getContext(), "", &function_); }

  void emitBlock(BlockId id) {
    const BlockPlan& block = plan_.blocks[index(id)];
    if (block.hopedFull == ir::kNoValue) return emitCopy(id, block.isUnrolled);
    llvm::Value* full = b_.getInt64(UINT64_MAX);
    llvm::BasicBlock* whenFull = newBlock();
    llvm::BasicBlock* otherwise = newBlock();
    values_.fetchForWave(block.hopedFull);
    b_.CreateCondBr(b_.CreateICmpEQ(values_.word(block.hopedFull), full), whenFull, otherwise);
    b_.SetInsertPoint(whenFull);
    values_.defineWord(block.hopedFull, full);
    emitCopy(id, true);

    b_.SetInsertPoint(otherwise);
    values_.forgetWave();
    emitCopy(id, block.isMaskedCopyUnrolled);
  }

  void startChunks(bool isUnrolled) {
    unrolled_.clear();
    for (uint32_t lane = 0; isUnrolled && lane < ir::kWaveSize; lane += plan_.lanes) {
      unrolled_.emplace_back().firstLane = b_.getInt64(lane);
    }
  }

  void emitCopy(BlockId id, bool isUnrolled) {
    startChunks(isUnrolled);
    for (const Segment& segment : plan_.blocks[index(id)].segments) {
      if (segment.isUnrolled) startChunks(true);
      emitSegment(segment);
    }

    const ir::Node& end = f_[f_[id].body.back()];
    const std::vector<Move> moves = movesAfter(id);
    for (const ir::Value operand : end.args) values_.fetchForWave(operand);
    for (const Move& move : moves) values_.fetchForWave(move.source);
    for (const ir::Value value : f_[id].body) {
      if (plan_[value].hasSlot && plan_.isKeptWhole(value))
        values_.storeForWave(value, values_.scalar(value));
    }
    emitMoves(moves);
    emitTerminator(end, f_[id].successors);
  }

  using Chunks = llvm::MutableArrayRef<Chunk>;

  Carried forEachChunks(uint32_t count, Carried carried, llvm::function_ref<Carried(Chunks, Carried)> body) {
    for (size_t i = 0; i < unrolled_.size(); i += count)
      carried = body(Chunks(unrolled_).slice(i, count), carried);
    if (!unrolled_.empty()) return carried;
    return emitLaneLoop(b_, plan_.lanes * count, carried, [&](llvm::Value* lane, Carried soFar) {
      std::vector<Chunk> chunks(count);
      for (size_t i = 0; i < count; i++)
        chunks[i].firstLane = b_.CreateAdd(lane, b_.getInt64(i * plan_.lanes));
      return body(chunks, std::move(soFar));
    });
  }

  // Brings what other blocks left whole in the frame.
  void fetchOperands(ir::Value value) {
    for (const ir::Value operand : plan_[value].operands) {
      const bool isFromHere = f_[operand].block == f_[value].block && f_[operand].op != Op::Phi;
      if (!isFromHere || plan_[operand].isRemade) values_.fetchForWave(operand);
    }
  }

  void emitSegment(const Segment& segment) {
    llvm::ArrayRef<ir::Value> waveNodes = segment.waveNodes;
    if (segment.hopedZeros == ir::kNoValue) {
      emitWaveNodes(waveNodes);
      return emitChunks(segment, segment.interleave);
    }
    const size_t split = llvm::find(waveNodes, segment.hopedZeros) - waveNodes.begin() + 1;
    emitWaveNodes(waveNodes.take_front(split));
    emitBothWays(segment, waveNodes.drop_front(split));
  }

  // The chunks' results go through the frame, and the wave's through phis.
  void emitBothWays(const Segment& segment, llvm::ArrayRef<ir::Value> waveNodes) {
    std::vector<ir::Value> results;
    for (const ir::Value value : llvm::concat<const ir::Value>(waveNodes, segment.chunkNodes)) {
      fetchOperands(value);
      if (isPerChunk(plan_[value].form) ? plan_[value].needsWord : f_[value].type != ir::Type::Void)
        results.push_back(value);
    }
    const auto emitRest = [&](bool isUnrolled, uint32_t interleave) {
      startChunks(isUnrolled);
      emitWaveNodes(waveNodes);
      emitChunks(segment, interleave);
      return llvm::map_to_vector(results, [&](ir::Value value) { return values_.scalar(value); });
    };
    llvm::Value* flag = values_.offsetBy(values_.scalar(segment.hopedZeros), offsetof(ir::Answers, areZeros));
    llvm::Value* isAsHoped = b_.CreateIsNotNull(b_.CreateLoad(b_.getInt8Ty(), flag));
    llvm::Value* full = b_.getInt64(UINT64_MAX);
    llvm::Value* guard = segment.hopedFull != ir::kNoValue ? values_.word(segment.hopedFull) : full;
    const auto setGuard = [&](llvm::Value* word) {
      if (segment.hopedFull != ir::kNoValue) values_.defineWord(segment.hopedFull, word);
    };
    Alternatives ways(b_);
    ways.when(b_.CreateAnd(isAsHoped, b_.CreateICmpEQ(guard, full)), Alternatives::Odds::Even, [&] {
      const llvm::SaveAndRestore hoping(zeroed_, segment.hopedZeros);
      setGuard(full);
      return emitRest(segment.isUnrolled, segment.interleave);
    });
    setGuard(guard);
    const Alternatives::Results merged = ways.otherwise([&] { return emitRest(false, 1); });
    for (size_t i = 0; i < results.size(); i++) values_.defineWord(results[i], merged[i]);
    startChunks(segment.isUnrolled);
  }

  void emitNode(ir::Value value, Chunk* chunk) {
    if (isMostlyZero(f_[value]) && f_[value].args[0] == zeroed_)
      values_.define(value, chunk, llvm::Constant::getNullValue(values_.heldType(value)));
    else
      nodes_.emit(value, chunk);
  }

  void emitWaveNodes(llvm::ArrayRef<ir::Value> waveNodes) {
    for (const ir::Value value : waveNodes) {
      fetchOperands(value);
      emitNode(value, nullptr);
    }
  }

  void emitChunks(const Segment& segment, uint32_t interleave) {
    if (segment.chunkNodes.empty()) return;
    std::vector<ir::Value> masks;
    for (const ir::Value value : segment.chunkNodes) {
      fetchOperands(value);
      if (f_[value].op == Op::Permute) nodes_.preparePermute(value);
      if (plan_[value].needsWord) masks.push_back(value);
    }
    const Carried words = forEachChunks(interleave, Carried(masks.size(), b_.getInt64(0)),
                                        [&](Chunks chunks, Carried collected) {
                                          llvm::Value** word = collected.begin();
                                          for (Chunk& chunk : chunks)
                                            chunk.follows = &chunk != chunks.begin();
                                          for (const ir::Value value : segment.chunkNodes) {
                                            for (Chunk& chunk : chunks) emitChunkNode(value, chunk);
                                            if (!plan_[value].needsWord) continue;
                                            for (const Chunk& chunk : chunks)
                                              *word = collectBits(values_, *word, value, chunk);
                                            word++;
                                          }
                                          return collected;
                                        });
    for (size_t i = 0; i < masks.size(); i++) values_.defineWord(masks[i], words[i]);
  }

  void emitChunkNode(ir::Value value, Chunk& chunk) {
    const std::vector<ir::Value>& operands = plan_[value].operands;
    for (size_t i = 0; i < operands.size() && f_[value].op != Op::Part; i++) {
      if (!plan_.readsAcrossLanes(value, i)) values_.fetchForChunk(operands[i], chunk);
    }
    emitNode(value, &chunk);
    if (plan_[value].hasSlot && !plan_.isKeptWhole(value))
      values_.storeForChunk(value, chunk, values_.held(value, value, &chunk));
  }

  struct Move {
    ir::Value phi;
    ir::Value source;
  };

  std::vector<Move> movesAfter(BlockId id) const {
    std::vector<Move> moves;
    if (f_[id].successors.size() != 1) return moves;
    const BlockId next = f_[id].successors[0];
    if (plan_.blocks[index(next)].region) return moves;
    const size_t position = f_[next].positionOf(id);
    for (const ir::Value phi : f_[next].phis) {
      if (plan_[phi].form == Form::Unused) continue;
      const ir::Value source = f_[phi].args[position];
      const bool isInPlace = plan_[source].hasSlot &&
                             plan_.slots.offsets[index(source)] == plan_.slots.offsets[index(phi)] &&
                             (plan_[source].form == Form::Scalar) == (plan_[phi].form == Form::Scalar);
      if (!isInPlace) moves.push_back({phi, source});
    }
    return moves;
  }

  // Every source is read before any phi is written.
  void emitMoves(std::vector<Move> moves) {
    std::erase_if(moves, [&](const Move& move) {
      if (plan_.isKeptWhole(move.phi))
        values_.storeForWave(move.phi, values_.held(move.source, move.phi, nullptr));
      return plan_.isKeptWhole(move.phi);
    });
    if (moves.empty()) return;
    forEachChunks(1, {}, [&](Chunks chunks, Carried nothing) {
      Chunk& chunk = chunks.front();
      for (const Move& move : moves) values_.fetchForChunk(move.source, chunk);
      for (const Move& move : moves)
        values_.storeForChunk(move.phi, chunk, values_.held(move.source, move.phi, &chunk));
      return nothing;
    });
  }

  void stop(Stop why) {
    llvm::BasicBlock*& block = stops_[why];
    if (block == nullptr) block = newBlock();
    b_.CreateBr(block);
  }

  void suspend(Stop why, BlockId next) {
    llvm::ConstantInt* number = b_.getInt32(resumption_->getNumCases() + 1);
    resumption_->addCase(number, starts_[index(next)]);
    b_.CreateStore(number, values_.waveField(offsetof(Wave, resume)));
    stop(why);
  }

  void emitYield(ir::Pause pause, BlockId next) {
    llvm::Value* budget = b_.CreateSub(values_.readWave(b_.getInt32Ty(), offsetof(Wave, budget)),
                                       b_.getInt32(engine::costOf(pause)));
    b_.CreateStore(budget, values_.waveField(offsetof(Wave, budget)));
    llvm::BasicBlock* spent = newBlock();
    b_.CreateCondBr(b_.CreateICmpSGT(budget, b_.getInt32(0)), starts_[index(next)], spent,
                    llvm::MDBuilder(b_.getContext()).createLikelyBranchWeights());
    b_.SetInsertPoint(spent);
    suspend(Stop::Yield, next);
  }

  void emitTerminator(const ir::Node& end, const std::vector<BlockId>& successors) {
    switch (end.op) {
      case Op::Goto: b_.CreateBr(starts_[index(successors[0])]); break;
      case Op::Branch:
        b_.CreateCondBr(values_.scalar(end.args[0]), starts_[index(successors[0])],
                        starts_[index(successors[1])]);
        break;
      case Op::Barrier:
        b_.CreateStore(b_.getInt32(end.pc), values_.waveField(offsetof(Wave, pc)));
        suspend(Stop::Barrier, successors[0]);
        break;
      case Op::Yield: emitYield(static_cast<ir::Pause>(end.imm), successors[0]); break;
      case Op::End: stop(Stop::End); break;
      default:
        b_.CreateStore(b_.getInt32(end.pc), values_.waveField(offsetof(Wave, pc)));
        b_.CreateStore(end.op == Op::Jump ? values_.scalar(end.args[0]) : b_.getInt64(end.imm),
                       values_.waveField(offsetof(Wave, detail)));
        stop(end.op == Op::Jump ? Stop::Jump : Stop::Trap);
    }
  }

  const Plan& plan_;
  const ir::Function& f_;
  llvm::Function& function_;
  Builder b_;
  Values values_;
  Nodes nodes_;
  std::vector<llvm::BasicBlock*> starts_;  // by block; of a region, only the header has one
  llvm::SwitchInst* resumption_ = nullptr;
  std::map<Stop, llvm::BasicBlock*> stops_;
  std::vector<Chunk> unrolled_;
  ir::Value zeroed_ = ir::kNoValue;  // the Observe whose answers are taken to be zeros
};

}  // namespace

llvm::Function& emitFunction(const Plan& plan, llvm::Module& module) {
  llvm::Function& function = emitEntry(plan, module);
  FunctionCode(plan, function).emit();
  return function;
}

}  // namespace wavetank::compiler
