#include "ptx/body.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "ir/evaluate.h"
#include "ptx/ordering.h"
#include "support/error.h"

namespace wavetank::ptx {
namespace {

using ir::BlockId;
using ir::Node;
using ir::Op;
using ir::Type;
using ir::Value;

constexpr uint32_t kSleepNanoseconds = 64;

class Body {
 public:
  Body(Kernel& kernel, Links& links, const Member& member, bool isEntry)
      : kernel_(kernel),
        w_(kernel.writer()),
        links_(links),
        member_(member),
        f_(member.function),
        regions_(findRegions(f_)),
        facts_(f_, kernel.options(), regions_),
        preludes_(findPreludes(f_, kernel.traits(), isEntry)),
        values_(kernel, f_, facts_),
        regionOf_(f_.blocks.size()) {
    for (size_t i = 0; i < f_.blocks.size(); i++) labels_.push_back(w_.freshLabel());
    for (const Region& region : regions_) {
      for (const BlockId block : region.loop.blocks) regionOf_[index(block)] = &region;
    }
  }

  void write() {
    readRegisters();
    for (uint32_t i = 0; i < f_.blocks.size(); i++) {
      const BlockId id{i};
      const Region* region = regionOf_[i];
      if (region != nullptr && region->loop.header != id) continue;
      w_.place(labels_[i]);
      if (region != nullptr) {
        writeRegion(*region);
      } else {
        writeNodes(id);
        writeEnd(id);
      }
    }
  }

 private:
  // Before any of them is written.
  void readRegisters() {
    for (uint32_t i = 0; i < f_.nodes.size(); i++) {
      const Node& node = f_.nodes[i];
      if (node.op == Op::ReadRegister)
        w_.move(Type::B32, values_.home(Value{i}, 0), kernel_.uniformRegister(node.imm));
      if (node.op != Op::ReadLaneRegister) continue;
      for (const uint32_t half : {0, 1})
        w_.move(Type::B32, values_.home(Value{i}, half), kernel_.laneRegister(node.imm, half));
    }
  }

  void writeNodes(BlockId id) {
    values_.testedAddresses.clear();
    const std::span<const Value> body = f_[id].body;
    for (size_t i = 0; i + 1 < body.size(); i++) {
      const Value value = body[i];
      if (values_.knowledge == nullptr) writePrelude(preludes_[index(value)]);
      if (f_[value].op != Op::Load) {
        writeNode(value);
        continue;
      }
      const size_t first = i + 1;
      while (f_[body[i + 1]].op == Op::Part) i++;
      writeLoad(values_, value, body.subspan(first, i + 1 - first), mayPoll(f_[value]));
    }
  }

  // One thread's fence must cover what the others of its wave did, and are about to do.
  void writePrelude(Prelude prelude) {
    if (prelude.syncsWarp || prelude.fences) w_.syncWarp();
    if (!prelude.fences) return;
    w_.op(kernel_.traits().reachesHost ? "fence.acq_rel.sys" : "fence.acq_rel.gpu");
    w_.syncWarp();
  }

  // Elsewhere the barrier at a Yield makes the driver read again.
  bool mayPoll(const Node& load) const {
    const Region* region = regionOf_[index(load.block)];
    if (region == nullptr ||
        (f_[load.args[0]].op != Op::Const && region->loop.contains(f_[load.args[0]].block)))
      return false;
    return std::ranges::any_of(region->loop.blocks,
                               [&](BlockId id) { return f_[f_[id].body.back()].op == Op::Yield; });
  }

  void writeNode(Value value) {
    const Node& node = f_[value];
    if (node.op >= Op::Ballot && node.op <= Op::Permute) return writeCrossLane(values_, value);
    switch (node.op) {
      case Op::Store: return writeStore(values_, value);
      case Op::Atomic: return writeAtomic(values_, value);
      case Op::Clock: return writeClock(value);
      case Op::Interrupt: return kernel_.noteCallToHost();
      case Op::WriteRegister:
        return w_.move(Type::B32, kernel_.uniformRegister(node.imm), values_.read(node.args[0], 0));
      case Op::WriteLaneRegister:
        for (const uint32_t half : {0, 1})
          w_.move(Type::B32, kernel_.laneRegister(node.imm, half), values_.read(node.args[0], half));
        return;
      case Op::Fence:
      case Op::ReadRegister:
      case Op::ReadLaneRegister: return;
      default:
        for (const uint32_t half : values_.halvesOf(value)) writeForLane(value, half);
    }
  }

  void writeForLane(Value value, uint32_t half) {
    const Op op = f_[value].op;
    if (op == Op::Input) return writeInput(values_, value, half);
    if (op == Op::LaneId) return w_.move(Type::B32, values_.home(value, half), values_.laneId(half));
    if (!ir::isLaneWise(op)) internalError(fmt::format("no PTX for {}", name(op)));
    writeArithmetic(values_, value, half);
  }

  void writeClock(Value value) {
    auto halves = w_.unpack(w_.b64("mov.u64", {"%globaltimer"}));
    for (Operand& half : halves) half = w_.b32("shfl.sync.idx.b32", {half, "0", "31", kWholeWarp});
    const Operand nanoseconds = w_.pack(halves[0], halves[1]);
    const Operand rate = number(f_[value].imm);
    const Operand rest = w_.b64("mul.lo.u64", {w_.b64("rem.u64", {nanoseconds, "1000"}), rate});
    w_.op("mad.lo.u64", {values_.home(value, 0), w_.b64("div.u64", {nanoseconds, "1000"}), rate,
                         w_.b64("div.u64", {rest, "1000"})});
  }

  // All are read before any is written, since one may be another's source.
  void copyPhis(BlockId from, BlockId to) {
    if (f_[to].phis.empty()) return;
    const size_t position = f_[to].positionOf(from);
    std::vector<std::tuple<Type, Operand, Operand>> moves;
    for (const Value phi : f_[to].phis) {
      const Value source = f_[phi].args[position];
      for (const uint32_t half : values_.halvesOf(phi)) {
        Operand data = values_.read(source, half);
        if (f_[source].op == Op::Phi && f_[source].block == to) {
          const Operand original = std::exchange(data, w_.fresh(f_[phi].type));
          w_.move(f_[phi].type, data, original);
        }
        moves.emplace_back(f_[phi].type, values_.home(phi, half), data);
      }
    }
    for (const auto& [type, home, data] : moves) w_.move(type, home, data);
  }

  void writeEnd(BlockId id) {
    const ir::Block& block = f_[id];
    const Node& end = f_[block.body.back()];
    switch (end.op) {
      case Op::End: return w_.op("ret");
      case Op::Jump: return links_.writeJump(values_, end, member_.exits.at(id));
      case Op::Trap: {
        const ir::Trap& trap = f_.traps[end.imm];
        const bool aborts = trap.kind == ir::Trap::Kind::Abort;
        return kernel_.stopIf(
            kTrue, {aborts ? StopSite::Kind::Abort : StopSite::Kind::Unsupported, end.pc, trap.message});
      }
      case Op::Branch:
        w_.opIf(values_.read(end.args[0], 0), "bra.uni", {labels_[index(block.successors[0])]});
        break;
      case Op::Barrier: w_.op("bar.sync", {"0"}); break;
      case Op::Yield:
        if (static_cast<ir::Pause>(end.imm) == ir::Pause::Sleep)
          w_.op("nanosleep.u32", {number(kSleepNanoseconds)});
        w_.syncWarp();
        break;
      default: break;
    }
    const BlockId next = block.successors.back();
    if (regionOf_[index(next)] == nullptr) copyPhis(id, next);
    w_.op("bra.uni", {labels_[index(next)]});
  }

  void writeRegion(const Region& region) {
    const std::vector<Step> steps = findPaths(f_, region);
    const Knowledge nothing(f_, region);
    w_.syncWarp();
    for (const uint32_t half : {0, 1}) {
      std::vector<std::string> labels(steps.size() + 1);
      for (std::string& label : labels) label = w_.freshLabel();
      values_.regionHalf = half;
      values_.knowledge = &nothing;
      copyPhis(region.entry, region.loop.header);
      for (size_t i = 0; i < steps.size(); i++) {
        w_.place(labels[i]);
        writeStep(steps[i], labels);
      }
      w_.place(labels.back());
      w_.syncWarp();
    }
    values_.knowledge = nullptr;
    w_.op("bra.uni", {labels_[index(region.exit)]});
  }

  void writeStep(const Step& step, const std::vector<std::string>& labels) {
    const auto labelOf = [&](uint32_t next) { return next == Step::kLeaves ? labels.back() : labels[next]; };
    values_.knowledge = &step.known;
    writeNodes(step.block);
    const ir::Block& block = f_[step.block];
    const auto [taken, other] = step.next;
    if (block.successors.size() == 1) {
      copyPhis(step.block, block.successors[0]);
    } else if (taken != Step::kNever && other != Step::kNever) {
      w_.opIf(values_.read(f_[block.body.back()].args[0], values_.regionHalf), "bra", {labelOf(taken)});
    }
    w_.op("bra", {labelOf(other != Step::kNever ? other : taken)});
  }

  Kernel& kernel_;
  Writer& w_;
  Links& links_;
  const Member& member_;
  const ir::Function& f_;
  std::vector<Region> regions_;
  Facts facts_;
  std::vector<Prelude> preludes_;
  Values values_;
  std::vector<const Region*> regionOf_;
  std::vector<std::string> labels_;
};

}  // namespace

void writeBody(Kernel& kernel, Links& links, const Member& member, bool isEntry) {
  Body(kernel, links, member, isEntry).write();
}

}  // namespace wavetank::ptx
