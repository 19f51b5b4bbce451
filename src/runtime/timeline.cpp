#include "runtime/timeline.h"

#include <fmt/core.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <optional>
#include <utility>

#include "report/timeline_file.h"
#include "runtime/queue.h"
#include "runtime/timeline_labels.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/job.h"
#include "support/options.h"

namespace wavetank::runtime {

const bool kHasTimeline = !environmentValue("WAVETANK_TIMELINE").empty();

using Nanoseconds = uint64_t;

struct TimelineTrack {
  uint32_t row = 0;
  uint32_t device = 0;
  std::string name = "a queue";

  std::mutex mutex;
  std::deque<Nanoseconds> moments;  // one within each of its latest commands, for arrows to start from
  uint64_t lastNumber = 0;
};

struct TimelineSlice::Open {
  uint32_t row = 0;
  Nanoseconds start = 0;
  std::shared_ptr<char> event;
  std::span<const Point> awaited{};
};

namespace {

constexpr uint32_t kFirstQueueRow = 5'000'000;  // above all ids of threads
constexpr size_t kRememberedCommands = size_t{1} << 16;

// A slice is written as it begins, with room to become a complete event.
constexpr std::string_view kUnfinished = R"({"ph":"B"                        )";

std::string microseconds(Nanoseconds time) { return fmt::format("{}.{:03}", time / 1000, time % 1000); }

class Timeline {
 public:
  Timeline() {
    attempt([&] { file_.emplace(Options::fromEnvironment().timeline); });
    if (!file_) return;
    process_ = file_->process();
    epoch_ -= std::max(std::chrono::system_clock::now() - file_->epoch(), std::chrono::nanoseconds());
    std::string name = program_invocation_short_name;
    if (const auto rank = rankOfProcess()) name += fmt::format(", rank {} on {}", *rank, hostName());
    describe("process_name", 0, fmt::format(R"("name":{})", quotedName(name)));
  }

  Nanoseconds now() const {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now() - epoch_).count();
  }

  void nameRow(uint32_t row, std::string_view name) {
    describe("thread_name", row, fmt::format(R"("name":{})", quotedName(name)));
    describe("thread_sort_index", row, fmt::format(R"("sort_index":{})", row));
  }

  uint32_t rowOfThread() {
    thread_local const Timeline* namedIn = nullptr;
    thread_local uint32_t row = 0;
    if (std::exchange(namedIn, this) != this) {
      row = ::syscall(SYS_gettid);
      nameRow(row, std::cmp_equal(row, ::getpid()) ? "main thread" : "host thread");
    }
    return row;
  }

  // `name` is JSON, and `arguments` are the members of an object.
  std::shared_ptr<char> beginSlice(uint32_t row, Nanoseconds start, std::string_view category,
                                   std::string_view name, std::string_view arguments = "") {
    return write(fmt::format(R"({},"cat":"{}","name":{},"pid":{},"tid":{},"ts":{},"args":{{{}}}}})",
                             kUnfinished, category, name, process_, row, microseconds(start), arguments));
  }

  // One end of an arrow. It belongs to the slice that the row is in at that time.
  void arrowEnd(std::string_view category, uint64_t id, bool isHead, uint32_t row, Nanoseconds time) {
    constexpr uint64_t kScatter = 0x9e3779b97f4a7c15;  // ids are shared by all the file's processes
    write(fmt::format(R"({{"ph":{0},"cat":"{1}","name":"{1}","id":"{2:#x}","pid":{3},"tid":{4},"ts":{5}}})",
                      isHead ? R"("f","bp":"e")" : R"("s")", category, id + process_ * kScatter, process_,
                      row, microseconds(time)));
  }

  // From the last command before each point, to the slice that `row` is in now.
  void arrowsFrom(std::span<const Point> points, std::string_view category, uint32_t row) {
    for (const Point& point : points) {
      TimelineTrack* track = point.queue ? point.queue->timelineTrack() : nullptr;
      if (!track || track->row == row) continue;
      const std::lock_guard lock(track->mutex);
      const uint64_t age = track->lastNumber - point.count;
      if (age >= track->moments.size()) continue;
      const uint64_t id = ++arrows_;
      arrowEnd(category, id, false, track->row, track->moments[track->moments.size() - 1 - age]);
      arrowEnd(category, id, true, row, now());
    }
  }

 private:
  void describe(std::string_view what, uint32_t row, std::string_view arguments) {
    write(fmt::format(R"({{"ph":"M","name":"{}","pid":{},"tid":{},"ts":0,"args":{{{}}}}})", what, process_,
                      row, arguments));
  }

  std::shared_ptr<char> write(std::string_view event) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<char> place;
    if (file_) attempt([&] { place = file_->append(event); });
    return place;
  }

  // The program is worth more than its timeline, so it goes on.
  void attempt(const auto& step) {
    const int programsError = errno;
    try {
      step();
    } catch (const Error& error) {
      file_.reset();
      printMessage(fmt::format("warning: the timeline ends here: {}", error.what()));
    }
    errno = programsError;
  }

  std::mutex mutex_;
  std::optional<report::TimelineFile> file_;
  uint32_t process_ = 0;
  std::chrono::steady_clock::time_point epoch_ = std::chrono::steady_clock::now();
  std::atomic<uint64_t> arrows_ = 0;
};

// Never destroyed, since calls come from static destructors too. A forked child makes its own.
std::atomic<Timeline*> currentTimeline = nullptr;
std::mutex makingTimeline;

Timeline& timeline() {
  if (Timeline* made = currentTimeline.load(std::memory_order_acquire)) return *made;
  [[maybe_unused]] static const int kForkHandlers =
      pthread_atfork([] { makingTimeline.lock(); }, [] { makingTimeline.unlock(); },
                     [] {
                       currentTimeline = nullptr;
                       makingTimeline.unlock();
                     });
  const std::lock_guard lock(makingTimeline);
  if (!currentTimeline) currentTimeline = new Timeline;
  return *currentTimeline;
}

thread_local uint32_t slicesOfThread = 0;

uint64_t submissionId(const TimelineTrack& track, uint64_t number) {
  return uint64_t{track.row} << 40 | number;
}

}  // namespace

std::shared_ptr<TimelineTrack> makeTimelineTrack(uint32_t device) {
  if (!kHasTimeline) return nullptr;
  // Some viewers name a row by its id alone, whatever its process.
  static std::atomic<uint32_t> nextRow = kFirstQueueRow + ::getpid() % 10'000 * 1000;
  auto track = std::make_shared<TimelineTrack>();
  track->row = nextRow++;
  track->device = device;
  return track;
}

void nameTrack(TimelineTrack& track, std::string_view name) { track.name = name; }

void noteSubmission(TimelineTrack& track, const Command& command, uint64_t number) {
  Timeline& out = timeline();
  // A queue that is never used gets no row.
  if (number == 1) out.nameRow(track.row, fmt::format("GPU {}: {}", track.device, track.name));
  // The arrow needs a slice to start from, and a doorbell is no call.
  std::optional<TimelineSlice> standIn;
  if (slicesOfThread == 0) standIn.emplace(*command.call != '\0' ? command.call : "submit");
  out.arrowEnd("submit", submissionId(track, number), false, out.rowOfThread(), out.now());
}

void TimelineSlice::beginCall(const char* call) {
  Timeline& out = timeline();
  open_ = new Open{out.rowOfThread(), out.now(), nullptr};
  open_->event = out.beginSlice(open_->row, open_->start, "api", quotedName(call));
  ++slicesOfThread;
}

void TimelineSlice::beginWait(std::span<const Point> awaited) {
  if (std::ranges::none_of(awaited, [](const Point& point) { return point.count > 0; })) return;
  Timeline& out = timeline();
  open_ = new Open{out.rowOfThread(), out.now(), nullptr, awaited};
  open_->event = out.beginSlice(open_->row, open_->start, "wait", R"("wait")");
  ++slicesOfThread;
}

void TimelineSlice::beginCommand(TimelineTrack& track, const Command& command, uint64_t number) {
  Timeline& out = timeline();
  const SliceLabel label = labelOf(command);
  open_ = new Open{track.row, out.now(), nullptr};
  open_->event = out.beginSlice(track.row, open_->start, label.category, quotedName(label.name),
                                fmt::format(R"("call":{}{})", quotedName(command.call), label.arguments));
  out.arrowEnd("submit", submissionId(track, number), true, track.row, out.now());
  out.arrowsFrom(command.after, "dependency", track.row);

  const std::lock_guard lock(track.mutex);
  if (track.moments.size() == kRememberedCommands) track.moments.pop_front();
  track.moments.push_back(out.now());
  track.lastNumber = number;
}

void TimelineSlice::end() noexcept {
  const std::unique_ptr<Open> slice(open_);
  if (slice->row < kFirstQueueRow) --slicesOfThread;
  if (!slice->event) return;
  Timeline& out = timeline();
  out.arrowsFrom(slice->awaited, "wait", slice->row);
  const std::string complete = fmt::format(R"({{"ph":"X","dur":{})", microseconds(out.now() - slice->start));
  complete.copy(slice->event.get(), kUnfinished.size());
}

}  // namespace wavetank::runtime
