#include "check/host/protection.h"

#include <sys/mman.h>

#include "report/sink.h"

namespace wavetank::check {
namespace {

// Each range splits a mapping in three, and the program needs mappings too.
constexpr size_t kMostRanges = 2048;

void protect(const Ranges& ranges, int rights) {
  for (const Range range : ranges)
    if (mprotect(reinterpret_cast<void*>(range.start), range.end - range.start, rights) != 0)
      report::noteReducedCoverage("host-race: the system refused to protect some pages");
}

void limit(Ranges& ranges) {
  if (ranges.size() <= kMostRanges) return;
  ranges.resize(kMostRanges);
  report::noteReducedCoverage("host-race: only 2048 separate runs of pages are watched at a time");
}

}  // namespace

void Protection::set(Ranges noAccess, Ranges noWrite) {
  if (isEmpty() && noAccess.empty() && noWrite.empty()) return;
  limit(noAccess);
  noWrite = without(noWrite, noAccess);
  limit(noWrite);
  for (const Ranges* before : {&noAccess_, &noWrite_})
    protect(without(without(*before, noAccess), noWrite), PROT_READ | PROT_WRITE);
  protect(without(noWrite, noWrite_), PROT_READ);
  protect(without(noAccess, noAccess_), PROT_NONE);
  noAccess_ = std::move(noAccess);
  noWrite_ = std::move(noWrite);
  ++generation_;
}

}  // namespace wavetank::check
