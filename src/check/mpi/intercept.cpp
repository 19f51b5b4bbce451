#include "check/mpi/intercept.h"

#include <atomic>
#include <deque>
#include <span>
#include <tuple>
#include <utility>

#include "check/host/imports.h"
#include "check/mpi/buffers.h"
#include "check/mpi/messages.h"
#include "support/error.h"

namespace wavetank::check::mpi {
namespace {

using Role = Call::Role;
// On x86-64 a function may be given more integer arguments than it takes.
using AnyFunction = int (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

std::atomic<void (*)()> beforeAbort = nullptr;
// MPI and its profilers call MPI too.
thread_local bool isInsideMpi = false;

// Fortran's bindings, and profilers, call the name that starts with P. A call goes on under its own name.
AnyFunction original(size_t index, bool isProfiled) {
  static std::array<std::atomic<void*>, 2 * kMostCalls> known{};
  std::atomic<void*>& function = known[2 * index + (isProfiled ? 1 : 0)];
  const std::string& name = calls()[index].name;
  if (!function) function = findSymbol(isProfiled ? "P" + name : name);
  if (!function && !isProfiled) function = findSymbol("P" + name);
  if (!function) fatal("the program calls " + name + ", which no loaded library has");
  return reinterpret_cast<AnyFunction>(function.load());
}

class Interception {
 public:
  Interception(const Call& call, AnyFunction function, const Arguments& arguments, Library& library)
      : call_(call), function_(function), arguments_(arguments), library_(library) {}

  int run() {
    switch (call_.role) {
      case Role::Transfers:
      case Role::Prepares: return transfer();
      case Role::Completes: return complete();
      case Role::Starts:
        for (const Word request : requests()) messages_.start(request);
        break;
      case Role::FreesRequest:
        for (const Word request : requests()) messages_.drop(request);
        break;
      case Role::FreesDatatype:
        if (arguments_[0] != 0) library_.forget(library_.handleAt(arguments_[0], 0));
        break;
      case Role::Aborts: beforeAbort.load()(); break;
    }
    return passOn();
  }

 private:
  int passOn() const { return std::apply(function_, arguments_); }
  const int* result(int position) const { return reinterpret_cast<const int*>(arguments_[position]); }
  Word newRequest() const { return library_.handleAt(arguments_[call_.requests.array], 0); }

  std::vector<Word> requests() const {
    const Requests& where = call_.requests;
    if (!messages_.isAnyAwaited()) return {};
    if (where.array == kNone) return {library_.handleAt(reinterpret_cast<Word>(arguments_.data()), 0)};
    const int count = where.count == kNone ? 1 : static_cast<int>(arguments_[where.count]);
    std::vector<Word> all;
    for (int i = 0; i < count && arguments_[where.array] != 0; i++)
      all.push_back(library_.handleAt(arguments_[where.array], i));
    return all;
  }

  int transfer() {
    Footprint footprint = footprintOf(call_, arguments_, library_);
    useUnprotectedPages(call_, arguments_);
    const bool prepares = call_.role == Role::Prepares;
    WorkRef message = prepares ? nullptr : messages_.begin(call_.name.c_str(), footprint);
    const int status = passOn();
    if (status != 0 || call_.requests.array == kNone) {
      messages_.end(message);
    } else if (prepares) {
      messages_.prepare(newRequest(), call_.name.c_str(), std::move(footprint));
    } else {
      messages_.endWith(newRequest(), std::move(message));
    }
    return status;
  }

  // The call overwrites the requests. MPI_UNDEFINED is negative.
  int complete() {
    const std::vector<Word> before = requests();
    const int status = passOn();
    const Requests& where = call_.requests;
    if (before.empty() || (status == 0 && where.flag != kNone && *result(where.flag) == 0)) return status;
    if (status != 0 || where.index == kNone) {
      for (const Word request : before) messages_.complete(request);
      return status;
    }
    const int count = where.indexCount == kNone ? 1 : std::max(*result(where.indexCount), 0);
    for (const int index : std::span(result(where.index), count)) {
      if (index >= 0 && index < std::ssize(before)) messages_.complete(before[index]);
    }
    return status;
  }

  const Call& call_;
  AnyFunction function_;
  Arguments arguments_;
  Library& library_;
  Messages& messages_ = Messages::get();
};

int intercept(size_t index, bool isProfiled, const Arguments& arguments) {
  Library* library = Library::get();
  if (isInsideMpi || !library) return std::apply(original(index, isProfiled), arguments);
  struct Inside {
    Inside() { isInsideMpi = true; }
    ~Inside() { isInsideMpi = false; }
  } const inside;
  return Interception(calls()[index], original(index, isProfiled), arguments, *library).run();
}

template <size_t slot, class... Words>
int standIn(Words... words) {
  return intercept(slot / 2, slot % 2 != 0, {words...});
}

template <size_t... slots>
std::vector<Replacement> replacements(std::index_sequence<slots...> /*all*/) {
  static constexpr std::array<AnyFunction, sizeof...(slots)> kStandIns{standIn<slots>...};
  static auto* const names = new std::deque<std::string>;
  std::vector<Replacement> all;
  for (size_t slot = 0; slot < 2 * calls().size(); slot++) {
    names->push_back((slot % 2 != 0 ? "P" : "") + calls()[slot / 2].name);
    all.push_back({names->back(), reinterpret_cast<void*>(kStandIns.at(slot))});
  }
  return all;
}

}  // namespace

void interceptCalls(void (*letWorkFinish)()) {
  beforeAbort = letWorkFinish;
  static auto* const imports = new Imports(replacements(std::make_index_sequence<2 * kMostCalls>()));
  imports->replace();
}

}  // namespace wavetank::check::mpi
