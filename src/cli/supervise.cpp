#include "cli/supervise.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

#include "report/policy.h"
#include "report/session.h"
#include "report/views.h"
#include "support/debugger.h"
#include "support/error.h"
#include "support/text.h"

namespace wavetank::cli {
namespace {

using report::Session;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::nanoseconds kTick = std::chrono::milliseconds(200);
constexpr std::chrono::nanoseconds kLongestTick = std::chrono::seconds(5);

pid_t forkOrThrow() {
  const pid_t child = ::fork();
  if (child < 0) throw Error(fmt::format("cannot start a process: {}", std::strerror(errno)));
  return child;
}

// In the process that is to be the program. Its empty report replaces an earlier run's, and shows at once
// whether reports can be written.
int becomeProgram(const Session& session, const std::function<int()>& start) {
  try {
    const report::Journal journal(session.folder(), rankOfProcess().value_or(0));
    session.writeReports();
    ::setenv("WAVETANK_JOURNAL", session.folder().c_str(), 1);
    return start();
  } catch (const std::exception& error) {
    printMessage(fmt::format("error: {}", error.what()));
    return kExitFailure;
  }
}

// Keeps the reports fresh in case this process is killed, in at most a tenth of its time.
class Refresher {
 public:
  explicit Refresher(const Session& session) : session_(session) {}

  // It grows while nothing happens, so that an idle rank costs nothing.
  std::chrono::nanoseconds pause() const { return pause_; }

  void tick() {
    const Clock::time_point start = Clock::now();
    pause_ = std::min(pause_ + pause_ / 4, kLongestTick);
    if (start < next_) return;
    try {
      const uint64_t weight = session_.weight();
      if (std::exchange(weight_, weight) == weight) return;
      pause_ = kTick;
      session_.writeReports();
    } catch (const Error&) {
      weight_ = 0;  // the last writing says what is wrong
    }
    next_ = start + 10 * (Clock::now() - start);
  }

 private:
  const Session& session_;
  uint64_t weight_ = 0;
  Clock::time_point next_;
  std::chrono::nanoseconds pause_ = kTick;
};

// All but those of job control, which stop this process along with the program.
sigset_t forwardedSignals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int number : {SIGTSTP, SIGTTIN, SIGTTOU}) sigdelset(&signals, number);
  return signals;
}

// Returns the status as waitpid gives it.
int waitFor(pid_t program, const Session& session) {
  const sigset_t signals = forwardedSignals();
  Refresher refresher(session);
  int status = 0;
  while (::waitpid(program, &status, WNOHANG) == 0) {
    siginfo_t signal{};
    const timespec timeout{refresher.pause() / std::chrono::seconds(1),
                           (refresher.pause() % std::chrono::seconds(1)).count()};
    if (::sigtimedwait(&signals, &signal, &timeout) < 0) {
      refresher.tick();
      continue;
    }
    // The terminal's signals reach the program by themselves, but for the hang-up of a session's leader. An
    // alarm that was set before this command started is meant for the program.
    const bool wasSent = signal.si_code <= 0 && signal.si_pid != program && signal.si_pid != ::getpid();
    const bool isOursAlone =
        signal.si_signo == SIGALRM || (signal.si_signo == SIGHUP && ::getsid(0) == ::getpid());
    if (wasSent || isOursAlone) ::kill(program, signal.si_signo);
  }
  return status;
}

[[noreturn]] void dieOf(int number) {
  const rlimit noCore{0, 0};  // it would replace the program's
  ::setrlimit(RLIMIT_CORE, &noCore);
  ::prctl(PR_SET_DUMPABLE, 0);
  std::signal(number, SIG_DFL);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, number);
  ::sigprocmask(SIG_UNBLOCK, &signals, nullptr);
  std::raise(number);
  ::_exit(128 + number);
}

struct Outcome {
  report::Report report;
  std::unordered_set<std::string> shown;  // the findings that are on our standard error already
  bool failed = false;
  uint64_t lost = 0;  // findings that no journal had room for
};

Outcome collect(const Session& session, const Options& options) {
  Outcome outcome;
  report::Merger merger;
  const uint64_t ours = report::identityOf(STDERR_FILENO);
  for (report::JournalContents& journal : session.journals()) {
    outcome.failed |=
        journal.header.lostErrors > 0 || (options.failOnWarning && journal.header.lostOthers > 0);
    outcome.lost += journal.header.lostErrors + journal.header.lostOthers;
    for (size_t i = 0; i < journal.shownOn.size(); ++i) {
      const report::Finding& finding = journal.report.findings[i];
      outcome.failed |= report::failsRun(finding.severity, options);
      if (journal.shownOn[i] == ours) outcome.shown.insert(foldKey(finding));
    }
    merger.add(std::move(journal.report));
  }
  outcome.report = merger.take();
  return outcome;
}

// A test runner or a script may have kept a process's own messages to itself.
void printEnding(const Outcome& outcome) {
  const report::TextStyle style = report::TextStyle::forDescriptor(STDERR_FILENO);
  std::string unseen;
  std::string repeats;
  for (const report::Finding& finding : outcome.report.findings) {
    if (!outcome.shown.contains(foldKey(finding))) {
      unseen += toText(finding, style);
    } else if (finding.count > 1) {
      repeats += repeatText(finding, style);
    }
  }
  if (outcome.lost > 0)
    repeats +=
        report::noteText(fmt::format("the count below lacks {}", counted(outcome.lost, "finding")), style);
  report::printInTurn(unseen + repeats + summaryText(outcome.report, style, report::Ranks::ofProcess()));
}

// A command beneath another hands its findings up.
void passOn(const Session& session, const Options& options) {
  const std::optional<Session> outer = Session::find(options);
  if (!outer) return;
  for (const std::filesystem::path& file : session.journalFiles())
    replaceFile(outer->folder() / file.filename(), readFile(file, report::Journal::kCapacity));
}

// Returns the status to end with, if it is not to be the program's own.
std::optional<int> conclude(const Session& session, const Options& options) {
  const Outcome outcome = collect(session, options);
  std::string problem;
  // A script may have hidden that process's message and status.
  if (std::error_code ignored; exists(session.folder() / report::Journal::kNoRoomFile, ignored))
    problem = "a process stopped, as there was no room for its findings; set TMPDIR";
  try {
    session.writeReports();
    passOn(session, options);
  } catch (const Error& error) {
    problem = error.what();
  }
  if (options.check || !outcome.report.findings.empty()) printEnding(outcome);
  if (!problem.empty()) printMessage("error: " + problem);
  if (outcome.failed) return options.errorExitCode;
  return problem.empty() ? std::nullopt : std::optional(kExitFailure);
}

void removeFolder(const Session& session) {
  std::error_code ignored;
  remove_all(session.folder(), ignored);
}

// A debugger follows the process that it started, so that becomes the program, and a grandchild watches.
int superviseFromBeside(const Session& session, const Options& options, const std::function<int()>& start) {
  const pid_t program = ::getpid();
  if (const pid_t child = forkOrThrow(); child != 0) {
    ::waitpid(child, nullptr, 0);
    return becomeProgram(session, start);
  }
  if (::fork() != 0) ::_exit(0);
  ::setsid();
  for (Refresher refresher(session); ::kill(program, 0) == 0; refresher.tick())
    std::this_thread::sleep_for(kTick);
  conclude(session, options);
  removeFolder(session);
  ::_exit(0);
}

struct Child {
  pid_t id;
  bool started;
};

Child startChild(const Session& session, const std::function<int()>& start) {
  const sigset_t signals = forwardedSignals();
  sigset_t inheritedMask;
  ::sigprocmask(SIG_BLOCK, &signals, &inheritedMask);
  const auto inheritedAction =
      std::signal(SIGCHLD, SIG_DFL);  // if it is ignored, there is no status to wait for
  std::array<int, 2> failure{};
  if (::pipe2(failure.data(), O_CLOEXEC) != 0)
    throw Error(fmt::format("cannot make a pipe: {}", std::strerror(errno)));
  const pid_t parent = ::getpid();
  const pid_t child = forkOrThrow();
  char byte = 0;
  if (child == 0) {
    // Whoever kills the command means to kill the program.
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != parent) ::_exit(kExitFailure);
    std::signal(SIGCHLD, inheritedAction);
    ::sigprocmask(SIG_SETMASK, &inheritedMask, nullptr);
    const int status = becomeProgram(session, start);
    ::_exit(::write(failure[1], &byte, 1) == 1 ? status : kExitFailure);
  }
  ::close(failure[1]);
  const bool started = ::read(failure[0], &byte, 1) == 0;
  ::close(failure[0]);
  return {child, started};
}

}  // namespace

int supervise(const Options& options, const std::function<int()>& start) {
  const auto [session, going] = Session::create(options);
  if (underDebugger()) return superviseFromBeside(session, options, start);
  int status = 0;
  std::optional<int> verdict;
  try {
    const Child child = startChild(session, start);
    status = waitFor(child.id, session);
    if (child.started) verdict = conclude(session, options);
  } catch (const Error&) {
    removeFolder(session);
    throw;
  }
  removeFolder(session);
  if (verdict) return *verdict;
  if (WIFSIGNALED(status)) dieOf(WTERMSIG(status));
  return WEXITSTATUS(status);
}

}  // namespace wavetank::cli
