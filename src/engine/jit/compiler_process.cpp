#include "engine/jit/compiler_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <utility>
#include <vector>

#include "engine/jit/protocol.h"
#include "support/error.h"

namespace wavetank::engine::jit {
namespace {

constexpr std::chrono::milliseconds kPatience = std::chrono::minutes(5);

// What makes the program load wavetank, or a sanitizer, has no business in the compiler.
std::vector<char*> childEnvironment() {
  std::vector<char*> variables;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; entry++) {
    const std::string_view variable = *entry;
    if (!variable.starts_with("LD_PRELOAD=") && !variable.starts_with("LD_AUDIT="))
      variables.push_back(*entry);
  }
  variables.push_back(nullptr);
  return variables;
}

}  // namespace

void CompilerProcess::start() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error(fmt::format("cannot make a socket for the compiler: {}", std::strerror(errno)));
  }
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  // Its own process group keeps Ctrl-C for the program, and no signal stays blocked.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

  std::string path = executable_.string();
  const std::array<char*, 2> arguments{path.data(), nullptr};
  const int error =
      posix_spawn(&child_, path.c_str(), &files, &attributes, arguments.data(), childEnvironment().data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    throw Error(fmt::format("cannot start {}: {}", path, std::strerror(error)));
  }
  socket_ = ends[0];
}

std::string CompilerProcess::stop() {
  if (!isRunning()) return "";
  int status = 0;
  // The program may have reaped the child itself, and then its id is no longer ours to signal.
  pid_t reaped = waitpid(child_, &status, WNOHANG);
  if (reaped == 0) {
    kill(child_, SIGKILL);
    reaped = TEMP_FAILURE_RETRY(waitpid(child_, &status, 0));
  }
  close(std::exchange(socket_, -1));
  if (reaped < 0) return "ended";
  if (WIFSIGNALED(status)) return fmt::format("was ended by signal {}", WTERMSIG(status));
  return fmt::format("exited with status {}", WEXITSTATUS(status));
}

std::string CompilerProcess::compile(std::string_view request) {
  constexpr int kAttempts = 3;
  for (int attempt = 1;; attempt++) {
    if (!isRunning()) start();
    const auto began = std::chrono::steady_clock::now();
    const auto reply =
        sendMessage(socket_, request) ? receiveMessage(socket_, kPatience.count()) : std::nullopt;
    if (reply && reply->starts_with(kCompiled)) return reply->substr(1);
    if (reply && reply->starts_with(kFailed)) throw Error(reply->substr(1));
    const std::string ending = stop();
    if (std::chrono::steady_clock::now() - began >= kPatience)
      throw Error("the compiler process gave no answer in time");
    if (attempt == kAttempts) throw Error(fmt::format("the compiler process {}", ending));
  }
}

}  // namespace wavetank::engine::jit
