#include "check/order/conflict.h"

#include <fmt/core.h>

#include <tuple>

#include "report/sink.h"

namespace wavetank::check {
namespace {

using Act = Side::Act;
using QueueKind = QueueInfo::Kind;

const QueueInfo& queueOf(const Side& side) { return side.work->stamp.track->queue; }

bool isKernel(const Side& side) { return side.work && side.work->kind == WorkKind::Kernel; }

bool isMessage(const Side& side) { return side.work && side.work->kind == WorkKind::Message; }

std::string subjectOf(const Side& side) {
  return isKernel(side) ? "kernel " + side.work->kernel : side.origin.call;
}

std::string describe(const Side& side) { return side.work ? side.work->describe() : side.origin.call; }

const char* verbOf(const Side& side) { return side.act == Act::Write ? "writes" : "reads"; }

std::string describeBytes(const Block& block, const Overlap& overlap) {
  const size_t firstBytes = overlap.first.end - overlap.first.start;
  const Block& holder = block.contains(overlap.first.start, firstBytes) ? block : block.root();
  std::string first = holder.describe(overlap.first.start, firstBytes);
  if (overlap.bytes == firstBytes) return first;
  return fmt::format("{} (and {} more bytes)", first, overlap.bytes - firstBytes);
}

// Such a call looks as if it waited, and does on some releases.
bool seemsToBlock(const Side& side) {
  const bool isTransfer = side.work->kind == WorkKind::Copy || side.work->kind == WorkKind::Fill;
  const std::string_view call = side.origin.call;
  return isTransfer && call.find("Async") == call.npos && call.find("Graph") == call.npos;
}

std::string openClRaceHint(const Side& earlier, const Side& later) {
  const QueueInfo& first = queueOf(earlier);
  const std::string fix =
      fmt::format("put the event of {} in the wait list of {}", subjectOf(earlier), subjectOf(later));
  if (first.name == queueOf(later).name)
    return "only wait lists and barriers order the commands of an out-of-order queue; " + fix;
  const bool isWrite = std::string_view(earlier.origin.call).starts_with("clEnqueueWrite");
  return fmt::format("{}; {}, or call clFinish on {} between them",
                     isWrite ? "even a blocking write promises only that its source has been read"
                             : "queues do not wait for each other",
                     fix, first.name);
}

std::string hsaRaceHint(const Side& earlier, const Side& later) {
  const QueueInfo& second = queueOf(later);
  if (second.kind == QueueKind::Aql && queueOf(earlier).name == second.name)
    return fmt::format(
        "the packets of a queue may overlap; set the barrier bit in the header of the packet of {}",
        subjectOf(later));
  const std::string wait = second.kind == QueueKind::Aql
                               ? fmt::format("put a barrier-AND packet with it on {}", second.name)
                               : "wait for it, or pass it as a dependency,";
  return fmt::format(
      "give {} a completion signal, and {} before {}; a later packet's signal covers it only by way of the "
      "barrier bit, and a barrier-OR packet waits for just one signal",
      subjectOf(earlier), wait, subjectOf(later));
}

std::string raceHint(const Side& earlier, const Side& later) {
  const QueueInfo& first = queueOf(earlier);
  const QueueInfo& second = queueOf(later);
  if (isMessage(earlier))
    return fmt::format("MPI uses the buffer until the request completes; wait for that before {}",
                       subjectOf(later));
  if (isMessage(later))
    return fmt::format("MPI knows nothing of streams; synchronise {}, or wait for an event, before {}",
                       first.name, later.origin.call);
  if (first.isOpenCl()) return openClRaceHint(earlier, later);
  if (first.isHsa()) return hsaRaceHint(earlier, later);
  if (earlier.work->isAnyOrder || later.work->isAnyOrder)
    return "a kernel that is launched in any order may overlap those just before it; drop that flag";
  if (first.kind == QueueKind::GraphBranch || second.kind == QueueKind::GraphBranch)
    return "only a graph's edges order its nodes; add a dependency, or in a capture record an event after "
           "one and make the other's stream wait for it";
  if (seemsToBlock(earlier))
    return fmt::format(
        "{} need not wait when it touches only device memory; queue it on {}, or synchronise {} after it",
        earlier.origin.call, second.name, first.name);
  if (earlier.block != later.block && earlier.block->parent && later.block->parent)
    return fmt::format(
        "the pool handed these bytes out again while {} could still use them; wait for that "
        "stream before the block is reused on another",
        first.name);
  if ((first.kind == QueueKind::Default) != (second.kind == QueueKind::Default) &&
      first.device == second.device) {
    const bool isEarlier = first.kind == QueueKind::Default;
    return fmt::format(
        "a non-blocking stream and {} do not wait for each other; queue {} on {}, or order "
        "them with an event",
        (isEarlier ? first : second).name, subjectOf(isEarlier ? earlier : later),
        (isEarlier ? second : first).name);
  }
  return fmt::format(
      "record an event on {} after {} and make {} wait for it, or use one stream for both; a "
      "wait binds to the event's latest record at the time of the call",
      first.name, subjectOf(earlier), second.name);
}

std::string freeHint(const Side& use, const Side& free) {
  if (isMessage(use)) return "MPI uses the buffer until the request completes; wait for that before the free";
  if (queueOf(use).isHsa())
    return "HSA's frees wait for nothing; wait for a completion signal that covers the use";
  if (free.work)
    return fmt::format("make {} wait for an event recorded after the use, or free the memory on {}",
                       queueOf(free).name, queueOf(use).name);
  return fmt::format(
      "{} need not wait for work on this memory, though older releases hide that by waiting; "
      "synchronise {} first",
      free.origin.call, queueOf(use).name);
}

// A finding's places, with a label for each.
class Places {
 public:
  void add(std::string_view role, report::TraceRef trace, std::function<std::string()> label) {
    places_.push_back({role, trace});
    labels_.push_back(std::move(label));
  }

  void addAccess(const Side& side, std::string_view role, std::string_view launchRole) {
    add(role, side.site ? side.site : side.origin.trace,
        [&side] { return fmt::format("{} {}", describe(side), verbOf(side)); });
    if (side.site) add(launchRole, side.origin.trace, [] { return ""; });
  }

  void emit(report::Kind kind, uint64_t count, const std::function<report::Details()>& describe) const {
    const auto withLabels = [&] {
      report::Details details = describe();
      for (const auto& label : labels_) details.labels.push_back(label());
      return details;
    };
    report::emit(kind, places_, withLabels, count);
  }

 private:
  std::vector<report::Place> places_;
  std::vector<std::function<std::string()>> labels_;
};

// An access before an allocation or a free, a write before a read, and otherwise by where they are.
bool comesFirst(const Side& a, const Side& b) {
  const auto rank = [](const Side& side) {
    return side.act == Act::Write ? 0 : side.act == Act::Read ? 1 : 2;
  };
  const auto addresses = [](report::TraceRef trace) {
    return trace ? trace->addresses : std::vector<uint64_t>{};
  };
  if (rank(a) != rank(b)) return rank(a) < rank(b);
  if (a.origin.trace != b.origin.trace) return addresses(a.origin.trace) > addresses(b.origin.trace);
  return addresses(a.site) >= addresses(b.site);
}

report::Details detailsOf(const Conflict& conflict, const Side& access, const Side& other) {
  report::Details details;
  const std::string what = fmt::format("{} {} {}", subjectOf(access), verbOf(access),
                                       describeBytes(*access.block, conflict.overlap));
  const std::string order = conflict.isImplicit
                                ? fmt::format("ordered only by the wait inside {}", conflict.orderedBy.call)
                                : "with nothing ordering them";
  if (other.act == Act::Free) {
    details.message = fmt::format("{}, and {} frees it, {}", what, other.origin.call, order);
    details.hint = freeHint(access, other);
  } else if (other.act == Act::Allocate) {
    details.message = fmt::format("{}, and {} allocates it, {}", what, other.origin.call, order);
    details.hint = fmt::format(
        "the memory is valid only in the order of {}; make {} wait for an event recorded "
        "after the allocation",
        queueOf(other).name, queueOf(access).name);
  } else {
    details.message =
        fmt::format("{}, and {} {} the same bytes, {}", what, subjectOf(other), verbOf(other), order);
    details.hint = access.work->id < other.work->id ? raceHint(access, other) : raceHint(other, access);
  }
  if (conflict.isImplicit)
    details.hint =
        "other runtimes, and a caching allocator, need not wait there; order the two with an event "
        "or an explicit wait";
  if (isKernel(access) || isKernel(other)) details.kernel = (isKernel(access) ? access : other).work->kernel;
  return details;
}

}  // namespace

void emit(const Conflict& conflict) {
  if (isMessage(conflict.one) && isMessage(conflict.other)) return;  // that is for an MPI checker to judge
  const bool inOrder = comesFirst(conflict.one, conflict.other);
  const Side& access = inOrder ? conflict.one : conflict.other;
  const Side& other = inOrder ? conflict.other : conflict.one;
  const auto unlabelled = [] { return std::string(); };

  Places places;
  places.addAccess(access, "access", "launch");
  if (other.act == Act::Free) {
    places.add("allocated", access.block->allocatedAt, unlabelled);
    places.add("freed", other.origin.trace, [&] { return describe(other); });
  } else {
    if (other.act == Act::Allocate) {
      places.add("conflict", other.origin.trace, [&] { return describe(other); });
    } else {
      places.addAccess(other, "conflict", "conflict-launch");
    }
    if (conflict.isImplicit)
      places.add("call", conflict.orderedBy.trace, [&] { return conflict.orderedBy.call; });
    places.add("allocated", access.block->allocatedAt, unlabelled);
  }
  const report::Kind kind = conflict.isImplicit                     ? report::Kind::ImplicitSync
                            : other.act == Act::Free                ? report::Kind::UseAfterFree
                            : isMessage(access) || isMessage(other) ? report::Kind::HostRace
                                                                    : report::Kind::StreamRace;
  places.emit(kind, conflict.count, [&] { return detailsOf(conflict, access, other); });
}

void emitUseOfFreed(const WorkRef& work, const Touch& touch) {
  const Side access{touch.writes ? Act::Write : Act::Read, work, work->origin, touch.site, touch.block};
  const auto unlabelled = [] { return std::string(); };
  Places places;
  places.addAccess(access, "access", "launch");
  places.add("allocated", touch.block->allocatedAt, unlabelled);
  places.add("freed", touch.block->freedAt, unlabelled);
  places.emit(report::Kind::UseAfterFree, 1, [&] {
    const Range first = touch.ranges.list().front();
    return report::Details{
        .message = fmt::format("{} {} {}, which was freed before it ran", subjectOf(access), verbOf(access),
                               touch.block->describe(first.start, first.end - first.start)),
        .hint = "free the memory only after all that uses it, a graph's later launches included"};
  });
}

}  // namespace wavetank::check
