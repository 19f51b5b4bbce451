// --timeline: what each host thread and each queue did, and when. While it is off, each hook is one test.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "runtime/export.h"

namespace wavetank::runtime {

struct Command;
struct Point;

WAVETANK_EXPORT extern const bool kHasTimeline;

// A queue's row.
struct TimelineTrack;

// Null without a timeline.
std::shared_ptr<TimelineTrack> makeTimelineTrack(uint32_t device);
// Before the first command.
void nameTrack(TimelineTrack& track, std::string_view name);
// On the thread that submits the command with that number.
void noteSubmission(TimelineTrack& track, const Command& command, uint64_t number);

// A bar that lasts as long as this object. One that the process dies in is shown as unfinished.
class WAVETANK_EXPORT TimelineSlice {
 public:
  // An API call of this thread's.
  explicit TimelineSlice(const char* call) {
    if (kHasTimeline) [[unlikely]]
      beginCall(call);
  }
  // This thread's wait. The points must outlive it.
  explicit TimelineSlice(std::span<const Point> awaited) {
    if (kHasTimeline) [[unlikely]]
      beginWait(awaited);
  }
  // A command, once all that it follows is over.
  TimelineSlice(TimelineTrack* track, const Command& command, uint64_t number) {
    if (track) [[unlikely]]
      beginCommand(*track, command, number);
  }
  TimelineSlice(const TimelineSlice&) = delete;
  TimelineSlice& operator=(const TimelineSlice&) = delete;
  ~TimelineSlice() {
    if (open_) [[unlikely]]
      end();
  }

 private:
  struct Open;

  void beginCall(const char* call);
  void beginWait(std::span<const Point> awaited);
  void beginCommand(TimelineTrack& track, const Command& command, uint64_t number);
  void end() noexcept;

  Open* open_ = nullptr;  // owned
};

}  // namespace wavetank::runtime
