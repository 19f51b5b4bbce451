#include "api/opencl/findings.h"

#include <fmt/core.h>

#include "api/opencl/buffer.h"
#include "report/sink.h"
#include "runtime/host_wait.h"

namespace wavetank::opencl {
namespace {

using report::Kind;

// The call is the first place.
void emit(Kind kind, std::string_view role, std::vector<report::Place> places, std::string_view what,
          std::string_view hint) {
  if (!checks().isOn()) return;
  places.insert(places.begin(), {role, runtime::traceOfCall()});
  report::emit(kind, places, [&] {
    return report::Details{.message = fmt::format("{} {}", runningCall, what),
                           .labels = {runningCall},
                           .hint = std::string(hint)};
  });
}

}  // namespace

void reportUseOf(const Released& object) {
  emit(Kind::UseAfterFree, "access", {{"freed", object.releasedAt}, {"allocated", object.createdAt}},
       fmt::format("is given {} that was released", object.noun),
       "release it after its last use, or retain it for each copy of the handle");
}

void reportReleaseOf(const Released& object) {
  emit(Kind::InvalidFree, "call", {{"freed", object.releasedAt}, {"allocated", object.createdAt}},
       fmt::format("is given {} whose last reference was released already", object.noun),
       "release it once for its creation, and once for each time that it was retained");
}

void reportOverrun(const Buffer& buffer, size_t offset, size_t bytes) {
  emit(Kind::OutOfBounds, "access", {{"allocated", buffer.createdAt()}},
       fmt::format("is given {} bytes at offset {} of a {} of {} bytes", bytes, offset,
                   buffer.parent() ? "sub-buffer" : "buffer", buffer.size()),
       "offsets, sizes, widths and pitches are all in bytes; check them against the buffer's size");
}

void stopAtEndlessWait(report::TraceRef eventCreatedAt) {
  emit(Kind::Deadlock, "wait", {{"allocated", eventCreatedAt}},
       "waits for a user event, and no other thread or command is left to set it",
       "call clSetUserEventStatus before waiting for the event, or for any command that follows it");
  report::endRun();
}

}  // namespace wavetank::opencl
