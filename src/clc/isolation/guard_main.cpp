// Runs one command within limits, and says how it ended. Only a parent can learn that, and the program
// cannot be that parent: it may ignore SIGCHLD or reap every child, and may die without cleaning up.
#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

#include "clc/isolation/guard.h"
#include "support/descriptors.h"

namespace wavetank::clc {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kTick{100};
// Of longer output, this much is kept from each end: a stack dump comes last.
constexpr size_t kKept = size_t{1} << 20;

// The whole group counts, since clang starts other programs and may itself be behind a script.
uint64_t residentBytes(pid_t group) {
  uint64_t pages = 0;
  DIR* processes = opendir("/proc");
  if (processes == nullptr) return 0;
  while (const dirent* entry = readdir(processes)) {
    const auto process = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
    if (process <= 0 || getpgid(process) != group) continue;
    uint64_t total = 0;
    uint64_t resident = 0;
    std::ifstream("/proc/" + std::to_string(process) + "/statm") >> total >> resident;
    pages += resident;
  }
  closedir(processes);
  return pages * getpagesize();
}

class Guard {
 public:
  Guard(std::chrono::seconds time, uint64_t memory) : deadline_(Clock::now() + time), memory_(memory) {}

  Verdict run(const char* folder, char** command) {
    if (const int error = start(folder, command)) return {Ending::NotStarted, error, 0};
    Ending ending = watch();
    // The child is not reaped yet, so the group's id is still ours.
    kill(-child_, SIGKILL);
    kill(child_, SIGKILL);
    int status = 0;
    waitpid(child_, &status, 0);
    for (size_t left = kKept / kPiece; left > 0 && readOutput(); --left) continue;
    if (ending == Ending::Exited && WIFSIGNALED(status)) ending = Ending::Signalled;
    return {ending, WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status), output_.size()};
  }

  const std::string& output() const { return output_; }

 private:
  static constexpr size_t kPiece = 1 << 16;

  int start(const char* folder, char** command) {
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    for (const int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, number);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    signals_ = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);

    std::array<int, 2> ends{};
    if (signals_ < 0 || chdir(folder) != 0 || pipe2(ends.data(), O_CLOEXEC) != 0) return errno;
    pipe_ = ends[0];
    fcntl(pipe_, F_SETFL, O_NONBLOCK);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDERR_FILENO);
    const int error = posix_spawn(&child_, command[0], &files, &attributes, command, environ);
    close(ends[1]);
    return error;
  }

  Ending watch() {
    for (Clock::time_point nextWeighing = Clock::now() + kTick;;) {
      std::array<pollfd, 3> events{{{STDIN_FILENO, POLLIN, 0}, {signals_, POLLIN, 0}, {pipe_, POLLIN, 0}}};
      poll(events.data(), events.size(), kTick.count());
      if (events[2].revents != 0) readOutput();
      if (hasEnded()) return Ending::Exited;
      signalfd_siginfo signal{};
      const bool toldToStop = read(signals_, &signal, sizeof signal) > 0 && signal.ssi_signo != SIGCHLD;
      if (toldToStop || events[0].revents != 0) return Ending::Cancelled;
      if (Clock::now() >= deadline_) return Ending::TimedOut;
      if (Clock::now() < nextWeighing) continue;
      if (residentBytes(child_) > memory_) return Ending::OutOfMemory;
      nextWeighing = Clock::now() + kTick;
    }
  }

  bool hasEnded() const {
    siginfo_t state{};
    return waitid(P_PID, child_, &state, WEXITED | WNOHANG | WNOWAIT) == 0 && state.si_pid != 0;
  }

  bool readOutput() {
    std::array<char, kPiece> piece;
    const ssize_t size = pipe_ >= 0 ? read(pipe_, piece.data(), piece.size()) : -1;
    if (size == 0) pipe_ = -1;
    if (size <= 0) return false;
    output_.append(piece.data(), size);
    if (output_.size() > 3 * kKept)
      output_.replace(kKept, output_.size() - 2 * kKept, "\n[output left out]\n");
    return true;
  }

  Clock::time_point deadline_;
  uint64_t memory_;
  pid_t child_ = -1;
  int signals_ = -1;
  int pipe_ = -1;
  std::string output_;
};

// A crash leaves no core file, and if the machine runs out of memory the compiler goes before the program.
void spareTheProgram() {
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
  if (FILE* score = std::fopen("/proc/self/oom_score_adj", "we")) {
    std::fputs("1000", score);
    std::fclose(score);
  }
}

bool answer(const void* bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t sent =
        send(STDIN_FILENO, static_cast<const char*>(bytes) + done, size - done, MSG_NOSIGNAL);
    if (sent <= 0) return false;
    done += sent;
  }
  return true;
}

}  // namespace
}  // namespace wavetank::clc

int main(int argc, char** argv) {
  using namespace wavetank::clc;
  if (argc < 5) {
    std::fputs("wavetank-guard is started by wavetank, to run a compiler\n", stderr);
    return EXIT_FAILURE;
  }
  wavetank::closeInheritedDescriptors();
  spareTheProgram();
  Guard guard(std::chrono::seconds(std::strtoul(argv[1], nullptr, 10)), std::strtoull(argv[2], nullptr, 10));
  const Verdict verdict = guard.run(argv[3], argv + 4);
  const bool heard = answer(&verdict, sizeof verdict) && answer(guard.output().data(), verdict.outputSize);
  return heard ? EXIT_SUCCESS : EXIT_FAILURE;
}
