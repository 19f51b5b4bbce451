// A 64-bit word through which the host, commands and kernels order each other, as HSA's signals do.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "runtime/command.h"
#include "runtime/export.h"

namespace wavetank::runtime {

// Safe to use from many threads.
class WAVETANK_EXPORT Signal {
 public:
  // A value, and what whoever sees it comes after.
  struct Sight {
    int64_t value = 0;
    std::vector<Point> commands{};
    bool isByKernel = false;   // something has changed the word directly
    uint64_t hostChanges = 0;  // so far
    uint64_t changedAt = 0;    // on a count of all signals' changes
  };

  // The word must outlive it. `name` and `createdAt` are for findings.
  Signal(int64_t& word, std::string name, report::TraceRef createdAt);

  const std::string& name() const { return name_; }
  report::TraceRef createdAt() const { return createdAt_; }

  // Orders nothing.
  int64_t peek() const;
  Sight look();

  // By the host. Loads make progress under every schedule.
  int64_t load();
  void store(int64_t value);
  // Returns the old value. Unlike a store, it passes on what that came after.
  int64_t change(const std::function<int64_t(int64_t)>& next);
  // The host is about to reuse or destroy it.
  void retire();

  // This command will call `complete`, or has already.
  void expect(const Point& command);
  std::vector<Point> expected();
  // Takes 1 from it.
  void complete(const Point& command);

 private:
  int64_t exchange(const std::function<int64_t(int64_t)>& next);

  int64_t& word_;
  const std::string name_;
  const report::TraceRef createdAt_;
  const bool keepsCommands_;

  std::mutex mutex_;
  Sight known_;
  std::vector<Point> expected_;
};

// Wakes those who wait, after a kernel may have changed a signal.
void wakeSignalWaiters();

struct SignalTest {
  enum class Condition : uint8_t { Equal, NotEqual, Less, AtLeast };

  std::shared_ptr<Signal> signal;
  Condition condition = Condition::Equal;
  int64_t value = 0;
  int64_t mask = -1;

  bool holds(int64_t found) const;
  std::string describe() const;  // "signal 3 to be 0; it is 1"
};

// One wait, by the host or by a command. A test that has held once stays passed. Safe to use from many
// threads.
class WAVETANK_EXPORT SignalWait {
 public:
  enum class Needs : uint8_t { All, Any };
  using Deadline = std::chrono::steady_clock::time_point;

  SignalWait(std::vector<SignalTest> tests, Needs needs);

  bool isOver();
  void cancel();
  std::vector<SignalTest> unpassed();
  // The commands that are to change the signals of those.
  std::vector<Point> expected();

  // Of a wait for any: the first test to hold, and the value that it saw.
  struct Passed {
    size_t test = 0;
    int64_t value = 0;
  };
  // Nothing if the deadline comes first. Under `check`, a wait with none that can never end ends the run.
  std::optional<Passed> holdHost(Deadline deadline, const char* call);
  // The same for the runtime's own thread, which never forces a schedule's hand.
  std::optional<Passed> watch(Deadline deadline);
  // On the thread that runs the gate. Returns the commands that opened it.
  std::vector<Point> holdQueue(const std::shared_ptr<check::Work>& gate);

 private:
  bool sleepUntilOver(Deadline deadline, const std::function<void()>& meanwhile);
  Passed passHost(const char* call);

  const std::vector<SignalTest> tests_;
  const Needs needs_;
  std::vector<uint64_t> hostChangesBefore_;

  std::mutex mutex_;
  std::vector<std::optional<Signal::Sight>> sights_;
  bool isOver_ = false;
};

}  // namespace wavetank::runtime
